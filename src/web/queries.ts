// What the pages need to know beyond what the API reads. `within` is the project that a token is bound to, if any.
import { listProjects, type Project } from '../projects/projects.ts';
import type { Db } from '../store/store.ts';

/** A filter offers the values of this many of the newest issues, so that the list never scans them all. */
const FACET_ISSUES = 500;
const MOST_CHOICES = 30;

export async function visibleProjects(db: Db, within: number | null): Promise<Project[]> {
  return (await listProjects(db)).filter(({ id }) => within === null || id === within);
}

export async function hasIssues(db: Db, within: number | null): Promise<boolean> {
  return (await newestIssues(db, within).limit(1).executeTakeFirst()) !== undefined;
}

/** Unscreened, and the latest first. */
export async function facetValues(
  db: Db,
  kind: 'environment' | 'release',
  within: number | null,
): Promise<string[]> {
  const rows = await db
    .selectFrom('issue_facets')
    .select('value')
    .where('kind', '=', kind)
    .where('issue_id', 'in', newestIssues(db, within).limit(FACET_ISSUES))
    .groupBy('value')
    .orderBy(({ fn }) => fn.max('first_seen'), 'desc')
    .limit(MOST_CHOICES)
    .execute();
  return rows.map(({ value }) => value);
}

function newestIssues(db: Db, within: number | null) {
  return db
    .selectFrom('issues')
    .select('id')
    .$if(within !== null, (query) => query.where('project_id', '=', within ?? 0))
    .orderBy('id', 'desc');
}
