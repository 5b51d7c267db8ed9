// The worker's steps, run one at a time on a database that no relay is serving.

import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import { expect, it, onTestFinished } from 'vitest';
import { listParkedIssues, retryParkedIssues } from '../../../src/issues/parking.ts';
import { createLog } from '../../../src/log.ts';
import {
  addKey,
  createProject,
  getProject,
  revokeKey,
  updateProject,
} from '../../../src/projects/projects.ts';
import { enforceRetention } from '../../../src/retention/index.ts';
import { DEFAULTS, MiB } from '../../../src/settings.ts';
import { readStats } from '../../../src/stats.ts';
import { toQueued } from '../../../src/store/queued.ts';
import { setUpStore } from '../../../src/store/setup.ts';
import { DAY } from '../../../src/time.ts';
import { processBatch } from '../../../src/worker/process.ts';
import { createSchedule } from '../../../src/worker/schedule.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent, newId } from '../../support/events.ts';

const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const newIssue = (fields) => errorEvent({ fingerprint: [newId()], ...fields });
const bulk = () => ({ extra: { rows: times(10, () => randomBytes(4000).toString('hex')) } });

onBothDatabases('projects side by side', (kind) => {
  async function setUp(settings) {
    const database = await createDatabase(kind);
    const store = await setUpStore({ ...database, timings: { retry: 0 } });
    onTestFinished(async () => {
      await store.close();
      await database.remove();
    });
    const { db } = store;
    const context = { store, settings: { ...DEFAULTS, ...settings }, log: createLog('silent') };
    const drain = async (step) => {
      while (await step(context));
    };
    async function queue(project, ...events) {
      const rows = events.map((event) =>
        toQueued(project.id, envelopeOf({}, ['event', event]), 'identity', null, {}),
      );
      await db.insertInto('inbox').values(rows).execute();
    }
    async function send(project, ...events) {
      await queue(project, ...events);
      await drain(() => processBatch(context, project.id));
    }
    const takeTurn = createSchedule(context, async () => {});
    const rowsOf = (table, { id }) => db.selectFrom(table).selectAll().where('project_id', '=', id).execute();
    const [loud, quiet] = [await createProject(store, 'loud'), await createProject(store, 'quiet')];
    return { context, store, db, drain, queue, send, takeTurn, rowsOf, loud, quiet };
  }

  it("read one's event and build its essence before another's backlog is through", async () => {
    const { queue, takeTurn, rowsOf, loud, quiet } = await setUp();
    for (const _ of times(3, Number)) await queue(loud, ...times(500, () => newIssue()));
    await takeTurn();
    await queue(quiet, errorEvent());
    await takeTurn();
    // Only now is the loud project's first batch sure to be written.
    const left = (await rowsOf('inbox', loud)).length;
    await takeTurn();
    expect(await rowsOf('essences', quiet)).toMatchObject([{ due_at: null }]);
    expect(await rowsOf('inbox', loud)).toHaveLength(left);
    expect(left).toBeGreaterThanOrEqual(1000);
  });

  it('park a rebuild and a regrouping that keep failing, until they are retried', async () => {
    const { db, drain, send, takeTurn, rowsOf, loud, quiet } = await setUp();
    await send(loud, errorEvent());
    await send(quiet, errorEvent());
    const [{ id }] = await rowsOf('issues', loud);
    const { data } = await db.selectFrom('pins').select('data').where('issue_id', '=', id).executeTakeFirst();
    const setPin = (bytes) =>
      db.updateTable('pins').set({ data: bytes }).where('issue_id', '=', id).execute();
    await setPin(Buffer.from('not an event'));
    await db.insertInto('replays').values({ issue_id: id, project_id: loud.id, due_at: 0 }).execute();

    await drain(takeTurn);
    expect(await readStats(db, null)).toMatchObject({ pending: 0, failed: 2 });
    expect(await listParkedIssues(db, null)).toMatchObject(
      ['rebuild', 'regroup'].map((work) => ({ issueId: String(id), work })),
    );
    expect(await listParkedIssues(db, [quiet.id])).toEqual([]);

    await setPin(data);
    expect(await retryParkedIssues(db, null)).toBe(2);
    await drain(takeTurn);
    expect(await readStats(db, null)).toMatchObject({ pending: 0, failed: 0 });
  });

  it('park a rebuild that never came to an end', async () => {
    const { db, drain, send, takeTurn, loud } = await setUp();
    await send(loud, errorEvent());
    await db.updateTable('essences').set({ attempts: 5 }).execute();
    await drain(takeTurn);
    expect(await listParkedIssues(db, null)).toMatchObject([
      { error: expect.stringContaining('worker stopped') },
    ]);
  });

  it('make room from the one that uses most, down to its issues, and still count a resent event once', async () => {
    const { db, drain, send, rowsOf, loud, quiet } = await setUp({ maxSize: 2 * MiB });
    await send(quiet, errorEvent(), errorEvent());
    const events = times(80, () => newIssue(bulk()));
    await send(loud, ...events);
    await drain(enforceRetention);

    expect(await rowsOf('events', quiet)).toHaveLength(2);
    expect(await rowsOf('events', loud)).toEqual([]);
    const issues = await rowsOf('issues', loud);
    expect(issues.length).toBeGreaterThan(10);
    expect(issues.length * 40_000).toBeLessThan(2 * MiB);
    expect((await readStats(db, null)).dropped).toEqual({ retention: 80, old_issue: 80 - issues.length });

    await send(loud, events.at(-1));
    expect(new Set((await rowsOf('issues', loud)).map(({ events }) => events))).toEqual(new Set([1]));
    expect((await readStats(db, null)).dropped.duplicate).toBe(1);
  });

  it('make room from uploads, the longest unused first', async () => {
    const { db, drain, send, rowsOf, loud, quiet } = await setUp({ maxSize: 3 * MiB });
    await send(quiet, errorEvent());
    for (const [age, checksum] of ['new', 'old'].entries()) {
      const bundle = { project_id: loud.id, checksum, used_at: Date.now() - age * 60_000 };
      const { id } = await db.insertInto('bundles').values(bundle).returning('id').executeTakeFirst();
      await db
        .insertInto('artifact_parts')
        .values({ bundle_id: id, number: 0, position: 0, data: randomBytes(2 * MiB) })
        .execute();
    }
    await drain(enforceRetention);
    expect(await rowsOf('bundles', loud)).toMatchObject([{ checksum: 'new' }]);
    expect(await rowsOf('events', quiet)).toHaveLength(1);
  });

  it('lose the issues that have long been silent, where that is asked for', async () => {
    const { context, drain, send, rowsOf, loud } = await setUp();
    await send(loud, newIssue({ timestamp: (Date.now() - 20 * DAY) / 1000 }), newIssue());
    await drain(enforceRetention);
    expect(await rowsOf('issues', loud)).toHaveLength(2);
    context.settings.expireIssuesDays = 14;
    await drain(enforceRetention);
    expect(await rowsOf('issues', loud)).toMatchObject([{ number: 2 }]);
    expect(await rowsOf('events', loud)).toHaveLength(1);
  });

  it('are changed as they are now, not as they were read', async () => {
    const { store, db, loud } = await setUp();
    await updateProject(store, loud, { scrub: { keepIps: true } });
    expect((await updateProject(store, loud, { scrub: { keepEmails: true } })).scrub).toMatchObject({
      keepIps: true,
      keepEmails: true,
    });

    await addKey(db, loud.id);
    const read = await getProject(db, 'loud');
    await Promise.allSettled(read.keys.map(({ publicKey }) => revokeKey(store, read, publicKey)));
    expect((await getProject(db, 'loud')).keys).toHaveLength(1);
  });

  it('take no error for an outage because of its words', async () => {
    const { store, db } = await setUp();
    const refused = await sql`select timeout from connection`.execute(db).catch((error) => error);
    const errors = [refused, new Error('connection timeout'), new Error('database or disk is full')];
    expect(errors.map(store.engine.isOutage)).toEqual([false, false, false]);
  });
});
