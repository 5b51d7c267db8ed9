import { faultFrame } from '../../../essence/model/stack.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { refineEvent } from '../../event/refine/index.ts';
import { awaitedBy } from '../../symbolicate/index.ts';
import type { GroupingKeys } from '../grouping/index.ts';
import { groupingKeys } from '../grouping/index.ts';
import type { PackedEvent } from '../stored/events.ts';
import { packEvent, shareStack } from '../stored/events.ts';
import type { Profile } from '../tallies/profile.ts';
import { profileOf } from '../tallies/profile.ts';
import { type Report, reportOf } from './copies.ts';
import type { Headline } from './headline.ts';

/** An event with the costly parts of storing it already done, so that the transaction stays short. */
export interface Occurrence {
  /** Only what filing it takes. A batch of whole events would be copied by every garbage collection. */
  event: Pick<ErrorEvent, 'id' | 'at' | 'release' | 'trace'>;
  packed: PackedEvent;
  keys: GroupingKeys;
  profile: Profile;
  report: Report;
  receivedAt: number;
  /** Whether a symbolicator resolved its fault frame. */
  mapped: boolean;
  /** The uploads that would symbolicate more of it. */
  awaited: string[];
  /** How it would name its issue. Only an event that may become the pinned one needs this, since the guard is slow. */
  headline?: Headline;
}

/** `event` is refined. */
export function occurrenceOf(
  event: ErrorEvent,
  receivedAt: number,
  packed: PackedEvent,
  awaited = awaitedBy(event),
): Occurrence {
  const { id, at, release, trace } = event;
  const mapped = faultFrame(event.exceptions[0])?.symbolicated === true;
  return {
    event: { id, at, release, trace },
    packed,
    keys: groupingKeys(event),
    profile: profileOf(event),
    report: reportOf(event),
    receivedAt,
    mapped,
    awaited,
  };
}

/** For an event that has been scrubbed and symbolicated. It shares its stack if `shares` says so. */
export function toOccurrence(unrefined: ErrorEvent, receivedAt: number, shares = false): Occurrence {
  const event = refineEvent(unrefined);
  return occurrenceOf(event, receivedAt, packEvent(event, shares ? shareStack(event) : undefined));
}
