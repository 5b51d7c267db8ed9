// The catalogue, against what real runtimes say. Each program prints one message on each line.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, it } from 'vitest';
import { launchBrowser, launchFirefox } from '../../support/browser.ts';
import { scratchFolder } from '../../support/git.ts';
import { chromium, firefox, onPath, postgresUrl } from '../../support/optional.ts';
import { isCatalogued } from '../../support/strict.ts';

function expectTemplates(messages, count) {
  expect(messages).toHaveLength(count);
  expect(messages.filter((message) => !isCatalogued(message))).toEqual([]);
}

function run(command, file, program) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, file), program);
  const [name, ...args] = command.split(' ');
  const env = { ...process.env, GOPROXY: 'off', GOTOOLCHAIN: 'local' };
  return execFileSync(name, [...args, file], { cwd, env })
    .toString()
    .trim()
    .split('\n');
}

const JAVASCRIPT = [
  'const cart = {}; cart.coupon.percent',
  'const cart = { a: null }; cart.a.b = 1',
  'const cart = {}; cart.total()',
  'missing',
  'const [a] = {}',
  'const cart = {}; const { a } = cart.b',
  'const a = 1; a = 2',
  'a; let a',
  '"use strict"; Object.freeze({ a: 1 }).a = 2',
  'JSON.parse("<html>")',
  'JSON.parse("")',
  'JSON.parse("{a}")',
  'const a = {}; a.self = a; JSON.stringify(a)',
  'JSON.stringify(1n)',
  'new Date("x").toISOString()',
  'new Array(-1)',
  '[].reduce((a) => a)',
  'Object.keys(null)',
  'decodeURIComponent("%")',
  'const f = () => f() + 1; f()',
  'new URL("x")',
];
const NODE = [
  'require("absent")',
  'require("fs").readFileSync("absent")',
  'require("path").join(1)',
  'Buffer.from(1)',
];
const throwing = (snippets) =>
  `${JSON.stringify(snippets)}.map((code) => { try { new Function('require', code)(globalThis.require) } catch (error) { return error.message.replace(/\\s*\\n\\s*/g, ' ') } })`;
const each = (snippets, wrap) => snippets.map(wrap).join('\n');

const PROGRAMS = [
  {
    command: 'node',
    file: 'main.cjs',
    snippets: [...JAVASCRIPT, ...NODE],
    program: (all) => `globalThis.require = require; console.log(${throwing(all)}.join('\\n'))`,
  },
  {
    command: 'python3',
    file: 'main.py',
    snippets:
      `None.upper(); None[0]; 1(); list(1); len(1); missing; 1/0; [][1]; [].pop(); int("4.5"); float("x"); 1+"a"; "a"+1; 1<"a"
      {[]:1}; (lambda a:a)(); (lambda:1)(b=2); __import__("absent"); open("absent"); json.loads("<"); json.dumps({1}); max([])
      b"\\xff".decode(); datetime.date(2026,2,30); datetime.datetime.strptime("x","%Y"); decimal.Decimal("1,5")`.split(
        /; |\n +/,
      ),
    program: (all) =>
      `import json, datetime, decimal, warnings\nwarnings.simplefilter("ignore")\nfor code in ${JSON.stringify(all)}:\n  try: eval(code)\n  except Exception as error: print(error)`,
  },
  {
    command: 'ruby',
    file: 'main.rb',
    snippets:
      `nil.upcase; missing; Missing; 1/0; 1+nil; "a"+1; Integer("x"); {}.fetch(:a); [].fetch(1); "a".freeze<<"b"; [1,"a"].sort
      1.succ(2); require("absent"); File.read("absent")`.split(/; |\n +/),
    program: (all) =>
      each(all, (code) => `begin; ${code}; rescue Exception => e; puts e.message.lines.first; end`),
  },
  {
    command: 'php',
    file: 'main.php',
    snippets:
      `$missing+1; [][1]; $none->total; $none->total(); $none[0]; missing(); new Missing; 1/0; 1%0; []+1; strlen([])
      (new stdClass)->total(); (new stdClass)->total; "a".[]; file_get_contents("absent"); match(1){2=>3}`.split(
        /; |\n +/,
      ),
    program: (all) =>
      `<?php $none = null; set_error_handler(fn($_, $text) => throw new Exception($text));\n${each(all, (code) => `try { $_ = ${code}; } catch (Throwable $e) { echo $e->getMessage(), "\\n"; }`)}`,
  },
  {
    command: 'java',
    file: 'Main.java',
    snippets:
      `none.length(); (new int[0])[1]; 1/zero; Integer.parseInt("x"); new java.util.ArrayList<>().get(1); "a".substring(0,5)
      (Integer)(Object)"a"; java.util.Optional.empty().get(); Thread.State.valueOf("x"); java.time.LocalDate.parse("x")
      new java.io.FileReader("absent"); java.util.UUID.fromString("x")`.split(/; |\n +/),
    program: (all) =>
      `class Main { static String none; static int zero; public static void main(String[] args) {${each(all, (code) => `try { Object o = ${code}; } catch (Exception e) { System.out.println(e.getMessage()); }`)}}}`,
  },
  {
    command: 'go run',
    file: 'main.go',
    snippets:
      `_ = *none; _ = list[1]; _ = list[:5]; table["a"] = 1; _ = 1/len(list); _ = interface{}(1).(string); close(channel)
      must(strconv.Atoi("x")); must(os.Open("absent")); must(0, json.Unmarshal([]byte("<"), &list)); must(0, json.Unmarshal([]byte("1"), &list))`.split(
        /; |\n +/,
      ),
    program: (all) => `package main
      import ("encoding/json"; "fmt"; "os"; "strconv")
      var (none *int; list []int; table map[string]int; channel chan int)
      func must(_ interface{}, err error) { panic(err) }
      func main() {\n${each(all, (code) => `func() { defer func() { fmt.Println(recover()) }(); ${code} }()`)}\n}`,
  },
];

for (const { command, file, snippets, program } of PROGRAMS) {
  it.skipIf(!onPath(command.split(' ')[0]))(`has the messages of ${command}`, () => {
    expectTemplates(run(command, file, program(snippets)), snippets.length);
  });
}

for (const [name, path, launch] of [
  ['Chromium', chromium, launchBrowser],
  ['Firefox', firefox, launchFirefox],
]) {
  it.skipIf(!path)(`has the messages of ${name}`, async ({ onTestFinished }) => {
    const browser = await launch();
    onTestFinished(() => browser.close());
    const snippets = [...JAVASCRIPT, 'document.body.removeChild(document.head)'];
    expectTemplates(await (await browser.newPage()).evaluate(throwing(snippets)), snippets.length);
  });
}

const SCHEMA = 'create temporary table buyers (id int unique check (id > 0), name varchar(2) not null)';
const STATEMENTS = [
  "insert into buyers values (1, 'a'), (1, 'b')",
  'insert into buyers values (2, null)',
  "insert into buyers values (0, 'a')",
  'insert into buyers (absent) values (1)',
  'select absent from buyers',
  'select absent(1)',
  'select * from absent',
  'select id from buyers a, buyers b',
  'selec 1',
];

async function failuresOf(statements, query) {
  await query(SCHEMA);
  const messages = [];
  for (const statement of statements) await query(statement).catch(({ message }) => messages.push(message));
  return messages;
}

it('has the messages of SQLite', async () => {
  const { DatabaseSync } = await import('@photostructure/sqlite');
  const database = new DatabaseSync(':memory:');
  expectTemplates(await failuresOf(STATEMENTS, async (sql) => database.exec(sql)), STATEMENTS.length);
  database.close();
});

it.skipIf(!postgresUrl)('has the messages of PostgreSQL', async ({ onTestFinished }) => {
  const client = new pg.Client(postgresUrl);
  await client.connect();
  onTestFinished(() => client.end());
  const statements = [
    ...STATEMENTS,
    "select 'x'::uuid",
    'select 1/0',
    "insert into buyers values (3, 'abc')",
    'select 1 + true',
  ];
  expectTemplates(await failuresOf(statements, (sql) => client.query(sql)), statements.length);
});
