import { randomBytes } from 'node:crypto';
import type { Alert, PathMapping, SentryInput } from '../../api/projects.ts';
import { type Dsn, formatDsn, parseDsn } from '../../envelope/index.ts';
import type { NoiseRule } from '../../essence/model/noise.ts';
import { command } from '../command.ts';
import type { ScrubRules } from '../event/scrub/scrubber.ts';
import { askForFetch } from '../jobs/fetches.ts';
import { reanalyse, reindex } from '../jobs/reanalyse.ts';
import { Problem } from '../problem.ts';
import type { Row } from '../store/schema.ts';
import type { Db, Store } from '../store/store.ts';
import { isWithin, type Within } from '../store/within.ts';
import { markExposed } from './first-try.ts';
import { passOnAlerts } from './receivers.ts';
import { changeRepo } from './repo-access.ts';
import { changeAccess, forgetOtherSentry, restartBridge, type SentryAccess } from './sentry-access.ts';

export interface Project {
  id: number;
  slug: string;
  salt: string;
  /** All that it accepts, newest first. The newest is the one in its DSN. */
  keys: { publicKey: string; projectId: string }[];
  upstream: Dsn | null;
  repo: string | null;
  repoToken: string | null;
  pathMappings: PathMapping[];
  webhookUrl: string | null;
  webhookSecret: string;
  webhookLabelled: boolean;
  /** It has taken an event that may have come from another machine. */
  exposed: boolean;
  scrub: ScrubRules;
  noiseRulesOff: NoiseRule[];
  alerts: Alert[];
  sentry: SentryAccess | null;
  discardRateLimited: boolean;
}

/** Null clears a setting, and one that is left out stays. */
export interface ProjectSettings {
  upstreamDsn?: string | null;
  repo?: string | null;
  repoToken?: string | null;
  pathMappings?: PathMapping[] | null;
  webhookUrl?: string | null;
  webhookLabelled?: boolean;
  scrub?: Partial<ScrubRules>;
  noiseRulesOff?: NoiseRule[] | null;
  alerts?: Alert[] | null;
  sentry?: SentryInput | null;
  discardRateLimited?: boolean;
}

const DEFAULT_SCRUB: ScrubRules = { fields: [], exempt: [], keepEmails: false, keepIps: false };

export async function listProjects(db: Db, within: Within = null, slug?: string): Promise<Project[]> {
  const rows = await db
    .selectFrom('projects')
    .leftJoin('project_keys', 'project_keys.project_id', 'projects.id')
    .selectAll('projects')
    .select(['public_key', 'dsn_id'])
    .where('deleted', '=', 0)
    .$if(within !== null, (query) => query.where(isWithin(within, 'projects.id')))
    .$if(slug !== undefined, (query) => query.where('slug', '=', slug ?? ''))
    .orderBy('projects.id')
    .orderBy('project_keys.id', 'desc')
    .execute();
  const projects = new Map<number, Project>();
  for (const { public_key, dsn_id, ...row } of rows) {
    const project = projects.get(row.id) ?? toProject(row);
    if (public_key && dsn_id) project.keys.push({ publicKey: public_key, projectId: dsn_id });
    projects.set(row.id, project);
  }
  return [...projects.values()];
}

/** To a token that is bound to some projects, no other exists. */
export async function getProject(db: Db, slug: string, within: Within = null): Promise<Project> {
  const [project] = await listProjects(db, within, slug.toLowerCase().replaceAll('\0', ' '));
  if (project) return project;
  throw new Problem(
    'not_found',
    `No such project. Pass a slug from GET /v1/projects or \`${command('project list')}\`.`,
  );
}

export async function createProject(
  store: Store,
  slug: string,
  settings: ProjectSettings = {},
): Promise<Project> {
  await store.write([], async (trx) => {
    const row = await trx
      .insertInto('projects')
      .values({
        slug,
        salt: randomBytes(16).toString('hex'),
        webhook_secret: `whsec_${randomBytes(24).toString('base64')}`,
        scrub: '{}',
        discard_limited: 1,
      })
      .onConflict((conflict) => conflict.column('slug').doNothing())
      .returningAll()
      .executeTakeFirst();
    if (!row)
      throw new Problem(
        'conflict',
        `A project named ${slug} exists. Choose another slug, or update that one.`,
      );
    // Whoever may create projects may move a deleted one's apps to a new one.
    const wanted = parseDsn(settings.upstreamDsn ?? '')?.publicKey ?? '';
    await trx.deleteFrom('revoked_keys').where('public_key', '=', wanted).where('for_good', '=', 0).execute();
    const adopted = await applySettings(trx, toProject(row), settings);
    if (!adopted) await addKey(trx, row.id);
  });
  return getProject(store.db, slug);
}

export async function updateProject(
  store: Store,
  project: Project,
  settings: ProjectSettings,
): Promise<Project> {
  await store.write([project.id], async (trx) => applySettings(trx, await reread(trx, project), settings));
  return getProject(store.db, project.slug);
}

/** The project as it is now that its lock is held. */
function reread(trx: Db, { slug, id }: Project): Promise<Project> {
  return getProject(trx, slug, [id]);
}

/** Gives a project one more key: a new one, or an upstream's. False when some project has that key already. */
export async function addKey(db: Db, projectId: number, adopted?: Dsn): Promise<boolean> {
  const added = await db
    .insertInto('project_keys')
    .values({
      project_id: projectId,
      public_key: adopted?.publicKey ?? randomBytes(16).toString('hex'),
      dsn_id: adopted?.projectId ?? String(projectId),
      created_at: Date.now(),
    })
    .onConflict((conflict) => conflict.column('public_key').doNothing())
    .returning('id')
    .executeTakeFirst();
  return added !== undefined;
}

export function revokeKey(store: Store, project: Project, publicKey: string): Promise<void> {
  return store.write([project.id], async (trx) => revoke(trx, await reread(trx, project), publicKey));
}

async function revoke(trx: Db, project: Project, publicKey: string): Promise<void> {
  if (!project.keys.some((key) => key.publicKey === publicKey)) {
    throw new Problem('not_found', `${project.slug} has no such key. Pass one of its publicKeys.`);
  }
  if (project.keys.length === 1) {
    throw new Problem(
      'conflict',
      `That is the only key of ${project.slug}. Add a new one first, or delete the project.`,
    );
  }
  await trx.deleteFrom('project_keys').where('public_key', '=', publicKey).execute();
  await trx.insertInto('revoked_keys').values({ public_key: publicKey, for_good: 1 }).execute();
}

/** Gives a project its upstream's key, unless that was revoked or is another project's upstream. */
async function adoptKey(trx: Db, projectId: number, upstream: Dsn): Promise<boolean> {
  const { publicKey } = upstream;
  const others = (await listProjects(trx)).filter(({ id }) => id !== projectId);
  if (others.some((other) => other.upstream?.publicKey === publicKey)) return false;
  // Added first: that waits for a revocation which is under way, so the check below sees it.
  if (!(await addKey(trx, projectId, upstream))) return false;
  const revoked = await trx
    .selectFrom('revoked_keys')
    .selectAll()
    .where('public_key', '=', publicKey)
    .executeTakeFirst();
  if (revoked) await trx.deleteFrom('project_keys').where('public_key', '=', publicKey).execute();
  return !revoked;
}

/** The DSN that an app sends to. */
export function dsnOf({ keys: [key] }: Project, publicUrl: string): string {
  return key ? formatDsn({ ...key, baseUrl: publicUrl }) : '';
}

/** Whether the project adopted the upstream's key. Its earlier keys go on working, since apps still hold them. */
async function applySettings(trx: Db, project: Project, settings: ProjectSettings): Promise<boolean> {
  const { upstreamDsn, webhookUrl, scrub, noiseRulesOff = project.noiseRulesOff } = settings;
  const row = {
    upstream_dsn: upstreamDsn,
    webhook_url: webhookUrl,
    webhook_labelled: (settings.webhookLabelled ?? project.webhookLabelled) ? (1 as const) : (0 as const),
    scrub: JSON.stringify({ ...project.scrub, ...scrub }),
    noise_off: JSON.stringify([...new Set(noiseRulesOff)]),
  };
  const newRules = row.noise_off !== JSON.stringify(project.noiseRulesOff);
  await trx.updateTable('projects').set(row).where('id', '=', project.id).execute();
  if (newRules) await reanalyse.project(trx, project.id);
  await applyRepo(trx, project, settings);

  const upstream = upstreamDsn ? parseDsn(upstreamDsn) : null;
  await applyOutgoing(trx, project, settings, upstreamDsn === undefined ? project.upstream : upstream);
  const changed = upstream !== null && upstream.publicKey !== project.upstream?.publicKey;
  return changed && adoptKey(trx, project.id, upstream);
}

async function applyRepo(trx: Db, project: Project, settings: ProjectSettings): Promise<void> {
  const { repo, repoToken } = changeRepo(project, settings);
  const { pathMappings = project.pathMappings } = settings;
  const row = { repo, repo_token: repoToken, path_mappings: JSON.stringify(pathMappings ?? []) };
  await trx.updateTable('projects').set(row).where('id', '=', project.id).execute();
  if (repo !== project.repo) {
    await trx.deleteFrom('checkouts').where('project_id', '=', project.id).execute();
    await reindex(trx, project.id);
  }
  // Saving the same repository again is how to try it at once.
  if (settings.repo || settings.repoToken !== undefined) await askForFetch(trx, project.id);
  if (repo !== project.repo || row.path_mappings !== JSON.stringify(project.pathMappings))
    await reanalyse.project(trx, project.id);
}

/** The settings of alerts and of the bridge. */
async function applyOutgoing(
  trx: Db,
  project: Project,
  { webhookUrl, alerts, sentry: given, discardRateLimited = project.discardRateLimited }: ProjectSettings,
  upstream: Dsn | null,
): Promise<void> {
  const sentry = changeAccess(project, given, upstream);
  const changed = JSON.stringify(sentry) !== JSON.stringify(project.sentry);
  await forgetOtherSentry(trx, project.id, project.sentry, sentry);
  await trx
    .updateTable('projects')
    .set({
      alerts: alerts === undefined ? undefined : JSON.stringify(alerts ?? []),
      sentry: sentry && JSON.stringify(sentry),
      discard_limited: discardRateLimited ? 1 : 0,
    })
    .where('id', '=', project.id)
    .execute();

  if (alerts) await passOnAlerts(trx, project.id, project.alerts, alerts);
  if (sentry && (given || changed)) await restartBridge(trx, project.id);
  // The bridge brings in events that anyone sent to Sentry.
  if (given) await markExposed(trx, project.id);

  // Saving a receiver again gives one that had answered 410 another try.
  const lanes = trx.deleteFrom('alert_lanes').where('project_id', '=', project.id);
  if (webhookUrl !== undefined) await lanes.where('lane', '=', '').execute();
  if (alerts !== undefined) await lanes.where('lane', '!=', '').execute();
}

function toProject(row: Row<'projects'>): Project {
  return {
    id: row.id,
    slug: row.slug,
    salt: row.salt,
    keys: [],
    upstream: row.upstream_dsn === null ? null : parseDsn(row.upstream_dsn),
    repo: row.repo,
    repoToken: row.repo_token,
    pathMappings: JSON.parse(row.path_mappings) as PathMapping[],
    webhookUrl: row.webhook_url,
    webhookSecret: row.webhook_secret,
    webhookLabelled: row.webhook_labelled === 1,
    exposed: row.exposed === 1,
    scrub: { ...DEFAULT_SCRUB, ...(JSON.parse(row.scrub) as Partial<ScrubRules>) },
    noiseRulesOff: JSON.parse(row.noise_off) as NoiseRule[],
    alerts: JSON.parse(row.alerts) as Alert[],
    sentry: row.sentry === null ? null : (JSON.parse(row.sentry) as SentryAccess),
    discardRateLimited: row.discard_limited === 1,
  };
}
