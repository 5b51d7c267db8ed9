import type { LogLine } from '../model/facts.ts';
import { identifier, join, own, plural, type Safe } from '../trust/safe.ts';
import type { Hydration, Section } from './page.ts';

const LINES_BEFORE = 20;
const LINES_AFTER = 5;

export const logs: Hydration = {
  missing({ event, logs }) {
    if (!event.trace) return own`no trace id`;
    return logs.length === 0 ? own`no logs received` : null;
  },

  reason: ({ logs }) => plural(logs.length, 'line'),

  sections({ event, logs }) {
    const lines = logs.toSorted((a, b) => a.at - b.at);
    const error = lines.findLastIndex(({ at }) => at <= event.at) + 1;
    const from = Math.max(0, error - LINES_BEFORE);
    const to = error + LINES_AFTER;
    return [
      section(own`around the error`, lines.slice(from, to), event.at),
      section(own`earlier, newest first`, lines.slice(0, from).reverse(), event.at),
      section(own`later`, lines.slice(to), event.at),
    ];
  },
};

function section(name: Safe, lines: LogLine[], errorAt: number): Section {
  return {
    name,
    trust: 'untrusted',
    items: lines.map(({ at, level, body, attributes, project }) => (screen) => {
      const details = Object.keys(attributes).length > 0 && screen.data(attributes, 400);
      const from = project !== undefined && own`(${identifier(project)})`;
      return join([own`${Math.round(at - errorAt)}ms ${level}`, from, screen.text(body).value, details], ' ');
    }),
  };
}
