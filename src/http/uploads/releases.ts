import { z } from 'zod';
import { NAME_LENGTH, time } from '../../event/loose.ts';
import { noteWhatRuns } from '../../issues/status/new-releases.ts';
import { askForFetch } from '../../jobs/fetches.ts';
import { listProjects } from '../../projects/projects.ts';
import type { Grant } from '../../projects/tokens.ts';
import { setCommits } from '../../releases/commits.ts';
import { deleteRelease } from '../../releases/delete.ts';
import { type Release, recordDeploy, registerRelease, updateRelease } from '../../releases/releases.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import type { Routes } from '../services.ts';
import {
  knownReleases,
  ORGANIZATION,
  PROJECT,
  projectsInput,
  projectsOfRelease,
  requireOneRelease,
  versionInput,
  words,
} from './addressing.ts';
import { repositoriesOf } from './organization.ts';

const date = z.string().transform(time).pipe(z.number('must be an RFC 3339 date'));
const sha = z
  .string()
  .regex(/^[\da-f]{7,64}$/i, 'must be a commit hash of 7 to 64 hex digits')
  .toLowerCase();

const commit = z
  .object({
    id: sha,
    message: words(4000).nullish(),
    author_name: words(NAME_LENGTH).nullish(),
    timestamp: z.unknown().optional(),
    patch_set: z.array(z.object({ path: words(1024) })).nullish(),
  })
  .transform(({ id, message, author_name, timestamp, patch_set }) => ({
    sha: id,
    message: message ?? '',
    author: author_name ?? '',
    at: time(timestamp),
    paths: patch_set?.map(({ path }) => path) ?? [],
  }));

/** Each request holds some of these, and leaves the rest alone. */
const changes = z.object({
  projects: projectsInput.nullish(),
  dateReleased: date.nullish(),
  commits: z.array(commit).nullish(),
  refs: z
    .array(z.object({ repository: z.string().nullish(), commit: z.preprocess(endOfRange, sha) }))
    .nullish(),
  status: z.literal('open', 'is not supported: the relay does not archive releases').nullish(),
});

const deploy = z.object({
  projects: projectsInput.nullish(),
  environment: words(NAME_LENGTH).min(1),
  name: z.string().nullish(),
  dateFinished: date.nullish(),
});

const inProject = z.object({ org: z.string(), project: z.string().optional() });
const ofRelease = inProject.extend({ version: versionInput });

export const releaseRoutes: Routes = (app, { store, settings, wake }) => {
  /** Registers the release in each project that the request means, and applies `change` to it there. */
  async function write(
    grant: Grant,
    { version, project }: z.infer<typeof ofRelease>,
    projects: string[] | null | undefined,
    change: (trx: Db, release: Release) => Promise<void>,
  ): Promise<{ version: string; dateCreated: string }> {
    const ids = await projectsOfRelease(store.db, grant, version, project ? [project] : (projects ?? []));
    const created = await store.write(ids, async (trx) => {
      const now = Date.now();
      let earliest = now;
      for (const id of ids) {
        const release = await registerRelease(trx, id, version);
        if (release.registered_at === null)
          await trx
            .updateTable('releases')
            .set({ registered_at: now })
            .where('id', '=', release.id)
            .execute();
        await change(trx, release);
        await askForFetch(trx, id);
        earliest = Math.min(earliest, release.first_seen);
      }
      return earliest;
    });
    wake();
    return { version, dateCreated: iso(created) };
  }

  async function change(grant: Grant, params: z.infer<typeof ofRelease>, body: z.infer<typeof changes>) {
    const names = new Map<number, string[]>();
    for (const project of body.refs ? await listProjects(store.db, grant.within) : [])
      names.set(project.id, await repositoriesOf(settings, project, params.org));
    return write(grant, params, body.projects, (trx, release) =>
      apply(trx, release, body, names.get(release.project_id) ?? []),
    );
  }

  for (const owner of [ORGANIZATION, PROJECT]) {
    app.post(
      `${owner}/releases/`,
      { schema: { params: inProject, body: changes.extend({ version: versionInput }) } },
      async ({ grant, params, body }, reply) =>
        reply.code(201).send(await change(grant, { ...params, version: body.version }, body)),
    );
    app.put(
      `${owner}/releases/:version/`,
      { schema: { params: ofRelease, body: changes } },
      ({ grant, params, body }) => change(grant, params, body),
    );
    app.delete(
      `${owner}/releases/:version/`,
      { schema: { params: ofRelease } },
      async ({ grant, params }, reply) => {
        const releases = await knownReleases(store.db, grant, params);
        await store.write(
          releases.map(({ project_id }) => project_id),
          async (trx) => {
            for (const release of releases) await deleteRelease(trx, release);
          },
        );
        wake();
        return reply.code(204).send();
      },
    );
  }

  // Naming the previous release's commit would fail the build of any shallow clone that lacks it.
  app.get(`${ORGANIZATION}/releases/:version/previous-with-commits/`, () => ({}));

  app.post(
    `${ORGANIZATION}/releases/:version/deploys/`,
    { schema: { params: ofRelease, body: deploy } },
    async ({ grant, params, body: { projects, environment, name, dateFinished } }, reply) => {
      if (!projects?.length) await requireOneRelease(store.db, grant, params.version);
      const at = dateFinished ?? Date.now();
      await write(grant, params, projects, async (trx, release) => {
        await recordDeploy(trx, release, environment, at);
        await noteWhatRuns(trx, release.project_id);
      });
      return reply.code(201).send({ environment, name, dateFinished: iso(at) });
    },
  );
};

/** Of several refs, the project takes the one that names its own repository, or else the first. */
async function apply(
  trx: Db,
  release: Release,
  { dateReleased, commits, refs }: z.infer<typeof changes>,
  repositories: string[],
): Promise<void> {
  if (dateReleased) await updateRelease(trx, release, { released_at: dateReleased });
  if (commits) await setCommits(trx, release, commits);
  if (!refs || (refs.length === 0 && commits)) return;

  const own = refs.find(({ repository }) =>
    repositories.some((name) => name.toLowerCase() === repository?.toLowerCase()),
  );
  const commit_sha = (own ?? refs[0])?.commit ?? null;
  // An earlier list of commits led up to another one. No refs at all is `set-commits --clear`.
  if (!commits && commit_sha !== release.commit_sha) await setCommits(trx, release, []);
  await updateRelease(trx, release, { commit_sha });
}

/** A ref may be `previous..current`. */
function endOfRange(ref: unknown): unknown {
  return typeof ref === 'string' ? ref.split('..').at(-1) : ref;
}
