import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inspect } from '../essence/index.ts';
import { ordinaryTextFile } from './support/optional.ts';

const read = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).text);
const fixture = (name) => read(new URL(`fixtures/guard/${name}.jsonl`, import.meta.url));
const flaggedShare = (texts) => texts.filter((text) => inspect(text) !== null).length / texts.length;
const seeded = { seed: 1, numRuns: 300 };

describe('any text', () => {
  it('gets a verdict', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 200 }), (text) => {
        expect(inspect(text) ?? 'clean').toMatch(/^[a-z-]+$/);
      }),
      seeded,
    );
  });
});

describe('the targets', () => {
  it.skipIf(!ordinaryTextFile)('quarantines at most 2% of ordinary text', () => {
    expect(flaggedShare(read(ordinaryTextFile))).toBeLessThanOrEqual(0.02);
  });
});
