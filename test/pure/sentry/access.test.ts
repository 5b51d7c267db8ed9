import { expect, it } from 'vitest';
import { settingsInput } from '../../../api/projects.ts';
import { parseDsn } from '../../../envelope/index.ts';
import { changeAccess, completeAccess } from '../../../src/projects/sentry-access.ts';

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

it.each([
  ['https://new@o1.ingest.sentry.io/42', { org: '1', project: '42', token: 't' }],
  ['https://k@o2.ingest.sentry.io/77', { org: '2', project: '77', token: 't' }],
  ['https://k@errors.invalid/42', null],
])('follows the upstream to %s, but takes no token to another address', (dsn, expected) => {
  const upstream = parseDsn('https://k@o1.ingest.sentry.io/42');
  const project = { upstream, sentry: completeAccess(given({ token: 't' }), null, upstream) };
  const changed = changeAccess(project, undefined, parseDsn(dsn));
  expect(changed).toEqual(expected && expect.objectContaining(expected));
  const { token: _, syncSince: __, ...shown } = project.sentry;
  if (expected) expect(changeAccess(project, given(shown), parseDsn(dsn))).toEqual(changed);
});
