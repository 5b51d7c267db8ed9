// Which commits and uploads a project's vocabulary is made from.

import type { Context } from '../../context.ts';
import { digest } from '../../store/blob.ts';
import type { Db } from '../../store/store.ts';
import { openCheckout } from '../git/checkout.ts';
import { folderOf } from '../git/mirror.ts';
import { headReaches } from '../git/reach.ts';
import { commitOf, resolveRevision } from '../git/revision.ts';

/** Raise it with any change to what is read out of a file. Stored vocabularies follow. */
const INDEXER_VERSION = 2;
/** Of those that a token registered, and again of those that only events name. */
const MOST_RELEASES = 10;
const MOST_UPLOADS = 40;

/** In order of importance. */
export interface Sources {
  projectId: number;
  repo: string | null;
  /** Where this relay reads it. */
  folder: string | null;
  commits: string[];
  /** Git failed, perhaps only for now or only on this relay. */
  unreadable: boolean;
  uploads: { id: number; checksum: string }[];
}

/** The name of the table that is made from these inputs. */
export function tableName(...inputs: unknown[]): string {
  return digest(JSON.stringify([INDEXER_VERSION, inputs]));
}

/** Empty for a project that has no source. */
export function editionOf({ repo, commits, uploads }: Sources): string {
  return commits.length + uploads.length === 0 ? '' : tableName(repo, commits, uploads);
}

export async function sourcesOf({ store: { db }, settings }: Context, projectId: number): Promise<Sources> {
  const project = await db
    .selectFrom('projects')
    .select('repo')
    .where('id', '=', projectId)
    .executeTakeFirst();
  const repo = project?.repo ?? null;
  const uploads = await db
    .selectFrom('bundles')
    .select(['id', 'checksum'])
    .where('project_id', '=', projectId)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('artifacts')
          .innerJoin('bundle_links', 'bundle_links.bundle_id', 'artifacts.bundle_id')
          .select('kind')
          .whereRef('artifacts.bundle_id', '=', 'bundles.id')
          .where('kind', 'in', ['map', 'script']),
      ),
    )
    .orderBy('id', 'desc')
    .limit(MOST_UPLOADS)
    .execute();
  // Building an essence logs why a checkout cannot be read.
  const folder = repo && folderOf(settings, { id: projectId, repo });
  const commits = folder === null ? [] : await commitsOf(db, projectId, folder).catch(() => null);
  return { projectId, repo, folder, commits: commits ?? [], unreadable: commits === null, uploads };
}

/** The head, and the commits of the newest releases that a token registered or the head reaches. */
async function commitsOf(db: Db, projectId: number, folder: string): Promise<string[]> {
  const checkout = await openCheckout(folder);
  const head = await resolveRevision(checkout, null, null);
  if (!head) return [];

  const commits = new Set([head.sha]);
  for (const registered of [1, 0] as const) {
    const releases = await db
      .selectFrom('releases')
      .selectAll()
      .where((release) => release.and({ project_id: projectId, registered }))
      .orderBy('id', 'desc')
      .limit(MOST_RELEASES)
      .execute();
    for (const release of releases) {
      const revision = await resolveRevision(checkout, commitOf(release), release.version);
      if (revision && (registered || (await headReaches(checkout, revision.sha)))) commits.add(revision.sha);
    }
  }
  return [...commits];
}
