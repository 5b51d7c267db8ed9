import { sql } from 'kysely';
import type { Answer } from '../api/index.ts';
import { kindsWith } from './jobs/kinds.ts';
import { IS_PARKED } from './jobs/lease.ts';
import type { Db } from './store/store.ts';
import { inProjects, isWithin, type Within } from './store/within.ts';
import { SECOND } from './time.ts';

export type Stats = Answer<'read_stats'>;

interface Totals {
  envelopes: number;
  bytes: number | null;
  oldest: number | null;
  jobs: number;
  failed: number;
  issues: number;
}

/** For one project, or for all. */
export async function readStats(db: Db, within: Within): Promise<Stats> {
  const ours = inProjects(within);
  // A deleted project's last job is still to be waited for.
  const ourJobs = within === null ? sql`true` : ours;
  // One statement, so that work moving from one queue to the next cannot slip between two counts.
  const { rows } = await sql<Totals>`select
    count(due_at) as envelopes,
    count(*) - count(due_at) + (select count(*) from jobs where ${IS_PARKED} and ${ourJobs}) as failed,
      sum(size) filter (where due_at is not null) as bytes,
      min(received_at) filter (where due_at is not null) as oldest,
      (select count(*) from jobs where due_at is not null and kind not in (${sql.join(kindsWith('routine'))}) and ${ourJobs}) as jobs,
      (select coalesce(sum(issues), 0) from issue_totals where ${ours}) as issues
    from inbox where ${ours}`.execute(db);
  const [{ envelopes, bytes, oldest, jobs, failed, issues }] = rows as [Totals];

  const lanes = await db
    .selectFrom('outbox')
    .innerJoin('projects', 'projects.id', 'outbox.project_id')
    .select(({ fn }) => [
      'slug',
      'kind',
      fn.countAll<number>().as('pending'),
      fn.min('received_at').as('oldest'),
      fn.max('error').as('error'),
    ])
    .where(ours)
    .groupBy(['slug', 'kind'])
    .execute();
  const gone = await db
    .selectFrom('alert_lanes')
    .innerJoin('projects', 'projects.id', 'project_id')
    .select(['slug', 'lane'])
    .where(ours)
    .where('gone', '=', 1)
    .execute();
  const { rows: counters } = await sql<{
    name: string;
    count: number;
  }>`select name, sum(count) as count from (
    select name, count from counters where ${ours}
    union all select name, count from past_counters where ${sql.lit(within === null)}
  ) as counted group by name`.execute(db);

  const age = (since: number | null): number =>
    since === null ? 0 : Math.round((Date.now() - since) / SECOND);
  const pendingOf = (kind: string): number =>
    lanes.reduce((sum, lane) => sum + (lane.kind === kind ? lane.pending : 0), 0);
  const totalsOf = (group: string): Record<string, number> =>
    Object.fromEntries(
      counters
        .filter(({ name }) => name.startsWith(`${group}:`))
        .map(({ name, count }) => [name.slice(group.length + 1), count]),
    );

  return {
    pending: envelopes + jobs,
    failed,
    forwardPending: pendingOf('envelope'),
    webhookPending: pendingOf('webhook'),
    inbox: { envelopes, bytes: bytes ?? 0, oldestSeconds: age(oldest) },
    issues,
    destinations: [
      ...lanes.map(({ slug, kind, pending, oldest, error }) => ({
        project: slug,
        kind,
        pending,
        oldestSeconds: age(oldest),
        error,
      })),
      ...gone.map(({ slug, lane }) => ({
        project: slug,
        kind: 'webhook',
        pending: 0,
        oldestSeconds: 0,
        error: `A receiver (${lane.split(':')[0] || 'webhookUrl'}) answered 410. It is sent nothing until it is saved again or takes a test`,
      })),
    ],
    sentry: await readBridges(db, within),
    items: totalsOf('items'),
    dropped: totalsOf('dropped'),
    delivered: totalsOf('delivered'),
    quarantined: counters.find(({ name }) => name === 'quarantined')?.count ?? 0,
  };
}

async function readBridges(db: Db, within: Within): Promise<Stats['sentry']> {
  const rows = await db
    .selectFrom('projects')
    .select(['id', 'slug'])
    .select(
      sql<number>`(select count(distinct issue_id) from sentry_links where sentry_links.project_id = projects.id)`.as(
        'linked',
      ),
    )
    .where('sentry', 'is not', null)
    .where(isWithin(within, 'projects.id'))
    .execute();
  const troubles = await db
    .selectFrom('jobs')
    .select(['project_id', 'error'])
    .where(
      'kind',
      'in',
      kindsWith('routine').filter((kind) => kind.startsWith('sentry-')),
    )
    .where(inProjects(within))
    .where('error', 'is not', null)
    .orderBy('id')
    .execute();
  return rows.map(({ id, slug, linked }) => ({
    project: slug,
    linked,
    error:
      troubles
        .filter(({ project_id }) => project_id === id)
        .map(({ error }) => error)
        .join(' ') || null,
  }));
}
