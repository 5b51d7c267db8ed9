// Releases, each with what it did to the project's issues.
import { sql } from 'kysely';
import type { Input } from '../../../api/index.ts';
import { estimateTokens } from '../../../essence/index.ts';
import { shortSha } from '../../../essence/render/related.ts';
import { type ListedRelease, renderReleases } from '../../../essence/render/releases.ts';
import { cutName, identifier, own, type Safe } from '../../../essence/trust/safe.ts';
import { Problem } from '../../problem.ts';
import { getProject, listProjects } from '../../projects/projects.ts';
import { crashFreeRate } from '../../releases/health.ts';
import { commitOf, type Release } from '../../releases/releases.ts';
import {
  compareReleases,
  environmentsOf,
  isDevelopment,
  isProduction,
  readTimeline,
  runningIn,
  type Timeline,
} from '../../releases/timeline.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import { PREFIX, shortIdOf } from '../ids.ts';
import type { View } from './view.ts';

/** What a page costs at most, unless the caller gives a `limit`. */
const PAGE_TOKENS = 1000;
const DEFAULT_LIMIT = 20;
const MOST = { issues: 5, deploys: 3, running: 3 };
const ENVIRONMENT_LENGTH = 32;

interface Ranked {
  slug: string;
  release: Release;
  timeline: Timeline;
  running: string[];
  /** 0 for its project's newest. */
  rank: number;
}

export async function listReleases(db: Db, view: View, input: Input<'list_releases'>): Promise<Safe> {
  const { project, limit, cursor = '0', format } = input;
  if (!/^\d{1,6}$/.test(cursor))
    throw new Problem(
      'stale_cursor',
      'This cursor does not fit. Pass the nextCursor of the page before, or none.',
    );
  const projects =
    project === undefined
      ? await listProjects(db, view.within)
      : [await getProject(db, project, view.within)];

  // Projects take turns, so that one with many releases does not fill the page.
  const all: Ranked[] = [];
  for (const { id, slug } of projects) all.push(...ranked(slug, await readTimeline(db, id)));
  all.sort((a, b) => a.rank - b.rank);

  const start = Number(cursor);
  const print = (releases: ListedRelease[]): Safe => {
    const end = start + releases.length;
    const page = { releases, nextCursor: end < all.length ? own`${end}` : null };
    return format === 'text' ? renderReleases(page, Date.now()) : (JSON.stringify(page) as Safe);
  };
  const listed: ListedRelease[] = [];
  for (const entry of all.slice(start, start + (limit ?? DEFAULT_LIMIT))) {
    const next = await describe(db, view, entry);
    if (limit === undefined && listed.length > 0 && estimateTokens(print([...listed, next])) > PAGE_TOKENS)
      break;
    listed.push(next);
  }
  return print(listed);
}

/** Newest first. Those that ran only in development come last, and so do undeployed ones that a sender made up. */
function ranked(slug: string, timeline: Timeline): Ranked[] {
  const running = environmentsOf(timeline)
    .sort((a, b) => Number(isProduction(b)) - Number(isProduction(a)))
    .map((environment) => ({ environment, version: runningIn(timeline, environment) }));
  const isMinor = ({ version, registered }: Release): number => {
    const arrivals = timeline.arrivals.get(version);
    if (registered || !arrivals) return 0;
    return Number(
      timeline.deploys.length > 0 || arrivals.every(({ environment }) => isDevelopment(environment)),
    );
  };
  return [...timeline.releases.values()]
    .sort((a, b) => isMinor(a) - isMinor(b) || compareReleases(timeline, b.version, a.version))
    .map((release, rank) => ({
      slug,
      release,
      timeline,
      running: running
        .filter(({ version }) => version === release.version)
        .map(({ environment }) => environment),
      rank,
    }));
}

async function describe(
  db: Db,
  view: View,
  { slug, release, timeline, running }: Ranked,
): Promise<ListedRelease> {
  const { project_id, version } = release;
  const screen = await view.screen(project_id);
  const environmentName = (name: string): Safe =>
    cutName(screen.name('environment', name), ENVIRONMENT_LENGTH);
  const commit = commitOf(release);

  const issues = db
    .selectFrom('issues')
    .select(db.selectFrom('projects').select(PREFIX.as('prefix')).where('id', '=', project_id).as('prefix'))
    .select(['number', sql<number>`count(*) over ()`.as('total')])
    .where('project_id', '=', project_id)
    .orderBy('users', 'desc')
    .orderBy('events', 'desc')
    .orderBy('id')
    .limit(MOST.issues);
  const regressed = db
    .selectFrom('issue_history')
    .select('issue_id')
    .where((entry) => entry.and({ project_id, release: version, action: 'REGRESSED' }));
  const begun = await issues.where('first_release', '=', version).execute();
  const fixed = await issues.where('fix_release', '=', version).where('status', '=', 'RESOLVED').execute();
  const back = await issues.where('id', 'in', regressed).execute();
  const idsOf = (rows: typeof begun): Safe[] =>
    rows.map(({ prefix, number }) => shortIdOf(prefix ?? slug, number));

  return {
    version: screen.name('release', version),
    project: identifier(slug),
    commit: commit === null ? null : shortSha(commit),
    firstSeen: iso(release.first_seen),
    running: running.slice(0, MOST.running).map(environmentName),
    deploys: timeline.deploys
      .filter((deploy) => deploy.release === version)
      .slice(0, MOST.deploys)
      .map(({ environment, at }) => ({ environment: environmentName(environment), at: iso(at) })),
    sessions: release.sessions,
    crashFreeRate: crashFreeRate(release),
    counts: { new: begun[0]?.total ?? 0, fixed: fixed[0]?.total ?? 0, back: back[0]?.total ?? 0 },
    issues: { new: idsOf(begun), fixed: idsOf(fixed), back: idsOf(back) },
  };
}
