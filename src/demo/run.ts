import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createCall } from '../http/call.ts';
import { dsnOf } from '../projects/projects.ts';
import { startRelay } from '../relay.ts';
import { DEFAULTS } from '../settings.ts';
import { readStats } from '../stats.ts';
import { reportShopBug } from './report.ts';

/** The event that the shop sent to a throw-away relay, and the essence that it became. */
export async function runDemo(): Promise<{ raw: string; json: string; text: string }> {
  const data = await mkdtemp(join(tmpdir(), 'essence-demo-'));
  const { services, project, close } = await startRelay({ ...DEFAULTS, data, port: 0, project: 'shop' });
  try {
    const call = createCall(services, { scopes: ['read'], within: null });
    const raw = await reportShopBug(dsnOf(project, services.publicUrl()));
    while ((await readStats(services.store.db, null)).pending > 0) await sleep(10);

    const essence = (format: string) => call('issue_essence', { issueId: 'SHOP-1', format });
    return { raw, json: await essence('json'), text: await essence('text') };
  } finally {
    await close();
    await rm(data, { recursive: true });
  }
}
