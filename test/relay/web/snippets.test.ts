// Each snippet of the set-up page is put into a program that then fails, and is run against its real SDK.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { SDKS } from '../../../src/web/snippets.ts';
import { launchBrowser } from '../../support/browser.ts';
import { serve } from '../../support/http.ts';
import { chromium, debianSdks, onPath, sdksBin } from '../../support/optional.ts';
import { ROOT } from '../../support/paths.ts';
import { run, useRelay } from '../../support/relay.ts';
import { folderOf } from '../../support/uploads.ts';

const relay = useRelay();
const THROW = "throw new Error('it works');";
const OFFLINE = { DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1', GOPROXY: 'off', GOTOOLCHAIN: 'local' };

function runWith(files, program, args, env) {
  const cwd = folderOf(files);
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  return run(program, args, { cwd, env: { ...OFFLINE, ...env } });
}

const RAILS_APP = `require 'logger'
require 'action_controller/railtie'
require 'sentry-ruby'
require 'sentry-rails'
class Shop < Rails::Application
  config.eager_load = false
  config.hosts.clear
  config.secret_key_base = 'test'
  routes.append { get '/', to: ->(_) { raise 'it works' } }
end
Shop.initialize!
Rack::MockRequest.new(Shop).get('/')`;

async function openInBrowser(snippet) {
  const stdin = { contents: `${snippet}\nsetTimeout(() => { ${THROW} });`, resolveDir: ROOT };
  const { outputFiles } = await build({ stdin, bundle: true, write: false });
  const site = await serve(({ url }, response) =>
    url === '/app.js'
      ? response.end(outputFiles[0].text)
      : response.setHeader('content-type', 'text/html').end('<script src="/app.js"></script>'),
  );
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  await (await browser.newPage()).goto(site.url);
}

const conda = (program) => sdksBin && join(sdksBin, program);

/** For each snippet, the program that it needs and how to run it. */
const PROGRAMS = {
  'Node.js': [process.execPath, (text, node) => runWith({ 'a.cjs': `${text}\n${THROW}` }, node, ['a.cjs'])],
  'Node.js (ESM)': [
    process.execPath,
    (text, node) =>
      runWith({ 'instrument.mjs': text, 'a.mjs': THROW }, node, ['--import', './instrument.mjs', 'a.mjs']),
  ],
  Browser: [chromium, openInBrowser],
  Bun: [
    conda('bun'),
    (text, bun) =>
      runWith({ 'a.js': `${text}\nsetTimeout(() => { ${THROW} });` }, bun, ['--no-install', 'a.js']),
  ],
  Deno: [
    conda('deno'),
    (text, deno) =>
      runWith(
        { 'a.js': `${text}\n${THROW}`, 'package.json': '{"dependencies":{"@sentry/deno":"*"}}' },
        deno,
        ['run', '-A', '--cached-only', 'a.js'],
      ),
  ],
  Python: [
    conda('python3'),
    (text, python) => runWith({ 'a.py': `${text}\nraise ValueError('it works')` }, python, ['a.py']),
  ],
  Go: [
    debianSdks && onPath('go'),
    (text, go) =>
      runWith({ 'a.go': text.replace(/\/\/ Your app.*/, 'panic("it works")') }, go, ['run', 'a.go'], {
        GO111MODULE: 'off',
        GOPATH: '/usr/share/gocode',
      }),
  ],
  Ruby: [
    debianSdks && onPath('ruby'),
    (text, ruby) => runWith({ 'a.rb': `${text}\nraise 'it works'` }, ruby, ['a.rb']),
  ],
  Rails: [
    debianSdks && onPath('ruby'),
    (text, ruby) =>
      // A server would go on running while the SDK's thread sends.
      runWith(
        { 'config/initializers/sentry.rb': text, 'a.rb': `${RAILS_APP}\nSentry.background_worker.shutdown` },
        ruby,
        ['a.rb'],
      ),
  ],
  Other: [
    conda('python3'),
    (text, python) =>
      runWith({}, 'sh', [
        '-c',
        `${text}\n${python} -c "import sentry_sdk; sentry_sdk.init(); raise ValueError('it works')"`,
      ]),
  ],
};

// The tests of OTLP run the snippet for OpenTelemetry, against two of its SDKs.
for (const { name, write } of SDKS.filter(({ name }) => name !== 'OpenTelemetry')) {
  const [program, start] = PROGRAMS[name];
  it.skipIf(!program)(`the snippet for ${name} reports an uncaught error`, async () => {
    const project = await relay.createProject();
    const result = await start(write(project.dsn), program);
    await expect.poll(project.issues, { message: result?.stderr }).toHaveLength(1);
    expect(await project.essence('format=text')).toContain('it works');
  });
}
