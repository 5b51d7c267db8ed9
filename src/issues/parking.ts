// Rebuilds and regroupings that keep failing are parked, as envelopes are. A try counts from the moment that it is
// claimed, so one that kills the worker counts too.
import { sql } from 'kysely';
import type { Answer } from '../../api/index.ts';
import { command } from '../command.ts';
import type { Context } from '../context.ts';
import type { Db } from '../store/store.ts';
import { isWithin, type Within } from '../store/within.ts';

export const MAX_ATTEMPTS = 5;
export const WORKER_STOPPED = 'The worker stopped each time that it tried this';

/** Each kind of work, with its table and the `due_at` of a parked row. */
const WORK = {
  rebuild: { table: 'essences', never: null },
  regroup: { table: 'replays', never: Number.MAX_SAFE_INTEGER },
} as const;

type Work = keyof typeof WORK;
const KINDS = Object.keys(WORK) as Work[];

/** Gives claimed work that failed another try later, or parks it. */
export async function failWork(
  { store, log, settings }: Context,
  work: Work,
  issueId: number,
  cause: unknown,
): Promise<void> {
  const { table, never } = WORK[work];
  const row = await store.db
    .selectFrom(table)
    .select(['attempts', 'error'])
    .where('issue_id', '=', issueId)
    .executeTakeFirst();
  if (!row) return;
  const parked = row.attempts >= MAX_ATTEMPTS;
  const error = parked ? (row.error ?? (cause instanceof Error ? cause.message : String(cause))) : null;
  const due = parked ? never : Date.now() + row.attempts * store.timings.retry;
  await sql`update ${sql.table(table)} set due_at = ${due}, error = ${error} where issue_id = ${issueId}`.execute(
    store.db,
  );
  if (row.error !== null) return;
  const next = parked
    ? `It was parked. See \`${command('parked list', settings.data)}\`.`
    : 'It will be tried again.';
  log.error({ err: cause, issueId }, `An issue's ${work} failed. ${next}`);
}

export async function listParkedIssues(
  db: Db,
  within: Within,
): Promise<NonNullable<Answer<'list_parked'>['issues']>> {
  const parked = [];
  for (const work of KINDS) {
    const { rows } = await sql<{ id: number; project: string; error: string }>`
      select issues.id, slug as project, error from ${sql.table(WORK[work].table)}
      join issues on issues.id = issue_id join projects on projects.id = issues.project_id
      where error is not null and ${isWithin(within, 'projects.id')} order by issues.id desc limit 1000`.execute(
      db,
    );
    parked.push(...rows.map(({ id, ...row }) => ({ issueId: String(id), work, ...row })));
  }
  return parked;
}

/** Puts all of it back in line, and gives how much. */
export async function retryParkedIssues(db: Db, within: Within): Promise<number> {
  let retried = 0;
  for (const work of KINDS) {
    const { numAffectedRows } = await sql`update ${sql.table(WORK[work].table)}
      set due_at = ${Date.now()}, attempts = 0, error = null where error is not null and ${isWithin(within)}`.execute(
      db,
    );
    retried += Number(numAffectedRows ?? 0);
  }
  return retried;
}
