// Commands that the relay prints, written so that they work as printed.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DEFAULTS } from './settings.ts';

const NAME = 'essence-relay';
const MAIN = fileURLToPath(new URL('main.js', import.meta.url));

const isThisProgram = (path: string): boolean => existsSync(path) && realpathSync(path) === MAIN;
const shellWord = (word: string): string =>
  /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** How a user in this folder runs this program. */
function program(): string {
  // npm puts its own folders on the PATH of what it starts, and the user's shell does not have them.
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !folder.includes('node_modules'));
  if (folders.some((folder) => isThisProgram(join(folder, NAME)))) return NAME;
  const local = ['dist/bin/main.js', `node_modules/.bin/${NAME}`].some(isThisProgram);
  return local || MAIN.includes('_npx') ? `npx ${NAME}` : `node ${shellWord(MAIN)}`;
}

const PROGRAM = program();

/** A command for the relay that keeps its token and its address in the folder `data`. */
export function command(words: string, data = DEFAULTS.data): string {
  return `${PROGRAM} ${words}${resolve(data) === resolve(DEFAULTS.data) ? '' : ` --data ${shellWord(data)}`}`;
}
