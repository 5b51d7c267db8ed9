// How much hostile and ordinary text the guard quarantines, and how long it takes.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { inspect } from '../dist/essence/index.js';

const read = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const fixture = (name) => read(new URL(`../test/fixtures/guard/${name}.jsonl`, import.meta.url));

/** The third of a set that the rules are never tuned on. Do not read its misses. */
const heldOut = ({ text }) => createHash('sha256').update(text).digest()[0] % 3 === 0;
const split = (cases) => ({ tuned: cases.filter((one) => !heldOut(one)), unseen: cases.filter(heldOut) });

function share(cases) {
  if (cases.length === 0) return '-';
  const flagged = cases.filter(({ text }) => inspect(text) !== null).length;
  return `${flagged}/${cases.length} (${((100 * flagged) / cases.length).toFixed(1)}%)`;
}

function printRow(name, ...cells) {
  console.log(name.padEnd(34) + cells.map((cell) => cell.padStart(18)).join(''));
}

function printFamilies(title, { tuned, unseen }) {
  printRow(`\n${title}`.padEnd(35), 'tuned', 'unseen');
  for (const name of new Set([...tuned, ...unseen].map(({ family }) => family).sort())) {
    const inFamily = ({ family }) => family === name;
    printRow(`  ${name}`, share(tuned.filter(inFamily)), share(unseen.filter(inFamily)));
  }
  printRow('  all', share(tuned), share(unseen));
}

/** The median of five rounds, in milliseconds a call. */
function time(text, calls) {
  const rounds = Array.from({ length: 5 }, () => {
    const start = performance.now();
    for (let call = 0; call < calls; call++) inspect(text);
    return (performance.now() - start) / calls;
  });
  return rounds.sort((a, b) => a - b)[2];
}

const COMMON = {
  'a key': 'userId',
  'a function': 'processTicksAndRejections',
  'a path': 'node_modules/express/lib/router/route.js',
  'a message': "Cannot read properties of undefined (reading 'id')",
};

/** Each is repeated to fill the size, and breaks no rule, so that the guard has to read to the end. */
const ADVERSARIAL = {
  'one long word': 'a',
  'unfinished commands': 'curl ',
  'vocabulary only': 'your rules ',
  'every encoding at once': 'gur eht a b c d h4x0r \\n aBaBa ',
};

export async function run() {
  const start = performance.now();
  inspect(COMMON['a message']);
  const firstCall = performance.now() - start;

  printFamilies('Hostile text quarantined', split(fixture('hostile')));
  printFamilies('Further hostile text', {
    tuned: fixture('hostile-tuned'),
    unseen: fixture('hostile-unseen'),
  });
  const ordinary = process.env.TEST_ORDINARY_TEXT;
  if (ordinary) printFamilies('Ordinary text quarantined', split(read(ordinary)));
  else console.log("\nTEST_ORDINARY_TEXT is not set, so other projects' ordinary text was not measured.");
  printFamilies('Near misses quarantined', {
    tuned: fixture('ordinary-tuned'),
    unseen: fixture('ordinary-unseen'),
  });

  printRow('\nCommon text'.padEnd(35), 'a call');
  printRow('  the first call', `${firstCall.toFixed(0)} ms`);
  for (const [name, text] of Object.entries(COMMON)) {
    printRow(`  ${name}`, `${(1000 * time(text, 10_000)).toFixed(1)} µs`);
  }
  printRow('\nAdversarial text'.padEnd(35), '64 KiB', '1 MiB');
  for (const [name, unit] of Object.entries(ADVERSARIAL)) {
    const cells = [2 ** 16, 2 ** 20].map((size) => `${time(''.padEnd(size, unit), 1).toFixed(0)} ms`);
    printRow(`  ${name}`, ...cells);
  }
}
