// Who changed an issue's status, when, and for which release and pull request.
import type { Via } from '../../../api/fixes.ts';
import type { Grant } from '../../projects/tokens.ts';
import type { Row } from '../../store/schema.ts';
import type { Db } from '../../store/store.ts';

export type Entry = Row<'issue_history'>;

export interface Actor {
  via: Via;
  name: string | null;
}

const MOST_ENTRIES = 100;

export function bearerOf({ name }: Grant): Actor {
  return { via: 'token', name: name ?? null };
}

/** `trx` must hold the project's lock. */
export async function addToHistory(
  trx: Db,
  issue: Pick<Row<'issues'>, 'id' | 'project_id'>,
  by: Actor,
  entry: Pick<Entry, 'action' | 'release' | 'pr'> & { merged?: number },
): Promise<void> {
  const { id: issue_id, project_id } = issue;
  await trx
    .insertInto('issue_history')
    .values({ issue_id, project_id, at: Date.now(), via: by.via, actor: by.name, ...entry })
    .execute();
  await trx
    .deleteFrom('issue_history')
    .where('issue_id', '=', issue_id)
    .where('id', 'not in', latest(trx, issue_id).select('id'))
    .execute();
}

/** Names the release of the latest resolution, once it is known which one was meant. */
export async function nameFixRelease(
  trx: Db,
  issueId: number,
  given: string,
  shipped: string,
): Promise<void> {
  const entry = latest(trx, issueId)
    .select('id')
    .where('action', '=', 'RESOLVED')
    .where('release', '=', given);
  await trx.updateTable('issue_history').set({ release: shipped }).where('id', '=', entry.limit(1)).execute();
}

/** The latest first. */
export function readHistory(db: Db, issueId: number): Promise<Entry[]> {
  return latest(db, issueId).selectAll().execute();
}

function latest(db: Db, issueId: number) {
  return db
    .selectFrom('issue_history')
    .where('issue_id', '=', issueId)
    .orderBy('id', 'desc')
    .limit(MOST_ENTRIES);
}
