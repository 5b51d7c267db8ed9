import type { Pass } from '../model.ts';

const LEGACY_NAMES = Object.entries({
  'sentry.interfaces.Exception': 'exception',
  'sentry.interfaces.Message': 'logentry',
  'sentry.interfaces.User': 'user',
  'sentry.interfaces.Http': 'request',
  'sentry.interfaces.Stacktrace': 'stacktrace',
  'sentry.interfaces.Breadcrumbs': 'breadcrumbs',
  'sentry.interfaces.Contexts': 'contexts',
});

const STRUCTURED = ['exception', 'threads', 'breadcrumbs', 'stacktrace', 'tags', 'fingerprint'];
const OBJECTS = ['user', 'request', 'contexts', 'extra'];
const SCALARS = ['release', 'environment', 'dist', 'platform', 'logger', 'transaction'];

/** Gives old names their modern ones, and notes each field whose type is too wrong to read. */
export const shapes: Pass = (raw, event) => {
  for (const [legacy, modern] of LEGACY_NAMES) if (legacy in raw) raw[modern] ??= raw[legacy];

  const expect = (fields: string[], what: string, fits: (value: unknown) => boolean): void => {
    for (const field of fields) {
      if (raw[field] != null && !fits(raw[field])) event.notes.push(`${field}: dropped, expected ${what}`);
    }
  };
  expect(STRUCTURED, 'an object or a list', (value) => typeof value === 'object');
  // PHP writes an empty object as an empty list.
  expect(
    OBJECTS,
    'an object',
    (value) => typeof value === 'object' && !(Array.isArray(value) && value.length > 0),
  );
  expect(SCALARS, 'a string', (value) => typeof value !== 'object');
};
