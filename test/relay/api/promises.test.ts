import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connectMcp } from '../../support/mcp.ts';
import { PRINT_ROUTES, readOffer } from '../../support/offer.ts';
import { FIXTURES } from '../../support/paths.ts';
import { useRelay } from '../../support/relay.ts';

const RECORD = join(FIXTURES, 'released.txt');
const relay = useRelay('sqlite', { env: { NODE_OPTIONS: PRINT_ROUTES } });

it('still offers every route, parameter, tool, flag and export that was released', async () => {
  const offer = await readOffer(relay, (await (await connectMcp(relay)).client.listTools()).tools);
  const released = readFileSync(RECORD, 'utf8').split('\n').filter(Boolean);
  expect(released.filter((statement) => !offer.includes(statement))).toEqual([]);
  if (process.env.RECORD) writeFileSync(RECORD, `${offer.join('\n')}\n`);
});
