import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../support/browser.ts';
import { errorEvent, frame, newId } from '../../support/events.ts';
import { chromium } from '../../support/optional.ts';
import { ADMIN_TOKEN, useRelay } from '../../support/relay.ts';

describe.skipIf(!chromium)('the web page in Chromium', () => {
  const relay = useRelay();
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  /** A signed-in page. `faults` collects errors, which include CSP violations, and requests to anywhere else. */
  async function open(path, token = ADMIN_TOKEN, options = {}) {
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    const faults = [];
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('pageerror', (error) => faults.push(error.message));
    await page.route(
      ({ origin }) => origin !== relay.url,
      (route) => {
        faults.push(route.request().url());
        return route.abort();
      },
    );
    await page.goto(relay.url + path);
    await page.getByLabel('Token').fill(token);
    await page.getByLabel('Token').press('Enter');
    await page.waitForURL(relay.url + path);
    return { page, faults };
  }

  test.each([true, false])(
    'goes from sign-in to a resolved issue (JavaScript: %s)',
    async (javaScriptEnabled) => {
      const project = await relay.createProject();
      const token = await relay.createToken(['read', 'triage'], project.slug);
      const { page, faults } = await open('/', token, { javaScriptEnabled });
      expect(await page.textContent('main')).toContain(project.dsn);

      await page.getByRole('button', { name: 'Send a test error' }).press('Enter');
      expect(await page.textContent('.source .failing')).toContain('visitor.profile.name');
      expect((await page.textContent('.agent pre')).trim()).toBe(await project.essence('format=text'));

      await page.getByLabel('Pull request').fill('#12');
      await page.getByLabel('Pull request').press('Enter');
      await page.waitForSelector('.heading .resolved');
      expect(await project.issues('status=RESOLVED')).toHaveLength(1);
      expect(faults).toEqual([]);
    },
  );

  test('searches, moves and copies from the keyboard', async () => {
    const project = await relay.createProject();
    await project.send(errorEvent({ type: 'CartError' }), errorEvent({ type: 'PriceError' }));
    const permissions = ['clipboard-read', 'clipboard-write'];
    const { page } = await open(`/issues?project=${project.slug}`, ADMIN_TOKEN, { permissions });
    for (const key of 'jjk') await page.keyboard.press(key);
    expect(await page.textContent(':focus')).toBe(await page.textContent('li.row .title'));

    await page.keyboard.type('/CartError\n');
    await page.waitForURL(/query=CartError/);
    expect(await page.locator('li.row .title').allTextContents()).toEqual(['CartError in total']);

    await page.keyboard.type('j\n');
    await page.getByRole('button', { name: 'Copy' }).press('Enter');
    await page.getByText('Copied').waitFor();
    const [{ issueId }] = await project.issues('query=CartError');
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      await relay.get(`/v1/issues/${issueId}/essence?format=text`),
    );
  });

  test('keeps markup as text in every field of an event, span, log and feedback', async () => {
    const planted = [];
    const markup = (field) => {
      planted.push(`<x-bad>${field}</x-bad>`);
      return `"'></pre>${planted.at(-1)}`;
    };
    const pair = (field) => ({ [markup(`${field}-key`)]: markup(field) });
    const stack = (name) => ({
      frames: [
        frame('a.js', markup(`${name}-function`), 3, markup(`${name}-source`), {
          filename: '<x-bad>.js',
          vars: pair(`${name}-local`),
        }),
      ],
    });
    const exception = (name) => ({
      type: markup(`${name}-type`),
      value: markup(`${name}-value`),
      stacktrace: stack(name),
    });
    const timestamp = Date.now() / 1000;
    const trace = { trace_id: newId(), span_id: newId().slice(16) };
    const event = errorEvent({
      exception: { values: [exception('cause'), exception('error')] },
      ...Object.fromEntries(
        ['message', 'logger', 'transaction', 'release'].map((name) => [name, markup(name)]),
      ),
      environment: '<x-bad>',
      threads: { values: [{ id: 2, name: markup('thread'), stacktrace: stack('thread') }] },
      breadcrumbs: [{ message: markup('crumb'), data: pair('crumb-data') }],
      request: {
        method: 'POST',
        url: 'https://evil.example/<x-bad>',
        headers: pair('header'),
        data: pair('body'),
      },
      user: { id: markup('user') },
      tags: pair('tag'),
      extra: pair('extra'),
      contexts: { trace, custom: pair('context') },
    });
    const project = await relay.createProject();
    await project.send(event);
    const span = {
      ...trace,
      op: markup('op'),
      name: markup('span'),
      status: markup('status'),
      data: pair('span-data'),
    };
    await project.sendItems(
      ['span', { items: [{ ...span, start_timestamp: timestamp - 1, end_timestamp: timestamp }] }],
      ['log', { items: [{ ...trace, timestamp, body: markup('log'), attributes: pair('log-data') }] }],
      ['user_report', { event_id: event.event_id, comments: markup('feedback') }],
    );

    const { page, faults } = await open(`/issues?project=${project.slug}`);
    const intruders = page.locator('x-bad, a[href*="evil.example"]');
    expect(await intruders.count()).toBe(0);
    await page.click('li.row .title');
    await page.waitForURL(/issues\//);
    expect(await intruders.count()).toBe(0);

    await page.getByRole('button', { name: 'Reveal it' }).click();
    await page.waitForURL(/reveal$/);
    const text = await page.textContent('main');
    expect(planted.filter((field) => !text.includes(field))).toEqual([]);
    expect(await intruders.count()).toBe(0);
    expect(faults).toEqual([]);
  });
});
