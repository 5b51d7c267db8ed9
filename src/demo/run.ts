import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createCall } from '../http/call.ts';
import { createLog } from '../log.ts';
import { dsnOf } from '../projects/projects.ts';
import { startRelay } from '../relay.ts';
import { DEFAULTS } from '../settings.ts';
import { git } from '../source/index.ts';
import { readStats } from '../stats.ts';
import { forgeEvent, reportShopBug, SHOP } from './report.ts';

export interface Demo {
  /** The event that the shop sent, and the essence that it became. */
  raw: string;
  json: string;
  text: string;
  /** A forged event in both views, and the shop's in the strict one. */
  views?: Record<'forged' | 'forgedStrict' | 'realStrict', string>;
}

/** Reports the shop's bug to a throw-away relay. */
export async function runDemo(withForgery: boolean): Promise<Demo> {
  const data = await mkdtemp(join(tmpdir(), 'essence-demo-'));
  const { services, project, close } = await startRelay(
    { ...DEFAULTS, data, port: 0, project: 'shop' },
    await createLog(DEFAULTS.logLevel),
  );
  async function essence(issueId: string, format: string, strict = false): Promise<string> {
    while ((await readStats(services.store.db, null)).pending > 0) await sleep(10);
    return createCall(services, { scopes: ['read'], within: null, strict })('issue_essence', {
      issueId,
      format,
    });
  }

  try {
    const dsn = dsnOf(project, services.publicUrl());
    const raw = await reportShopBug(dsn);
    const demo = { raw, json: await essence('SHOP-1', 'json'), text: await essence('SHOP-1', 'text') };
    if (!withForgery) return demo;

    // Without git the strict view shows less, and says so itself.
    const repo = await commitShop(join(data, 'shop')).catch(() => null);
    await createCall(services, { scopes: ['admin'], within: null })('update_project', { slug: 'shop', repo });
    await forgeEvent(dsn);
    const views = {
      forged: await essence('SHOP-2', 'text'),
      forgedStrict: await essence('SHOP-2', 'text', true),
      realStrict: await essence('SHOP-1', 'text', true),
    };
    return { ...demo, views };
  } finally {
    await close();
    await rm(data, { recursive: true });
  }
}

async function commitShop(folder: string): Promise<string> {
  await cp(SHOP, join(folder, 'demo/shop.js'));
  const settings = [
    'user.name=Demo',
    'user.email=demo@example.com',
    'commit.gpgSign=false',
    'core.hooksPath=none',
  ];
  for (const args of [['init'], ['add', '--force', '.'], ['commit', '--message', 'Add the shop']])
    await git(folder, [...settings.flatMap((setting) => ['-c', setting]), ...args]);
  return folder;
}
