// Uploading, with Sentry's own clients and by the bare protocol.
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { expect, onTestFinished } from 'vitest';
import { errorEvent } from './events.ts';
import { ADMIN_TOKEN, run } from './relay.ts';

const MODULES = join(import.meta.dirname, '../../node_modules');
const SENTRY_CLI = { 2: 'sentry-cli-2/bin/sentry-cli', 3: '@sentry/cli/bin/sentry-cli' };

/** A folder with these files in it, for the rest of the test. */
export function folderOf(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'essence-upload-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Runs the real `sentry-cli` against a relay. It reads no settings of whoever runs the tests. */
export function sentryCli(relay, project, args, { version = 3, token = ADMIN_TOKEN, cwd = folderOf() } = {}) {
  return run(process.execPath, [join(MODULES, SENTRY_CLI[version]), ...args], {
    cwd,
    env: {
      HOME: cwd,
      SENTRY_DISABLE_UPDATE_CHECK: '1',
      SENTRY_URL: relay.url,
      SENTRY_AUTH_TOKEN: token,
      SENTRY_ORG: 'any',
      SENTRY_PROJECT: project.slug,
    },
  });
}

export const ORGANIZATION = '/api/0/organizations/any';
export const sha1 = (bytes) => createHash('sha1').update(bytes).digest('hex');

/** Little-endian numbers, each as `[bytes, value]`. */
function numbers(...fields) {
  return Buffer.concat(
    fields.map(([bytes, value]) => Buffer.from(new Uint32Array([value]).buffer).subarray(0, bytes)),
  );
}

/** A zip behind Sentry's prefix. An entry may state a `size` or `crc` that is not true. */
export function zipOf(entries) {
  const body = [Buffer.from('SYSB\x02\0\0\0')];
  const directory = [];
  for (const { name, content, size = Buffer.byteLength(content), crc = crc32(content) } of entries) {
    const [path, packed] = [Buffer.from(name), deflateRawSync(content, { level: 1 })];
    const offset = body.reduce((sum, part) => sum + part.length, 0);
    const sizes = numbers([4, crc], [4, packed.length], [4, size], [2, path.length], [2, 0]);
    const header = Buffer.concat([numbers([2, 20], [2, 0], [2, 8], [4, 0]), sizes]);
    body.push(numbers([4, 0x04034b50]), header, path, packed);
    directory.push(numbers([4, 0x02014b50], [2, 20]), header, Buffer.alloc(10), numbers([4, offset]), path);
  }
  const [start, listing] = [Buffer.concat(body), Buffer.concat(directory)];
  const count = [2, entries.length];
  const end = numbers([4, 0x06054b50], [4, 0], count, count, [4, listing.length], [4, start.length], [2, 0]);
  return Buffer.concat([start, listing, end]);
}

/** A bundle of files, given as their content by URL. */
export function bundleOf(files, headers = {}) {
  const entries = Object.entries(files).map(([url, content], index) => ({
    name: `files/${index}`,
    url,
    content,
  }));
  const listed = entries.map(({ name, url }) => [
    name,
    { url, headers, type: url.endsWith('.map') ? 'source_map' : 'minified_source' },
  ]);
  return zipOf([
    ...entries,
    { name: 'manifest.json', content: JSON.stringify({ files: Object.fromEntries(listed) }) },
  ]);
}

export async function postChunk(relay, name, bytes, { field = 'file', token = ADMIN_TOKEN } = {}) {
  const body = new FormData();
  body.append(field, new Blob([bytes]), name);
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${relay.url}${ORGANIZATION}/chunk-upload/`, {
    method: 'POST',
    headers,
    body,
  });
  return { status: response.status, ...(await response.json()) };
}

/** Uploads a bundle as the clients do, and gives the last answer. `fields` may hold `version` and `dist`. */
export async function uploadBundle(relay, project, bundle, fields = {}) {
  const { chunkSize } = await relay.get(`${ORGANIZATION}/chunk-upload/`);
  const chunks = [];
  for (let start = 0; start < bundle.length; start += chunkSize) {
    const chunk = bundle.subarray(start, start + chunkSize);
    chunks.push(sha1(chunk));
    expect(await postChunk(relay, sha1(chunk), gzipSync(chunk), { field: 'file_gzip' })).toEqual({
      status: 200,
    });
  }
  const body = { checksum: sha1(bundle), chunks, projects: [project.slug], ...fields };
  return relay.ok('POST', `${ORGANIZATION}/artifactbundle/assemble/`, body);
}

/** Uploads files that have to be taken, and waits until what they change shows. */
export async function upload(relay, project, files, { headers, ...fields } = {}) {
  expect(await uploadBundle(relay, project, bundleOf(files, headers), fields)).toMatchObject({ state: 'ok' });
  await relay.settled();
}

/** The frames of what a script throws when it runs, outermost first, as a browser SDK reports them. */
export function crashOf(script, url, globals = {}) {
  try {
    runInNewContext(script, globals, { filename: url, displayErrors: false });
  } catch ({ name, message, stack }) {
    const frames = [...stack.matchAll(/^ +at (?:(.+) \()?(.+):(\d+):(\d+)\)?$/gm)]
      .filter(([, , filename]) => filename === url)
      .map(([, name = '?', filename, line, column]) => ({
        filename,
        function: name,
        lineno: Number(line),
        colno: Number(column),
        in_app: true,
      }));
    return { type: name, value: message, frames: frames.reverse() };
  }
  throw new Error('The script did not throw');
}

/** Bundles and minifies `src/main.ts` of these sources. `event` runs the result and reports what it throws. */
export function buildApp(sources, { name = 'app.js', ...options } = {}) {
  const { outputFiles } = buildSync({
    absWorkingDir: folderOf(sources),
    entryPoints: ['src/main.ts'],
    outfile: `dist/${name}`,
    bundle: true,
    minify: true,
    sourcemap: true,
    write: false,
    ...options,
  });
  const [script, map] = ['.js', '.map'].map(
    (end) => outputFiles.find(({ path }) => path.endsWith(end))?.text,
  );
  const deployed = `https://shop.example/${name}`;
  return {
    script,
    map,
    files: { [`~/${name}`]: script, ...(map && { [`~/${name}.map`]: map }) },
    event: ({ url = deployed, globals, ...fields } = {}) =>
      errorEvent({ platform: 'javascript', release: '1', ...crashOf(script, url, globals), ...fields }),
  };
}

/** An app with a bug in `total`, and another of the same looks in `weight` when the global `heavy` is set. */
export const SHOP = {
  'src/main.ts': `import { total, weight } from './cart';

function checkout(cart: object) {
  return ((globalThis as any).heavy ? weight : total)(cart);
}

checkout({});
`,
  'src/cart.ts': `export function total(cart: any): number {
  return cart.lines.length;
}

export function weight(cart: any): number {
  return cart.parcels.length;
}
`,
};
