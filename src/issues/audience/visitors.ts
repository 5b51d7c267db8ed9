// A visitor is a user or, where none is named, a trace or a session. A sample of visitors keeps those with the lowest
// hashes. So it is uniform, holds each visitor once, can be merged with another, and is seldom written once it is full.
import { hash } from 'node:crypto';
import type { Traits } from '../../event/traits.ts';
import { changeFacts, showing } from '../../store/stale.ts';
import type { Db } from '../../store/store.ts';
import { DAY } from '../../time.ts';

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
  await changeFacts(trx, showing.baseline(projectId, LEAST_VISITORS, Date.now() - 2 * DAY), async () => {});
}

/** Removes a user from what `takeFromTallies` does not reach: the project's traffic, and events that have expired. */
export async function forgetVisitor(trx: Db, projectId: number, userKey: string): Promise<void> {
  const visitor = visitorOf(userKey);
  for (const table of ['traffic', 'issue_visitors'] as const)
    await trx.deleteFrom(table).where('project_id', '=', projectId).where('visitor', '=', visitor).execute();
}
