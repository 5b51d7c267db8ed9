import { describe, expect, onTestFinished, test } from 'vitest';
import { launchFirefox } from '../../support/browser.ts';
import { firefox } from '../../support/optional.ts';
import { ADMIN_TOKEN, useRelay } from '../../support/relay.ts';

describe.skipIf(!firefox)('the web page in Firefox', () => {
  const relay = useRelay();

  test("goes from sign-in to a project, an agent's token and a resolved issue", async () => {
    const browser = await launchFirefox();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    const go = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);
    const text = (selector) => page.$eval(selector, ({ textContent }) => textContent);

    await page.goto(`${relay.url}/projects`);
    await page.type('#token', ADMIN_TOKEN);
    await go('.sign-in button');
    await page.type('[name=slug]', 'shop');
    await go('main form button');
    const project = relay.attach(await relay.get('/v1/projects/shop'));
    expect(await text('pre')).toBe(project.dsn);

    await page.click('#agent form button');
    await page.waitForSelector('.made');
    const [token] = /esr_\w+/.exec(await text('#agent pre'));
    expect((await relay.api('GET', '/v1/issues', { token })).status).toBe(200);
    await go('[action$=test-error] button');
    await relay.settled();
    // A busy relay shows a search for the error instead of waiting for its issue.
    if (page.url().includes('query=')) await page.goto(`${relay.url}/issues/shop-1`);
    expect(await text('.source .failing')).toContain('visitor.profile.name');
    expect((await text('.agent pre')).trim()).toBe(await project.essence('format=text'));

    await go('.back');
    await page.click('[aria-label="Resolve SHOP-1"]', { count: 2 });
    await page.waitForSelector('.empty');
    expect(await project.issues('status=RESOLVED')).toHaveLength(1);

    await go('.masthead button');
    await page.goto(`${relay.url}/issues`);
    expect(page.url()).toContain('/sign-in');
    expect(faults).toEqual([]);
  });
});
