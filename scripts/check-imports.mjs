// Holds imports to the layers of docs/architecture.md. Biome checks for cycles between files.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';

const LIBRARIES = ['envelope', 'essence', 'api'];
/** Small modules at the top of src/ that anything there may use. */
const BASICS = [
  ...LIBRARIES,
  ...['command', 'context', 'log', 'problem', 'settings', 'time', 'version'].map((name) => `src/${name}`),
];

/** Each part of src/ may import the basics and the parts that it lists, with all that those may import. */
const LAYERS = {
  event: [],
  store: [],
  context: ['store'],
  projects: ['event', 'store'],
  artifacts: ['event', 'store'],
  symbolicate: ['artifacts', 'repository'],
  repository: ['event'],
  telemetry: ['event', 'store'],
  releases: ['repository', 'store'],
  forward: ['projects'],
  vocabulary: ['releases', 'symbolicate'],
  issues: ['forward', 'vocabulary', 'telemetry'],
  retention: ['artifacts'],
  ingest: ['issues'],
  sentry: ['ingest'],
  worker: ['ingest', 'sentry', 'retention'],
  transfer: ['store'],
  stats: ['store'],
  metrics: ['stats', 'ingest'],
  http: ['worker', 'metrics'],
  web: ['http'],
  relay: ['web'],
  demo: ['relay'],
  cli: ['demo', 'transfer'],
};
const TALK_MCP = ['http', 'cli'];
const OUTSIDE_SRC = { api: ['essence', 'envelope'], mcp: ['api', 'essence'] };
/** In src/, only the view may make a screen, so that no route can show stored text without a reader's view. */
const VIEW = 'src/issues/read/view.ts';

const below = (layer) => (LAYERS[layer] ?? []).flatMap((next) => [`src/${next}`, ...below(next)]);
const partOf = (path) => /^(src\/)?[^/.]+/.exec(path)[0];

function allowedFrom(part) {
  if (!part.startsWith('src/')) return OUTSIDE_SRC[part] ?? [];
  const layer = part.slice('src/'.length);
  return [...BASICS, ...below(layer), ...(TALK_MCP.includes(layer) ? ['mcp'] : [])];
}

const root = process.argv[2] ?? '.';
const files = [...LIBRARIES, 'mcp', 'src']
  .flatMap((top) =>
    readdirSync(join(root, top), { recursive: true }).map((path) => `${top}/${path.replaceAll('\\', '/')}`),
  )
  .filter((path) => /\.tsx?$/.test(path));

const faults = files.flatMap((file) =>
  [...readFileSync(join(root, file), 'utf8').matchAll(/(?:from |import\(|import )'(\.[^']+)'/g)]
    .map(([, specifier]) => partOf(posix.join(dirname(file), specifier)))
    .filter((target) => target !== partOf(file) && !allowedFrom(partOf(file)).includes(target))
    .map((target) => `${file} may not import ${target}`),
);
for (const file of files.filter((path) => path.startsWith('src/') && path !== VIEW))
  if (/\bcreateScreen\b/.test(readFileSync(join(root, file), 'utf8')))
    faults.push(`${file} must take its screen from a view`);

console.log(faults.join('\n') || `The imports of ${files.length} files keep to their layers.`);
process.exitCode = faults.length > 0 ? 1 : 0;
