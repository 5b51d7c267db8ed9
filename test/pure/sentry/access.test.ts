import { expect, it } from 'vitest';
import { settingsInput } from '../../../api/projects.ts';
import { parseDsn } from '../../../envelope/index.ts';
import { completeAccess } from '../../../src/projects/sentry-access.ts';

const given = (sentry) => settingsInput.parse({ sentry }).sentry;

it.each([
  ['https://k@o123.ingest.de.sentry.io/42', 'https://de.sentry.io', '123'],
  ['https://k@o123.ingest.sentry.io/42', 'https://us.sentry.io', '123'],
  ['https://k@errors.invalid/prefix/42', 'https://errors.invalid/prefix', 'sentry'],
])("takes the API's address from %s", (dsn, url, org) => {
  expect(completeAccess(given({ token: 't' }), null, parseDsn(dsn))).toEqual({
    token: 't',
    url,
    org,
    project: '42',
    syncSince: null,
  });
});

it('takes settings as they are pasted, and keeps those that an update leaves out', () => {
  const first = completeAccess(
    given({ token: ' "Bearer t" ', url: 'https://errors.invalid/api/0/', org: 'acme', project: 42 }),
    null,
    null,
  );
  expect(completeAccess(given({ syncStatus: true }), first, null)).toEqual({
    token: 't',
    url: 'https://errors.invalid',
    org: 'acme',
    project: '42',
    syncSince: expect.any(Number),
  });
});

it('says what is missing without an upstream', () => {
  expect(() => completeAccess(given({ token: 't' }), null, null)).toThrow('needs url, org and project');
});
