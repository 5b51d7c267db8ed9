// Fetches from Sentry the source maps that issues wait for.

import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { sql } from 'kysely';
import { z } from 'zod';
import { assemble } from '../artifacts/assemble.ts';
import { linkBundle } from '../artifacts/bundles.ts';
import { CHUNK_BYTES, storeChunk } from '../artifacts/chunks.ts';
import { MAX_BUNDLE_BYTES } from '../artifacts/limits.ts';
import { queueRegroupings } from '../issues/stored/waits.ts';
import type { Progress } from '../jobs/job.ts';
import { MiB } from '../settings.ts';
import { DAY, HOUR, MINUTE } from '../time.ts';
import { fetchJson, fetchStream, SentryTrouble } from './api.ts';
import { nextTurn } from './bridges.ts';
import type { Bridge } from './issues.ts';

/** A sender chooses the ids. One bundle usually answers all those of a build. */
const IDS_PER_HOUR = 50;
/** How long an id is left alone after each time that it was asked for. A build may upload after it deploys. */
const WAITS = [5 * MINUTE, HOUR, DAY];
const REMEMBERED_FOR = 7 * DAY;

const LOOKUP = { of: 'project', path: 'artifact-lookup/' } as const;
const DOWNLOAD_NEEDS = "project:read or project:write, and the organization's access to debug files";
const found = z.array(z.object({ id: z.string(), type: z.string() }));

/** Asks for the next debug id, those of the largest issues first. The cursor is what went wrong with the last. */
export async function fetchNextMap(bridge: Bridge, lastFault: string | null): Promise<Progress<string>> {
  const { db } = bridge.store;
  let fault = lastFault;

  const now = Date.now();
  const asked = db.selectFrom('sentry_map_lookups').where('project_id', '=', bridge.project.id);
  const next = await db
    .selectFrom('issue_waits')
    .innerJoin('issues', 'issues.id', 'issue_id')
    .select('awaited')
    .where('issue_waits.project_id', '=', bridge.project.id)
    .where(sql<boolean>`length(awaited) = 32 and ltrim(awaited, '0123456789abcdef') = ''`)
    .where('awaited', 'not in', asked.select('debug_id').where('due_at', '>', now))
    .orderBy('events', 'desc')
    .orderBy('last_seen', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (next) {
    const recent = await asked
      .select('asked_at')
      .where('asked_at', '>', now - HOUR)
      .orderBy('asked_at')
      .execute();
    if (recent.length >= IDS_PER_HOUR) {
      const why = `${IDS_PER_HOUR} debug ids were asked for within an hour, and the others wait.`;
      throw new SentryTrouble(why, undefined, (recent[0]?.asked_at ?? now) + HOUR);
    }
    fault = (await fetchMap(bridge, next.awaited)) ?? null;
  }
  // It stays in the stats until another id goes well, and holds up none.
  return {
    cursor: fault,
    trouble: fault === null ? undefined : `source maps: ${fault}`,
    at: nextTurn(bridge, next !== undefined),
  };
}

/** Gives what went wrong, where trying again at once would not help. */
async function fetchMap(bridge: Bridge, debug_id: string): Promise<string | undefined> {
  const { store, project, access } = bridge;
  const now = Date.now();
  const asked = store.db.selectFrom('sentry_map_lookups').where('project_id', '=', project.id);
  const query = { debug_id: debug_id.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') };
  const answer = await fetchJson(access, { ...LOOKUP, query, needs: 'project:read' }, found);
  const bundle = answer?.body.find(({ type }) => type === 'bundle');
  const refusal = bundle && (await download(bridge, bundle.id));

  const tries = (await asked.select('tries').where('debug_id', '=', debug_id).executeTakeFirst())?.tries ?? 0;
  const fields = { asked_at: now, due_at: now + (WAITS[tries] ?? REMEMBERED_FOR), tries: tries + 1 };
  await store.write([], async (trx) => {
    await trx
      .deleteFrom('sentry_map_lookups')
      .where('asked_at', '<', now - REMEMBERED_FOR)
      .execute();
    await trx
      .insertInto('sentry_map_lookups')
      .values({ project_id: project.id, debug_id, ...fields })
      .onConflict((row) => row.columns(['project_id', 'debug_id']).doUpdateSet(fields))
      .execute();
  });
  return answer ? refusal : 'Sentry answered 404: it has no such project, or does not give out source maps.';
}

/** Stores a bundle as if it had been uploaded here. Gives why not, where trying again would not help. */
async function download(bridge: Bridge, id: string): Promise<string | undefined> {
  const { store, log, project, access } = bridge;
  const answer = await fetchStream(access, { ...LOOKUP, query: { download: id }, needs: DOWNLOAD_NEEDS });
  if (!answer) return undefined;

  const whole = createHash('sha1');
  const chunks: string[] = [];
  for await (const chunk of inChunks(answer.body)) {
    if (chunks.length * CHUNK_BYTES >= MAX_BUNDLE_BYTES)
      return `A bundle in Sentry is over ${MAX_BUNDLE_BYTES / MiB} MiB.`;
    const sha1 = createHash('sha1').update(chunk).digest('hex');
    await storeChunk(store.db, project.id, sha1, { data: chunk, gzipped: 0 });
    whole.update(chunk);
    chunks.push(sha1);
  }

  const upload = { uploader: project.id, checksum: whole.digest('hex'), chunks, projectIds: [project.id] };
  const result = await assemble(bridge, upload);
  if ('refusal' in result) log.warn({ project: project.slug }, result.refusal);
  if (!('bundles' in result)) return "A bundle from Sentry could not be read. The relay's log says why.";
  await store.write([project.id], async (trx) => {
    for (const bundle of result.bundles)
      if (await linkBundle(trx, bundle, '', '')) await queueRegroupings(trx, bundle, '', '');
  });
  return undefined;
}

async function* inChunks(body: Readable): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const part of body as AsyncIterable<Buffer>) {
    parts.push(part);
    size += part.length;
    if (size < CHUNK_BYTES) continue;
    yield Buffer.concat(parts);
    [parts, size] = [[], 0];
  }
  if (size > 0) yield Buffer.concat(parts);
}
