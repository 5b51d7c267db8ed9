import { type RawBuilder, sql } from 'kysely';

/** The ids of the projects that a token is bound to. Null when it may see them all. */
export type Within = number[] | null;

/** The condition that `column` names one of those projects. A project that is being deleted is within no token's reach. */
export function isWithin(within: Within, column = 'project_id'): RawBuilder<boolean> {
  return within === null
    ? sql`coalesce(${sql.ref(column)}, 0) not in (select id from projects where deleted = 1)`
    : sql`${sql.ref(column)} in (${within.length > 0 ? sql.join(within) : null})`;
}

/** The same as a list of ids, with which the database can use an index that begins with the project. */
export function inProjects(within: Within): RawBuilder<boolean> {
  return within === null ? sql`project_id in (select id from projects where deleted = 0)` : isWithin(within);
}
