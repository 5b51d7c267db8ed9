import { sql } from 'kysely';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent } from '../../support/events.ts';
import { postgresUrl } from '../../support/optional.ts';
import { startRelay } from '../../support/relay.ts';

/** Relays that start at the same moment on an empty database. PostgreSQL knows each as `relay-N`. */
async function startTogether(kind, count) {
  const database = await createDatabase(kind);
  const named = (index) =>
    kind === 'sqlite'
      ? database
      : { flags: ['--database-url', `${database.databaseUrl}?application_name=relay-${index}`] };
  const relays = await Promise.all(
    Array.from({ length: count }, (_, index) => startRelay(named(index), { program: true })),
  );
  const store = await openStore(database);
  onTestFinished(async () => {
    await Promise.all([...relays.map((relay) => relay.stop('SIGKILL')), store.close()]);
    await database.remove();
  });
  return { relays, store };
}

/** A promise with the function that fulfils it. */
function signal() {
  let give = () => {};
  return Object.assign(
    new Promise((resolve) => {
      give = resolve;
    }),
    { give },
  );
}

onBothDatabases('relays that start together', (kind) => {
  it('share one schema, one first project and one first token, and revoke for each other', async () => {
    const { relays } = await startTogether(kind, 3);
    const [first, ...others] = relays;
    const { projects } = await first.get('/v1/projects');
    expect(projects).toHaveLength(1);
    const [project] = projects;
    for (const { output } of relays)
      expect(output).toMatchObject({ stdout: expect.stringContaining(project.publicKey), stderr: '' });
    expect(relays.filter(({ output }) => output.stdout.includes('shown only now'))).toHaveLength(1);

    const { id, token } = await first.ok('POST', '/v1/tokens', { scopes: ['read'] });
    const rekeyed = await first.ok('POST', '/v1/projects/default/keys');
    const reading = async (relay) => (await relay.api('GET', '/v1/issues', { token })).status;
    const sending = async (relay, to) =>
      (await relay.attach(to).post(envelopeOf({}, ['event', errorEvent()]))).status;
    for (const relay of others)
      expect([await reading(relay), await sending(relay, rekeyed), await sending(relay, project)]).toEqual([
        200, 200, 200,
      ]);

    await first.ok('DELETE', `/v1/tokens/${id}`);
    await first.ok('DELETE', `/v1/projects/default/keys/${project.publicKey}`);
    for (const relay of others) {
      expect(await reading(relay)).toBe(401);
      await expect.poll(() => sending(relay, project)).toBe(403);
      expect(await sending(relay, rekeyed)).toBe(200);
    }
  });
});

describe.skipIf(!postgresUrl)('relays on one PostgreSQL', () => {
  it('race for the same new issues, one killed mid-batch, and end with exact counts and no twins', async () => {
    const { relays, store } = await startTogether('postgres', 3);
    const [victim, survivor] = relays;
    const projects = [await survivor.createProject(), await survivor.createProject()];
    const types = Array.from({ length: 12 }, (_, index) => `Fault${index}Error`);
    let rounds = 0;

    /** Each relay gets one event of every bug in every project, and its neighbour gets the same envelope again. */
    async function round(through) {
      rounds += through.length;
      const posts = projects.flatMap((project) =>
        types.flatMap((type) =>
          through.flatMap((relay, index) => {
            const envelope = envelopeOf({}, ['event', errorEvent({ type })]);
            return [relay, through.at(index - 1)].map((to) => to.attach(project).post(envelope));
          }),
        ),
      );
      for (const { status } of await Promise.all(posts)) expect(status).toBe(200);
    }

    // While no issue can be written, each worker stops in its transaction with a batch of the same new bugs.
    await store.db.transaction().execute(async (trx) => {
      await sql`lock table issue_hashes in exclusive mode`.execute(trx);
      const blocked = sql`select 1 from pg_stat_activity where datname = current_database()
        and application_name = 'relay-0' and wait_event_type = 'Lock'`;
      do await round(relays);
      while ((await blocked.execute(store.db)).rows.length === 0);
      await victim.stop('SIGKILL');
    });
    for (let more = 0; more < 3; more++) await round(relays.slice(1));
    await survivor.settled();

    for (const project of projects) {
      const issues = await survivor.attach(project).issues();
      expect(issues.map(({ title, events }) => [/\w+Error/.exec(title)[0], events]).sort()).toEqual(
        types.map((type) => [type, rounds]).sort(),
      );
    }
    expect(await survivor.get('/v1/stats')).toMatchObject({
      failed: 0,
      dropped: { duplicate: rounds * types.length * projects.length },
    });
  });

  it('run the loser of a deadlock again', async () => {
    const { store } = await startTogether('postgres', 0);
    await sql`create table tallies as select id, 0 as count from generate_series(0, 1) as id`.execute(
      store.db,
    );
    const holding = [signal(), signal()];
    let tries = 0;

    const crossing = (own) =>
      store.write([], async (trx) => {
        tries++;
        await sql`update tallies set count = count + 1 where id = ${own}`.execute(trx);
        holding[own].give();
        await holding[1 - own];
        await sql`update tallies set count = count + 1 where id = ${1 - own}`.execute(trx);
      });
    await Promise.all([crossing(0), crossing(1)]);
    expect(tries).toBeGreaterThan(2);
    expect((await sql`select count from tallies`.execute(store.db)).rows).toEqual([
      { count: 2 },
      { count: 2 },
    ]);
  });

  it('take over from a frozen one that holds a lock, and wait out a query that is only slow', async () => {
    const { relays, store } = await startTogether('postgres', 1);
    const project = await relays[0].createProject();

    // The relay's query for the lock is unanswered until PostgreSQL ends this idle transaction.
    const frozen = store.write([project.id], () => project.send(errorEvent()));
    await expect(frozen).rejects.toSatisfy(store.engine.isOutage);
    expect(await project.issues()).toMatchObject([{ events: 1 }]);
    expect(relays[0].output.stderr).toBe('');
  });
});
