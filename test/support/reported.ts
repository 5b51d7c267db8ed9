import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURES } from './paths.ts';

/** Model-written after public reports about other error trackers, and after the SDKs' source. Each stands for a kind of fault. */
export const reported = readFileSync(join(FIXTURES, 'reported.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
