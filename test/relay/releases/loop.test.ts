import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createRepository } from '../../support/git.ts';
import { connectMcp } from '../../support/mcp.ts';
import { ROOT } from '../../support/paths.ts';
import { run, useRelay } from '../../support/relay.ts';
import { sentryCli } from '../../support/uploads.ts';

const relay = useRelay();

const pricing = (lookUp) => `const COUPONS = { WINTER10: { percentOff: 10 } };

export function applyCoupon(cents, code) {
  const coupon = ${lookUp};
  return cents - (cents * coupon.percentOff) / 100;
}
`;

it('an agent finds a bug, reads it, resolves it, and sees the fix hold once it is deployed', async () => {
  const repo = createRepository({ 'src/pricing.mjs': pricing('COUPONS[code]') });
  const project = await relay.createProject({ slug: 'shop', repo: repo.path });
  const token = await relay.createToken(['read', 'triage'], 'shop');
  const { call } = await connectMcp(relay, { token, format: 'text' });
  const verdict = async () => (await call('issue_essence', { issueId: 'SHOP-1' })).split('\n')[3];

  async function ship(release) {
    for (const args of [
      ['releases', 'set-commits', release, '--local'],
      ['deploys', 'new', '-r', release, '-e', 'production'],
    ]) {
      const { status, stderr } = await sentryCli(relay, project, args, { cwd: repo.path });
      expect(status, stderr).toBe(0);
    }
    await relay.settled();
  }

  /** One customer in four types the coupon in lower case. */
  async function serve(release, customers) {
    const coupons = Array.from({ length: customers }, (_, n) => (n % 4 === 0 ? 'winter10' : 'WINTER10'));
    const app = join(ROOT, 'test/fixtures/apps/storefront.mjs');
    const env = { SENTRY_DSN: project.dsn, RELEASE: release };
    expect(await run(process.execPath, [app, ...coupons], { cwd: repo.path, env })).toMatchObject({
      status: 0,
    });
    await relay.settled();
  }

  await ship('shop@1.0.0');
  await serve('shop@1.0.0', 4);
  expect(await call('list_issues')).toMatch(/^SHOP-1 TypeError.* 1 event/m);
  expect(await call('issue_essence', { issueId: 'SHOP-1' })).toContain('coupon.percentOff');

  repo.commit('Accept coupons in any case', { 'src/pricing.mjs': pricing('COUPONS[code.toUpperCase()]') });
  expect(
    await call('update_issue', { issueId: 'SHOP-1', status: 'RESOLVED', release: 'next', pr: '#118' }),
  ).toBe('SHOP-1 is RESOLVED in the next release, undeployed.');

  await ship('shop@1.0.1');
  expect(await verdict()).toBe('fixed in shop@1.0.1, watching: 0 events in 0 sessions, 0 expected');
  await serve('shop@1.0.1', 24);
  expect(await verdict()).toBe('fixed in shop@1.0.1, holding: 0 events in 24 sessions, 6 expected');
  expect(await call('list_releases')).toMatch(
    /^shop release shop@1\.0\.1 \| running in production.*\n {2}1 fixed: SHOP-1$/m,
  );
});
