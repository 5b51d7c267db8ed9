// Fails when a test was skipped: CI provides everything, so a skip means that something went untested.
import { readFileSync } from 'node:fs';

const tests = JSON.parse(readFileSync(process.argv[2], 'utf8')).testResults.flatMap(
  (file) => file.assertionResults,
);
const having = (...statuses) => tests.filter(({ status }) => statuses.includes(status));
const [passed, failed] = [having('passed'), having('failed')];
const skipped = having('skipped', 'pending', 'todo', 'disabled');

for (const { fullName } of skipped) console.log(`Skipped: ${fullName}`);
console.log(`${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`);
process.exitCode = passed.length > 0 && passed.length === tests.length ? 0 : 1;
