// Checks that imports point one way: between the parts of src/, and between the folders inside any part.
// Biome checks for cycles between files.

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';

/** What each folder at the top may import of the others. */
const TOP = {
  envelope: [],
  essence: [],
  api: ['essence', 'envelope'],
  mcp: ['api', 'essence'],
  src: ['envelope', 'essence', 'api', 'mcp'],
};
/** The parts of src/, from the bottom. Each may import those on the lines before its own. */
const LAYERS = [
  'settings time problem version',
  'command log',
  'store event',
  'context transfer',
  'jobs',
  'projects artifacts telemetry',
  'oauth source forward',
  'symbolicate releases',
  'issues',
  'ingest retention upgrade stats',
  'sentry metrics health',
  'worker',
  'http',
  'web',
  'relay',
  'demo',
  'cli',
].map((line) => line.split(' '));
/** Only the view may make a screen, so that no route can show stored text without a reader's view. */
const VIEW = 'src/issues/view.ts';
const SOURCE = { folder: 'src/source/', door: 'src/source/index.ts' };

const root = process.argv[2] ?? '.';
const files = Object.keys(TOP)
  .flatMap((top) =>
    readdirSync(join(root, top), { recursive: true }).map((path) => `${top}/${path.replaceAll('\\', '/')}`),
  )
  .filter((path) => /\.tsx?$/.test(path));
const read = (file) => readFileSync(join(root, file), 'utf8');
const layerOf = (path) => LAYERS.findIndex((parts) => parts.includes(path.split(/[/.]/)[1]));

const faults = new Set();
/** For each folder, the folders beside it that it imports, each with a file that does. */
const imported = new Map();

for (const file of files) {
  for (const [, specifier] of read(file).matchAll(/(?:from |import\(|import )'(\.[^']+)'/g)) {
    const target = posix.join(dirname(file), specifier);
    const [from, to] = [file.split('/'), target.split('/')];
    const depth = from.findIndex((name, index) => name !== to[index]);
    const [own, other] = [from, to].map((names) => names.slice(0, depth + 1).join('/'));

    if (depth === 0 && !TOP[own].includes(other)) faults.add(`${file} may not import ${other}`);
    else if (depth === 1 && from[0] === 'src') {
      if (layerOf(target) < 0 || layerOf(target) >= layerOf(file))
        faults.add(`${file} may not import ${other}`);
      else if (target.startsWith(SOURCE.folder) && target !== SOURCE.door)
        faults.add(`${file} must import ${SOURCE.door}`);
    } else if (depth > 0) imported.set(own, (imported.get(own) ?? new Map()).set(other, file));
  }
  if (file.startsWith('src/') && file !== VIEW && /\bcreateScreen\b/.test(read(file)))
    faults.add(`${file} must take its screen from a view`);
}

const done = new Set();
function visit(path) {
  const last = path.at(-1);
  if (done.has(last)) return;
  for (const [next, file] of imported.get(last) ?? []) {
    if (path.includes(next))
      faults.add(`${file} closes a cycle: ${[...path.slice(path.indexOf(next)), next].join(' > ')}`);
    else visit([...path, next]);
  }
  done.add(last);
}
for (const start of imported.keys()) visit([start]);

console.log([...faults].sort().join('\n') || `The imports of ${files.length} files point one way.`);
process.exitCode = faults.size > 0 ? 1 : 0;
