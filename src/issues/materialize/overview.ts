// What an essence says of all of an issue's events: who is hit, since when, and whose fault it is.
import { sql } from 'kysely';
import type { EventFacts, IssueFacts } from '../../../essence/index.ts';
import type { NoiseRule } from '../../../essence/model/noise.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { latestRelease, readTimeline } from '../../releases/timeline.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Within } from '../../store/within.ts';
import { setApartBy } from '../audience/compare.ts';
import { ANY } from '../audience/scopes.ts';
import { type Cause, describeCauses, findCauses, storedCauses } from '../causes/index.ts';
import type { Issue } from '../ids.ts';
import { findNoise } from '../noise.ts';

type OverviewFacts = Pick<IssueFacts, 'setApartBy' | 'firstRelease' | 'causedBy' | 'traceGoesOnIn' | 'noise'>;

/** What a rebuild works out about an issue, and stores. */
export interface Findings {
  columns: Pick<Row<'issues'>, 'first_release' | 'new_in_latest' | 'noise'>;
  causes: Cause[];
}

export interface Overview {
  /** The other projects that it names. */
  linked: number[];
  /** For a reader of these projects. */
  factsWithin(within: Within): OverviewFacts;
}

export async function examine(
  db: Db,
  issue: Issue,
  event: ErrorEvent,
  noiseRulesOff: NoiseRule[],
): Promise<Findings> {
  const [noise, first_release] = [
    await findNoise(db, issue, event, noiseRulesOff),
    await findFirstRelease(db, issue.id),
  ];
  const isLatest =
    first_release !== null && first_release === latestRelease(await readTimeline(db, issue.project_id));
  return {
    columns: { noise, first_release, new_in_latest: isLatest ? 1 : 0 },
    causes: noise === null ? await findCauses(db, issue) : [],
  };
}

/** The release of its earliest event that names one. */
async function findFirstRelease(db: Db, issueId: number): Promise<string | null> {
  // A facet has the time of arrival, which is all that is known of events that expired before scopes were kept.
  const { rows } = await sql<{ release: string }>`
    select release, first_seen from issue_scopes where issue_id = ${issueId} and environment = ${ANY}
    union all select value, first_seen from issue_facets where issue_id = ${issueId} and kind = 'release'
    order by first_seen, release limit 1`.execute(db);
  return rows[0]?.release ?? null;
}

/** Without `findings`, it goes by those of the last rebuild. */
export async function readOverview(
  db: Db,
  issue: Issue,
  event: EventFacts,
  findings?: Findings,
): Promise<Overview> {
  const { noise, first_release: version, new_in_latest } = findings?.columns ?? issue;
  const causes = await describeCauses(db, findings?.causes ?? (await storedCauses(db, [issue.id])), null);
  const elsewhere = event.trace ? await projectsInTrace(db, issue, event.trace.traceId) : [];
  const mayName = version !== null && (await mayNameRelease(db, issue, event, version));
  const own: OverviewFacts = {
    noise: (noise ?? undefined) as NoiseRule | undefined,
    setApartBy: noise === null ? await setApartBy(db, issue) : [],
    firstRelease: mayName ? { version, latest: new_in_latest === 1 } : undefined,
  };

  const projectIds = new Set([...causes.map(({ projectId }) => projectId), ...elsewhere.map(({ id }) => id)]);
  return {
    linked: [...projectIds].filter((id) => id !== issue.project_id),
    factsWithin(within) {
      const isVisible = (id: number): boolean => within?.includes(id) ?? true;
      return {
        ...own,
        causedBy: causes.filter(({ projectId }) => isVisible(projectId)),
        traceGoesOnIn: elsewhere.filter(({ id }) => isVisible(id)).map(({ slug }) => slug),
      };
    },
  };
}

async function projectsInTrace(
  db: Db,
  issue: Issue,
  traceId: string,
): Promise<{ id: number; slug: string }[]> {
  const hasAny = (table: 'spans' | 'logs') =>
    sql`exists (select 1 from ${sql.table(table)} where project_id = projects.id and trace_id = ${traceId})`;
  return db
    .selectFrom('projects')
    .select(['id', 'slug'])
    .where('id', '!=', issue.project_id)
    .where(sql<boolean>`(${hasAny('spans')} or ${hasAny('logs')})`)
    .orderBy('id')
    .execute();
}

/**
 * Anyone can backdate an event under a release that they made up. So an essence names a first release only if a token
 * registered it, or it differs from the pinned event's in nothing but its numbers and hashes.
 */
async function mayNameRelease(db: Db, issue: Issue, event: EventFacts, version: string): Promise<boolean> {
  const shape = (name: string): string => name.replace(/[\da-f]{7,}|\d+(?:\.\d+)*/gi, '0');
  if (event.release !== null && shape(event.release) === shape(version)) return true;
  const registered = await db
    .selectFrom('releases')
    .select('id')
    .where((release) => release.and({ project_id: issue.project_id, version, registered: 1 }))
    .executeTakeFirst();
  return registered !== undefined;
}
