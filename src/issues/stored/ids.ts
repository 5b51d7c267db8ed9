import { sql } from 'kysely';
import { identifier, type Safe } from '../../../essence/trust/safe.ts';
import { Problem } from '../../problem.ts';
import type { Row } from '../../store/schema.ts';
import type { Db } from '../../store/store.ts';
import { isWithin, type Within } from '../../store/within.ts';

export type IssueRow = Row<'issues'>;

type Headline = 'title' | 'culprit' | 'exception_type' | 'exception_value' | 'search';

/** An issue with its project. Its text is typed `unknown`, so that only a reader's view can show it. */
export type Issue = Omit<Row<'issues'>, Headline> &
  Record<Headline, unknown> &
  Pick<Row<'projects'>, 'slug' | 'repo' | 'vocabulary'> & { prefix: string };

/** What a project's short ids begin with. */
export const PREFIX = sql<string>`coalesce(projects.id_prefix, projects.slug)`;

/** Stands before a slug with which Sentry's short ids begin too. */
export const RELAY_PREFIX = 'relay-';

export const isClosed = ({ status }: Pick<IssueRow, 'status'>): boolean =>
  status === 'RESOLVED' || status === 'IGNORED';

export const isIgnoredUntilEscalating = (issue: Pick<IssueRow, 'status' | 'ignored_at_rate'>): boolean =>
  issue.status === 'IGNORED' && issue.ignored_at_rate !== null;

export function shortIdOf(prefix: string, number: number): Safe {
  return identifier(`${prefix.toUpperCase()}-${number}`);
}

export function issuesWithSlug(db: Db) {
  return db
    .selectFrom('issues')
    .innerJoin('projects', 'projects.id', 'issues.project_id')
    .selectAll('issues')
    .select(['slug', 'repo', 'vocabulary', PREFIX.as('prefix')]);
}

/** The issue with this id or short id, or its successor. */
export async function findIssue(db: Db, reference: string, within: Within): Promise<Issue | undefined> {
  const [, slug, digits] = /^#?(?:([\w-]+)-)?(\d{1,15})$/.exec(reference.trim().toLowerCase()) ?? [];
  if (!digits) return undefined;
  const number = Number(digits);

  const visible = issuesWithSlug(db).where(isWithin(within, 'issues.project_id'));
  const scoped = slug
    ? visible.where('slug', 'in', [slug, slug.replace(RELAY_PREFIX, '')]).where(PREFIX, '=', slug)
    : visible;
  const key = slug ? 'number' : 'id';
  return (
    (await scoped.where(`issues.${key}`, '=', number).executeTakeFirst()) ??
    scoped
      .innerJoin('issue_aliases', 'issue_aliases.issue_id', 'issues.id')
      .where(`issue_aliases.${key}`, '=', number)
      .executeTakeFirst()
  );
}

export async function getIssue(db: Db, reference: string, within: Within): Promise<Issue> {
  const issue = await findIssue(db, reference, within);
  if (issue) return issue;
  throw new Problem(
    'not_found',
    'No such issue. Pass an issueId (42) or a shortId (SHOP-7) from list_issues or GET /v1/issues.',
  );
}
