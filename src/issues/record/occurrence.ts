import { faultFrame } from '../../../essence/index.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { refineEvent } from '../../event/refine/index.ts';
import { awaitedBy } from '../../symbolicate/index.ts';
import { type GroupingKeys, groupingKeys, type Version1Text } from '../grouping/index.ts';
import { type PackedEvent, packEvent, type SharedStack, shareStack } from '../stored-events.ts';
import type { Headline } from './headline.ts';
import { type TallyValues, tallyValues } from './tallies.ts';

/** An event with the costly parts of storing it already done, so that the transaction stays short. */
export interface Occurrence {
  /** Only what filing it takes. A batch of whole events would be copied by every garbage collection. */
  event: Pick<ErrorEvent, 'id' | 'at' | 'release' | 'trace'>;
  packed: PackedEvent;
  keys: GroupingKeys;
  tallies: TallyValues;
  receivedAt: number;
  /** Whether a symbolicator resolved its fault frame. */
  mapped: boolean;
  /** The uploads that would symbolicate more of it. */
  awaited: string[];
  /** How it would name its issue. Only an event that may become the pinned one needs this, since the guard is slow. */
  headline?: Headline;
}

/** An event under its issue. */
export interface Filed extends Occurrence {
  issueId: number;
}

/** What follows from an event's exceptions. Other events may share it, so nothing may change it but `shared`. */
export interface Failure extends Pick<Occurrence, 'keys' | 'mapped' | 'awaited'> {
  /** Refined. */
  event: ErrorEvent;
  shared?: SharedStack;
}

/** `unrefined` has been scrubbed and symbolicated. */
export function failureOf(unrefined: ErrorEvent, earlier?: Version1Text): Failure {
  const event = refineEvent(unrefined);
  return {
    event,
    keys: groupingKeys(event, unrefined, earlier),
    mapped: faultFrame(event.exceptions[0])?.symbolicated === true,
    awaited: awaitedBy(event),
  };
}

/** `event` has the exceptions and threads of `failure`. */
export function occurrenceOf(event: ErrorEvent, failure: Failure, receivedAt: number): Occurrence {
  const { id, at, release, trace } = event;
  const { keys, mapped, awaited } = failure;
  failure.shared ??= shareStack(event);
  const packed = packEvent(event, failure.shared);
  return {
    event: { id, at, release, trace },
    packed,
    keys,
    tallies: tallyValues(event),
    receivedAt,
    mapped,
    awaited,
  };
}

export function toOccurrence(unrefined: ErrorEvent, receivedAt: number): Occurrence {
  const failure = failureOf(unrefined);
  return occurrenceOf(failure.event, failure, receivedAt);
}
