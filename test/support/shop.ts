import { join } from 'node:path';
import { expect } from 'vitest';
import { run } from './relay.ts';

export const SHOP_FAILING_LINE = 'return cents - (cents * coupon.percentOff) / 100;';

/** Runs a small app on the real `@sentry/node`. Its `checkout` and `quote` fail, and `browse` does not. */
export async function runShop(dsn, route, env = {}) {
  const app = join(import.meta.dirname, '../fixtures/apps/shop.mjs');
  expect(
    await run(process.execPath, [app, route], { env: { SENTRY_DSN: dsn, RELEASE: 'shop@1.0.0', ...env } }),
  ).toMatchObject({ status: 0 });
}
