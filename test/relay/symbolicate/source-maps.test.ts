import { describe, expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { useRelay } from '../../support/relay.ts';
import { buildApp, SHOP, upload } from '../../support/uploads.ts';

const DEBUG_ID = '0153dc1d-da1f-57f4-8a0f-500963939805';
const withDebugId = (code_file) => ({ images: [{ type: 'sourcemap', code_file, debug_id: DEBUG_ID }] });
const edited = (app, fields) => ({
  ...app.files,
  '~/app.js.map': JSON.stringify({ ...JSON.parse(app.map), ...fields }),
});
const TOTAL = { file: 'src/cart.ts', function: 'total', line: 2, inApp: true };
const WITH_SOURCE = {
  ...TOTAL,
  trust: 'code',
  context: expect.stringContaining('return cart.lines.length;'),
};

/** The frames that `hydrate_frames` shows of an event, after an upload. */
async function framesOf(relay, event, files, fields = { version: '1' }) {
  const project = await relay.createProject();
  if (files) await upload(relay, project, files, fields);
  await project.send(event);
  const { sections } = await relay.get(`/v1/issues/${(await project.essence()).issueId}/frames`);
  return sections[0].items.slice(1);
}

onBothDatabases('finding a map', (database) => {
  const relay = useRelay(database);

  it.each([
    ['https://shop.example/js/app.js?v=3#top', '~/js/app.js'],
    ['https://shop.example/js/app.js', 'https://shop.example/js/app.js'],
    ['https://shop.example/%5Bid%5D/app.js', '~/[id]/app.js'],
    ['app:///app.js', '~/app.js'],
    ['file:///srv/shop/app.js', '/srv/shop/app.js'],
    ['/srv/shop/app.js', '~/srv/shop/app.js'],
  ])('matches %s to %s', async (url, name) => {
    const app = buildApp(SHOP);
    const [frame] = await framesOf(relay, app.event({ url }), {
      [name]: app.script,
      [`${name}.map`]: app.map,
    });
    expect(frame).toMatchObject(WITH_SOURCE);
  });

  it('goes by debug id, whatever the URL and release', async () => {
    const [app, url] = [buildApp(SHOP), 'https://cdn.example/x'];
    const event = app.event({ url, release: undefined, debug_meta: withDebugId(url) });
    expect((await framesOf(relay, event, app.files, { headers: { 'Debug-Id': DEBUG_ID } }))[0]).toMatchObject(
      WITH_SOURCE,
    );
  });

  it("follows a script's own comments to its debug id and its map", async () => {
    const [app, url] = [buildApp(SHOP), 'https://cdn.example/x.js'];
    const script = `${app.script}//# sourceMappingURL=../maps/1.map\n//# debugId=${DEBUG_ID}`;
    const event = app.event({ url, debug_meta: withDebugId(url) });
    const [frame] = await framesOf(relay, event, { '~/js/app.js': script, '~/maps/1.map': app.map }, {});
    expect(frame).toMatchObject(WITH_SOURCE);
  });

  it('needs the same dist', async () => {
    const app = buildApp(SHOP);
    const frame = async (dist) =>
      (await framesOf(relay, app.event({ dist }), app.files, { version: '1', dist: '7' }))[0];
    expect(await frame('7')).toMatchObject(TOTAL);
    expect((await frame('8')).unmapped).toMatch(/^url-unknown/);
  });

  it('takes the latest upload of a name', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const renamed = edited(app, { sources: ['../src/old.ts', '../src/main.ts'] });
    for (const files of [app.files, renamed, app.files])
      await upload(relay, project, files, { version: '1' });
    await project.send(app.event());
    expect((await project.essence()).frames[0]).toMatchObject(TOTAL);
  });

  it('reads a source from the upload when the map has null for it', async () => {
    const app = buildApp(SHOP);
    const files = { ...edited(app, { sourcesContent: [null, null] }), '~/src/cart.ts': SHOP['src/cart.ts'] };
    const [total, checkout] = await framesOf(relay, app.event(), files);
    expect(total).toMatchObject(WITH_SOURCE);
    expect(checkout).toEqual({
      file: 'src/main.ts',
      function: 'checkout',
      line: 4,
      column: expect.any(Number),
      inApp: true,
    });
  });
});

describe('mapping a frame', () => {
  const relay = useRelay('sqlite', { env: { ESSENCE_LOG_LEVEL: 'debug' } });

  it('reads an inline map', async () => {
    const app = buildApp(SHOP, { sourcemap: 'inline' });
    expect((await framesOf(relay, app.event(), app.files))[0]).toMatchObject(WITH_SOURCE);
  });

  it('reads an index map', async () => {
    const app = buildApp(SHOP);
    const sections = [
      { offset: { line: 0, column: 0 }, map: { version: 3, mappings: '' } },
      { offset: { line: 2, column: 0 }, map: JSON.parse(app.map) },
    ];
    const event = app.event();
    for (const frame of event.exception.values[0].stacktrace.frames) frame.lineno += 2;
    const files = {
      '~/app.js': `\n\n${app.script}`,
      '~/app.js.map': JSON.stringify({ version: 3, sections }),
    };
    expect((await framesOf(relay, event, files))[0]).toMatchObject(WITH_SOURCE);
  });

  it('reads a map that came without its script', async () => {
    const app = buildApp(SHOP);
    expect((await framesOf(relay, app.event(), { '~/app.js.map': app.map }))[0]).toMatchObject(WITH_SOURCE);
  });

  it("drops the sender's function and context, and calls nothing code when the map has no source", async () => {
    const app = buildApp(SHOP, { sourcesContent: false });
    const event = app.event();
    Object.assign(event.exception.values[0].stacktrace.frames.at(-1), {
      function: 'forged',
      context_line: 'forged()',
    });
    expect((await framesOf(relay, event, app.files))[0]).toEqual({ ...TOTAL, column: expect.any(Number) });
  });

  it('scrubs secrets from the source', async () => {
    const app = buildApp({
      ...SHOP,
      'src/cart.ts': `const password = 'hunter2hunter2';\n${SHOP['src/cart.ts']}`,
    });
    const [{ context }] = await framesOf(relay, app.event(), app.files);
    expect(context).toContain('const password');
    expect(context).not.toContain('hunter2');
  });

  it('takes libraries, and bundles without a map, out of the app', async () => {
    const app = buildApp({
      'node_modules/sum/index.js': 'export function sum(list) {\n  return list.length;\n}',
      'src/main.ts': "import { sum } from 'sum';\nsum(null);",
    });
    const event = app.event();
    const vendor = {
      filename: 'https://shop.example/vendor-1.js',
      function: 'n',
      lineno: 23,
      colno: 9,
      in_app: true,
    };
    event.exception.values[0].stacktrace.frames.push(vendor);
    expect((await framesOf(relay, event, app.files)).slice(0, 3)).toMatchObject([
      { file: 'vendor-1.js', inApp: false, unmapped: expect.stringMatching(/^url-unknown/) },
      { file: 'node_modules/sum/index.js', inApp: false },
      { file: 'src/main.ts', inApp: true },
    ]);
  });

  it.each([
    ['no-identity', () => [{ release: undefined }]],
    ['debug-id-unknown', () => [{ debug_meta: withDebugId('https://shop.example/app.js') }]],
    ['url-unknown', (app) => [{ release: '2' }, app.files]],
    ['no-map', (app) => [{}, { '~/app.js': app.script }]],
    ['no-mapping', (app) => [{}, edited(app, { mappings: ';;;AAAA' })]],
  ])('says %s, and how to put it right', async (reason, arrange) => {
    const app = buildApp(SHOP);
    const [fields, files] = arrange(app);
    const [frame] = await framesOf(relay, app.event(fields), files);
    expect(frame).toMatchObject({
      file: 'app.js',
      inApp: true,
      unmapped: expect.stringMatching(`^${reason}: .*[Uu]pload`),
    });
  });

  it("asks no map of a server's original source", async () => {
    const frames = await framesOf(relay, errorEvent({ release: '1' }), {
      '~/srv/shop/src/pricing.js': 'total();',
    });
    expect(frames.map(({ unmapped }) => unmapped)).toEqual([undefined, undefined]);
  });

  it('fetches nothing that an event or a script names', async () => {
    const asked = [];
    const site = await serve(({ url }, response) => response.end(void asked.push(url)));
    const app = buildApp(SHOP);
    const files = { '~/app.js': `${app.script}//# sourceMappingURL=${site.url}/app.js.map` };
    const [frame] = await framesOf(relay, app.event({ url: `${site.url}/app.js` }), files);
    expect(frame.unmapped).toMatch(/^no-map:/);
    expect(asked).toEqual([]);
  });

  it('parses a 20 MB map once', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP, { name: 'large.js' })];
    const map = JSON.parse(app.map);
    map.mappings += `${'CAAC,'.repeat(1e6)}CAAC`;
    map.sources.push('filler.ts');
    map.sourcesContent.push('x'.repeat(15e6));
    await upload(relay, project, { ...app.files, '~/large.js.map': JSON.stringify(map) }, { version: '1' });
    for (const heavy of [false, true, false]) await project.send(app.event({ globals: { heavy } }));

    expect(await project.issues('query=cart.ts')).toHaveLength(2);
    const { stdout, stderr } = relay.output;
    expect(`${stdout}${stderr}`.match(/large\.js\.map/g)).toHaveLength(1);
  });
});
