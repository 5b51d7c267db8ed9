// Commands that the relay prints, written as the README writes them.

import { resolve } from 'node:path';
import { DEFAULTS } from './settings.ts';

const shellWord = (word: string): string =>
  /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** A command for the relay that keeps its token and its address in the folder `data`. */
export function command(words: string, data = DEFAULTS.data): string {
  return `npx essence-relay ${words}${resolve(data) === resolve(DEFAULTS.data) ? '' : ` --data ${shellWord(data)}`}`;
}
