import { Problem } from '../problem.ts';
import type { Db } from '../store/store.ts';
import type { Row } from '../store/tables.ts';

export type Issue = Row<'issues'> & Pick<Row<'projects'>, 'slug' | 'repo' | 'webhook_url'>;

export function shortIdOf(slug: string, number: number): string {
  return `${slug.toUpperCase()}-${number}`;
}

export function issuesWithSlug(db: Db) {
  return db
    .selectFrom('issues')
    .innerJoin('projects', 'projects.id', 'issues.project_id')
    .selectAll('issues')
    .select(['slug', 'repo', 'webhook_url']);
}

/** The issue with this id or short id, or its successor. `within` is the asker's one project, if they have one. */
export async function findIssue(
  db: Db,
  reference: string,
  within: number | null,
): Promise<Issue | undefined> {
  const [, slug, digits] = /^#?(?:([\w-]+)-)?(\d{1,15})$/.exec(reference.trim().toLowerCase()) ?? [];
  if (!digits) return undefined;
  const number = Number(digits);

  const visible = issuesWithSlug(db).$if(within !== null, (query) =>
    query.where('issues.project_id', '=', within ?? 0),
  );
  const scoped = slug ? visible.where('slug', '=', slug) : visible;
  const key = slug ? 'number' : 'id';
  return (
    (await scoped.where(`issues.${key}`, '=', number).executeTakeFirst()) ??
    scoped
      .innerJoin('issue_aliases', 'issue_aliases.issue_id', 'issues.id')
      .where(`issue_aliases.${key}`, '=', number)
      .executeTakeFirst()
  );
}

export async function getIssue(db: Db, reference: string, within: number | null): Promise<Issue> {
  const issue = await findIssue(db, reference, within);
  if (issue) return issue;
  throw new Problem(
    'not_found',
    'No such issue. Pass an issueId (42) or a shortId (SHOP-7) from list_issues or GET /v1/issues.',
  );
}
