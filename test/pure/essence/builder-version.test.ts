// Stored essences are rebuilt only when BUILDER_VERSION rises, so the builder's output may not change without it.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { BUILDER_VERSION, buildEssence } from '../../../essence/index.ts';
import { recordedEvents } from '../../support/captures.ts';
import { factsOf, NOW } from '../../support/facts.ts';
import { FIXTURES, ROOT } from '../../support/paths.ts';

const RECORD = join(FIXTURES, 'builder-versions.json');

it('the builder makes of the same facts what its version always has', async () => {
  const hostile = readFileSync(join(FIXTURES, 'guard/hostile.jsonl'), 'utf8').trim().split('\n');
  // This one has suspects, changes, similar issues and a trace.
  const checkout = JSON.parse(readFileSync(join(ROOT, 'spec/examples/checkout.input.json'), 'utf8'));
  const facts = [
    ...(await recordedEvents()).map((event) => factsOf(event)),
    ...hostile.map((line) => factsOf({ message: JSON.parse(line).text })),
    factsOf(checkout.event, checkout.issue),
  ];
  const output = JSON.stringify(facts.map((issue) => buildEssence(issue, NOW)));
  const digest = createHash('sha256').update(output).digest('hex');

  const record = JSON.parse(readFileSync(RECORD, 'utf8'));
  if (process.env.RECORD) {
    record[BUILDER_VERSION] ??= digest;
    writeFileSync(RECORD, `${JSON.stringify(record, null, 2)}\n`);
  }
  expect(record[BUILDER_VERSION], 'Raise BUILDER_VERSION, and then run `npm run record`').toBe(digest);
});
