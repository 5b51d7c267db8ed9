// What runs where is stored, so that a list or a search need not work it out.

import { type SelectQueryBuilder, sql } from 'kysely';
import type { Db } from '../store/dialect.ts';
import type { Row } from '../store/schema.ts';
import { inChunks } from '../store/store.ts';
import type { Within } from '../store/within.ts';
import { isWithin } from '../store/within.ts';
import { mainEnvironments } from './environment-names.ts';
import { newest, readTimeline, runningIn } from './timeline.ts';

/** Call it when a release has been placed, deployed or deleted. Gives the latest release, if that is now another. */
export async function updateRunning(
  trx: Db,
  project_id: number,
): Promise<{ latest: string | null } | undefined> {
  const timeline = await readTimeline(trx, project_id);
  const { deploys, reports } = timeline;
  const environments = [...new Set([...deploys, ...reports].map(({ environment }) => environment))];
  const rows = environments.flatMap((environment) => {
    const release = runningIn(timeline, environment);
    return release === null ? [] : { project_id, environment, release };
  });
  await trx.deleteFrom('running_releases').where('project_id', '=', project_id).execute();
  await inChunks(rows, (chunk) => trx.insertInto('running_releases').values(chunk).execute());

  const [deployedTo, main] = [
    mainEnvironments([...new Set(deploys.map(({ environment }) => environment))]),
    mainEnvironments(environments),
  ];
  const last = trx
    .selectFrom('releases')
    .select('version')
    .where('project_id', '=', project_id)
    .where('position', 'is not', null)
    .orderBy('position', 'desc')
    .limit(1);
  const latest =
    deploys.find(({ environment }) => deployedTo.includes(environment))?.release ??
    newest(
      timeline,
      rows.filter(({ environment }) => main.includes(environment)).map(({ release }) => release),
    ) ??
    (await last.executeTakeFirst())?.version ??
    null;
  const changed = await trx
    .updateTable('projects')
    .set({ latest_release: latest })
    .where('id', '=', project_id)
    .where(sql`coalesce(latest_release, '')`, '!=', latest ?? '')
    .returning('id')
    .executeTakeFirst();
  return changed && { latest };
}

/** A query for what runs in each project: in one environment, named in lower case, or else where its users are. */
export function latestReleases(
  db: Db,
  within: Within,
  environment?: string,
): SelectQueryBuilder<{ running: LatestRelease }, 'running', LatestRelease> {
  const running =
    environment === undefined
      ? sql<LatestRelease>`(select id as project_id, latest_release as release from projects where latest_release is not null)`
      : sql<LatestRelease>`(select project_id, release from running_releases where environment = ${environment})`;
  return db.selectFrom(running.as('running')).select(['project_id', 'release']).where(isWithin(within));
}

type LatestRelease = Pick<Row<'running_releases'>, 'project_id' | 'release'>;
