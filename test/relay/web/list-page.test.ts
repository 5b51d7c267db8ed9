import { expect, test } from 'vitest';
import { errorEvent, frame } from '../../support/events.ts';
import { ADMIN_TOKEN } from '../../support/relay.ts';
import { follow, inChromium, press, shown, until } from './pages.ts';

const TITLES = 'li.row .title';

inChromium('the list', ({ relay, open }) => {
  /** A project with `count` issues, of which the first is the latest. */
  async function projectWith(count, fields = () => ({})) {
    const project = await relay.createProject();
    await project.send(
      ...Array.from({ length: count }, (_, index) =>
        errorEvent({
          frames: [frame('src/steps.js', `step${index + 1}`, 1)],
          timestamp: Date.now() / 1000 - index,
          ...fields(index),
        }),
      ),
    );
    return { ...project, list: `/issues?project=${project.slug}` };
  }

  async function choose(page, name, value) {
    await page.getByLabel(name, { exact: true }).selectOption(value);
    await press(page, 'Apply');
    await page.waitForURL((url) => url.searchParams.get(name) === value);
  }

  test('searches, moves and copies from the keyboard', async () => {
    const { list } = await projectWith(3);
    const page = await open(list, ADMIN_TOKEN, { permissions: ['clipboard-read', 'clipboard-write'] });
    await page.waitForSelector('.scripted');
    for (const key of 'jjk') await page.keyboard.press(key);
    expect(await page.textContent(':focus')).toBe('TypeError in step1');

    await page.keyboard.type('/step2\n');
    await page.waitForURL(/query=step2/);
    expect(await shown(page, TITLES)).toEqual(['TypeError in step2']);

    await page.keyboard.type('j\n');
    await page.waitForURL(/issues\/\w+-2/);
    await page.getByRole('button', { name: 'Copy' }).press('Enter');
    await page.getByText('Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      await relay.get(`/v1${new URL(page.url()).pathname}/essence?format=text`),
    );

    await follow(page, '← Issues');
    await until(page, TITLES).toEqual(['TypeError in step2']);
  });

  test("offers the chosen project's releases, and its controls match the rows after Back", async () => {
    const quiet = await projectWith(2, (index) => ({
      release: `quiet@${index}`,
      timestamp: Date.now() / 1000 - 600,
    }));
    const busy = await projectWith(31, (index) => ({ release: `busy@${index}` }));
    const page = await open(busy.list);
    await choose(page, 'project', quiet.slug);
    expect((await page.locator('[name=release] option').allTextContents()).sort()).toEqual([
      'All releases',
      'quiet@0',
      'quiet@1',
    ]);

    await choose(page, 'project', busy.slug);
    await page.goBack();
    expect(await shown(page, TITLES)).toHaveLength(2);
    expect(await page.getByLabel('project', { exact: true }).inputValue()).toBe(quiet.slug);
  });

  test('resolves one issue on a double click, and keeps the scroll', async () => {
    const project = await projectWith(20);
    const page = await open(project.list);
    await page.waitForSelector('.scripted');
    const button = page.getByRole('button', { name: /^Resolve \w+-\d+$/ }).nth(9);
    await page.evaluate(() => scrollTo(0, 500));
    await button.dblclick({ delay: 100 });
    await until(page, TITLES).toHaveLength(19);
    expect(await page.evaluate(() => scrollY)).toBe(500);
    expect(await project.issues('status=RESOLVED')).toMatchObject([{ title: 'TypeError in step10' }]);

    await page.getByRole('button', { name: /^Reopen/ }).click();
    await until(page, TITLES).toHaveLength(20);
  });

  test.each([true, false])(
    'pages both ways, and falls back a page when the last is emptied (JavaScript: %s)',
    async (javaScriptEnabled) => {
      const { list } = await projectWith(5);
      const page = await open(`${list}&limit=2`, ADMIN_TOKEN, { javaScriptEnabled });
      const expectSteps = (...steps) =>
        until(page, TITLES).toEqual(steps.map((step) => `TypeError in step${step}`));
      for (const [link, ...steps] of [
        ['Next page', 3, 4],
        ['Previous page', 1, 2],
        ['Next page', 3, 4],
        ['Next page', 5],
      ]) {
        await follow(page, link);
        await expectSteps(...steps);
      }
      await page.getByRole('button', { name: /^Resolve \w+-\d+$/ }).click();
      await expectSteps(3, 4);
    },
  );

  test("warns, and keeps a colleague's pull request, when the list is out of date", async () => {
    const project = await projectWith(2);
    const page = await open(project.list);
    const path = `/v1/issues/${project.slug}-1`;
    await relay.ok('PATCH', path, { status: 'RESOLVED', pr: '#12' });
    await press(page, `Ignore ${project.slug.toUpperCase()}-1`);
    await until(page, '[role=alert]').toEqual([
      expect.stringMatching(/^Nothing was changed.*has become resolved/),
    ]);
    expect(await relay.get(path)).toMatchObject({ status: 'RESOLVED', pr: '#12' });
  });

  test('counts the issues, and merges or resolves several at once', async () => {
    const project = await projectWith(4);
    const page = await open(project.list);
    expect(await page.innerText('h1')).toBe('Issues 4');
    for (const row of [0, 1]) await page.locator('li.row [type=checkbox]').nth(row).check();
    await press(page, 'Merge into the oldest');
    await press(page, 'Merge for good');
    await page.waitForURL(/-2$/);

    await follow(page, '← Issues');
    await page.waitForURL(/project=/);
    await page.getByLabel('Select all').check();
    await page.getByLabel('Fixed in release').fill('next');
    await press(page, 'Resolve selected');
    await until(page, '[role=status]').toEqual([expect.stringContaining('and 2 more are resolved')]);
    expect(await page.innerText('h1')).toBe('Issues 0');
    expect((await project.issues('status=RESOLVED')).map(({ events, fix }) => [events, fix.release])).toEqual(
      [
        [2, 'next'],
        [1, 'next'],
        [1, 'next'],
      ],
    );
  });

  test('speaks to people on an error page, and keeps the navigation', async () => {
    const page = await open('/issues', await relay.createToken(['read']));
    for (const [path, status, words] of [
      ['/nowhere', 404, 'There is no page at this address.'],
      ['/issues/NONE-1', 404, 'No such issue. It may be mistyped'],
      ['/issues?project=none', 404, 'No such project. It may be mistyped'],
      ['/issues?cursor=old', 400, 'out of date'],
      ['/tokens', 403, 'Ask an admin'],
    ]) {
      expect((await page.goto(relay.url + path)).status()).toBe(status);
      expect(await page.innerText('main')).toContain(words);
      expect(await page.innerText('main')).not.toMatch(/\/v1|Pass /);
      expect(await shown(page, '.masthead nav a')).toContain('Issues');
    }
  });
});
