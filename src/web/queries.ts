// What the pages need to know beyond what the API reads.

import type { Db } from '../store/store.ts';
import { isWithin, type Within } from '../store/within.ts';

/** A filter offers the values of this many of the newest issues, so that the list never scans them all. */
const FACET_ISSUES = 500;
const MOST_CHOICES = 100;

export async function hasIssues(db: Db, within: Within): Promise<boolean> {
  return (await newestIssues(db, within).limit(1).executeTakeFirst()) !== undefined;
}

/** Unscreened, and the latest first. */
export async function facetValues(
  db: Db,
  kind: 'environment' | 'release',
  within: Within,
): Promise<{ project_id: number; value: string }[]> {
  return db
    .selectFrom('issue_facets')
    .innerJoin('issues', 'issues.id', 'issue_id')
    .select(['project_id', 'value'])
    .where('kind', '=', kind)
    .where('issue_id', 'in', newestIssues(db, within).limit(FACET_ISSUES))
    .groupBy(['project_id', 'value'])
    .orderBy(({ fn }) => fn.max('issue_facets.first_seen'), 'desc')
    .limit(MOST_CHOICES)
    .execute();
}

function newestIssues(db: Db, within: Within) {
  return db.selectFrom('issues').select('id').where(isWithin(within)).orderBy('id', 'desc');
}
