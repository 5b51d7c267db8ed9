import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { afterAll, describe, expect, it } from 'vitest';
import { CHECKLIST, checkEssence, HYDRATION_PARTS } from '../../../essence/index.ts';
import { captures, replay } from '../../support/captures.ts';
import { ROOT } from '../../support/paths.ts';
import { CLI, cli, run, useRelay } from '../../support/relay.ts';

const SPEC = join(ROOT, 'spec');
const GENERATE = join(ROOT, 'scripts/generate-spec.mjs');
const read = (path) => readFileSync(join(SPEC, path), 'utf8');
const example = (name) => JSON.parse(read(`examples/${name}.essence.json`));
const validator = (of) => new Ajv().compile(JSON.parse(read(`${of}-1.0.0.schema.json`)));

const folder = mkdtempSync(join(tmpdir(), 'essence-spec-'));
afterAll(() => rmSync(folder, { recursive: true }));

describe('the published files', () => {
  it("are what the code's schema, tables and builder give", async () => {
    expect(await run(process.execPath, [GENERATE, '--check'])).toMatchObject({ status: 0, stdout: '' });
  });

  it('are found outdated when a schema, table or example differs', async () => {
    const copy = join(folder, 'spec');
    const edits = {
      'essence-1.0.0.schema.json': ['"maximum": 500', '"maximum": 600'],
      'README.md': ['| 1 | 400 |', '| 1 | 450 |'],
      'conformance.md': ['| 3 | ceiling |', '| 4 | ceiling |'],
      'examples/chain.essence.txt': ['KeyError', 'ValueError'],
    };
    cpSync(SPEC, copy, { recursive: true });
    for (const [path, edit] of Object.entries(edits))
      writeFileSync(join(copy, path), read(path).replace(...edit));

    const { status, stdout } = await run(process.execPath, [GENERATE, '--check', copy]);
    expect(status).toBe(1);
    expect(stdout.match(/(?<=^spec\/)\S+/gm)).toEqual(Object.keys(edits));
  });

  it("hold the ceiling and the lists' bounds in the JSON Schema", () => {
    const [valid, essence] = [validator('essence'), example('checkout')];
    expect(valid(essence)).toBe(true);
    expect(valid({ ...essence, estimatedTokens: 501 })).toBe(false);
    expect(valid({ ...essence, frames: Array(6).fill(essence.frames[0]) })).toBe(false);
    expect(valid({ ...essence, generatedAt: 'yesterday' })).toBe(false);
  });
});

describe('recorded SDK traffic', () => {
  const relay = useRelay();

  it('gives essences and pages that a plain validator and the checker accept', async () => {
    const [validEssence, validPage] = [validator('essence'), validator('page')];
    for (const capture of captures) {
      const project = await relay.createProject();
      await replay(capture, relay.url, project);
      await relay.settled();
      const issues = await project.issues();
      expect(issues, capture.name).not.toHaveLength(0);

      for (const { issueId } of issues) {
        const essence = await relay.get(`/v1/issues/${issueId}/essence`);
        expect(validEssence(essence) || validEssence.errors, capture.name).toBe(true);
        expect(checkEssence(essence), capture.name).toEqual([]);
        for (const part of HYDRATION_PARTS) {
          const page = await relay.get(`/v1/issues/${issueId}/${part}`);
          expect(validPage(page) || validPage.errors, capture.name).toBe(true);
        }
      }
    }
  });
});

describe('spec check', () => {
  function check(files, ...flags) {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    return cli(['spec', 'check', ...Object.keys(files), ...flags], { cwd: folder });
  }
  const edited = (fields) => JSON.stringify({ ...example('checkout'), ...fields });

  async function checkFolder(path, ending) {
    const cwd = join(SPEC, path);
    const files = readdirSync(cwd).filter((name) => name.endsWith(ending));
    const { status, stdout } = await cli(['spec', 'check', '--json', ...files], { cwd });
    return { status, ...JSON.parse(stdout) };
  }

  it('accepts the worked examples', async () => {
    const { status, results } = await checkFolder('examples', '.essence.json');
    expect(results.map(({ conforms }) => conforms)).toEqual([true, true, true, true]);
    expect(status).toBe(0);
  });

  it('rejects an example for each item that a document shows, and for that item alone', async () => {
    const { status, results } = await checkFolder('examples/invalid', '.json');
    expect(results.map(({ violations }) => violations.map(({ item, rule }) => [item, rule]))).toEqual(
      CHECKLIST.flatMap(({ name, seenIn }, index) => (seenIn === 'document' ? [[[index + 1, name]]] : [])),
    );
    expect(status).toBe(1);
  });

  it('reads a file that is indented and has a byte-order mark and CRLF, at its compact cost', async () => {
    const saved = `\ufeff${JSON.stringify(example('checkout'), null, 8).replaceAll('\n', '\r\n')}\r\n`;
    expect(saved.length / 3.6).toBeGreaterThan(500);
    expect(await check({ 'saved.json': saved })).toMatchObject({
      status: 0,
      stdout: 'saved.json: conforms\n',
    });
  });

  it('reads standard input', async () => {
    const piped = ['-c', '"$0" "$1" spec check - < examples/chain.essence.json', process.execPath, CLI];
    expect(await run('sh', piped, { cwd: SPEC })).toMatchObject({
      status: 0,
      stdout: 'standard input: conforms\n',
    });
  });

  it('names the file, field and rule, and gives one line to a file that it cannot check', async () => {
    const files = {
      'good.json': edited({}),
      'fields.json': edited({ title: undefined, level: 'loud', generatedAt: '9 March' }),
      'newer.json': edited({ schemaVersion: '2.0.0', level: 'loud' }),
      'null.json': 'null',
      'comma.json': '{\n  "a": 1,\n}',
      'empty.json': '',
      'wide.json': Buffer.from(`\ufeff${edited({})}`, 'utf16le'),
    };
    const { status, stdout, stderr } = await check(files, 'missing.json', '.');
    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    expect(stdout).toMatchInlineSnapshot(`
      "good.json: conforms
      fields.json: title is missing (item 2, shape)
      fields.json: level is wrong: expected one of "fatal"|"error"|"warning"|"info"|"debug" (item 2, shape)
      fields.json: generatedAt must be a UTC time such as 2026-03-09T14:05:00Z (item 2, shape)
      newer.json: schemaVersion is not known. Known versions: 1.0.0 (item 1, version)
      null.json: schemaVersion is missing. Known versions: 1.0.0 (item 1, version)
      comma.json: is not valid JSON at line 3. Pass one essence in its JSON form
      empty.json: is empty
      wide.json: is not UTF-8 text. Save it as UTF-8
      missing.json: no such file
      .: is a folder. Pass the files in it
      "
    `);
  });

  it.each([[[]], [['--json']]])('lets nothing in a document steer the terminal, with %j', async (flags) => {
    const steering = '\u001b]0;title\u0007\u009b2J\u202e\r\nother.json: conforms';
    const files = {
      'key.json': edited({ [steering]: 1 }),
      'value.json': edited({ title: steering }),
      'version.json': edited({ schemaVersion: steering }),
      'syntax.json': steering,
    };
    const { status, stdout } = await check(files, ...flags);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^[ -~\n]+$/);
    expect(stdout).not.toMatch(/^other\.json/m);
  });
});

describe("another producer's document", () => {
  it('conforms with its own order of fields, phrases, rule names, precision and estimate', () => {
    const forged = example('forged');
    const theirs = {
      ...Object.fromEntries(Object.entries(forged).reverse()),
      shortId: 'web_app.1041',
      title: "NameError: name isn't defined",
      exceptionValue: { flagged: 'PI.v2_classifier', trust: 'quarantined', value: '[redacted:quarantined]' },
      frames: [
        { ...forged.frames[0], file: '...café/cache.py', context: '  try:\n> \tload()', trust: 'code' },
      ],
      hydration: [],
      generatedAt: '2026-03-09T14:05:00.123456Z',
    };
    theirs.estimatedTokens = Math.ceil(JSON.stringify(theirs).length / 3.6);
    expect(checkEssence(theirs)).toEqual([]);
    expect(checkEssence({ ...theirs, estimatedTokens: theirs.estimatedTokens - 1 })).toMatchObject([
      { rule: 'floor' },
    ]);
  });
});
