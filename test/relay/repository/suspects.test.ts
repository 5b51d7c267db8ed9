import { expect, it } from 'vitest';
import { errorEvent, frame } from '../../support/events.ts';
import { createRepository, DAY, HISTORY_BEGINS } from '../../support/git.ts';
import { useRelay } from '../../support/relay.ts';

const relay = useRelay();

const pricing = (failing = 'return basket.lines.length;', note = 'prices') =>
  `import { round } from './money.js'; // ${note}\nfunction total(basket) {\n  ${failing}\n}\n`;
const checkout = (call = 'return total(order);') => `function checkout(order) {\n\n  ${call}\n}\n`;
const SHOP = { 'src/pricing.js': pricing(), 'src/checkout.js': checkout(), 'src/money.js': 'export {};\n' };

const NO_SOURCE = { pre_context: undefined, context_line: undefined, post_context: undefined };
const frames = [
  frame('src/checkout.js', 'checkout', 3, '', NO_SOURCE),
  frame('src/pricing.js', 'total', 3, '', NO_SOURCE),
];

/** Registers `releases` in order, sends `events`, and gives each suspect's subject and reason. */
async function suspectsOf(repo, releases, ...events) {
  const project = await relay.createProject({ repo });
  for (const [version, commit] of Object.entries(releases))
    await relay.ok('POST', `/api/0/projects/acme/${project.slug}/releases/`, { version, refs: [{ commit }] });
  await project.send(...events.map((event) => errorEvent({ frames, ...event })));
  const { sections = [] } = await relay.get(`/v1/issues/${project.slug}-1/changes`);
  const commits = sections.find(({ name }) => name.startsWith('suspect'))?.items ?? [];
  return { project, commits, found: commits.map(({ message, why }) => `${message}: ${why}`) };
}

it("ranks a release's own commits by how near they came to the failing line", async () => {
  const repo = createRepository(SHOP);
  repo.git('remote', 'add', 'origin', 'https://deploy:hunter2@github.com/acme/shop.git');
  const first = repo.commit('In the release before', { 'src/old.js': 'basket.lines = [];\n' });
  const line = repo.commit('Line', { 'src/pricing.js': pricing('return basket.items.length;') });
  repo.commit('Name', { 'src/load.js': 'export const empty = { items: null };\n' });
  repo.commit('File', { 'src/pricing.js': pricing('return basket.items.length;', 'reworded') });
  repo.commit('Caller', { 'src/checkout.js': checkout('return total(order.id);') });
  repo.commit('Import', { 'src/money.js': 'export const round = Math.ceil;\n' });
  repo.commit('Indent', { 'src/checkout.js': checkout('  return total(order.id);') });
  const last = repo.commit('Unrelated', {
    'src/other.js': 'go();\n',
    'README.md': 'basket items',
    'test/a.js': 'items',
  });

  const { project, commits, found } = await suspectsOf(repo.path, { v1: first, v2: last }, { release: 'v2' });
  expect(found).toEqual([
    'Line: failing line',
    'Name: same name',
    'File: same file',
    "Caller: caller's line",
    'Import: imported file',
  ]);
  expect(commits[0]).toMatchObject({
    author: 'Test Author',
    url: `https://github.com/acme/shop/commit/${line}`,
  });
  const text = await project.essence('format=text');
  expect(text).toContain(`\nsuspect ${line.slice(0, 7)} code "Line" (failing line)\n`);
  expect(text).not.toContain("repository's head");
});

it('names none rather than the root commit, or one that an earlier release has', async () => {
  const repo = createRepository(SHOP);
  expect((await suspectsOf(repo.path, { v1: repo.first }, { release: 'v1' })).found).toEqual([]);
  const first = repo.commit('Line', { 'src/pricing.js': pricing('return 0;') });
  const second = repo.commit('Unrelated', { 'src/other.js': 'go();\n' });
  expect((await suspectsOf(repo.path, { v1: first, v2: second }, { release: 'v2' })).found).toEqual([]);
});

it('keeps to the release that the issue began in when a later one is pinned', async () => {
  const repo = createRepository(SHOP);
  const first = repo.commit('Cause', { 'src/load.js': 'basket.lines = null;\n' });
  const second = repo.commit('Later', { 'src/pricing.js': pricing(undefined, 'reworded') });
  const { found } = await suspectsOf(
    repo.path,
    { v1: first, v2: second },
    { release: 'v1' },
    { release: 'v2' },
  );
  expect(found).toEqual(['Cause: same name']);
});

it("leaves out commits outside the project's folder", async () => {
  const repo = createRepository(
    Object.fromEntries(Object.entries(SHOP).map(([path, text]) => [`api/${path}`, text])),
  );
  repo.commit('Ours', { 'api/src/load.js': 'basket.lines = null;\n' });
  const last = repo.commit('Theirs', { 'web/src/load.js': 'basket.lines = null;\n' });
  expect((await suspectsOf(`${repo.path}/api`, { v1: last }, { release: 'v1' })).found).toEqual([
    'Ours: same name',
  ]);
});

it('reads the head for an unknown release, says so, and names nothing from after the issue began', async () => {
  const repo = createRepository(SHOP);
  repo.commit('Before', { 'src/load.js': 'basket.lines = null;\n' });
  repo.commit('After', { 'src/pricing.js': pricing('return basket.lines?.length;') });
  const { project, found } = await suspectsOf(
    repo.path,
    {},
    { timestamp: (HISTORY_BEGINS + 2.5 * DAY) / 1000 },
  );
  expect(found).toEqual(['Before: same name']);
  expect(await project.essence('format=text')).toContain("read at the repository's head");
});
