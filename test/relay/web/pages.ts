// The web page in real Chromium.
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../../support/browser.ts';
import { onBothDatabases } from '../../support/database.ts';
import { chromium } from '../../support/optional.ts';
import { ADMIN_TOKEN, useRelay } from '../../support/relay.ts';

export const PHONE = { viewport: { width: 390, height: 844 } };

/** A new page's elements can be found before its style has hidden some of them, and before its script listens. */
async function click(locator) {
  await locator.click();
  await idle(locator.page());
}

/** Waits for a form that the script is sending, and for a page that is loading. */
export async function idle(page) {
  await page.locator('main:not([aria-busy])').waitFor();
  await page.waitForLoadState();
}

export const press = (scope, name) => click(scope.getByRole('button', { name, exact: true }));
export const follow = (scope, name) => click(scope.getByRole('link', { name, exact: true }));
/** What a person can read of each match, so without what is folded away. */
export const shown = (page, selector) => page.locator(selector).filter({ visible: true }).allInnerTexts();
export const until = (page, selector) => expect.poll(() => shown(page, selector));

export async function signIn(page, url, token = ADMIN_TOKEN) {
  await page.goto(url);
  await page.getByLabel('Token').fill(token);
  await page.getByLabel('Token').press('Enter');
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  await page.waitForLoadState();
}

/**
 * Runs a suite on each database, with one browser. `blank` gives a page of its own, and `open` a signed-in one. A script
 * error, a breach of the content policy or a request to another host fails the test.
 */
export function inChromium(name, suite) {
  describe.skipIf(!chromium)('in Chromium', () => {
    let browser: Awaited<ReturnType<typeof launchBrowser>>;
    beforeAll(async () => {
      browser = await launchBrowser();
    });
    afterAll(() => browser?.close());

    async function blank(options = {}) {
      const page = await browser.newPage(options);
      const faults = [];
      onTestFinished(async () => {
        await page.close();
        expect(faults).toEqual([]);
      });
      page.on(
        'console',
        (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
      );
      page.on('pageerror', (error) => faults.push(error.message));
      await page.route(
        ({ hostname }) => hostname !== '127.0.0.1',
        (route) => {
          faults.push(route.request().url());
          return route.abort();
        },
      );
      return page;
    }

    onBothDatabases(name, (kind) => {
      const relay = useRelay(kind);
      async function open(path, token = ADMIN_TOKEN, options = {}) {
        const page = await blank(options);
        await signIn(page, relay.url + path, token);
        return page;
      }
      suite({ relay, open, blank, kind });
    });
  });
}
