import { type RawBuilder, sql } from 'kysely';

/** The ids of the projects that a token is bound to. Null when it may see them all. */
export type Within = number[] | null;

/** The condition that `column` names one of those projects. */
export function isWithin(within: Within, column = 'project_id'): RawBuilder<boolean> {
  return within === null
    ? sql`true`
    : sql`${sql.ref(column)} in (${within.length > 0 ? sql.join(within) : null})`;
}
