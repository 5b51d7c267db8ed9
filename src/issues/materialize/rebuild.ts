import { sql } from 'kysely';
import { actionability, BUILDER_VERSION, buildEssence } from '../../../essence/index.ts';
import { readRevision } from '../../artifacts/bundles.ts';
import type { Context } from '../../context.ts';
import { listProjects } from '../../projects/projects.ts';
import { pack } from '../../store/blob.ts';
import { changeFacts, showing } from '../../store/stale.ts';
import type { Db, Store } from '../../store/store.ts';
import type { Announcement, Row } from '../../store/tables.ts';
import { markVocabularies } from '../../store/vocabularies.ts';
import { readBaselines } from '../audience/compare.ts';
import { type Cause, saveCauses } from '../causes/index.ts';
import { type Issue, issuesWithSlug } from '../ids.ts';
import { failWork, MAX_ATTEMPTS, WORKER_STOPPED } from '../parking.ts';
import { priorityOf } from '../priority.ts';
import { type Headline, headlineOf } from '../record/headline.ts';
import { indexWords } from '../search/words.ts';
import { prepareAlerts, type QueueAlerts } from './alerts.ts';
import { gatherFacts, originOf, readPinned } from './facts.ts';
import { examine, type Findings, readOverview } from './overview.ts';
import { claimEssences, dueEssences, releaseEssences } from './queue.ts';
import { featuresOf, indexSimilar } from './similar.ts';

/** How long a pass finds features for, and again how long it builds for. What it does not get to waits for the next. */
const TURN = 300;
/** One that has been tried this often goes alone, so that if it kills the worker, no other is blamed. */
const SUSPECT_ATTEMPTS = 2;

interface Built {
  issue: Issue;
  /** How often the issue had been marked stale when its facts were read. */
  wanted: number;
  announce: Announcement | null;
  queueAlerts: QueueAlerts | null;
  json: string;
  text: string;
  source: Buffer | null;
  linked: Pick<Row<'essences'>, 'linked_text' | 'linked_projects'>;
  causes: Cause[];
  listing: Partial<Headline> & Findings['columns'] & { actionability: number; priority: number };
}

/** Rebuilds some of a project's stale essences, and gives how many were due. */
export async function rebuildStale(context: Context, projectId: number): Promise<number> {
  const { store } = context;
  const due = await dueEssences(store.db, projectId);
  const suspects = due.filter(({ attempts }) => attempts >= SUSPECT_ATTEMPTS);
  const others = due.filter((stale) => !suspects.includes(stale)).map(({ issue_id }) => issue_id);
  await rebuildClaimed(context, await claimEssences(store, others));

  const deadline = performance.now() + TURN;
  for (const { issue_id, attempts } of suspects) {
    if (performance.now() > deadline) break;
    if (attempts >= MAX_ATTEMPTS) await failWork(context, 'rebuild', issue_id, WORKER_STOPPED);
    else await rebuildClaimed(context, await claimEssences(store, [issue_id]));
  }
  return due.length;
}

/** Says whether there is time for one more issue. There always is for the first. */
function startTurn(): () => boolean {
  let deadline: number | undefined;
  return () => {
    deadline ??= performance.now() + TURN;
    return performance.now() < deadline;
  };
}

async function rebuildClaimed(context: Context, issueIds: number[]): Promise<void> {
  if (issueIds.length === 0) return;
  try {
    await releaseEssences(context.store, await rebuild(context, issueIds));
  } catch (error) {
    if (!context.store.engine.isOutage(error)) {
      for (const id of issueIds) await failWork(context, 'rebuild', id, error);
      return;
    }
    // An outage is not their fault. Counted as an attempt, a long one would get them parked.
    await releaseEssences(context.store, issueIds).catch(() => {});
    throw error;
  }
}

/** Builds and stores these issues' essences, in order. Gives those that there was no time for. */
export async function rebuild(context: Context, wantedIds: number[]): Promise<number[]> {
  const { store } = context;
  const issueIds = await indexNewPins(context, wantedIds);
  if (issueIds.length === 0) return wantedIds;

  // `wanted` is read before any other fact, so that an issue which changes during its build stays stale.
  const issues = await issuesWithSlug(store.db)
    .innerJoin('essences', 'essences.issue_id', 'issues.id')
    .innerJoin('pins', 'pins.issue_id', 'issues.id')
    .select(['wanted', 'builder', 'announce', 'indexed'])
    .where('issues.id', 'in', issueIds)
    .execute();
  issues.sort((a, b) => issueIds.indexOf(a.id) - issueIds.indexOf(b.id));

  const projects = await listProjects(store.db, [...new Set(issues.map(({ project_id }) => project_id))]);
  const baselines = readBaselines(store.db);
  const built: Built[] = [];
  const left = new Set(wantedIds);
  const mayStart = startTurn();
  for (const { wanted, builder, announce, indexed, ...issue } of issues) {
    if (!mayStart()) continue;
    left.delete(issue.id);
    try {
      const origin = await originOf(context, issue, await readPinned(store.db, issue));
      const project = projects.find(({ id }) => id === issue.project_id);
      const findings = await examine(store.db, issue, origin.event, project?.noiseRulesOff ?? []);
      const { linked, factsWithin } = await readOverview(store.db, issue, origin.event, findings, baselines);
      const facts = { ...(await gatherFacts(store.db, issue, origin)), ...factsWithin([issue.project_id]) };
      const allFacts = { ...facts, ...factsWithin(null) };
      const { json, text } = buildEssence(facts, Date.now());
      const hasSource = issue.repo !== null || (await readRevision(store.db, issue.project_id)) !== undefined;
      const outdated = builder !== 0 && builder !== BUILDER_VERSION;
      const listing = {
        ...(issue.repo || outdated ? headlineOf(origin.event) : {}),
        ...findings.columns,
        actionability: Math.round(actionability(facts) * 100),
        priority: await priorityOf(store.db, allFacts, hasSource),
      };
      const source = issue.repo ? pack(origin) : null;
      const rebuilt = { issue: { ...issue, ...listing }, facts, json: json.text, announce };
      // A pin that moved a moment ago has no similar issues yet. The issue stays stale, so it is rebuilt again.
      built.push({
        issue,
        wanted: wanted - (indexed ? 0 : 1),
        announce,
        queueAlerts: project ? await prepareAlerts(context, project, rebuilt) : null,
        json: json.text,
        text: text.text,
        source,
        linked: {
          linked_text: linked.length > 0 ? buildEssence(allFacts, Date.now()).text.text : null,
          linked_projects: linked.length > 0 ? JSON.stringify(linked) : null,
        },
        causes: findings.causes,
        listing,
      });
    } catch (error) {
      if (store.engine.isOutage(error)) throw error;
      await failWork(context, 'rebuild', issue.id, error);
    }
  }
  await store.write(
    built.map(({ issue }) => issue.project_id),
    async (trx) => {
      for (const essence of built) await save(trx, essence);
      // An event may be the first sign of a new release, or of a head that has moved.
      await markVocabularies(
        trx,
        built.map(({ issue }) => issue.project_id),
      );
    },
  );
  return [...left];
}

/** After an upgrade, old issues get what the new builder can do. */
export async function markOutdated(store: Store): Promise<void> {
  await store.db
    .updateTable('essences')
    .set({ wanted: sql`wanted + 1`, due_at: Date.now() })
    .where('builder', '<', BUILDER_VERSION)
    .where('due_at', 'is', null)
    .where('error', 'is', null)
    .execute();
}

/** Gives those of the ids that there was time for. Features are found before the lock is taken. */
async function indexNewPins({ store }: Context, issueIds: number[]): Promise<number[]> {
  const unindexed = (db: Db, ids: number[]) =>
    issuesWithSlug(db)
      .innerJoin('pins', 'pins.issue_id', 'issues.id')
      .where('issues.id', 'in', ids)
      .where('indexed', '=', 0)
      .orderBy('issues.id')
      .execute();
  const waiting = new Map((await unindexed(store.db, issueIds)).map((issue) => [issue.id, issue]));
  if (waiting.size === 0) return issueIds;

  const found = new Map<number, { eventId: string; features: string[] }>();
  const reached: number[] = [];
  const mayStart = startTurn();
  for (const id of issueIds) {
    const issue = waiting.get(id);
    if (issue && !mayStart()) continue;
    reached.push(id);
    if (issue)
      found.set(id, { eventId: issue.pin_event_id, features: featuresOf(await readPinned(store.db, issue)) });
  }
  if (found.size === 0) return reached;

  await store.write(
    [...waiting.values()].map(({ project_id }) => project_id),
    async (trx) => {
      for (const issue of await unindexed(trx, [...found.keys()])) {
        const { eventId, features = [] } = found.get(issue.id) ?? {};
        if (eventId !== issue.pin_event_id) continue;
        await indexSimilar(trx, issue, features);
        await changeFacts(trx, showing.nothing, (facts) =>
          facts.updateTable('pins').set({ indexed: 1 }).where('issue_id', '=', issue.id).execute(),
        );
      }
    },
  );
  return reached;
}

async function save(
  trx: Db,
  { issue, wanted, announce, queueAlerts, json, text, source, linked, causes, listing }: Built,
): Promise<void> {
  const essence = trx.updateTable('essences').where('issue_id', '=', issue.id);
  const saved = await essence
    .set({
      json,
      text,
      source,
      ...linked,
      built: wanted,
      attempts: 0,
      error: null,
      builder: BUILDER_VERSION,
      due_at: sql`case when wanted > ${wanted} then cast(${Date.now()} as bigint) end`,
    })
    // A slow build must not overwrite a newer one.
    .where('built', '<=', wanted)
    .returning('announce')
    .executeTakeFirst();
  if (!saved) return;
  await saveCauses(trx, issue.id, causes);
  await indexWords(trx, issue, listing.search ?? String(issue.search));

  if (Object.entries(listing).some(([column, value]) => issue[column as keyof Issue] !== value)) {
    await changeFacts(trx, showing.nothing, (facts) =>
      facts
        .updateTable('issues')
        .set(listing)
        .where('id', '=', issue.id)
        .where('pin_event_id', '=', issue.pin_event_id)
        .execute(),
    );
  }
  const announced = announce !== null && saved.announce === announce;
  if (announced) await essence.set({ announce: null }).execute();
  await queueAlerts?.(trx, announced);
}
