// A fix as the columns of its issue.
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Fix, Reach } from './rules.ts';

type Issue = Row<'issues'>;

/** The releases that an issue was seen in last. Earlier ones have left the timeline. */
const MOST_VALUES = 500;

export function fixOf({ fix_detail }: Pick<Issue, 'fix_detail'>): Fix | null {
  return fix_detail === null ? null : (JSON.parse(fix_detail) as Fix);
}

export function fixColumns(fix: Fix | null): Pick<Issue, 'fix_release' | 'fix_detail' | 'fix_review_at'> {
  return { fix_release: fix?.release ?? null, fix_detail: fix && JSON.stringify(fix), fix_review_at: null };
}

export async function readReach(db: Db, issue: Pick<Issue, 'id' | 'events'>): Promise<Reach> {
  const valuesOf = async (kind: string): Promise<string[]> => {
    const rows = await db
      .selectFrom('issue_facets')
      .select('value')
      .where((row) => row.and({ issue_id: issue.id, kind }))
      .orderBy('first_seen', 'desc')
      .limit(MOST_VALUES)
      .execute();
    return rows.map(({ value }) => value);
  };
  const environments = [...new Set((await valuesOf('environment')).map((name) => name.toLowerCase()))];
  const releases = await valuesOf('release');
  return { environments, releases: releases.length > 0 ? releases : [''], events: issue.events };
}
