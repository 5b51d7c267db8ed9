// The kinds of argument that operations take. Each accepts what a query, a form or a model would send for it.
import { z } from 'zod';
import { FORMATS } from '../essence/index.ts';

const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export const text = z
  .string()
  .trim()
  .max(2000)
  .refine((value) => !value.includes('\0'), 'must not hold a NUL');

/** Queries spell everything as text, and models spell ids as numbers. */
export const id = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), text);
export const flag = z.preprocess(
  (value) => (value === 'true' || value === 'false' ? value === 'true' : value),
  z.boolean(),
);
export const integer = (least: number, most: number) => {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.preprocess(
    (value) => (typeof value === 'string' ? Number(value) : value),
    z.int(error).min(least, error).max(most, error),
  );
};

/** One of `options`, however it is cased or joined: `last_seen` is `lastSeen`. */
export function choice<const T extends readonly string[]>(options: T) {
  const plain = (value: unknown): string =>
    String(value)
      .toLowerCase()
      .replace(/[\s_-]/g, '');
  const schema = z.enum(options, `must be one of ${options.join(', ')}`);
  return z.preprocess((value) => options.find((option) => plain(option) === plain(value)) ?? value, schema);
}

/** An ISO date or time (UTC unless it says otherwise), or an age such as `24h`, as epoch milliseconds. */
export function parseMoment(moment: string, now: number): number {
  const [, amount, unit] = /^(\d{1,5}) ?([mhdw])$/.exec(moment) ?? [];
  if (unit) return now - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  // An unescaped `+` reaches us from a query as a space.
  const [, date, time = '00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[-+ ]\d\d:?\d\d)?)?$/i.exec(moment) ?? [];
  return Date.parse(`${date}T${time}${zone.replace(' ', '+')}`);
}

export const moment = text.refine(
  (value) => !Number.isNaN(parseMoment(value, 0)),
  'must be an ISO time such as 2026-12-25T15:00:00Z, or an age such as 24h or 7d',
);

export const issueArguments = z.object({ issueId: id });
export const format = choice(FORMATS).optional();

/** Text to store, without what a database cannot hold: a NUL, or half a surrogate pair. */
export const storedText = z.string().overwrite((value) => value.replaceAll('\0', '\ufffd').toWellFormed());

/** Forms and models send an argument that they mean to leave out as empty or null. */
export function withoutBlanks(input: unknown): Record<string, unknown> {
  if (typeof input !== 'object' || input === null) return {};
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== '' && value !== null));
}

/** What is wrong with some arguments, in a line that names each and never repeats its value. */
export function explain({ issues }: z.ZodError): string {
  const faults = issues.map(({ path, message, code }) => {
    const missing = code === 'invalid_type' && message.endsWith('received undefined');
    return [
      path.join('.'),
      missing ? 'is required' : message.replace(/^(Invalid input|Too big|Too small): /, ''),
    ]
      .join(' ')
      .trim();
  });
  return `${faults.join('; ')}.`;
}
