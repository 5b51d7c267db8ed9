import type { ProjectAnswer } from '../../../api/projects.ts';
import { allows } from '../../../api/scopes.ts';
import { formatDsn } from '../../../envelope/index.ts';
import { checkHealth } from '../../health/index.ts';
import { requestErasure } from '../../issues/moving/erase.ts';
import { deleteProject } from '../../projects/delete.ts';
import type { Project, ProjectSettings } from '../../projects/projects.ts';
import {
  addKey,
  createProject,
  dsnOf,
  getProject,
  listProjects,
  revokeKey,
  updateProject,
} from '../../projects/projects.ts';
import { refuseStrict } from '../../projects/tokens.ts';
import { refuseOwnUpstream } from '../../projects/upstream.ts';
import { acceptRepo } from '../../source/index.ts';
import { requireUnbound } from '../access.ts';
import type { Caller, Handlers } from './handler.ts';

/** An empty one is no repository, and never the relay's own folder. */
const checkedRepo = async (repo: string | null | undefined) =>
  repo === undefined ? undefined : repo ? acceptRepo(repo, 'repo') : null;

const checkUpstream = (
  { store, publicUrl, ingestUrl }: Caller,
  slug: string,
  { upstreamDsn }: ProjectSettings,
) => refuseOwnUpstream(store.db, slug, upstreamDsn, [publicUrl(), ingestUrl()]);

const named = ({ store, grant }: Caller, slug: string) => getProject(store.db, slug, grant.within);

export const projectHandlers = {
  list_projects: async (_, caller) => ({
    projects: (await listProjects(caller.store.db, caller.grant.within)).map((project) =>
      show(project, caller),
    ),
  }),

  read_project: async ({ slug }, caller) => show(await named(caller, slug), caller),

  read_health: async ({ slug }, caller) =>
    checkHealth(caller, await named(caller, slug), allows(caller.grant, 'admin')),

  async create_project({ slug, ...settings }, caller) {
    requireUnbound(caller.grant, 'create a project');
    checkLabelled(caller, settings);
    await checkUpstream(caller, slug, settings);
    const project = await createProject(caller.store, slug, {
      ...settings,
      repo: await checkedRepo(settings.repo),
    });
    await applyNow(caller);
    return show(project, caller);
  },

  async update_project({ slug, ...settings }, caller) {
    const before = await named(caller, slug);
    checkLabelled(caller, settings);
    // Any folder or host that the relay reaches could be named, another project's checkout included.
    if (typeof settings.repo === 'string') requireUnbound(caller.grant, 'set a repository');
    await checkUpstream(caller, before.slug, settings);
    const project = await updateProject(caller.store, before, {
      ...settings,
      repo: await checkedRepo(settings.repo),
    });
    await applyNow(caller);
    return show(project, caller);
  },

  async delete_project({ slug }, caller) {
    await deleteProject(caller.store, await named(caller, slug));
    await applyNow(caller);
  },

  async add_key({ slug }, caller) {
    await addKey(caller.store.db, (await named(caller, slug)).id);
    await applyNow(caller);
    return show(await named(caller, slug), caller);
  },

  async revoke_key({ slug, key }, caller) {
    await revokeKey(caller.store, await named(caller, slug), key);
    await applyNow(caller);
  },

  async erase_user({ slug, id }, caller) {
    return requestErasure(caller, await named(caller, slug), id);
  },
} satisfies Handlers;

function checkLabelled({ grant }: Caller, { webhookLabelled, alerts }: ProjectSettings): void {
  if (webhookLabelled || alerts?.some(({ labelled }) => labelled))
    refuseStrict(grant, 'make a webhook labelled');
}

function show(project: Project, { grant, ingestUrl }: Caller): ProjectAnswer {
  const { slug, keys, upstream, repo, webhookUrl, webhookSecret, scrub, noiseRulesOff } = project;
  const publicKeys = keys.map(({ publicKey }) => publicKey);
  const settings = {
    upstreamDsn: upstream && formatDsn(upstream),
    repo,
    hasRepoToken: project.repoToken !== null,
    pathMappings: project.pathMappings,
    webhookUrl,
    webhookSecret,
    webhookLabelled: project.webhookLabelled,
    scrub,
    noiseRulesOff,
  };
  return {
    id: Number(keys[0]?.projectId),
    slug,
    publicKey: publicKeys[0] ?? '',
    dsn: dsnOf(project, ingestUrl()),
    publicKeys,
    ...(allows(grant, 'admin') && { ...settings, ...showOutgoing(project) }),
  };
}

/** Sentry's token is never shown. */
function showOutgoing({ alerts, sentry, discardRateLimited }: Project): Partial<ProjectAnswer> {
  return {
    alerts,
    discardRateLimited,
    sentry: sentry && {
      url: sentry.url,
      org: sentry.org,
      project: sentry.project,
      syncStatus: sentry.syncSince !== null,
    },
  };
}

/** This relay acts on changed settings before it answers. The others do within a second. */
async function applyNow({ directory, wake }: Caller): Promise<void> {
  await directory.refresh();
  wake();
}
