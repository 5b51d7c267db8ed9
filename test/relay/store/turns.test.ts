// The worker's steps, run one at a time on a database that no relay is serving.

import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import { expect, it, onTestFinished } from 'vitest';
import { processBatch } from '../../../src/ingest/batch.ts';
import { retryParked } from '../../../src/jobs/lease.ts';
import { listParkedJobs } from '../../../src/jobs/parked.ts';
import { enqueue } from '../../../src/jobs/queue.ts';
import { startRunner } from '../../../src/jobs/runner.ts';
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
import { createLines } from '../../../src/worker/lines.ts';
import { createSteps } from '../../../src/worker/steps.ts';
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
    const context = { store, settings: { ...DEFAULTS, ...settings }, log: await createLog('silent') };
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
    const findLines = createLines(context, createSteps(new AbortController().signal), () => undefined);
    /** Runs the worker until `isDone`, which is asked between its turns. */
    async function work(isDone = async () => (await readStats(db, null)).pending === 0) {
      let resolve = null;
      const promise = new Promise((settle) => {
        resolve = settle;
      });
      let done = false;
      const runner = startRunner(context.log, async () => {
        done ||= await isDone();
        if (done) resolve();
        return done ? [] : findLines(false);
      });
      await promise;
      await runner.stop(5000);
    }
    const rowsOf = (table, { id }) => db.selectFrom(table).selectAll().where('project_id', '=', id).execute();
    const [loud, quiet] = [await createProject(store, 'loud'), await createProject(store, 'quiet')];
    return { context, store, db, drain, queue, send, work, rowsOf, loud, quiet };
  }

  it("read one's event and build its essence before another's backlog is through", async () => {
    const { db, queue, work, rowsOf, loud, quiet } = await setUp();
    for (const _ of times(8, Number)) await queue(loud, ...times(500, () => errorEvent()));
    await work(async () => (await rowsOf('inbox', loud)).length < 4000);
    await queue(quiet, errorEvent());
    const analysed = db
      .selectFrom('analyses')
      .innerJoin('issues', 'id', 'issue_id')
      .select('id')
      .where('project_id', '=', quiet.id);
    await work(async () => (await analysed.execute()).length > 0);
    expect((await rowsOf('inbox', loud)).length).toBeGreaterThanOrEqual(500);
  });

  it('park a rebuild and a regrouping that keep failing, until they are retried', async () => {
    const { db, send, work, rowsOf, loud, quiet } = await setUp();
    await send(loud, errorEvent());
    await send(quiet, errorEvent());
    const [{ id }] = await rowsOf('issues', loud);
    const { data } = await db.selectFrom('pins').select('data').where('issue_id', '=', id).executeTakeFirst();
    const setPin = (bytes) =>
      db.updateTable('pins').set({ data: bytes }).where('issue_id', '=', id).execute();
    await setPin(Buffer.from('not an event'));
    await enqueue(db, 'regroup', loud.id, [id]);

    await work();
    expect(await readStats(db, null)).toMatchObject({ pending: 0, failed: 2 });
    expect((await listParkedJobs(db, null)).issues).toMatchObject(
      ['regroup', 'rebuild'].map((work) => ({ issueId: String(id), work })),
    );
    expect((await listParkedJobs(db, [quiet.id])).issues).toEqual([]);

    await setPin(data);
    expect(await retryParked(db, 'jobs', null)).toBe(2);
    await work();
    expect(await readStats(db, null)).toMatchObject({ pending: 0, failed: 0 });
  });

  it('park a rebuild that never came to an end', async () => {
    const { db, send, work, loud } = await setUp();
    await send(loud, errorEvent());
    await db.updateTable('jobs').where('kind', '=', 'analyse').set({ attempts: 5 }).execute();
    await work();
    expect((await listParkedJobs(db, null)).issues).toMatchObject([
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
      await db
        .insertInto('bundle_links')
        .values({ bundle_id: id, version: '', dist: '', revision: 1 })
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
