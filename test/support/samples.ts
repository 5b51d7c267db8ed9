import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { samplesDir } from './optional.ts';

/** Public events from many platforms, where a copy of them is at hand. */
export const samples = (samplesDir ? readdirSync(samplesDir, { recursive: true }) : [])
  .filter((name) => name.endsWith('.json'))
  .map((name) => ({ name, body: readFileSync(join(samplesDir, name)) }));
