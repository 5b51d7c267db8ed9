// An issue's essence is built from one of its events, the pinned one. This decides which.

import { enqueue, URGENT } from '../../jobs/queue.ts';
import { stageOf } from '../../releases/environment-names.ts';
import { compareReleases } from '../../releases/order.ts';
import type { Release } from '../../releases/releases.ts';
import { findReleases } from '../../releases/releases.ts';
import type { Db } from '../../store/dialect.ts';
import { openMatcher } from '../grouping/match.ts';
import { packWhole, unpackEvent, wholeOf } from '../stored/events.ts';
import type { IssueRow } from '../stored/ids.ts';
import { updateIssue } from '../stored/write.ts';
import type { Headline } from './headline.ts';
import { headlineOf } from './headline.ts';
import type { Occurrence } from './occurrence.ts';

export type Pin = Headline &
  Pick<
    IssueRow,
    'pin_mapped' | 'pin_stage' | 'pin_event_id' | 'pin_release_id' | 'pin_trace_id' | 'pin_user_hash'
  >;

/** Decides for a batch of one project's events, and reads each release once. */
export interface PinRules {
  pinOf(occurrence: Occurrence): Pin;
  /** The pin that an event would make, if it may take over from `current`. */
  replacing(current: Pin, occurrence: Occurrence, regressed?: boolean): Promise<Pin | null>;
}

/** `releases` has those that the events name. */
export function pinRules(db: Db, releases: Map<string, Release>): PinRules {
  const pinned = new Map<number, Release | undefined>();

  async function isNewerRelease(release: Release | undefined, { pin_release_id: id }: Pin): Promise<boolean> {
    if (!release?.registered || release.id === id) return false;
    if (id === null) return true;
    if (!pinned.has(id))
      pinned.set(id, await db.selectFrom('releases').selectAll().where('id', '=', id).executeTakeFirst());
    const other = pinned.get(id);
    return !other || compareReleases(release, other) > 0;
  }

  function pinOf(occurrence: Occurrence): Pin {
    const { event, mapped, profile } = withHeadline(occurrence);
    return {
      ...(occurrence.headline as Headline),
      pin_mapped: mapped ? 1 : 0,
      pin_stage: stageOf(profile.environment),
      pin_event_id: event.id,
      pin_release_id: releases.get(event.release ?? '')?.id ?? null,
      pin_trace_id: event.trace?.traceId ?? null,
      pin_user_hash: profile.userKey,
    };
  }

  return {
    pinOf,
    // A forger can copy a real issue's stack, so a later event needs a reason that a sender cannot make up, or can give
    // only once. The guard runs only when there is one.
    async replacing(current, occurrence, regressed = false) {
      const { mapped, event, profile } = occurrence;
      const nearer = stageOf(profile.environment) - current.pin_stage;
      // A build whose maps are still to come would make the essence worse.
      const isBetter = async (): Promise<boolean> =>
        mapped === Boolean(current.pin_mapped)
          ? isNewerRelease(releases.get(event.release ?? ''), current)
          : mapped;
      const entitled = regressed || nearer > 0 || (nearer === 0 && (await isBetter()));
      if (!entitled && current.pin_clean) return null;
      const pin = pinOf(occurrence);
      return pin.pin_clean || (entitled && !current.pin_clean) ? pin : null;
    },
  };
}

export async function readPinRules(db: Db, projectId: number, occurrences: Occurrence[]): Promise<PinRules> {
  return pinRules(
    db,
    await findReleases(
      db,
      projectId,
      occurrences.map(({ event }) => event.release),
    ),
  );
}

/** Does the slow part of pinning an event: the guard, and packing it whole. */
export function withHeadline(occurrence: Occurrence): Occurrence {
  if (occurrence.headline) return occurrence;
  const whole = unpackEvent(occurrence.packed);
  occurrence.headline = headlineOf(whole);
  if (occurrence.packed.frames) occurrence.packed = packWhole(whole);
  return occurrence;
}

/** `trx` must hold the project's lock. */
export async function movePin(trx: Db, issue: IssueRow, pin: Pin, occurrence: Occurrence): Promise<void> {
  await updateIssue(trx, issue.id, pin);
  await savePinned(trx, Object.assign(issue, pin), occurrence);
}

export async function savePinned(
  trx: Db,
  { id, project_id }: IssueRow,
  { packed }: Occurrence,
): Promise<void> {
  const copy = { indexed: 0 as const, data: wholeOf(packed) };
  await trx
    .insertInto('pins')
    .values({ issue_id: id, ...copy })
    .onConflict((row) => row.column('issue_id').doUpdateSet(copy))
    .execute();
  await enqueue(trx, 'analyse', project_id, [id], URGENT);
}

/**
 * Gives a headline to each event that may become a pinned one. This runs before the project's lock is taken: a sender
 * can make the guard slow, and on SQLite every acknowledgement waits for that lock.
 * It does the first `least` of them, goes on until `deadline`, and gives how many it did.
 */
export async function headlineCandidates(
  db: Db,
  projectId: number,
  occurrences: Occurrence[],
  { least, deadline } = { least: 0, deadline: Infinity },
): Promise<number> {
  const matcher = await openMatcher(
    db,
    projectId,
    occurrences.map(({ keys }) => keys),
  );
  const rules = await readPinRules(db, projectId, occurrences);
  const pins = new Map<number, Pin>();

  for (const [index, occurrence] of occurrences.entries()) {
    if (index >= least && performance.now() > deadline) return index;
    // An issue that this batch will open has no id yet, so a negative one stands for it.
    const id = matcher.find(occurrence.keys) ?? -1 - index;
    matcher.learn(occurrence.keys, id);
    const current = pins.get(id) ?? (id < 0 ? undefined : await matcher.read(id));
    pins.set(
      id,
      current ? ((await rules.replacing(current, occurrence)) ?? current) : rules.pinOf(occurrence),
    );
  }
  return occurrences.length;
}
