// A fix as the columns of its issue.
import { mainEnvironments } from '../../releases/timeline.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { ANY } from '../audience/scopes.ts';
import { seenEnvironments } from '../materialize/environments.ts';
import type { Fix, Reach } from './rules.ts';

type Issue = Row<'issues'>;

export function fixOf({ fix_detail }: Pick<Issue, 'fix_detail'>): Fix | null {
  return fix_detail === null ? null : (JSON.parse(fix_detail) as Fix);
}

export function fixColumns(fix: Fix | null): Pick<Issue, 'fix_release' | 'fix_detail' | 'fix_review_at'> {
  return { fix_release: fix?.release ?? null, fix_detail: fix && JSON.stringify(fix), fix_review_at: null };
}

export async function readReach(db: Db, issueId: number): Promise<Reach> {
  const scopes = await db
    .selectFrom('issue_scopes')
    .select(['environment', 'release', 'events'])
    .where('issue_id', '=', issueId)
    .where('environment', '!=', ANY)
    .execute();
  const environments = [...new Set((await seenEnvironments(db, issueId)).map((name) => name.toLowerCase()))];
  const homes = mainEnvironments(environments);
  const atHome = scopes.filter(({ environment }) => homes.includes(environment.toLowerCase()));
  const sum = (rows: typeof scopes): number => rows.reduce((total, { events }) => total + events, 0);

  const named = atHome.filter(({ release }) => release !== ANY);
  const events = sum(atHome) - sum(named);
  return {
    environments,
    releases: [...named.map(({ release }) => release), ...(events > sum(named) ? [''] : [])],
    events,
  };
}
