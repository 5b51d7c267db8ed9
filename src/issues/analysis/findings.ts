// What an essence says of all of an issue's events: who is hit, since when, and whose fault it is.

import { sql } from 'kysely';
import type { Contrast } from '../../../essence/model/facts.ts';
import type { ErrorEvent } from '../../event/model.ts';
import type { Project } from '../../projects/projects.ts';
import type { Db } from '../../store/dialect.ts';
import type { Issue, IssueRow } from '../stored/ids.ts';
import { DEMOTIONS } from '../stored/priority.ts';
import { ANY } from '../tallies/scopes.ts';
import { setApartBy } from './baseline.ts';
import type { Cause } from './causes.ts';
import { findCauses } from './causes.ts';
import { findNoise } from './noise.ts';

const EARLIEST_RELEASES = 50;

interface Audience {
  contrasts: Contrast[];
  causes: Cause[];
  columns: Pick<IssueRow, 'noise' | 'set_apart_by' | 'demotions'>;
}

export async function findAudience(
  db: Db,
  project: Project,
  issue: Issue,
  pinned: ErrorEvent,
): Promise<Audience> {
  const noise = await findNoise(db, issue, pinned, project.noiseRulesOff);
  const contrasts = noise === null ? await setApartBy(db, issue) : [];
  const causes = noise === null ? await findCauses(db, issue) : [];
  const demotions = (noise === null ? 0 : DEMOTIONS.noise) + (causes.length > 0 ? DEMOTIONS.echo : 0);
  return { contrasts, causes, columns: { noise, set_apart_by: JSON.stringify(contrasts), demotions } };
}

/**
 * The release of its earliest event that names one. Anyone can backdate an event under a name that they made up. So the
 * release that the issue was opened with gives way only to one that a token registered, or one that has no other words
 * than the pinned event's.
 */
export async function findFirstRelease(db: Db, issue: Issue, pinned: ErrorEvent): Promise<string | null> {
  const rows = await db
    .selectFrom('issue_scopes')
    .leftJoin('releases', (join) =>
      join.onRef('version', '=', 'release').on('project_id', '=', issue.project_id),
    )
    .select(['release', 'registered'])
    .where((scope) => scope.and({ issue_id: issue.id, environment: ANY }))
    .orderBy('issue_scopes.first_seen')
    .orderBy('releases.id')
    .limit(EARLIEST_RELEASES)
    .execute();
  const wordsOf = (version: string): string => version.replace(/[\da-f]{7,}|[\d.]+/gi, '');
  const first = rows.find(
    ({ release, registered }) =>
      registered || release === issue.first_release || wordsOf(release) === wordsOf(pinned.release ?? ''),
  );
  return first?.release ?? issue.first_release;
}

/** The other projects in which the pinned event's trace has spans or log lines. */
export async function findLinkedProjects(db: Db, { project_id, pin_trace_id }: Issue): Promise<number[]> {
  if (pin_trace_id === null) return [];
  const hasAny = (table: 'spans' | 'logs') =>
    sql`exists (select 1 from ${sql.table(table)} where project_id = projects.id and trace_id = ${pin_trace_id})`;
  const rows = await db
    .selectFrom('projects')
    .select('id')
    .where('id', '!=', project_id)
    .where(sql<boolean>`(${hasAny('spans')} or ${hasAny('logs')})`)
    .execute();
  return rows.map(({ id }) => id);
}
