import type { IssueState } from '../../../essence/build/screened.ts';
import type { Contrast, IssueFacts } from '../../../essence/model/facts.ts';
import type { NoiseRule } from '../../../essence/model/noise.ts';
import { onClockOf } from '../../event/clock.ts';
import { servedRequest } from '../../event/served.ts';
import { changesBefore, deployedAt } from '../../releases/changes.ts';
import { healthOf } from '../../releases/health.ts';
import type { Origin } from '../../source/index.ts';
import type { Db } from '../../store/store.ts';
import type { Within } from '../../store/within.ts';
import { isWithin } from '../../store/within.ts';
import { readTrace } from '../../telemetry/traces.ts';
import { readFeedbackOn } from '../stored/feedback.ts';
import { fixOf } from '../stored/fix.ts';
import { type Issue, shortIdOf } from '../stored/ids.ts';
import { isVouched } from '../stored/vouches.ts';
import { seenEnvironments } from '../tallies/scopes.ts';
import { describeCauses, storedCauses } from './causes.ts';
import { isConventional } from './environments.ts';
import { releaseOf } from './origin.ts';
import { readSimilar } from './similar.ts';

/** Everything that an essence or a hydration page says about an issue, as seen from one of its events. */
export async function gatherFacts(
  db: Db,
  issue: Issue,
  { event, commit, suspects, leads, unchangedSince, fromHead }: Origin,
  otherProjects: { id: number; slug: string }[] = [],
): Promise<IssueFacts> {
  const release = await releaseOf(db, issue, event.release);
  const traceId = event.trace?.traceId;
  const vouched = await isVouched(db, issue, event.id);
  const spans = traceId
    ? onClockOf(event, await readTrace(db, 'spans', traceId, issue.project_id, otherProjects))
    : [];
  return {
    ...plainFacts(issue),
    began: issue.began_at,
    setApartBy: contrastsOf(issue),
    firstRelease:
      issue.first_release === null
        ? undefined
        : { version: issue.first_release, latest: issue.new_in_latest === 1 },
    environments: (await seenEnvironments(db, issue.id)).filter(isConventional),
    // Whoever vouched for the event has not read its spans.
    event: vouched ? { ...event, vouched } : { ...event, request: servedRequest(event, spans) },
    feedback: await readFeedbackOn(db, issue.project_id, event.id),
    release: release
      ? {
          version: release.version,
          commit,
          deployedAt: await deployedAt(db, release.id, event.environment),
          ...healthOf(release),
        }
      : null,
    suspects,
    leads,
    unchangedSince,
    fromHead,
    changes: await changesBefore(
      db,
      issue.project_id,
      issue.began_at,
      issue.pin_release_id,
      event.environment,
    ),
    similar: await readSimilar(db, issue, issue.prefix),
    spans,
    logs: traceId
      ? onClockOf(event, await readTrace(db, 'logs', traceId, issue.project_id, otherProjects))
      : [],
  };
}

/** What an essence gets anew at each read, for a reader of these projects. Its trace goes on in the `linked` ones. */
export async function readState(
  db: Db,
  issue: Issue,
  within: Within,
  linked: number[] = [],
): Promise<IssueState> {
  const release = await db
    .selectFrom('releases')
    .select(['sessions', 'crashed', 'unhandled'])
    .where('id', '=', issue.pin_release_id ?? 0)
    .executeTakeFirst();
  return {
    ...plainFacts(issue),
    ...healthOf(release ?? { sessions: 0, crashed: 0, unhandled: 0 }),
    newInLatest: issue.new_in_latest === 1,
    shares: contrastsOf(issue),
    causedBy: await describeCauses(db, await storedCauses(db, [issue.id]), within),
    traceGoesOnIn: await slugsOf(db, linked, within),
  };
}

export const contrastsOf = ({ set_apart_by }: Pick<Issue, 'set_apart_by'>): Contrast[] =>
  JSON.parse(set_apart_by) as Contrast[];

function plainFacts(issue: Issue) {
  return {
    issueId: String(issue.id),
    shortId: shortIdOf(issue.prefix, issue.number),
    projectSlug: issue.slug,
    status: issue.status,
    events: issue.events,
    users: issue.users,
    firstSeen: issue.first_seen,
    lastSeen: issue.last_seen,
    fix: fixOf(issue) ?? undefined,
    noise: (issue.noise ?? undefined) as NoiseRule | undefined,
  };
}

async function slugsOf(db: Db, ids: number[], within: Within): Promise<string[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .selectFrom('projects')
    .select('slug')
    .where('id', 'in', ids)
    .where(isWithin(within, 'id'))
    .orderBy('id')
    .execute();
  return rows.map(({ slug }) => slug);
}
