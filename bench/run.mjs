// npm run bench [-- PART...]. docs/performance.md says what each part measures.
import { cpus, totalmem } from 'node:os';

const PARTS = [
  'essences',
  'guard',
  'strict',
  'ingest',
  'scale',
  'isolation',
  'growth',
  'mappings',
  'forwarding',
  'memory',
];

const asked = process.argv.slice(2);
const unknown = asked.find((part) => !PARTS.includes(part));
if (unknown) {
  console.error(`There is no part named ${unknown}. Pass any of: ${PARTS.join(', ')}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
// The soak takes ten minutes, so it runs only when it is named.
for (const part of asked.length > 0 ? asked : PARTS.filter((part) => part !== 'memory')) {
  console.log(`\n== ${part}`);
  await (await import(`./${part}.mjs`)).run();
}
