import type { Data, EventFacts, Json } from '../model/facts.ts';
import { fieldSections, namesUser } from '../model/sections.ts';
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
    const printed = (background?: true): Section[] =>
      fieldSections(event)
        .filter((section) => section.background === background)
        .map(({ name, fields: data }) =>
          untrusted(own`${name}`, [
            ...(name === 'event' ? [() => own`time: ${timestamp(event.at)}`] : []),
            ...fields(
              name === 'user' || name === 'tags' ? withoutNames(data, name === 'user') : data,
              name === 'tags',
            ),
          ]),
        );
    const messages = [...event.exceptions.map(({ value }) => value), event.message].filter(
      (text) => text !== null,
    );
    return [
      untrusted(own`message`, messages.map(sentence)),
      { ...untrusted(own`feedback`, feedback.map(sentence)), ofEvent: false },
      ...printed(),
      untrusted(own`breadcrumbs, newest first`, breadcrumbs(event)),
      ...printed(true),
      untrusted(own`normalization`, event.notes.map(sentence)),
    ];
  },
};

/** A string that would pass for another type, or hide its spaces, keeps its quotes. */
const LOOKS_TYPED = /^(?:-?\d+(?:\.\d+)?|true|false|null|undefined|NaN|)$|^ | $/;

/** No bug is fixed by knowing what a user is called. The web page shows it to people. */
function withoutNames(data: Data, isUser: boolean): Data {
  const entries = Object.entries(data).map(([key, value]): [string, Json] => {
    if (isUser ? /name$/i.test(key) : namesUser(key)) return [key, '[Filtered]'];
    return [
      key,
      key === 'data' && value && typeof value === 'object' && !Array.isArray(value)
        ? withoutNames(value, isUser)
        : value,
    ];
  });
  return Object.fromEntries(entries);
}

function untrusted(name: Safe, items: Section['items']): Section {
  return { name, trust: 'untrusted', ofEvent: true, items };
}

function sentence(text: string): (screen: Screen) => Safe {
  return (screen) => screen.text(text).value;
}

function fields(data: Data, areTags: boolean): Section['items'] {
  return Object.entries(data).map(
    ([key, value]) =>
      (screen: Screen) =>
        own`${screen.key(key, areTags)}: ${typeof value === 'string' && !LOOKS_TYPED.test(value) ? screen.field(key, value).value : screen.data(value)}`,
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
