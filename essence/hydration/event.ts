import type { Data, EventFacts, Json } from '../model/facts.ts';
import { showStep, steps } from '../render/breadcrumbs.ts';
import { join, own, plural, type Safe, timestamp } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import type { Hydration, Section } from './page.ts';

export const event: Hydration = {
  missing: () => null,

  reason({ event, feedback }) {
    if (feedback.length > 0) return own`user feedback`;
    if (event.request?.method) return own`request`;
    return event.breadcrumbs.length > 0 ? plural(event.breadcrumbs.length, 'breadcrumb') : own`tags`;
  },

  sections({ event, feedback }) {
    const { request, exceptions } = event;
    const { headers, ...line } = request ?? {};
    const messages = [...exceptions.map(({ value }) => value), event.message].filter((text) => text !== null);
    return [
      untrusted(own`message`, messages.map(sentence)),
      { ...untrusted(own`feedback`, feedback.map(sentence)), ofEvent: false },
      untrusted(own`event`, [() => own`time: ${timestamp(event.at)}`, ...fields(about(event))]),
      untrusted(own`request`, fields(line)),
      untrusted(own`extra`, fields(event.extra)),
      untrusted(own`tags`, fields(event.tags)),
      untrusted(own`user`, fields(event.user)),
      untrusted(own`breadcrumbs, newest first`, breadcrumbs(event)),
      untrusted(own`headers`, fields(headers ?? {})),
      untrusted(own`contexts`, fields(event.contexts)),
      untrusted(own`normalization`, event.notes.map(sentence)),
    ];
  },
};

/** A string that would pass for another type, or hide its spaces, keeps its quotes. */
const LOOKS_TYPED = /^(?:-?\d+(?:\.\d+)?|true|false|null|undefined|NaN|)$|^ | $/;

function untrusted(name: Safe, items: Section['items']): Section {
  return { name, trust: 'untrusted', ofEvent: true, items };
}

function about({ level, handled, platform, logger, transaction, release, environment }: EventFacts): Data {
  return { level, handled, platform, logger, transaction, release, environment };
}

function sentence(text: string): (screen: Screen) => Safe {
  return (screen) => screen.text(text).value;
}

function fields(data: Record<string, Json | undefined>): Section['items'] {
  return Object.entries(data).flatMap(([key, value]) =>
    value === undefined || value === null
      ? []
      : (screen: Screen) =>
          own`${screen.text(key).value}: ${typeof value === 'string' && !LOOKS_TYPED.test(value) ? screen.text(value).value : screen.data(value)}`,
  );
}

function breadcrumbs(event: EventFacts): Section['items'] {
  return steps(event)
    .reverse()
    .map((step) => (screen) => {
      const { kind, repeat, relativeMs, crumb } = step;
      // A console breadcrumb's arguments are its message over again.
      const { arguments: _, logger: __, ...data } = crumb.data ?? {};
      const details = kind !== 'NAV' && Object.keys(data).length > 0 && screen.data(data);
      const times = repeat > 1 && own`${repeat}x`;
      return join([own`${relativeMs}ms [${kind}]`, times, showStep(step, screen).value, details], ' ');
    });
}
