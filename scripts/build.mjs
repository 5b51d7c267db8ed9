// Compiles the sources into dist/, then bundles the command into dist/bin/.
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Loading these as some 400 small modules, in each thread, would be half of the time to start. */
const INLINED = ['kysely', 'zod'];

process.chdir(`${import.meta.dirname}/..`);
rmSync('dist', { recursive: true, force: true });

const tsc = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
if (tsc.status !== 0) process.exit(1);

// dist/bin/ is flat, so a module finds its thread, its assets or the demo's shop beside it, just as in src/.
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
await build({
  entryPoints: ['cli/main', 'worker/worker-thread', 'artifacts/unpack-thread'].map(
    (name) => `dist/src/${name}.js`,
  ),
  external: ['./shop.js', ...Object.keys(dependencies).filter((name) => !INLINED.includes(name))],
  outdir: 'dist/bin',
  entryNames: '[name]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
});
cpSync('src/web/assets', 'dist/bin/assets', { recursive: true });
cpSync('dist/src/demo/shop.js', 'dist/bin/shop.js');

const licences = INLINED.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`);
writeFileSync('dist/bin/LICENSES.txt', licences.join('\n\n'));
writeFileSync('dist/.built', '');
