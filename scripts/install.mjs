// Lets `npm start` and `npm test` work on a fresh clone. With --serve it leaves out the tools in test/package.json.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const serveOnly = process.argv.includes('--serve');
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const outdated = changedAt('package-lock.json') > changedAt('node_modules/.package-lock.json');
if (outdated || !changedAt(`node_modules/${serveOnly ? 'typescript' : 'vitest'}`)) {
  console.error('Installing dependencies…');
  // Every native part ships prebuilt inside its package, so no install script needs to run.
  const flags = '--include=dev --ignore-scripts --no-audit --no-fund --loglevel=error';
  execSync(`npm ci ${flags}${serveOnly ? ' --workspaces=false' : ''}`, { stdio: ['ignore', 2, 2] });
}
