import type { Breadcrumb, Data, EventFacts, Json } from '../model/facts.ts';
import type { BreadcrumbKind } from '../model/terms.ts';
import { oneLine } from '../trust/safe.ts';
import type { SafeLabel, Screen } from '../trust/screen.ts';

/** A run of equal breadcrumbs in the compact notation, not yet screened. */
export interface Step {
  kind: BreadcrumbKind;
  text: string;
  /** The sender's whole strings that `text` was made from. */
  parts: (string | null)[];
  repeat: number;
  relativeMs: number;
  failed: boolean;
  crumb: Breadcrumb;
  /** The fields of its data that `text` already shows. */
  reads: string[];
}

interface Notation {
  kind: BreadcrumbKind;
  /** Tested on `type category`. */
  matches: RegExp;
  /** The fields of `data` that it is written from. */
  reads?: string[];
  write?(crumb: Breadcrumb, fields: string[]): string;
}

const NOTATIONS: Notation[] = [
  {
    kind: 'UI',
    matches: /^(user|ui) | (ui\.|touch$)/,
    write: ({ category, message }) => {
      const action = category?.split('.').at(-1)?.toUpperCase() ?? 'UI';
      return `${action}(${message?.split(' > ').at(-1) ?? ''})`;
    },
  },
  {
    kind: 'NAV',
    matches: /^navigation | navigation$/,
    reads: ['from', 'to'],
    write: (_, [from = '', to = '']) => to && `${pathOf(from)} -> ${pathOf(to)}`,
  },
  {
    kind: 'HTTP',
    matches: /^http | (http|fetch|xhr|httplib)$/,
    reads: [
      'method',
      'http.method',
      'http.request.method',
      'url',
      'status_code',
      'http.response.status_code',
    ],
    write: (_, [a, b, c, url = '', status, newStatus]) =>
      url && `${a || b || c} ${pathOf(url)} ${status || newStatus}`,
  },
  { kind: 'DB', matches: /^query | (query|db|sql|redis|mongo)\b/ },
  { kind: 'ERR', matches: /^error | (exception|error|sentry\.event)$/ },
  {
    kind: 'SYS',
    matches: /^(system|transaction) | (device|app|network|sentry)\.| (subprocess|child_process)$/,
  },
];

const PLAIN: Notation = { kind: 'LOG', matches: /^/ };

/** An event's breadcrumbs in the compact notation, oldest first, with equal neighbours folded. */
export function steps({ breadcrumbs, at }: EventFacts): Step[] {
  const folded: Step[] = [];
  for (const crumb of breadcrumbs) {
    const step = notate(crumb, at);
    const last = folded.at(-1);
    if (!last || !isSame(last, step)) folded.push(step);
    else folded[folded.length - 1] = { ...step, repeat: last.repeat + 1 };
  }
  return folded;
}

/** Measures that differ between two runs of the same step. */
const VARYING = /(?:^|[._])(?:size|length|duration|elapsed|time|timestamp|start|end|span)(?:$|[._])/;

function isSame(a: Step, b: Step): boolean {
  const essentials = ({ crumb: { level, category, message, data = {} } }: Step): string =>
    JSON.stringify([level, category, message, Object.entries(data).filter(([key]) => !VARYING.test(key))]);
  return a.kind === b.kind && a.text === b.text && essentials(a) === essentials(b);
}

/** False for a step about the SDK's own work, and for one that only logs the error's own `message` again. */
export function isEvidence({ kind, text, crumb: { category, data } }: Step, message: string | null): boolean {
  const aboutSdk =
    category?.startsWith('sentry.') ||
    text.startsWith('Sentry Logger [') ||
    /\/api\/\d+\/(?:envelope|store)\//.test(scalar(data?.url));
  const repeatsError =
    kind === 'ERR' &&
    !!message &&
    text.endsWith(message) &&
    /^\W{0,3}\w*(?:Error|Exception): $/.test(text.slice(0, -message.length));
  return !aboutSdk && !repeatsError;
}

/** A step's data, without what its text shows. */
export function dataOf({ crumb, reads }: Step): Data {
  return Object.fromEntries(Object.entries(crumb.data ?? {}).filter(([key]) => !reads.includes(key)));
}

/** The newest `count`, except that the last failure outlives newer routine ones. */
export function pickSteps<S extends { failed: boolean }>(all: S[], count: number): S[] {
  if (count === 0) return [];
  const newest = all.slice(-count);
  const failure = all.findLast((step) => step.failed);
  return !failure || newest.includes(failure) ? newest : [failure, ...newest.slice(1)];
}

export function showStep({ text, parts }: Step, screen: Screen): SafeLabel {
  const label = screen.text(text, 'untrusted', parts);
  return { ...label, value: oneLine(label.value) };
}

/** A URL without its origin, query and fragment. */
export function pathOf(url: string): string {
  return url.replace(/^\w+:\/\/[^/]*\/?/, '/').replace(/[?#].*/s, '');
}

function notate(crumb: Breadcrumb, errorAt: number): Step {
  const { type, category, message, level, data = {} } = crumb;
  const {
    kind,
    reads = [],
    write,
  } = NOTATIONS.find(({ matches }) => matches.test(`${type} ${category}`)) ?? PLAIN;
  const fields = reads.map((key) => scalar(data[key]));
  const text = (write?.(crumb, fields) || message || category || type || '').trim();
  const serious = level === 'error' || level === 'fatal';
  return {
    kind: kind === 'LOG' && serious ? 'ERR' : kind,
    text,
    parts: [text, message, category, ...fields],
    repeat: 1,
    relativeMs: Math.round((crumb.at ?? errorAt) - errorAt),
    failed: serious || kind === 'ERR' || (kind === 'HTTP' && / ([45]\d\d|0)$/.test(text)),
    crumb,
    reads,
  };
}

function scalar(value: Json | undefined): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
