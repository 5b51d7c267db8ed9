import { readFile, rm, writeFile } from 'node:fs/promises';
import type { Context } from '../context.ts';
import { Problem } from '../problem.ts';
import { adminTokenFile, DEFAULTS } from '../settings.ts';
import { createProject, getProject, listProjects, type Project, updateProject } from './projects.ts';
import { AGENT, createToken, findGrant } from './tokens.ts';

export interface Bootstrap {
  project: Project;
  adminToken: string;
  /** For MCP clients. It is made on the first start, and cannot be shown again. */
  readToken?: string;
}

/** Makes sure that there is a project to send to and a token to administer it with, and applies `serve`'s flags. */
export async function bootstrap(context: Context): Promise<Bootstrap> {
  const { store, settings } = context;
  const { project: slug, upstream: upstreamDsn, repo, repoToken } = settings;
  const [existing] = await listProjects(store.db);
  const adminToken = settings.adminToken ?? (await keepAdminToken(context));

  // A team that has deleted the default project does not want it back at each start.
  if (existing && slug === DEFAULTS.project && !upstreamDsn && !repo) {
    return { adminToken, project: await getProject(store.db, slug).catch(() => existing) };
  }

  try {
    const project = await createProject(store, slug, { upstreamDsn, repo, repoToken });
    const read = existing
      ? undefined
      : await createToken(store.db, { ...AGENT, within: null }, 'first MCP client');
    return { adminToken, project, readToken: read?.token };
  } catch (error) {
    if (!(error instanceof Problem && error.code === 'conflict')) throw error;
    return {
      adminToken,
      project: await updateProject(store, await getProject(store.db, slug), { upstreamDsn, repo, repoToken }),
    };
  }
}

/** The token in the data folder, or a new one where that is missing or revoked. */
async function keepAdminToken({ store, settings }: Context): Promise<string> {
  const file = adminTokenFile(settings.data);
  const saved = (await readFile(file, 'utf8').catch(() => '')).trim();
  if (saved && (await findGrant(store.db, saved))) return saved;

  const { token } = await createToken(store.db, { scopes: ['admin'], within: null }, 'admin');
  // The mode applies only to a file that is created.
  await rm(file, { force: true });
  await writeFile(file, `${token}\n`, { mode: 0o600 });
  return token;
}
