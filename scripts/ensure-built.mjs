// Lets `npm start` and `npm test` work on a fresh clone: installs and builds whatever is out of date.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';

const SOURCES = ['api', 'envelope', 'essence', 'mcp', 'src'];

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (dir) => [dir, ...readdirSync(dir, { recursive: true }).map((path) => `${dir}/${path}`)];
const olderThan = (output, inputs) => inputs.some((input) => changedAt(input) > changedAt(output));

if (
  olderThan('node_modules/.package-lock.json', ['package-lock.json']) ||
  !changedAt('node_modules/typescript')
) {
  console.error('Installing dependencies…');
  // Every native part ships prebuilt inside its package, so no install script needs to run.
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', {
    stdio: ['ignore', 2, 2],
  });
}

if (
  olderThan('dist/.built', [
    'package-lock.json',
    'tsconfig.json',
    'scripts/build.mjs',
    ...SOURCES.flatMap(tree),
  ])
) {
  console.error('Building…');
  await import('./build.mjs');
}
