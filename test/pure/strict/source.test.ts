import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withoutComments } from '../../../essence/strict/lexer.ts';
import { functionAt } from '../../../src/source/code/functions.ts';
import { importedBy } from '../../../src/source/code/imports.ts';
import { entriesOf } from '../../../src/source/vocabulary/extract.ts';
import { messageOf } from '../../../src/source/vocabulary/literals.ts';
import { codeLines, literalsOf } from '../../../src/source/vocabulary/scan.ts';
import { screenOver } from '../../support/strict.ts';

/** With the file on the stack. */
function shown(path, text, message) {
  const templates = literalsOf(text, path).flatMap((literal) => messageOf(literal.text) ?? []);
  return screenOver({ [path]: text }, { templates }).text(message).value;
}
const MESSAGE = 'Seat 14 was sold twice in row 3';

it.each([
  ['a.ts', 'throw new Error(`Seat \u0024{seats[`\u0024{n}`]} was sold twice in row \u0024{row}`)'],
  ['a.js', "const quote = /['`]/; fail('Seat ' + seat.number(1, 2) +\n ' was sold twice in row ' + row);"],
  ['a.js', "console.error('Seat 14 was sold twice in row', row)"],
  ['a.py', 'raise Sold(f"Seat {seat!r} was sold "\n    f"twice in row {rows[0]:>3}")'],
  ['a.py', "log.error('Seat %(seat)s was sold twice in row %d', seat, row)"],
  ['a.rb', 'raise "Seat #{seat} was sold twice in row #{row}"'],
  ['a.php', 'throw new Sold(\'Seat \' . $seat->number . " was sold twice in row $row");'],
  ['a.go', 'r := \'"\'; return fmt.Errorf("Seat %v was sold twice in row %02d", seat, row)'],
  ['a.java', 'log.warn("Seat {} was sold twice in row " + row, seat);'],
  ['a.kt', 'error("Seat $seat was sold twice in row \u0024{rows.first()}")'],
  ['a.cs', 'throw new Sold($"Seat {seat.Number} was sold twice in row {row:D2}");'],
  ['a.swift', 'fatalError("Seat \\(seat.number()) was sold twice in row \\(row)")'],
  ['a.rs', 'fn sell<\'a>(seat: &\'a Seat) { panic!("Seat {seat:?} was sold twice in row {}", row) }'],
  ['a.ex', 'raise "Seat #{seat} was sold twice in row #{row}"'],
])('finds the message in %s: %s', (path, text) => {
  expect(shown(path, text, MESSAGE)).toBe(MESSAGE);
});

it.each([
  ['a.ts', "const url = 'https://a.example'; /* one\n narwhal */ use(url); // narwhal"],
  ['a.tsx', "const a = <p>Don't {/* narwhal */}</p>; // narwhal"],
  ['a.ts', 'const a = `\u0024{b /* narwhal */}`;'],
  ['a.ts', 'const all = [\n  /in [`]/,\n];\n// narwhal `'],
  ['a.vue', '<template><!-- narwhal --></template>'],
  ['a.py', 'def sell():\n    """It\'s a\n    narwhal\n    """\n    return "#" # narwhal'],
  ['a.py', "def sell():\n    'narwhal'\n"],
  ['a.rb', '=begin\nnarwhal\n=end\nputs "#{1}" # narwhal'],
  ['a.php', '<?php # narwhal\n/** narwhal */'],
  ['a.sql', "select '--' -- narwhal"],
  ['a.lua', '--[[\nnarwhal ]]'],
  ['a.ex', '@doc """\nnarwhal\n"""'],
])('leaves out the comments of %s: %j', (path, text) => {
  expect(codeLines(text, path).join()).not.toContain('narwhal');
  expect(withoutComments(text, path)).not.toContain('narwhal');
});

it.each([
  ['package.json', '{"scripts":{"other":"x"},"devDependencies":{"seat-map":"1"}}'],
  ['composer.json', '{"require":{"seat-map":"1"}}'],
  ['requirements.txt', '# other\nseat-map>=1.0\n'],
  ['pyproject.toml', '[project]\nother = "x"\ndependencies = [\n  "seat-map>=1",\n]\n'],
  ['Cargo.toml', '[package]\nother = "x"\n[dependencies]\nseat-map = "1"\n'],
  ['Gemfile', "# gem 'other'\ngem 'seat-map'\n"],
  ['pom.xml', '<dependency><artifactId>seat-map</artifactId></dependency>'],
  ['build.gradle', "  implementation 'com.acme:seat-map:1.0'\n"],
  ['Shop.csproj', '<PackageReference Include="seat-map" />'],
])('finds the dependencies in %s', (path, text) => {
  expect(shown(path, text, "Cannot find module 'seat-map'")).toContain('seat-map');
  expect(shown(path, text, "Cannot find module 'other'")).not.toContain('other');
});

it.each([
  'UNIQUE constraint failed: buyers.email',
  'duplicate key value violates unique constraint "buyers_email_key"',
])('knows what a database calls the parts of a schema: %s', (message) => {
  expect(shown('schema.sql', 'create table buyers (id int, email text unique);', message)).toBe(message);
});

it.each([
  ['a.js', "log.info({ seat: seat(1) }, 'Seat sold twice')", true],
  ['a.js', "Sentry.addBreadcrumb({\n  category: 'a',\n  message: 'Seat sold twice' })", true],
  ['a.py', "logger.warning('Seat sold twice')", true],
  ['a.rb', "Rails.logger.error 'Seat sold twice'", true],
  ['a.java', 'Log.w(TAG, "Seat sold twice");', true],
  ['a.go', 'log.Printf("Seat sold twice")', true],
  ['a.js', "log.info(seat); const label = 'Seat sold twice';", false],
  ['a.test.js', "log.info('Seat sold twice')", false],
])('knows off the stack only what is logged: %s %j', (path, text, isLogged) => {
  expect(
    screenOver({ [path]: text })
      .text('Seat sold twice')
      .value.startsWith(`Seat sold twice (${path}:`),
  ).toBe(isLogged);
});

it.each([
  [
    { 'a.js': "app.use('/api', api); api.get('/slots/:id', f); api.get('/slots/new', f)" },
    '/api/slots/7?x=1',
    '/api/slots/:id',
  ],
  [
    { 'a.js': "api.get('/slots/:id', f); api.get('/slots/new', f)" },
    'https://a.example/slots/new',
    '/slots/new',
  ],
  [{ 'a.js': "get('/slots'); get('/open')" }, '/open/slots', '/…/slots'],
  [
    { 'urls.py': "path('shop/', include(a))", 'a/urls.py': "path('slots/<int:id>/', f)" },
    '/shop/slots/7/',
    '/shop/slots/<int:id>',
  ],
  [{ 'A.java': '@RequestMapping("/api") class A { @GetMapping("/{id}") }' }, '/api/7', '/api/{id}'],
  [{ 'app/(shop)/slots/[id]/page.tsx': '' }, '/slots/7', '/slots/[id]'],
])('prints a route as the project spells it: %j', (files, sent, route) => {
  expect(screenOver(files).text(`GET ${sent}`).value).toBe(`GET ${route}`);
});

it.each([
  [
    'a.ts',
    'export async function sell(\n  seat: Seat,\n): Promise<void> {\n  if (seat) {\n    HERE;\n  }\n}',
  ],
  ['a.ts', 'const sell = async (seat) => {\n  seats.forEach((one) => {\n    HERE;\n  });\n};'],
  [
    'a.ts',
    'class A {\n  private async sell(seat: Seat): Promise<void> {\n    try {\n    } catch (error) {\n      HERE;',
  ],
  ['a.py', 'class A:\n    async def sell(\n        self,\n    ):\n        for a in b:\n            HERE'],
  ['a.py', 'def sell(self):\n    self.price = (\n        HERE\n    )'],
  ['a.rb', 'def self.sell\n  a\nrescue Sold\n  HERE\nend'],
  ['a.go', 'func (s *Shop) sell(a int) error {\n\tgo func() {\n\t\tHERE'],
  ['a.java', 'class A {\n  public List<Seat> sell(int a,\n      int b) throws Sold {\n    HERE;'],
  [
    'a.cs',
    'class A\n{\n    public int sell(int a)\n    {\n        foreach (var a in b)\n        {\n            HERE;',
  ],
  ['a.kt', 'fun Shop.sell() {\n  launch(io) {\n    HERE'],
  ['a.php', 'public function sell($a)\n{\n    HERE;'],
])('names the function of a line in %s: %j', (path, text) => {
  const lines = text.split('\n');
  expect(
    functionAt(
      lines,
      lines.findIndex((line) => line.includes('HERE')),
      path,
    ).name,
  ).toBe('sell');
});

it.each([
  ['src/a.ts', "import { b } from './lib/b.js';", 'src/lib/b.ts'],
  ['src/a.ts', "import b from '@/lib/b';", 'src/lib/b/index.ts'],
  ['shop/a.py', 'from . import b', 'shop/b.py'],
  ['shop/a.py', 'from shop.lib.b import sell', 'shop/lib/b.py'],
  ['a.go', 'import (\n\t"example.com/shop/lib/b"\n)', 'lib/b/sell.go'],
  ['x/A.java', 'import com.shop.B;', 'src/com/shop/B.java'],
])('finds what %s imports: %j', (path, text, imported) => {
  expect(importedBy([{ path, text }], [path, 'other/c.ts', imported])).toEqual([imported]);
});

it('reads any text in any language, and keeps its lines where they were', () => {
  const piece = fc.constantFrom(...'\'"`\\\n{}()/*#$ a', '"""', '\u0024{', '#{', '<<A', '--', 'f"');
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 40 }),
      fc.constantFrom('a.js', 'a.py', 'a.rb', 'a.cs', 'a.zig'),
      (pieces, path) => {
        const text = pieces.join('');
        entriesOf({ path, text });
        expect(codeLines(text, path)).toHaveLength(text.split('\n').length);
        expect(withoutComments(text, path).split('\n')).toHaveLength(text.split('\n').length);
      },
    ),
    { numRuns: 500 },
  );
});
