// Compiles the sources into dist/ and copies the web page's assets beside them.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';

process.chdir(`${import.meta.dirname}/..`);
rmSync('dist', { recursive: true, force: true });

const tsc = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
if (tsc.status !== 0) process.exit(1);

cpSync('src', 'dist/src', { recursive: true, filter: (path) => !/\.tsx?$/.test(path) });
chmodSync('dist/src/cli/main.js', 0o755);
writeFileSync('dist/.built', '');
