import { beforeAll, expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent, frame } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';

const TRACE = 'a'.repeat(32);
const EVENT = 'b'.repeat(32);
const RATES = [frame('ledger/rates.py', 'convert', 12)];

onBothDatabases('searching', (kind) => {
  const relay = useRelay(kind);
  const events = [
    errorEvent({ type: 'KeyError', value: "'CHF'", frames: RATES, tags: { tenant: 'acme' } }),
    errorEvent({ value: 'Cart 4711 has no lines', tags: { tenant: 'acme' }, user: { id: 'u1' } }),
    errorEvent({
      value: 'Cart 4712 has no lines',
      tags: { tenant: 'globex' },
      user: { id: 'u157' },
      request: { url: 'https://shop.example/cart' },
      contexts: {
        trace: { trace_id: TRACE },
        browser: { name: 'Safari', version: '16.6' },
        flags: { values: [{ flag: 'beta', result: true }] },
      },
    }),
    errorEvent({ value: 'Cart 4713 has no lines', tags: { tenant: 'acme' } }),
    errorEvent({
      type: 'SocketError',
      value: 'connect ECONNREFUSED 数据库连接失败',
      frames: [frame('src/pay.js', 'charge', 3)],
    }),
    errorEvent({
      event_id: EVENT,
      type: 'URIError',
      value: 'malformed address',
      frames: [],
      contexts: { trace: { trace_id: 'c'.repeat(32) } },
    }),
  ].map((event, index) => ({ ...event, timestamp: event.timestamp - 100 + index }));

  beforeAll(async () => {
    await (await relay.createProject({ slug: 'shop' })).send(...events);
    await relay.ok('PATCH', '/v1/issues/SHOP-4', { status: 'RESOLVED' });
  });
  const search = (query, path = '/v1/issues', more = '') =>
    relay.get(`${path}?query=${encodeURIComponent(query)}${more}`);

  it.each([
    ["KeyError: 'CHF'", [1]],
    ['  File "/app/ledger/rates.py", line 12, in convert', [1]],
    ['    at total (/srv/shop/dist/pricing.mjs:31:3)', [2]],
    ['TypeError: Cart 90210 has no lines', [2]],
    ['refused', [3]],
    ['连接失败', [3]],
    ['tenant:Globex', [2]],
    ['tenant:acme', [1, 2]],
    ['tenant:acme chf', [1]],
    ['tenant:glo*', [2]],
    ['!has:tenant is:unresolved', [3]],
    ['user.id:u157', [2]],
    ['browser:Safari flag:beta', [2]],
    ['https://shop.example/cart?step=2', [2]],
    [TRACE, [2]],
    [`trace:${TRACE}`, [2]],
    ['is:resolved', [4]],
    ['shop-4', [4]],
    ['c'.repeat(32), [4]],
    [EVENT, [4]],
    ['http://relay.example/issues/SHOP-4', [4]],
    ['tenant:initech', []],
    ['user.id:u999', []],
    ['d'.repeat(32), []],
  ])('%j finds the issues %j', async (query, numbers) => {
    const { issues, total } = await search(query);
    expect(issues.map(({ shortId }) => shortId).sort()).toEqual(numbers.map((number) => `SHOP-${number}`));
    expect(total).toBe(numbers.length);
  });

  it.each([
    ['assigned:me', 'Not understood: assigned:me.'],
    ['is:for_review', 'Not understood: is:for_review.'],
    ['times_seen:>10', 'Not understood: times_seen:'],
    ['chf OR refused', 'OR is not supported'],
    ['malformed', 'Pass status=ALL for 1 resolved or ignored issue.'],
  ])('says why %j finds nothing', async (query, notice) => {
    expect(await search(query)).toMatchObject({ total: 0, notice: expect.stringContaining(notice) });
    expect(await search(query, '/v1/issues', '&format=text')).toContain(notice);
  });

  it('gives the total on every page', async () => {
    const first = await relay.get('/v1/issues?sort=priority&limit=2');
    const second = await relay.get(`/v1/issues?sort=priority&limit=2&cursor=${first.nextCursor}`);
    expect([first.total, second.total, second.nextCursor]).toEqual([3, 3, null]);
    expect(new Set([...first.issues, ...second.issues].map(({ issueId }) => issueId)).size).toBe(3);
  });

  it("lists an issue's events, newest first and in pages", async () => {
    const path = '/v1/issues/SHOP-2/events';
    const idsOf = (page) =>
      page.events.map(({ eventId }) => events.findIndex(({ event_id }) => event_id === eventId));
    const first = await relay.get(`${path}?limit=2`);
    const second = await relay.get(`${path}?limit=2&cursor=${first.nextCursor}`);
    expect([idsOf(first), idsOf(second), second.nextCursor]).toEqual([[3, 2], [1], null]);
    expect(first.events[1]).toMatchObject({ user: 'u157', browser: 'Safari 16.6', traceId: TRACE });

    for (const query of ['tenant:globex', 'user.id:u157', '4712', TRACE, '!tenant:ac*', 'browser:safari'])
      expect(idsOf(await search(query, path)), query).toEqual([2]);
    expect(await search('assigned:me', path)).toMatchObject({
      events: [],
      notice: expect.stringContaining('assigned:me'),
    });
    expect((await relay.api('GET', `${path}?cursor=nonsense`)).json.error.code).toBe('stale_cursor');
  });
});
