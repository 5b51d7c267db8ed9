// A scope is an environment, a release, or both. An issue has its events, users and times within each.

import type { Db } from '../../store/dialect.ts';

/** In place of an environment or a release. */
export const ANY = '';

const MOST_ENVIRONMENTS = 50;

/** The scopes that something in this environment and release counts in. */
export function scopesOf(environment: string, release: string): [environment: string, release: string][] {
  const own: [string, string] = [environment, release];
  return release === ANY ? [own] : [own, [environment, ANY], [ANY, release]];
}

/** The environments that an issue was seen in, earliest first. Any sender can add to them. */
export async function seenEnvironments(db: Db, issueId: number): Promise<string[]> {
  const rows = await db
    .selectFrom('issue_scopes')
    .select('spelling')
    .where((scope) => scope.and({ issue_id: issueId, release: ANY }))
    .orderBy('first_seen')
    .orderBy('environment')
    .limit(MOST_ENVIRONMENTS)
    .execute();
  return rows.map(({ spelling }) => spelling);
}
