// A visitor is a user or, where none is named, a trace or a session. A sample of visitors keeps those with the lowest
// hashes. So it is uniform, holds each visitor once, can be merged with another, and is seldom written once it is full.

import { hash } from 'node:crypto';
import { sql } from 'kysely';
import type { Traits } from '../../event/traits.ts';
import { enqueueIssues } from '../../jobs/queue.ts';
import { isActive } from '../../jobs/reanalyse.ts';
import type { Db } from '../../store/store.ts';

/** Fewer visitors than this set nothing apart, however rare their values are. */
export const LEAST_VISITORS = 3;
const MOST_TRAITS = 64;
const VALUE_LENGTH = 64;
/** Tags that describe the failure or its place, and not who met it. */
const ABOUT_THE_FAILURE = new Set(
  'release dist environment transaction url user level logger handled mechanism'.split(' '),
);

/** `identity` is a user's salted hash, or the id that stands for a visitor without one. */
export function visitorOf(identity: string): number {
  return Number.parseInt(hash('md5', identity).slice(0, 12), 16);
}

export function packTraits(traits: Iterable<[string, string]>): string {
  const kept = [...traits].filter(
    ([key, value]) => value.length <= VALUE_LENGTH && !ABOUT_THE_FAILURE.has(key),
  );
  return JSON.stringify(kept.slice(0, MOST_TRAITS));
}

export const NO_TRAITS = packTraits([]);

export function unpackTraits(packed: string): Traits {
  return new Map(JSON.parse(packed) as [string, string][]);
}

/** Each time that a baseline has grown by a tenth, the project's active issues are compared with it again. */
export async function baselineGrew(trx: Db, projectId: number, from: number, to: number): Promise<void> {
  const step = (size: number): number => Math.floor(Math.log(size + 1) / Math.log(1.1));
  if (step(from) === step(to)) return;
  await enqueueIssues(trx, 'compare', sql`${isActive(projectId)} and events >= ${LEAST_VISITORS}`);
}

/** How many rows a comparison reads of the traffic, and of the other issues' samples. */
export const BASELINE_VISITORS = 1000;

/** An issue's visitors are part of the baseline of its project's other issues. */
export async function visitorsAdded(trx: Db, projectId: number, added: number): Promise<void> {
  if (added === 0) return;
  const baseline = trx.selectFrom('issue_visitors').select('visitor').where('project_id', '=', projectId);
  const { size } = await trx
    .selectFrom(baseline.limit(BASELINE_VISITORS + added).as('baseline'))
    .select(({ fn }) => fn.countAll<number>().as('size'))
    .executeTakeFirstOrThrow();
  if (size - added < BASELINE_VISITORS) await baselineGrew(trx, projectId, size - added, size);
}
