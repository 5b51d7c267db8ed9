import type { Breadcrumb, Data, EventFacts, Json } from '../model/facts.ts';
import type { BreadcrumbKind } from '../model/terms.ts';
import { oneLine, own } from '../trust/safe.ts';
import type { SafeLabel, Screen } from '../trust/screen.ts';

/** A run of equal breadcrumbs in the compact notation, not yet screened. */
export interface Step {
  kind: BreadcrumbKind;
  text: string;
  /** The sender's whole strings that `text` was made from. */
  parts: (string | null)[];
  /** The app's own name for where it came from, where neither `kind` nor `text` says that. */
  category: string | null;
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
      return `${action}(${targetOf(message ?? '')})`;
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
const SAYS_NOTHING = /^(?:|console|default|generic|log(?:cat|\.\w+)?|root|timber)$/i;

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

/** Measures that differ between two runs of a step that the SDK recorded. In the app's own data, all counts. */
const VARYING = /(?:^|[._])(?:size|length|duration|elapsed|time|timestamp|start|end|span)(?:$|[._])/;

function isSame(a: Step, b: Step): boolean {
  const essentials = ({ kind, crumb: { level, category, message, data = {} } }: Step): string => {
    const fields = Object.entries(data).filter(([key]) => kind === 'LOG' || !VARYING.test(key));
    return JSON.stringify([level, category, message, fields]);
  };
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

export function showStep({ text, parts, category }: Step, screen: Screen): SafeLabel {
  const label = screen.text(text, 'untrusted', parts);
  const value = oneLine(label.value);
  // In the strict view, which counts words, a category before a message would let a sender join two of them.
  const name = category && !screen.words && label.trust !== 'quarantined' && screen.name('logger', category);
  return { ...label, value: name && name === category ? own`${name}: ${value}` : value };
}

/** Of a path of selectors, the control that was used. A click often lands on an icon inside it: `button > svg > path`. */
function targetOf(selectors: string): string {
  const elements = selectors.slice(-1000).split(/ > (?![^[]*\])/);
  const control = elements.findLast((element) =>
    /^(?:a|button|input|label|select|summary|textarea)(?![\w-])/.test(element),
  );
  return (
    control ?? elements.findLast((element) => !/^(?:svg|path|g|use)(?![\w-])/.test(element)) ?? selectors
  );
}

/** A URL without its origin and query, and without its fragment unless that is a route. */
export function pathOf(url: string): string {
  return url.replace(/^\w+:\/\/[^/]*\/?/, '/').replace(/^([^?#]*)(?:\?[^#]*)?(#!?\/[^?]*)?.*/s, '$1$2');
}

function notate(crumb: Breadcrumb, errorAt: number): Step {
  const { type, category, message, level, data = {} } = crumb;
  const notation = NOTATIONS.find(({ matches }) => matches.test(`${type} ${category}`)) ?? PLAIN;
  const { kind, reads = [], write } = notation;
  const fields = reads.map((key) => scalar(data[key]));
  const text = (write?.(crumb, fields) || message || category || type || '').trim();
  const named = notation === PLAIN && message && !SAYS_NOTHING.test(category ?? '') ? category : null;
  const serious = level === 'error' || level === 'fatal';
  return {
    kind: kind === 'LOG' && serious ? 'ERR' : kind,
    text,
    parts: [text, message, category, ...fields, named && `${named}: ${text}`],
    category: named,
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
