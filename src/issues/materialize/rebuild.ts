import { sql } from 'kysely';
import { actionability, BUILDER_VERSION, buildEssence } from '../../../essence/index.ts';
import type { Context } from '../../context.ts';
import { queueWebhook } from '../../forward/webhook.ts';
import { pack, unpack } from '../../store/blob.ts';
import { changeFacts, showing } from '../../store/stale.ts';
import type { Db, Store } from '../../store/store.ts';
import type { Announcement } from '../../store/tables.ts';
import { type Issue, issuesWithSlug } from '../ids.ts';
import { type Headline, headlineOf } from '../record/headline.ts';
import { gatherFacts, originOf, readPinned } from './facts.ts';
import { indexSimilar } from './similar.ts';

const ESSENCES_PER_PASS = 50;

interface Built {
  issue: Issue;
  /** How often the issue had been marked stale when its facts were read. */
  wanted: number;
  announce: Announcement | null;
  json: string;
  text: string;
  source: Buffer | null;
  listing: Partial<Headline> & { actionability: number };
}

/** Rebuilds the essences that have been stale longest, and gives how many there were. */
export async function rebuildStale(context: Context): Promise<number> {
  const { store } = context;
  const due = (db: Db) =>
    db
      .selectFrom('essences')
      .select('issue_id')
      .where('due_at', '<=', Date.now())
      .orderBy('due_at')
      .limit(ESSENCES_PER_PASS);
  if (!(await due(store.db).executeTakeFirst())) return 0;

  const claimed = await store.write([], async (trx) => {
    const ids = (await due(trx).modifyEnd(store.skipLocked).execute()).map(({ issue_id }) => issue_id);
    if (ids.length > 0)
      await trx
        .updateTable('essences')
        .set({ due_at: Date.now() + store.timings.lease })
        .where('issue_id', 'in', ids)
        .execute();
    return ids;
  });
  if (claimed.length > 0) await rebuild(context, claimed);
  return claimed.length;
}

/** Builds and stores these issues' essences now. */
export async function rebuild(context: Context, issueIds: number[]): Promise<void> {
  const { store, log } = context;
  await indexNewPins(store, issueIds);

  // `wanted` is read before any other fact, so that an issue which changes during its build stays stale.
  const issues = await issuesWithSlug(store.db)
    .innerJoin('essences', 'essences.issue_id', 'issues.id')
    .innerJoin('pins', 'pins.issue_id', 'issues.id')
    .select(['wanted', 'builder', 'announce', 'indexed', 'pins.data'])
    .where('issues.id', 'in', issueIds)
    .execute();

  const built: Built[] = [];
  for (const { wanted, builder, announce, indexed, data, ...issue } of issues) {
    try {
      const origin = await originOf(context, issue, unpack(data));
      const facts = await gatherFacts(store.db, issue, origin);
      const { json, text } = buildEssence(facts, Date.now());
      const outdated = builder !== 0 && builder !== BUILDER_VERSION;
      const listing = {
        ...(issue.repo || outdated ? headlineOf(origin.event) : {}),
        actionability: Math.round(actionability(facts) * 100),
      };
      const source = issue.repo ? pack(origin) : null;
      // A pin that moved a moment ago has no similar issues yet. The issue stays stale, so it is rebuilt again.
      built.push({
        issue,
        wanted: wanted - (indexed ? 0 : 1),
        announce,
        json: json.text,
        text: text.text,
        source,
        listing,
      });
    } catch (error) {
      if (store.engine.isOutage(error)) throw error;
      log.error({ err: error, issueId: issue.id }, 'An essence could not be built. It will be tried again.');
    }
  }
  await store.write(
    built.map(({ issue }) => issue.project_id),
    async (trx) => {
      for (const essence of built) await save(trx, essence);
    },
  );
}

/** After an upgrade, old issues get what the new builder can do. */
export async function markOutdated(store: Store): Promise<void> {
  await store.db
    .updateTable('essences')
    .set({ wanted: sql`wanted + 1`, due_at: Date.now() })
    .where('builder', '<', BUILDER_VERSION)
    .where('due_at', 'is', null)
    .execute();
}

async function indexNewPins(store: Store, issueIds: number[]): Promise<void> {
  const unindexed = (db: Db, ids: number[]) =>
    issuesWithSlug(db)
      .innerJoin('pins', 'pins.issue_id', 'issues.id')
      .where('issues.id', 'in', ids)
      .where('indexed', '=', 0)
      .orderBy('issues.id')
      .execute();
  const waiting = await unindexed(store.db, issueIds);
  if (waiting.length === 0) return;

  const ids = waiting.map(({ id }) => id);
  await store.write(
    waiting.map(({ project_id }) => project_id),
    async (trx) => {
      for (const issue of await unindexed(trx, ids))
        await indexSimilar(trx, issue, await readPinned(trx, issue));
      await changeFacts(trx, showing.nothing, (facts) =>
        facts.updateTable('pins').set({ indexed: 1 }).where('issue_id', 'in', ids).execute(),
      );
    },
  );
}

async function save(trx: Db, { issue, wanted, announce, json, text, source, listing }: Built): Promise<void> {
  const essence = trx.updateTable('essences').where('issue_id', '=', issue.id);
  const saved = await essence
    .set({
      json,
      text,
      source,
      built: wanted,
      builder: BUILDER_VERSION,
      due_at: sql`case when wanted > ${wanted} then cast(${Date.now()} as bigint) end`,
    })
    // A slow build must not overwrite a newer one.
    .where('built', '<=', wanted)
    .returning('announce')
    .executeTakeFirst();
  if (!saved) return;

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
  if (announce && saved.announce === announce) {
    await essence.set({ announce: null }).execute();
    if (issue.webhook_url) await queueWebhook(trx, issue.project_id, announce, json);
  }
}
