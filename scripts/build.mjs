// Compiles the sources into dist/, then bundles the command into dist/bin/. Without --force, only if they changed.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const SOURCES = ['api', 'envelope', 'essence', 'mcp', 'src'];

process.chdir(`${import.meta.dirname}/..`);
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (dir) => [dir, ...readdirSync(dir, { recursive: true }).map((path) => `${dir}/${path}`)];
const inputs = ['package.json', 'tsconfig.json', 'scripts/build.mjs', ...SOURCES.flatMap(tree)];
if (!process.argv.includes('--force') && inputs.every((input) => changedAt(input) < changedAt('dist/.built')))
  process.exit();

console.error('Building…');
rmSync('dist', { recursive: true, force: true });

const tsc = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
if (tsc.status !== 0) process.exit(1);

// dist/bin/ is flat, so a module finds its thread, its assets or the demo's shop beside it, just as in src/.
await build({
  entryPoints: ['cli/main', 'worker/worker-thread', 'artifacts/unpack-thread'].map(
    (name) => `dist/src/${name}.js`,
  ),
  packages: 'external',
  external: ['./shop.js'],
  outdir: 'dist/bin',
  entryNames: '[name]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  // Each thread keeps the source that it has loaded in memory. Names stay, so that a logged stack can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
});
for (const folder of ['dist/bin', 'dist/src/web'])
  cpSync('src/web/assets', `${folder}/assets`, { recursive: true });
cpSync('dist/src/demo/shop.js', 'dist/bin/shop.js');

writeFileSync('dist/.built', '');
