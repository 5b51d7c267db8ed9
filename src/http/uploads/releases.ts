import { z } from 'zod';
import { NAME_LENGTH, time } from '../../event/loose.ts';
import type { Grant } from '../../projects/tokens.ts';
import { setCommits } from '../../releases/commits.ts';
import { type Release, recordDeploy, registerRelease, updateRelease } from '../../releases/releases.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import type { Routes } from '../services.ts';
import {
  ORGANIZATION,
  PROJECT,
  projectsInput,
  projectsOfRelease,
  versionInput,
  words,
} from './addressing.ts';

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
  refs: z.array(z.object({ commit: z.preprocess(endOfRange, sha) })).nullish(),
});

const deploy = z.object({
  projects: projectsInput.nullish(),
  environment: words(NAME_LENGTH).min(1),
  name: z.string().nullish(),
  dateFinished: date.nullish(),
});

const inProject = z.object({ project: z.string().optional() });
const ofRelease = inProject.extend({ version: versionInput });

export const releaseRoutes: Routes = (app, { store, worker }) => {
  /** Registers the release in each project that the request means, and applies `change` to it there. */
  async function write(
    grant: Grant,
    { version, project }: z.infer<typeof ofRelease>,
    projects: string[] | null | undefined,
    change: (trx: Db, release: Release) => Promise<void>,
  ): Promise<{ version: string; dateCreated: string }> {
    const ids = await projectsOfRelease(store.db, grant, version, project ? [project] : (projects ?? []));
    const created = await store.write(ids, async (trx) => {
      let earliest = Date.now();
      for (const id of ids) {
        const release = await registerRelease(trx, id, version);
        await change(trx, release);
        earliest = Math.min(earliest, release.first_seen);
      }
      return earliest;
    });
    worker.wake();
    return { version, dateCreated: iso(created) };
  }

  for (const owner of [ORGANIZATION, PROJECT]) {
    app.post(
      `${owner}/releases/`,
      { schema: { params: inProject, body: changes.extend({ version: versionInput }) } },
      async ({ grant, params, body }, reply) =>
        reply.code(201).send(await write(grant, { ...params, ...body }, body.projects, apply(body))),
    );
    app.put(
      `${owner}/releases/:version/`,
      { schema: { params: ofRelease, body: changes } },
      ({ grant, params, body }) => write(grant, params, body.projects, apply(body)),
    );
  }

  // Naming the previous release's commit would fail the build of any shallow clone that lacks it.
  app.get(`${ORGANIZATION}/releases/:version/previous-with-commits/`, () => ({}));

  app.post(
    `${ORGANIZATION}/releases/:version/deploys/`,
    { schema: { params: ofRelease, body: deploy } },
    async ({ grant, params, body: { projects, environment, name, dateFinished } }, reply) => {
      const at = dateFinished ?? Date.now();
      await write(grant, params, projects, (trx, release) => recordDeploy(trx, release, environment, at));
      return reply.code(201).send({ environment, name, dateFinished: iso(at) });
    },
  );
};

function apply({ dateReleased, commits, refs }: z.infer<typeof changes>) {
  return async (trx: Db, release: Release): Promise<void> => {
    if (dateReleased) await updateRelease(trx, release, { released_at: dateReleased });
    if (commits) await setCommits(trx, release, commits);
    if (refs?.[0]) await updateRelease(trx, release, { commit_sha: refs[0].commit });
  };
}

/** A ref may be `previous..current`. */
function endOfRange(ref: unknown): unknown {
  return typeof ref === 'string' ? ref.split('..').at(-1) : ref;
}
