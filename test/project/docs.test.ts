import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { essenceSchema } from '../../essence/index.ts';
import { connectMcp } from '../support/mcp.ts';
import { ROOT } from '../support/paths.ts';
import { cli, useRelay } from '../support/relay.ts';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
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
  expect(
    table('docs/agents.md', 'Tools').map(([name, input]) => [...codeIn(name), ...codeIn(input)]),
  ).toEqual(tools.map(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties)]));
});

it("the README's essence is the one that the demo prints", async () => {
  // Only the clock's readings differ from one run to the next.
  const steady = (text) =>
    text
      .replace(/\d{4}-[\d-]+T[\d:]+Z/g, 'TIME')
      .replace(/^-?\d+ms /gm, 'AGO ')
      .replace(/ at \S*\//g, ' at ');
  const [, shown] = /```text\n(.*?)\n```/s.exec(read('README.md'));
  const { stdout } = await cli(['demo']);
  expect(steady(stdout).replace(PRICE, 'N')).toContain(steady(shown).replace(PRICE, 'N'));
  // A page holds random ids, which move its price by a few tokens.
  for (const [index, price] of shown.match(PRICE).entries())
    expect(Math.abs(price - stdout.match(PRICE)[index])).toBeLessThanOrEqual(8);
  expect(essenceSchema.safeParse(JSON.parse((await cli(['demo', '--json'])).stdout)).success).toBe(true);
});

it('every link between pages leads somewhere, and the README lists every page', () => {
  const pages = readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);
  for (const page of ['README.md', ...pages]) {
    if (page !== 'README.md') expect(read('README.md')).toContain(`(${page})`);
    for (const [, link] of read(page).matchAll(/\]\((?!http|#)([^)#]+)/g)) {
      expect(existsSync(join(ROOT, dirname(page), link)), `${page} links to ${link}`).toBe(true);
    }
  }
});
