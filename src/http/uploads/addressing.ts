// How Sentry's API names projects and releases.

import { z } from 'zod';
import { command } from '../../command.ts';
import { NAME_LENGTH, storable } from '../../event/loose.ts';
import { Problem } from '../../problem.ts';
import { listProjects } from '../../projects/projects.ts';
import type { Grant } from '../../projects/tokens.ts';
import type { Release } from '../../releases/releases.ts';
import type { Db } from '../../store/store.ts';
import { isWithin } from '../../store/within.ts';

export const ORGANIZATION = '/api/0/organizations/:org';
export const PROJECT = '/api/0/projects/:org/:project';

export const words = (length: number) =>
  z
    .string()
    .trim()
    .overwrite((text) => storable(text, length));

/** Cut as an event's release is, so that the two still match. */
export const versionInput = words(NAME_LENGTH).min(1);

/** Slugs or ids. */
export const projectsInput = z.array(z.union([z.string(), z.int()]).transform(String)).max(100);

/** The ids of the named projects. To a bound token, no other project exists. */
export async function namedProjects(db: Db, grant: Grant, names: string[]): Promise<number[]> {
  const visible = await listProjects(db, grant.within);
  const ids = names.map((name) => {
    const project =
      visible.find(({ slug }) => slug === name.toLowerCase()) ??
      visible.find(({ id }) => String(id) === name);
    if (project) return project.id;
    throw new Problem(
      'not_found',
      `This token has no project "${storable(name, 64)}". Set the project to a slug from \`${command('project list')}\`.`,
    );
  });
  return [...new Set(ids)];
}

/** The release with this version in the named project, or else in each that the token sees. Registered ones come first. */
export async function knownReleases(
  db: Db,
  grant: Grant,
  { version, project }: { version: string; project?: string },
): Promise<[Release, ...Release[]]> {
  const [first, ...rest] = await db
    .selectFrom('releases')
    .selectAll()
    .where('version', '=', version)
    .where(isWithin(project ? await namedProjects(db, grant, [project]) : grant.within, 'project_id'))
    .orderBy('registered', 'desc')
    .execute();
  if (first) return [first, ...rest];
  throw new Problem('not_found', 'No project has this release. Create it with `sentry-cli releases new`.');
}

/** The projects that a request about a release means. Clients name none once the release exists. */
export async function projectsOfRelease(
  db: Db,
  grant: Grant,
  version: string,
  names: string[],
): Promise<number[]> {
  if (names.length > 0) return namedProjects(db, grant, names);
  const visible = (await listProjects(db, grant.within)).map(({ id }) => id);
  if (visible.length === 1) return visible;

  const known = await knownReleases(db, grant, { version });
  // Any sender can put a release's name into a project, so projects where a token registered it go first.
  return known
    .filter(({ registered }) => registered === known[0].registered)
    .map(({ project_id }) => project_id);
}

/** Projects that made a release together deploy it together. Two that only chose the same name have to be told apart. */
export async function requireOneRelease(db: Db, grant: Grant, version: string): Promise<void> {
  const ids = await projectsOfRelease(db, grant, version, []);
  if (ids.length === 1) return;
  const [first, ...others] = await knownReleases(db, { ...grant, within: ids }, { version });
  if (
    first.registered_at !== null &&
    others.every(({ registered_at }) => registered_at === first.registered_at)
  )
    return;
  const slugs = (await listProjects(db, ids)).map(({ slug }) => slug);
  throw new Problem(
    'bad_request',
    `Several projects have a release of this name: ${slugs.join(', ')}. Name one with --project, or use a token that is bound to it.`,
  );
}
