import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withoutComments } from '../../../essence/strict/lexer.ts';
import { maskText } from '../../../essence/strict/mask.ts';
import { vocabularyOf } from '../../../src/source/vocabulary/extract.ts';

const shown = (path, text, message) => maskText(message, vocabularyOf([{ path, text }])).text;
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
  ['a.vue', '<template><!-- narwhal --></template>'],
  ['a.py', 'def sell():\n    """It\'s a\n    narwhal\n    """\n    return "#" # narwhal'],
  ['a.py', "def sell():\n    'narwhal'\n"],
  ['a.rb', '=begin\nnarwhal\n=end\nputs "#{1}" # narwhal'],
  ['a.php', '<?php # narwhal\n/** narwhal */'],
  ['a.sql', "select '--' -- narwhal"],
  ['a.lua', '--[[\nnarwhal ]]'],
  ['a.ex', '@doc """\nnarwhal\n"""'],
])('leaves out the comments of %s: %j', (path, text) => {
  expect(shown(path, text, 'narwhal')).toBe('‹aaaaaaa›');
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

it('reads any text in any language, and keeps its lines where they were', () => {
  const piece = fc.constantFrom(...'\'"`\\\n{}()/*#$ a', '"""', '\u0024{', '#{', '<<A', '--', 'f"');
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 40 }),
      fc.constantFrom('a.js', 'a.py', 'a.rb', 'a.cs', 'a.zig'),
      (pieces, path) => {
        const text = pieces.join('');
        vocabularyOf([{ path, text }]);
        expect(withoutComments(text, path).split('\n')).toHaveLength(text.split('\n').length);
      },
    ),
    { numRuns: 500 },
  );
});
