// Fails when a test passed in none of the given reports: CI provides everything, so something then went untested.
import { readFileSync } from 'node:fs';

const statuses = new Map();
for (const report of process.argv.slice(2)) {
  for (const { name, assertionResults } of JSON.parse(readFileSync(report, 'utf8')).testResults) {
    for (const { fullName, status } of assertionResults) {
      const test = `${name} ${fullName}`;
      statuses.set(test, [...(statuses.get(test) ?? []), status]);
    }
  }
}

const outcomes = { passed: [], failed: [], skipped: [] };
for (const [test, seen] of statuses)
  outcomes[['failed', 'passed'].find((one) => seen.includes(one)) ?? 'skipped'].push(test);
const { passed, failed, skipped } = outcomes;

for (const test of skipped) console.log(`Skipped: ${test}`);
console.log(`${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`);
process.exitCode = passed.length > 0 && passed.length === statuses.size ? 0 : 1;
