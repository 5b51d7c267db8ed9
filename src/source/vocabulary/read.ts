import { LRUCache } from 'lru-cache';
import type { Known } from '../../../essence/strict/reading.ts';
import type { Table } from '../../../essence/strict/table.ts';
import { MiB } from '../../settings.ts';
import type { Db } from '../../store/store.ts';
import { readTable } from './tables.ts';

const MOST_RELEASES = 1000;
const MOST_ENVIRONMENTS = 100;

/** An edition never changes, and readers that ask for one together share its loading. */
const loaded = new LRUCache<string, Table, () => Promise<Table | undefined>>({
  maxSize: 128 * MiB,
  sizeCalculation: ({ length }) => length + 1,
  fetchMethod: (_, __, { context: load }) => load(),
  ignoreFetchAbort: true,
});

/** All that the strict view knows of a project.  */
export async function readKnown(db: Db, projectId: number): Promise<Known> {
  const project = await db
    .selectFrom('projects')
    .leftJoin('artifact_revisions', 'project_id', 'projects.id')
    .select(['slug', 'vocabulary', 'repo', 'revision'])
    .where('projects.id', '=', projectId)
    .executeTakeFirst();
  const edition = project?.vocabulary ?? '';
  const context = () => readTable(db, projectId, edition);
  const vocabulary = edition === '' ? undefined : await loaded.fetch(`${projectId} ${edition}`, { context });

  const releases = await db
    .selectFrom('releases')
    .select('version')
    .where((release) => release.and({ project_id: projectId, registered: 1 }))
    .orderBy('position', 'desc')
    .limit(MOST_RELEASES)
    .execute();
  const deploys = await db
    .selectFrom('changes')
    .select('environment')
    .distinct()
    .where('project_id', '=', projectId)
    .where('kind', '=', 'deploy')
    .limit(MOST_ENVIRONMENTS)
    .execute();

  return {
    vocabulary: vocabulary ?? new Uint8Array(),
    indexing: project?.vocabulary === null && (project.repo ?? project.revision) !== null,
    registered: [
      project?.slug,
      ...releases.map(({ version }) => version),
      ...deploys.map(({ environment }) => environment),
    ].filter((name) => typeof name === 'string'),
  };
}
