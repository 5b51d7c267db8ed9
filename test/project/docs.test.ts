import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { essenceSchema } from '../../essence/index.ts';
import { TIMINGS } from '../../src/settings.ts';
import { connectMcp } from '../support/mcp.ts';
import { ROOT } from '../support/paths.ts';
import { cli, useRelay } from '../support/relay.ts';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const PAGES = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const PRICE = /(?<=hydrate_\w+ )\d+|\d+(?= tokens$)/gm;
const codeIn = (text) => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code);

/** The rows of the table under a heading, as lists of cells. */
function table(page, heading) {
  const [, section] = read(page).split(`## ${heading}\n`);
  const rows = section
    .split('\n## ')[0]
    .split('\n')
    .filter((line) => line.startsWith('| '));
  return rows.slice(1).map((row) =>
    row
      .split('|')
      .slice(1)
      .map((cell) => cell.trim()),
  );
}

const relay = useRelay();

it("the docs have each of serve's flags, with its default and its variable", async () => {
  const help = (await cli(['serve', '--help'])).stdout.replace(/\n {10,}/g, ' ');
  const flags = [...help.matchAll(/^ {2}(--[\w-]+) (.*)$/gm)];
  const rows = table('docs/configuration.md', 'Flags of `serve`');
  expect(rows.map(([flag]) => codeIn(flag)[0])).toEqual(flags.map(([, flag]) => flag));

  for (const [index, [, flag, description]] of flags.entries()) {
    expect(rows[index][1].replaceAll('`', '')).toBe(/default: "?([^",)]+)/.exec(description)?.[1] ?? 'none');
    expect(description).toContain(`ESSENCE_${flag.slice(2).replaceAll('-', '_').toUpperCase()}`);
  }
});

it('the docs have each command', async () => {
  const commands = (await cli(['--help'])).stdout.split('Commands:')[1].match(/(?<=^ {2})(?!help)[a-z]+/gm);
  expect(
    table('docs/configuration.md', 'Commands')
      .flatMap(([names]) => codeIn(names))
      .sort(),
  ).toEqual(commands.sort());
});

it('the docs have each tool with its arguments', async () => {
  const { tools } = await (await connectMcp(relay)).client.listTools();
  expect(table('docs/api.md', 'Tools').map(([name, input]) => [...codeIn(name), ...codeIn(input)])).toEqual(
    tools.map(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties)]),
  );
});

it('the docs have each route', async () => {
  const routes = table('docs/api.md', 'Routes').map(([cell]) =>
    codeIn(cell).map((code) => code.split(' ').at(-1)),
  );
  // A bare word in a row stands for a sibling of the row's first route.
  const documented = routes.flatMap(([first, ...rest]) => [
    first,
    ...rest.map((one) => (/^[a-z]+$/.test(one) ? first.replace(/\w+$/, one) : one)),
  ]);
  const { paths } = await relay.get('/openapi.json');
  const ofApi = (all) => new Set(all.filter((path) => path.startsWith('/v1/')));
  expect(ofApi(documented)).toEqual(ofApi(Object.keys(paths)));
});

it('the docs have each timing with its default', () => {
  expect(
    Object.fromEntries(
      table('docs/configuration.md', 'Timings').map(([name, seconds]) => [
        codeIn(name)[0],
        Number.parseInt(seconds, 10) * 1000,
      ]),
    ),
  ).toEqual(TIMINGS);
});

it("the docs have each of doctor's checks", async () => {
  const { slug } = await relay.createProject();
  const { checks } = await relay.get(`/v1/projects/${slug}/health`);
  expect(
    table('docs/configuration.md', 'The checks of `doctor`').flatMap(([names]) => codeIn(names)),
  ).toEqual(checks.map(({ name }) => name));
});

it('every command that the docs tell you to type exists, with its flags', async () => {
  const flagsOf = new Map();
  for (const page of ['README.md', ...PAGES]) {
    const text = read(page)
      .replaceAll('\\\n', '')
      .replaceAll('npm start -- --', 'npx essence-relay serve --');
    for (const [, name, rest] of text.matchAll(
      /npx essence-relay ((?:(?:project|token|alerts|sentry|parked) )?[a-z-]+)([^`\n]*)/g,
    ))
      flagsOf.set(name, [...(flagsOf.get(name) ?? []), ...(rest.match(/--[a-z-]+/g) ?? [])]);
  }
  expect(flagsOf.size).toBeGreaterThan(10);
  for (const [name, flags] of flagsOf) {
    const { stdout } = await cli([...name.split(' '), '--help']);
    expect(stdout).toContain(`Usage: essence-relay ${name} `);
    expect(stdout.match(/--[a-z-]+/g), name).toEqual(expect.arrayContaining(flags));
  }
});

it("the README's essence is the strict one that the demo prints", async () => {
  // Only the clock's readings differ from one run to the next.
  const steady = (text) =>
    text
      .replace(/\d{4}-\d\d-\d\d(T[\d:]+Z)?/g, 'TIME')
      .replace(/^-?\d+ms /gm, 'AGO ')
      .replace(/ at \S*\//g, ' at ')
      .replace(PRICE, 'N');
  const [, shown] = /```text\n(.*?)\n```/s.exec(read('README.md'));
  const printed = (await cli(['demo'])).stdout.trim().split('\n\n').at(-1);
  expect(shown).toContain('Strict view');
  expect(steady(printed)).toBe(steady(shown));
  // A page holds random ids, which move its price by a few tokens.
  for (const [index, price] of shown.match(PRICE).entries())
    expect(Math.abs(price - printed.match(PRICE)[index])).toBeLessThanOrEqual(8);
  expect(essenceSchema.safeParse(JSON.parse((await cli(['demo', '--json'])).stdout)).success).toBe(true);
});

it('the README lists every page', () => {
  for (const page of PAGES) expect(read('README.md')).toContain(`(${page})`);
});

it('every link leads to a file that exists, and to a heading in it', () => {
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  for (const page of ['README.md', 'CHANGELOG.md', ...PAGES]) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect.soft(existsSync(join(ROOT, target)), `${page} has ${link}`).toBe(true);
      if (anchor) expect.soft(anchorsOf(target), `${page} has ${link}`).toContain(anchor);
    }
  }
});
