import { describe, expect, it } from 'vitest';
import { errorEvent, frame } from '../../support/events.ts';
import { createRepository, DAY, HISTORY_BEGINS } from '../../support/git.ts';
import { useRelay } from '../../support/relay.ts';

const relay = useRelay();

const OLD = 'return basket.price.cents * RATES.standard;';
const NEW = "return basket.cost.cents * RATES['standard'];";
const pricing = ({ failing = OLD, rate = 1, limit = 9 } = {}) =>
  `const RATES = { standard: ${rate} };\nfunction total(basket) {\n  ${failing}\n}\nconst LIMIT = ${limit};\n`;
const checkout = (call = 'return total(order);') =>
  `import { find } from './catalog.js';\nfunction checkout(order) {\n  ${call}\n}\n`;
const catalog = (...rows) =>
  `const PRODUCTS = [\n  { sku: 'MUG', price: { cents: 1400 } },\n${rows.map((row) => `  ${row},\n`).join('')}];\n`;
const SHOP = { 'src/pricing.js': pricing(), 'src/checkout.js': checkout(), 'src/catalog.js': catalog() };
const price = (fields) => ({ 'src/pricing.js': pricing(fields) });

const NO_SOURCE = { pre_context: undefined, context_line: undefined, post_context: undefined };
const stack = (file = 'src/pricing.js', line = 3) => [
  frame('src/checkout.js', 'checkout', 3, '', NO_SOURCE),
  frame(file, 'total', line, '', NO_SOURCE),
];

/** Registers `releases` in order, sends `events`, and gives each commit's subject and reason. */
async function suspectsOf(repo, releases, ...events) {
  const project = await relay.createProject({ repo });
  for (const [version, commit] of Object.entries(releases))
    await relay.ok('POST', `/api/0/projects/acme/${project.slug}/releases/`, { version, refs: [{ commit }] });
  await project.send(...events.map((event) => errorEvent({ frames: stack(), ...event })));
  const { sections = [] } = await relay.get(`/v1/issues/${project.slug}-1/changes`);
  const itemsOf = (start) => sections.find(({ name }) => name.startsWith(start))?.items ?? [];
  const [found, leads] = ['suspect', 'weaker'].map((start) =>
    itemsOf(start).map(({ message, why }) => `${message}: ${why}`),
  );
  return { commits: itemsOf('suspect'), found, leads, text: await project.essence('format=text') };
}

/** A release of what `make` commits, after one in which the shop was written. */
async function afterRelease(make, frames = stack()) {
  const repo = createRepository({ 'README.md': 'Shop' });
  const v1 = repo.commit('Write the shop', SHOP);
  make(repo);
  return suspectsOf(
    repo.path,
    { v1, v2: repo.commit('Bump the version', { VERSION: '2' }) },
    { release: 'v2', frames },
  );
}

describe('the last commit to change the failing line', () => {
  it('is the suspect, and those near it are leads', async () => {
    const { commits, found, leads, text } = await afterRelease((repo) => {
      repo.git('remote', 'add', 'origin', 'https://deploy:hunter2@github.com/acme/shop.git');
      repo.commit('Line', price({ failing: NEW }));
      repo.commit('Name', { 'src/load.js': 'basket.cost = null;\n' });
      repo.commit('File', price({ failing: NEW, limit: 10 }));
      repo.commit('Caller', { 'src/checkout.js': checkout('return total(order.id);') });
    });
    expect(found).toEqual(['Line: changed the failing line']);
    expect(leads).toEqual(["Caller: changed a caller's line", 'File: changed the failing file']);
    const [{ sha, author, url }] = commits;
    expect([author, url]).toEqual([
      'Test Author',
      expect.stringContaining(`https://github.com/acme/shop/commit/${sha}`),
    ]);
    expect(text.match(/^suspect .*/gm)).toEqual([`suspect ${sha} code "Line" (changed the failing line)`]);
  });

  it('is followed through a rename, a move to another file, new quotes and a split', async () => {
    const moved = (body) => ({ 'src/sums.js': `// Sums\nconst total = (basket) => {\n${body}\n};\n` });
    const { found } = await afterRelease(
      (repo) => {
        repo.commit('Line', price({ failing: NEW }));
        repo.git('mv', 'src/pricing.js', 'src/prices.js');
        repo.commit('Rename');
        repo.commit('Move', {
          'src/prices.js': 'const RATES = { standard: 1 };\nconst LIMIT = 9;\n',
          ...moved(`\t${NEW}`),
        });
        repo.commit('Quotes', moved(`\t${NEW.replaceAll("'", '"')}`));
        repo.commit('Split', moved('\treturn (\n\t\tbasket.cost.cents *\n\t\tRATES["standard"]\n\t)'));
      },
      stack('src/sums.js', 4),
    );
    expect(found).toEqual(['Line: changed the failing line']);
  });

  it('is not one that .git-blame-ignore-revs lists', async () => {
    const { found } = await afterRelease((repo) => {
      repo.commit('Line', price({ failing: NEW }));
      const renaming = repo.commit('Rename', price({ failing: NEW.replace('basket', 'cart') }));
      repo.commit('Ignore', {
        '.git-blame-ignore-revs': `# A codemod\r\n${renaming}\r\n${'f'.repeat(40)}\r\n`,
      });
    });
    expect(found).toEqual(['Line: changed the failing line']);
  });

  it('is not one that kept its names, and the line is then not called unchanged', async () => {
    const { found, leads, text } = await afterRelease((repo) =>
      repo.commit('Operator', price({ failing: OLD.replace('*', '/') })),
    );
    expect([found, leads]).toEqual([[], ['Operator: edited the failing line, and kept its names']]);
    expect(text).not.toContain('unchanged');
  });

  it('is found however many commits came after it', async () => {
    const { found } = await afterRelease((repo) => {
      const line = repo.commit('Line', price({ failing: NEW }));
      const at = Math.floor((HISTORY_BEGINS + 3 * DAY) / 1000);
      const later = Array.from(
        { length: 600 },
        (_, index) =>
          `commit refs/heads/main\ncommitter Bot <bot@example.com> ${at} +0000\ndata 4\nBump\n${index ? '' : `from ${line}\n`}M 644 inline VERSION\ndata 3\n${100 + index}\n`,
      );
      repo.pipe(later.join(''), 'fast-import');
    });
    expect(found).toEqual(['Line: changed the failing line']);
  });
});

describe('a table that the failure reads', () => {
  it('names the only commit to change it, in the same file', async () => {
    const { found, text } = await afterRelease((repo) => {
      repo.commit('Rate', price({ rate: 0 }));
      repo.commit('Limit', price({ rate: 0, limit: 10 }));
    });
    expect(found).toEqual(['Rate: changed RATES in src/pricing.js']);
    expect(text).not.toContain('unchanged');
  });

  it("names the commit whose row, in a caller's import, has a key that the failing line reads", async () => {
    const bundle = "{ sku: 'BUNDLE', pricing: { cents: 3400 } }";
    const { found } = await afterRelease((repo) => {
      repo.commit('Bundle', { 'src/catalog.js': catalog(bundle) });
      repo.commit('Other key', { 'src/catalog.js': catalog(bundle, "{ sku: 'GIFT' }") });
      repo.commit('Not imported', { 'src/samples.js': catalog(bundle) });
    });
    expect(found).toEqual(['Bundle: changed PRODUCTS in src/catalog.js']);
  });

  it('names none when two commits changed it', async () => {
    const { found, leads } = await afterRelease((repo) =>
      [2, 3].map((rate) => repo.commit(`Rate ${rate}`, price({ rate }))),
    );
    expect([found, leads]).toEqual([
      [],
      [3, 2].map((rate) => `Rate ${rate}: changed RATES in src/pricing.js`),
    ]);
  });
});

it('says since when the line is unchanged where a release only laid it out anew', async () => {
  const { found, text } = await afterRelease((repo) =>
    repo.commit('Format', { 'src/pricing.js': pricing().replaceAll(';', '') }),
  );
  expect(found).toEqual([]);
  expect(text).toContain(
    `\nthe failing line is unchanged since ${new Date(HISTORY_BEGINS + 2 * DAY).toISOString().slice(0, 10)}\n`,
  );
});

it('names neither the root commit, nor one from before the last tag where no earlier release is known', async () => {
  const repo = createRepository(SHOP);
  expect((await suspectsOf(repo.path, { v1: repo.first }, { release: 'v1' })).found).toEqual([]);
  repo.commit('Line', price({ failing: NEW }));
  repo.git('tag', 'v1');
  const v2 = repo.commit('Unrelated', { 'src/other.js': 'go();\n' });
  expect((await suspectsOf(repo.path, { v2 }, { release: 'v2' })).found).toEqual([]);
});

it('keeps to the release that the issue began in when a later one is pinned', async () => {
  const repo = createRepository(SHOP);
  const v1 = repo.commit('Cause', price({ failing: NEW }));
  const v2 = repo.commit('Later', { 'src/pricing.js': `\n${pricing({ failing: NEW, rate: 2 })}` });
  const { found } = await suspectsOf(
    repo.path,
    { v1, v2 },
    { release: 'v1' },
    { release: 'v2', frames: stack(undefined, 4) },
  );
  expect(found).toEqual(['Cause: changed the failing line']);
});

it('works in one folder of a repository', async () => {
  const repo = createRepository(
    Object.fromEntries(Object.entries(SHOP).map(([path, text]) => [`api/${path}`, text])),
  );
  repo.commit('Ours', { 'api/src/pricing.js': pricing({ rate: 2 }) });
  const v1 = repo.commit('Format', { 'api/src/pricing.js': pricing({ rate: 2 }).replaceAll(';', '') });
  expect((await suspectsOf(`${repo.path}/api`, { v1 }, { release: 'v1' })).found).toEqual([
    'Ours: changed RATES in api/src/pricing.js',
  ]);
});

it('reads the head for an unknown release, says so, and names nothing from after the issue began', async () => {
  const repo = createRepository(SHOP);
  repo.commit('Before', price({ rate: 2 }));
  repo.commit('After', price({ rate: 2, failing: NEW }));
  const { found, text } = await suspectsOf(repo.path, {}, { timestamp: (HISTORY_BEGINS + 2.5 * DAY) / 1000 });
  expect(found).toEqual(['Before: changed RATES in src/pricing.js']);
  expect(text).toContain("read at the repository's head");
});
