// What an essence says of all of an issue's events: who is hit, since when, and whose fault it is.
import { sql } from 'kysely';
import type { EventFacts, IssueFacts } from '../../../essence/index.ts';
import type { NoiseRule } from '../../../essence/model/noise.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { latestRelease, readTimeline } from '../../releases/timeline.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Within } from '../../store/within.ts';
import { type Baselines, setApartBy } from '../audience/compare.ts';
import { ANY } from '../audience/scopes.ts';
import { type Cause, describeCauses, findCauses, storedCauses } from '../causes/index.ts';
import type { Issue } from '../ids.ts';
import { findNoise } from '../noise.ts';

type OverviewFacts = Pick<IssueFacts, 'setApartBy' | 'firstRelease' | 'causedBy' | 'traceGoesOnIn' | 'noise'>;

const EARLIEST_RELEASES = 50;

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
    await findFirstRelease(db, issue, event),
  ];
  const isLatest =
    first_release !== null && first_release === latestRelease(await readTimeline(db, issue.project_id));
  return {
    columns: { noise, first_release, new_in_latest: isLatest ? 1 : 0 },
    causes: noise === null ? await findCauses(db, issue) : [],
  };
}

/**
 * The release of its earliest event that names one. Anyone can backdate an event under a name that they made up. So the
 * release that the issue was opened with gives way only to one that a token registered, or one that has no other words
 * than the pinned event's.
 */
async function findFirstRelease(db: Db, issue: Issue, pinned: ErrorEvent): Promise<string | null> {
  // A facet has the time of arrival, which is all that is known of events that expired before scopes were kept.
  const { rows } = await sql<{ release: string; registered: number | null }>`select release, registered from (
      select release, first_seen from issue_scopes where issue_id = ${issue.id} and environment = ${ANY}
      union all select value, first_seen from issue_facets where issue_id = ${issue.id} and kind = 'release'
    ) as seen
    left join releases on project_id = ${issue.project_id} and version = release
    order by seen.first_seen, release limit ${EARLIEST_RELEASES}`.execute(db);
  const wordsOf = (version: string): string => version.replace(/[\da-f]{7,}|[\d.]+/gi, '');
  const first = rows.find(
    ({ release, registered }) =>
      registered || release === issue.first_release || wordsOf(release) === wordsOf(pinned.release ?? ''),
  );
  return first?.release ?? issue.first_release;
}

/** Without `findings`, it goes by those of the last rebuild. */
export async function readOverview(
  db: Db,
  issue: Issue,
  event: EventFacts,
  findings?: Findings,
  baselines?: Baselines,
): Promise<Overview> {
  const { noise, first_release: version, new_in_latest } = findings?.columns ?? issue;
  const causes = await describeCauses(db, findings?.causes ?? (await storedCauses(db, [issue.id])), null);
  const elsewhere = event.trace ? await projectsInTrace(db, issue, event.trace.traceId) : [];
  const own: OverviewFacts = {
    noise: (noise ?? undefined) as NoiseRule | undefined,
    setApartBy: noise === null ? await setApartBy(db, issue, baselines) : [],
    firstRelease: version === null ? undefined : { version, latest: new_in_latest === 1 },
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
