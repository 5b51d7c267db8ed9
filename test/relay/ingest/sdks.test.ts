import { build } from 'esbuild';
import { describe, expect, it, onTestFinished } from 'vitest';
import { launchBrowser } from '../../support/browser.ts';
import { serve } from '../../support/http.ts';
import { connectMcp } from '../../support/mcp.ts';
import { chromium } from '../../support/optional.ts';
import { useRelay } from '../../support/relay.ts';
import { runShop, SHOP_FAILING_LINE } from '../../support/shop.ts';

const relay = useRelay();

it('an unmodified @sentry/node app reaches an MCP client, over HTTP and stdio, byte for byte as over REST', async () => {
  const project = await relay.createProject();
  await runShop(project.dsn, 'checkout');
  await relay.settled();

  const token = await relay.createToken(['read'], project.slug);
  for (const over of ['http', 'stdio']) {
    const { call } = await connectMcp(relay, { token, over });
    const listing = await call('list_issues');
    const [{ issueId }] = JSON.parse(listing).issues;
    const rest = async (path) => (await relay.api('GET', `/v1/issues${path}`, { token })).text;

    const essence = await call('issue_essence', { issueId });
    expect(essence).toContain(SHOP_FAILING_LINE);
    expect(essence).toBe(await rest(`/${issueId}/essence`));
    expect(listing).toBe(await rest(''));
    expect(await call('issue_essence', { issueId, format: 'text' })).toBe(
      await rest(`/${issueId}/essence?format=text`),
    );
    for (const part of ['frames', 'event', 'changes', 'trace', 'logs']) {
      expect(await call(`hydrate_${part}`, { issueId })).toBe(await rest(`/${issueId}/${part}`));
    }
  }
});

describe.skipIf(!chromium)('@sentry/browser in Chromium', () => {
  const SCRIPT = `import * as Sentry from '@sentry/browser';
    Sentry.init(JSON.parse(new URLSearchParams(location.search).get('options')));
    document.querySelector('button').onclick = function pay() { console.warn('paying'); return window.cart.total; };`;

  it.each(['from another origin', 'through a tunnel'])('reports %s', async (way) => {
    const project = await relay.createProject();
    const { outputFiles } = await build({
      stdin: { contents: SCRIPT, resolveDir: import.meta.dirname },
      bundle: true,
      write: false,
    });
    const site = await serve(async (request, response, body) => {
      if (request.url === '/app.js') return response.end(outputFiles[0].text);
      if (request.url !== '/monitoring')
        return response
          .setHeader('content-type', 'text/html')
          .end('<button id="pay">Pay</button><script src="/app.js"></script>');
      response.writeHead((await fetch(`${relay.url}/tunnel`, { method: 'POST', body })).status).end();
    });

    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const options = {
      dsn: project.dsn,
      release: 'web@1',
      tunnel: way === 'through a tunnel' ? '/monitoring' : undefined,
    };
    await page.goto(`${site.url}/?${new URLSearchParams({ options: JSON.stringify(options) })}`);
    await page.click('button');

    await expect
      .poll(project.issues)
      .toMatchObject([{ title: 'TypeError: Cannot read properties of undefined' }]);
    expect(await project.essence('format=text')).toContain('[LOG] untrusted "paying"');
    await expect.poll(() => project.essence('format=text')).toContain('100% unhandled');
  });
});
