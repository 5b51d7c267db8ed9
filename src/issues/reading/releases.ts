// Releases, each with what it did to the project's issues.

import { sql } from 'kysely';
import type { Input } from '../../../api/index.ts';
import { shortSha } from '../../../essence/render/related.ts';
import { type ListedRelease, renderReleases } from '../../../essence/render/releases.ts';
import { estimateTokens } from '../../../essence/render/tokens.ts';
import { cutName, identifier, own, type Safe } from '../../../essence/trust/safe.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import { isProduction } from '../../releases/environment-names.ts';
import { healthOf } from '../../releases/health.ts';
import type { Release } from '../../releases/releases.ts';
import { commitOf } from '../../source/index.ts';
import type { Db } from '../../store/store.ts';
import type { Within } from '../../store/within.ts';
import { isWithin } from '../../store/within.ts';
import { iso } from '../../time.ts';
import { PREFIX, shortIdOf } from '../stored/ids.ts';
import type { View } from '../view.ts';

/** What a page costs at most, unless the caller gives a `limit`. */
const PAGE_TOKENS = 1000;
const DEFAULT_LIMIT = 20;
const MOST = { issues: 5, deploys: 3, running: 3 };
const ENVIRONMENT_LENGTH = 32;

/** Projects take turns, so that one with many releases does not fill the page. Rank 0 is each project's newest. */
interface Place {
  rank: number;
  projectId: number;
}

type Ranked = Release & Place & { slug: string; prefix: string };

export async function listReleases(db: Db, view: View, input: Input<'list_releases'>): Promise<Safe> {
  const { project, limit, cursor = '0.0', format } = input;
  const [, rank, projectId] = /^(\d{1,9})\.(\d{1,15})$/.exec(cursor) ?? [];
  if (!rank)
    throw new Problem(
      'stale_cursor',
      'This cursor does not fit. Pass the nextCursor of the page before, or none.',
    );
  const within = project === undefined ? view.within : [(await getProject(db, project, view.within)).id];
  const most = limit ?? DEFAULT_LIMIT;
  const ranked = await readRanked(db, within, { rank: Number(rank), projectId: Number(projectId) }, most + 1);

  const print = (releases: ListedRelease[]): Safe => {
    const next = ranked[releases.length];
    const page = { releases, nextCursor: next ? own`${next.rank}.${next.projectId}` : null };
    return format === 'text' ? renderReleases(page, Date.now()) : (JSON.stringify(page) as Safe);
  };
  const listed: ListedRelease[] = [];
  for (const release of ranked.slice(0, most)) {
    const next = await describe(db, view, release);
    if (limit === undefined && listed.length > 0 && estimateTokens(print([...listed, next])) > PAGE_TOKENS)
      break;
    listed.push(next);
  }
  return print(listed);
}

async function readRanked(db: Db, within: Within, from: Place, most: number): Promise<Ranked[]> {
  const found: Ranked[] = [];
  for (let { rank, projectId } = from; found.length < most; rank++, projectId = 0) {
    const { rows } =
      await sql<Ranked>`select releases.*, slug, ${PREFIX} as prefix from projects join releases on releases.id =
        (select id from releases where project_id = projects.id order by minor, position desc limit 1 offset ${rank})
      where ${isWithin(within, 'projects.id')} and projects.id >= ${projectId} order by projects.id limit ${most - found.length}`.execute(
        db,
      );
    if (rows.length === 0 && projectId === 0) break;
    found.push(...rows.map((row) => ({ ...row, rank, projectId: row.project_id })));
  }
  return found;
}

async function describe(db: Db, view: View, release: Ranked): Promise<ListedRelease> {
  const { project_id, version, slug, prefix } = release;
  const running = await db
    .selectFrom('running_releases')
    .select('environment')
    .where((row) => row.and({ project_id, release: version }))
    .orderBy('environment')
    .execute();
  const deploys = await db
    .selectFrom('changes')
    .select(['environment', 'at'])
    .where('release_id', '=', release.id)
    .orderBy('at', 'desc')
    .limit(MOST.deploys)
    .execute();
  const screen = await view.screen(project_id);
  const environmentName = (name: string): Safe =>
    cutName(screen.name('environment', name), ENVIRONMENT_LENGTH);
  const commit = commitOf(release);

  const issues = db
    .selectFrom('issues')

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
  const idsOf = (rows: typeof begun): Safe[] => rows.map(({ number }) => shortIdOf(prefix, number));

  return {
    version: screen.name('release', version),
    project: identifier(slug),
    commit: commit === null ? null : shortSha(commit),
    firstSeen: iso(release.first_seen),
    running: running
      .map(({ environment }) => environment)
      .sort((a, b) => Number(isProduction(b)) - Number(isProduction(a)))
      .slice(0, MOST.running)
      .map(environmentName),
    deploys: deploys.map(({ environment, at }) => ({
      environment: environmentName(environment?.toLowerCase() ?? ''),
      at: iso(at),
    })),
    sessions: release.sessions,
    ...healthOf(release),
    counts: { new: begun[0]?.total ?? 0, fixed: fixed[0]?.total ?? 0, back: back[0]?.total ?? 0 },
    issues: { new: idsOf(begun), fixed: idsOf(fixed), back: idsOf(back) },
  };
}
