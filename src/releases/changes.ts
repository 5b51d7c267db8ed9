import { sql } from 'kysely';
import type { Change, PostedChange } from '../../essence/model/facts.ts';
import { CHANGE_WINDOW, reanalyse } from '../jobs/reanalyse.ts';
import type { Db, Store } from '../store/store.ts';

const MOST_CHANGES = 20;

const isIn = (environment: string) => sql<boolean>`lower(environment) = lower(${environment})`;

export async function postChange(store: Store, projectId: number, change: PostedChange): Promise<number> {
  return store.write([projectId], async (trx) => {
    const { id } = await trx
      .insertInto('changes')
      .values({ project_id: projectId, ...change })
      .returning('id')
      .executeTakeFirstOrThrow();
    await reanalyse.change(trx, projectId, change.at);
    return id;
  });
}

/** The deploys and posted changes of a period, newest first. With an `environment`, only the deploys to it. */
export async function reportedChanges(
  db: Db,
  projectId: number,
  from: number,
  to: number,
  limit = MOST_CHANGES,
  environment?: string,
): Promise<Change[]> {
  const rows = await db
    .selectFrom('changes')
    .leftJoin('releases', 'releases.id', 'changes.release_id')
    .select(['kind', 'at', 'summary', 'reference', 'environment', 'version'])
    .where('changes.project_id', '=', projectId)
    .where((change) => change.between('at', from, to))
    .$if(environment !== undefined, (query) =>
      query.where(sql<boolean>`(release_id is null or ${isIn(environment ?? '')})`),
    )
    .orderBy('at', 'desc')
    .orderBy('changes.id', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ kind, at, summary, reference, environment, version }) =>
    summary === null
      ? { kind: 'deploy', at, version: version ?? '', environment }
      : { kind, at, summary, reference },
  );
}

/**
 * What changed shortly before `moment`, nearest first, with first sightings of releases after all else. Any sender
 * can make up a release, so only the issue's own and registered ones count. What went only to other environments does not.
 */
export async function changesBefore(
  db: Db,
  projectId: number,
  moment: number,
  ownReleaseId: number | null,
  environment: string,
): Promise<Change[]> {
  const [from, to] = [moment - CHANGE_WINDOW.before, moment + CHANGE_WINDOW.after];
  const reports = sql`select 1 from release_environments where project_id = ${projectId} and release = version`;
  const sighted = await db
    .selectFrom('releases')
    .select(['version', 'first_seen'])
    .where((release) => release.between('first_seen', from, to))
    .where('project_id', '=', projectId)
    .where(sql<boolean>`(id = ${ownReleaseId ?? 0} or (registered = 1 and
      (exists (${reports} and ${isIn(environment)}) or (deployed_at is null and not exists (${reports})))))`)
    // That a project's first release was first seen with this very error says nothing.
    .where(({ eb, exists, selectFrom }) => {
      const earlier = selectFrom('releases as earlier')
        .select('earlier.id')
        .where('earlier.project_id', '=', projectId);
      return eb.or([
        eb('first_seen', '!=', moment),
        exists(earlier.whereRef('earlier.id', '<', 'releases.id')),
      ]);
    })
    .orderBy('first_seen', 'desc')
    .orderBy('id', 'desc')
    .limit(MOST_CHANGES)
    .execute();

  // A release stands once: as its nearest deploy, or else as a sighting.
  const reported = await reportedChanges(db, projectId, from, to, MOST_CHANGES, environment);
  const deployOf = (version: string): Change | undefined =>
    reported.find((change) => 'version' in change && change.version === version);
  return [
    ...reported.filter((change) => !('version' in change) || change === deployOf(change.version)),
    ...sighted
      .filter(({ version }) => !deployOf(version))
      .map(
        ({ version, first_seen }): Change => ({
          kind: 'release',
          at: first_seen,
          version,
          environment: null,
        }),
      ),
  ];
}

/** When a release was last deployed to an environment. */
export async function deployedAt(db: Db, releaseId: number, environment: string): Promise<number | null> {
  const deploy = await db
    .selectFrom('changes')
    .select('at')
    .where('release_id', '=', releaseId)
    .where(isIn(environment))
    .orderBy('at', 'desc')
    .limit(1)
    .executeTakeFirst();
  return deploy?.at ?? null;
}
