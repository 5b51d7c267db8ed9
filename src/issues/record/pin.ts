// An issue's essence is built from one of its events, the pinned one. This decides which.

import { findReleases, type Release } from '../../releases/releases.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { packWhole, unpackEvent } from '../stored-events.ts';
import { type Headline, headlineOf } from './headline.ts';
import { openMatcher } from './match.ts';
import type { Occurrence } from './occurrence.ts';

type Issue = Row<'issues'>;

export type Pin = Headline & Pick<Issue, 'pin_mapped' | 'pin_event_id' | 'pin_release_id' | 'pin_trace_id'>;

/**
 * The pin that an event would make, if it may take over from `current`. A forger can copy a real issue's stack, so a
 * later event needs a reason that a sender cannot make up. The guard runs only when there is one.
 */
export function challenge(
  current: Pin,
  occurrence: Occurrence,
  release: Release | undefined,
  regressed: boolean,
): Pin | null {
  const newerRelease = release?.registered === 1 && release.id > (current.pin_release_id ?? 0);
  const betterMapped = occurrence.mapped && !current.pin_mapped;
  // A build whose maps are still to come would make the essence worse.
  const entitled = regressed || betterMapped || (newerRelease && (occurrence.mapped || !current.pin_mapped));
  if (!entitled && current.pin_clean) return null;

  const pin = pinOf(occurrence, release);
  return pin.pin_clean || (entitled && !current.pin_clean) ? pin : null;
}

export function pinOf(occurrence: Occurrence, release: Release | undefined): Pin {
  const { event, packed, mapped } = occurrence;
  if (!occurrence.headline) {
    const whole = unpackEvent(packed);
    occurrence.headline = headlineOf(whole);
    // A pin is stored whole, and packing it here keeps that work from under the lock.
    if (packed.frames) occurrence.packed = packWhole(whole);
  }
  return {
    ...occurrence.headline,
    pin_mapped: mapped ? 1 : 0,
    pin_event_id: event.id,
    pin_release_id: release?.id ?? null,
    pin_trace_id: event.trace?.traceId ?? null,
  };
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
  const releases = await findReleases(
    db,
    projectId,
    occurrences.map(({ event }) => event.release),
  );
  const pins = new Map<number, Pin>();
  for (const [index, occurrence] of occurrences.entries()) {
    if (index >= least && performance.now() > deadline) return index;
    const { event, keys } = occurrence;
    // An issue that this batch will open has no id yet, so a negative one stands for it.
    const id = matcher.find(keys) ?? -1 - index;
    matcher.learn(keys, id);
    const stored = id < 0 || pins.has(id) ? undefined : await matcher.read(id);
    const [current, release] = [pins.get(id) ?? stored, releases.get(event.release ?? '')];
    pins.set(
      id,
      current ? (challenge(current, occurrence, release, false) ?? current) : pinOf(occurrence, release),
    );
  }
  return occurrences.length;
}
