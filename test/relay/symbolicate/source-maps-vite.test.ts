import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { launchBrowser } from '../../support/browser.ts';
import { serve } from '../../support/http.ts';
import { chromium } from '../../support/optional.ts';
import { ROOT } from '../../support/paths.ts';
import { run, useRelay } from '../../support/relay.ts';
import { folderOf } from '../../support/uploads.ts';

const MODULES = join(ROOT, 'node_modules');
const relay = useRelay();

const app = (project, token) => ({
  'package.json': '{ "type": "module" }',
  'index.html': '<button>Pay</button><script type="module" src="/src/main.ts"></script>',
  'src/main.ts': `import * as Sentry from '@sentry/browser';
import { shippingCost } from './shipping';

Sentry.init({ dsn: '${project.dsn}' });
document.querySelector('button')?.addEventListener('click', () => {
  document.title = String(shippingCost(JSON.parse('{}')));
});
`,
  'src/shipping.ts': `interface Order {
  address: { country: string };
}

export function shippingCost(order: Order): number {
  const country: string = order.address.country;
  return country === 'NL' ? 0 : country.length * 495;
}
`,
  'vite.config.js': `import { sentryVitePlugin } from '@sentry/vite-plugin';

export default {
  cacheDir: '.cache',
  build: { sourcemap: 'hidden' },
  plugins: [
    sentryVitePlugin({
      url: '${relay.url}',
      authToken: '${token}',
      org: 'any',
      project: '${project.slug}',
      release: { name: 'shop@3.1.0', setCommits: false, deploy: { env: 'production' } },
      telemetry: false,
      errorHandler(error) {
        throw error;
      },
    }),
  ],
};
`,
});

it.skipIf(!chromium)('a click in an app built with the Vite plugin gives the TypeScript line', async () => {
  const project = await relay.createProject();
  const cwd = folderOf(app(project, await relay.createToken(['upload'], project.slug)));
  symlinkSync(MODULES, join(cwd, 'node_modules'));
  const vite = [join(MODULES, 'vite/bin/vite.js'), 'build', '--configLoader', 'native'];
  const env = { HOME: cwd, SENTRY_CONFIG_DIR: join(cwd, '.sentry') };
  const { status, stderr } = await run(process.execPath, vite, { cwd, env });
  expect(status, stderr).toBe(0);

  const site = await serve(({ url }, response) => {
    const file = join(cwd, 'dist', url === '/' ? 'index.html' : url);
    response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
    response.end(existsSync(file) ? readFileSync(file) : '');
  });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);
  await page.click('button');
  await expect.poll(() => project.issues()).toHaveLength(1);
  await relay.settled();

  const { frames, release } = await project.essence();
  expect(frames[0]).toMatchObject({
    file: 'src/shipping.ts',
    function: 'shippingCost',
    line: 6,
    trust: 'code',
  });
  expect(frames[0].context).toMatch(/^> +const country: string = order.address.country;$/m);
  expect(frames.filter(({ inApp }) => inApp).map(({ file }) => file)).toEqual([
    'src/shipping.ts',
    'src/main.ts',
  ]);
  expect(release.version).toBe('shop@3.1.0');
});
