import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createLog } from '../../../src/log.ts';
import { enforceRetention } from '../../../src/retention/index.ts';
import { DEFAULTS, MiB } from '../../../src/settings.ts';
import { openStore } from '../../../src/store/store.ts';
import { DAY } from '../../../src/time.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { postgresUrl } from '../../support/optional.ts';
import { startRelay } from '../../support/relay.ts';

const ROW_BYTES = 8000;

/** A relay with one issue, and a way into its database, since no request can make data old or large quickly. */
async function setUp(kind) {
  const database = await createDatabase(kind);
  const relay = await startRelay(database);
  const store = await openStore(database);
  onTestFinished(async () => {
    await relay.stop();
    await store.close();
    await database.remove();
  });
  const { db } = store;
  const project = await relay.createProject();
  const trace_id = newId();
  const event = errorEvent({ user: { id: 'a' }, contexts: { trace: { trace_id, span_id: 'a'.repeat(16) } } });
  await project.send(event);
  const { id: issue_id, project_id } = await db.selectFrom('issues').selectAll().executeTakeFirstOrThrow();

  let arrival = Date.now() - DAY;
  const keysOf = {
    events: () => ({ event_id: newId(), issue_id, at: 0 }),
    spans: () => ({ trace_id: newId(), digest: 'd' }),
    logs: () => ({ trace_id: newId(), digest: 'd' }),
  };

  /** Adds rows, each a little younger than the last, and gives their times of arrival. */
  async function add(table, count, bytes = ROW_BYTES) {
    const rows = Array.from({ length: count }, () => ({
      ...keysOf[table](),
      project_id,
      received_at: arrival++,
      data: randomBytes(bytes),
    }));
    for (let start = 0; start < count; start += 500)
      await db
        .insertInto(table)
        .values(rows.slice(start, start + 500))
        .execute();
    return rows.map(({ received_at }) => received_at);
  }

  /** The times of arrival of the added rows that are left. */
  async function left(table) {
    const rows = db.selectFrom(table).select('received_at').where('received_at', '<', arrival);
    return (await rows.orderBy('received_at').execute()).map(({ received_at }) => received_at);
  }

  /** Runs retention to its end as another relay would, and gives what that relay warned of. */
  async function enforce(settings) {
    const warnings = [];
    const log = Object.assign(await createLog('silent'), { warn: (message) => warnings.push(message) });
    const context = { store: await openStore(database), settings: { ...DEFAULTS, ...settings }, log };
    while (await enforceRetention(context));
    await context.store.close();
    return warnings;
  }

  const dropped = async () => (await relay.get('/v1/stats')).dropped.retention ?? 0;
  return { relay, db, project, project_id, event, trace_id, add, left, enforce, dropped };
}

onBothDatabases('retention', (kind) => {
  it('deletes each kind of old data, and leaves the issue its counts, its pinned event and true handles', async () => {
    const { relay, db, project, project_id, event, trace_id, dropped } = await setUp(kind);
    const now = Date.now() / 1000;
    const second = errorEvent({ user: { id: 'b' } });
    await project.send(second);
    await relay.ok('POST', '/v1/changes', {
      project: project.slug,
      kind: 'config',
      summary: 'pool size 5',
      at: new Date(event.timestamp * 1000 - 60_000).toISOString(),
    });
    await project.sendItems(
      ['span', { items: [{ trace_id, span_id: 'a'.repeat(16), name: 'GET /cart', start_timestamp: now }] }],
      ['log', { items: [{ trace_id, timestamp: now, body: 'loading the cart' }] }],
      ['user_report', { event_id: event.event_id, comments: 'The page went blank' }],
      ['session', { sid: newId(), status: 'ok', started: now, attrs: { release: '1.0' } }],
    );
    const envelope = { project_id, encoding: 'identity', size: 2, client: '{}', body: Buffer.from('{}') };
    await db
      .insertInto('inbox')
      .values({ ...envelope, received_at: Date.now(), due_at: null, error: 'It kept failing' })
      .execute();

    const handles = ({ hydration }) => hydration.filter(({ available }) => available).map(({ tool }) => tool);
    const before = await project.essence();
    const page = (query = '') => relay.api('GET', `/v1/issues/${before.issueId}/event?${query}`);
    expect(handles(before)).toEqual(expect.arrayContaining(['hydrate_trace', 'hydrate_logs']));
    expect((await page()).text).toContain('The page went blank');

    await db.transaction().execute(async (trx) => {
      for (const table of ['events', 'spans', 'logs', 'feedback', 'sessions', 'inbox'])
        await trx
          .updateTable(table)
          .set({ received_at: Date.now() - 91 * DAY })
          .execute();
      await trx
        .updateTable('changes')
        .set({ at: sql`at - ${91 * DAY}` })
        .execute();
      await trx
        .updateTable('issues')
        .set({ began_at: sql`began_at - ${91 * DAY}` })
        .execute();
    });
    await expect.poll(dropped).toBe(8);
    await relay.settled();

    const after = await project.essence();
    expect(handles(after)).not.toContain('hydrate_trace');
    expect(handles(after)).not.toContain('hydrate_logs');
    expect(after.frames).toEqual(expect.arrayContaining(before.frames));
    expect(await relay.get(`/v1/issues/${after.issueId}`)).toMatchObject({ events: 2, usersAffected: 2 });
    expect(await relay.get('/v1/parked')).toEqual({ parked: [] });
    expect((await page()).text).not.toContain('The page went blank');
    expect((await page(`eventId=${event.event_id}`)).status).toBe(200);
    expect((await page(`eventId=${second.event_id}`)).status).toBe(404);
  });

  it('keeps what arrived within the days, and envelopes that still wait', async () => {
    const { db, project_id, add, left, enforce, dropped } = await setUp(kind);
    const added = await add('events', 1300, 10);
    const age = (days, upTo) =>
      db
        .updateTable('events')
        .set({ received_at: sql`received_at - ${days * DAY}` })
        .where('received_at', '<=', upTo)
        .execute();
    await age(7, added[1199]);
    const body = Buffer.from('{}');
    const waiting = {
      project_id,
      encoding: 'identity',
      size: 2,
      client: '{}',
      body,
      due_at: Date.now() + DAY,
    };
    await db
      .insertInto('inbox')
      .values({ ...waiting, received_at: Date.now() - 8 * DAY })
      .execute();

    await enforce({ retentionDays: 7 });
    expect(await left('events')).toEqual(added.slice(1200));
    expect(await dropped()).toBe(1200);
    expect(await db.selectFrom('inbox').select('id').execute()).toHaveLength(1);
  });

  it('makes room from the largest kind of data, oldest first', async () => {
    const { add, left, enforce } = await setUp(kind);
    const events = await add('events', 100);
    const spans = await add('spans', 50);
    const logs = await add('logs', 700);

    await enforce({ maxSize: 4 * MiB });
    expect([await left('events'), await left('spans')]).toEqual([events, spans]);
    const kept = await left('logs');
    expect(kept.length).toBeGreaterThan(250);
    expect(kept.length).toBeLessThan(380);
    expect(kept).toEqual(logs.slice(-kept.length));
  });

  it('stops at the limit, also with three relays at it, and stays stopped', async () => {
    const { add, left, enforce, dropped } = await setUp(kind);
    const events = await add('events', 700);
    const maxSize = 4 * MiB;

    await Promise.all([1, 2, 3].map(() => enforce({ maxSize })));
    const kept = await left('events');
    expect(kept).toEqual(events.slice(-kept.length));
    expect(kept.length * ROW_BYTES).toBeLessThan(maxSize);
    expect(kept.length * ROW_BYTES).toBeGreaterThan(0.75 * maxSize);
    expect(await dropped()).toBe(events.length - kept.length);

    await enforce({ maxSize });
    expect(await left('events')).toEqual(kept);
  });

  it('reuses the space that it frees', async () => {
    const { db, add, enforce } = await setUp(kind);
    const measure =
      kind === 'sqlite'
        ? sql`select page_count * page_size as bytes from pragma_page_count, pragma_page_size`
        : sql`select pg_total_relation_size('events') as bytes`;
    const sizes = [];
    for (const count of [600, 130, 130, 130]) {
      await add('events', count);
      await enforce({ maxSize: 4 * MiB });
      // What autovacuum does in its own time.
      if (kind === 'postgres') await sql`vacuum events`.execute(db);
      sizes.push((await measure.execute(db)).rows[0].bytes);
    }
    // Without reuse it would have grown by more than half.
    expect(sizes[3]).toBeLessThan(1.25 * sizes[0]);
  });

  it('does not make room for a burst that waits in the inbox', async () => {
    const { db, project_id, add, left, enforce } = await setUp(kind);
    const events = await add('events', 100);
    const body = randomBytes(4 * MiB);
    const waiting = { project_id, encoding: 'identity', size: body.length, client: '{}', body };
    await db
      .insertInto('inbox')
      .values({ ...waiting, received_at: Date.now(), due_at: Date.now() + DAY })
      .execute();

    await enforce({ maxSize: 2 * MiB });
    expect(await left('events')).toEqual(events);
  });

  it('warns when what it may not delete is over the limit by itself', async () => {
    const { project, enforce } = await setUp(kind);
    expect(await enforce({ maxSize: 1000 })).toEqual([expect.stringContaining('--max-size')]);
    expect(await project.issues()).toMatchObject([{ events: 1 }]);
  });
});

describe.skipIf(!postgresUrl)('retention on PostgreSQL', () => {
  it('comes close to the limit where it has to sample', async () => {
    const { db, project_id, enforce } = await setUp('postgres');
    await sql`insert into spans select ${project_id}, md5(n::text), 'd', ${Date.now() - DAY}::bigint + n,
      convert_to(repeat('x', 1800), 'utf8') from generate_series(1, 30000) as n`.execute(db);

    await enforce({ maxSize: 40 * MiB });
    const { rows } = await sql`select sum(length(data)) as bytes from spans`.execute(db);
    expect(rows[0].bytes).toBeGreaterThan(32 * MiB);
    expect(rows[0].bytes).toBeLessThan(40 * MiB);
  });

  it("does not count another application's table", async () => {
    const { db, add, left, enforce } = await setUp('postgres');
    const events = await add('events', 50);
    await sql`create table orders as select md5(n::text) from generate_series(1, 100000) as n`.execute(db);

    await enforce({ maxSize: 2 * MiB });
    expect(await left('events')).toEqual(events);
  });
});
