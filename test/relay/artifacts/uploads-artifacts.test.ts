import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { enforceRetention } from '../../../src/retention/index.ts';
import { DEFAULTS, MiB } from '../../../src/settings.ts';
import { openStore } from '../../../src/store/store.ts';
import { DAY, HOUR } from '../../../src/time.ts';
import { onBothDatabases } from '../../support/database.ts';
import { useRelay } from '../../support/relay.ts';
import {
  buildApp,
  bundleOf,
  folderOf,
  ORGANIZATION,
  postChunk,
  SHOP,
  sentryCli,
  sha1,
  upload,
  uploadBundle,
  zipOf,
} from '../../support/uploads.ts';

const ASSEMBLE = `${ORGANIZATION}/artifactbundle/assemble/`;
const TABLES = ['upload_chunks', 'bundles', 'bundle_links', 'artifacts', 'artifact_parts'];

const manifest = { name: 'manifest.json', content: '{"files":{"a.js":{"url":"~/a.js"}}}' };
const withScript = (entry) => zipOf([{ name: 'a.js', content: 'let a;'.repeat(100), ...entry }, manifest]);
const withMap = (map) => bundleOf({ '~/a.js.map': map });

const sqlite = useRelay();

it.each([
  ['no zip', Buffer.from('SYSB, and then nothing like a zip'), 'The bundle cannot be unzipped'],
  ['no manifest', zipOf([{ name: 'a.js', content: 'a' }]), 'lacks manifest.json'],
  ['a broken manifest', zipOf([{ ...manifest, content: '{' }]), 'manifest.json is not JSON'],
  ['a missing file', zipOf([manifest]), 'lacks a.js'],
  ['a damaged file', withScript({ crc: 1 }), 'CRC does not match'],
  ['more than the limit', withScript({ size: 513 * MiB }), 'over 512 MiB unpacked'],
  ['more than it states', withScript({ size: 10 }), 'too many bytes'],
  ['a map that is cut short', withMap('{"version":3,"mapp'), '~/a.js.map is not a valid source map'],
  ['a map without mappings', withMap('{}'), 'it has no "mappings"'],
  ['garbled mappings', withMap('{"mappings":"AA!A"}'), 'not base64 VLQ'],
  [
    'a section that names a URL',
    withMap('{"sections":[{"offset":{"line":0,"column":0},"url":"b.map"}]}'),
    'does not hold its "map"',
  ],
  [
    'a broken inline map',
    bundleOf({ '~/a.js': 'a\n//# sourceMappingURL=data:application/json;base64,e30=' }),
    'The map inside ~/a.js',
  ],
])('a bundle with %s is refused, and told why', async (_, bundle, detail) => {
  expect(await uploadBundle(sqlite, await sqlite.createProject(), bundle)).toEqual({
    state: 'error',
    missingChunks: [],
    detail: expect.stringContaining(detail),
  });
});

it.each(
  [
    ['other bytes', sha1('a'), 'b', 'file', 'is corrupt: its SHA-1 is'],
    ['no gzip', sha1('a'), 'a', 'file_gzip', 'it is not gzip'],
    ['too much', sha1('a'), Buffer.alloc(3 * MiB), 'file', 'over the chunkSize'],
    ['too much once unpacked', sha1('a'), gzipSync(Buffer.alloc(3 * MiB)), 'file_gzip', 'over the chunkSize'],
    ['no hash for a name', 'a.js', 'a', 'file', 'must be the SHA-1'],
  ].map(([fault, name, bytes, field, detail]) => ({ fault, name, bytes, field, detail })),
)('a chunk with $fault is refused, and told why', async ({ name, bytes, field, detail }) => {
  expect(await postChunk(sqlite, name, bytes, { field })).toEqual({
    status: 400,
    detail: expect.stringContaining(detail),
  });
});

it('a wrong checksum is refused', async () => {
  const answer = await uploadBundle(sqlite, await sqlite.createProject(), withScript(), {
    checksum: sha1('x'),
  });
  expect(answer.detail).toContain('checksum');
});

it.each([2, 3])('sentry-cli %i prints why a map is refused', async (version) => {
  const folder = folderOf({
    'a.js': 'a()\n//# sourceMappingURL=a.js.map',
    'a.js.map': '{"version":3,"sources":[],"names":[],"mappings":"!"}',
  });
  const args = ['sourcemaps', 'upload', '--release', '1', '--no-rewrite', folder];
  const { status, stderr } = await sentryCli(sqlite, await sqlite.createProject(), args, { version });
  expect(status).toBe(1);
  expect(stderr).toContain('a.js.map is not a valid source map');
});

it('the chunk address is the one that the client reached', async () => {
  const options = (headers) => sqlite.api('GET', `${ORGANIZATION}/chunk-upload/`, { headers });
  expect((await options()).json.url).toBe(`${sqlite.url}${ORGANIZATION}/chunk-upload/`);
  expect((await options({ 'x-forwarded-proto': 'https' })).json.url).toMatch(/^https:/);
});

onBothDatabases('artifacts', (database) => {
  const relay = useRelay(database);
  const mapped = async (project) => (await project.essence()).frames[0].file === 'src/cart.ts';

  async function connect() {
    const store = await openStore(relay.database);
    onTestFinished(() => store.close());
    return store;
  }

  it('may span many chunks, and outlive a corrupt upload of the same release', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const map = JSON.stringify({ padding: randomBytes(5 * MiB).toString('base64'), ...JSON.parse(app.map) });
    const cwd = folderOf({ 'dist/app.js': app.script, 'dist/app.js.map': map });
    const args = ['sourcemaps', 'upload', '--release', '1', '--no-rewrite', '--wait', 'dist'];
    const { status, stderr } = await sentryCli(relay, project, args, { cwd });
    expect(status, stderr).toBe(0);

    const corrupt = bundleOf({ ...app.files, '~/app.js.map': 'nonsense' });
    expect((await uploadBundle(relay, project, corrupt, { version: '1' })).state).toBe('error');
    await project.send(app.event());
    expect(await mapped(project)).toBe(true);
  });

  it('belong to the projects that were named, and chunks to those who sent them', async () => {
    const [first, second, other] = [
      await relay.createProject(),
      await relay.createProject(),
      await relay.createProject(),
    ];
    const app = buildApp(SHOP);
    await upload(relay, first, app.files, { version: '1', projects: [first.slug, second.slug] });
    for (const project of [first, second, other]) await project.send(app.event());
    expect(await Promise.all([first, second, other].map(mapped))).toEqual([true, true, false]);

    const checksum = sha1(bundleOf(app.files));
    const token = await relay.createToken(['upload'], other.slug);
    const ask = ({ slug }) =>
      relay.api('POST', ASSEMBLE, { token, body: { checksum, chunks: [checksum], projects: [slug] } });
    expect((await ask(other)).json).toEqual({ state: 'not_found', missingChunks: [checksum] });
    expect((await ask(first)).status).toBe(404);
  });

  it('go with their project', async () => {
    const [project, store] = [await relay.createProject(), await connect()];
    await upload(relay, project, { '~/gone.js': 'a' });
    const held = () =>
      store.db.selectFrom('artifacts').select('url').where('url', '=', '~/gone.js').execute();
    expect(await held()).toHaveLength(1);
    await relay.ok('DELETE', `/v1/projects/${project.slug}`);
    await relay.settled();
    expect(await held()).toEqual([]);
  });

  it('expire: chunks within hours, and bundles once unused for the retention period', async () => {
    const [project, app, store] = [await relay.createProject(), buildApp(SHOP), await connect()];
    async function filledAfter(age) {
      await store.db
        .updateTable('upload_chunks')
        .set({ received_at: Date.now() - age })
        .execute();
      await store.db
        .updateTable('bundles')
        .set({ used_at: Date.now() - age })
        .execute();
      while (await enforceRetention({ store, settings: DEFAULTS }));
      const rows = await Promise.all(
        TABLES.map((table) => store.db.selectFrom(table).selectAll().limit(1).execute()),
      );
      return TABLES.filter((_, index) => rows[index].length > 0);
    }
    await upload(relay, project, app.files, { version: '1' });
    expect(await filledAfter(0)).toEqual(TABLES);
    expect(await filledAfter(2 * HOUR)).toEqual(TABLES.slice(1));
    const checksum = sha1(bundleOf(app.files));
    const again = await relay.ok('POST', ASSEMBLE, {
      checksum,
      chunks: [checksum],
      projects: [project.slug],
    });
    expect(again.state).toBe('ok');

    await store.db
      .updateTable('bundles')
      .set({ used_at: Date.now() - 80 * DAY })
      .execute();
    await project.send(app.event());
    expect(await filledAfter(20 * DAY)).toEqual(TABLES.slice(1));
    expect(await filledAfter(91 * DAY)).toEqual([]);
    await project.send(app.event());
    expect(await project.issues()).toHaveLength(2);
  });
});
