import { faultFrame } from '../../../essence/index.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { pack } from '../../store/blob.ts';
import { awaitedBy } from '../../symbolicate/javascript/index.ts';
import { groupingHashes } from '../grouping/index.ts';

/** An event with the costly parts of storing it already done, so that the transaction stays short. */
export interface Occurrence {
  /** Only what filing it takes. A batch of whole events would be copied by every garbage collection. */
  event: Pick<ErrorEvent, 'id' | 'at' | 'release' | 'environment' | 'userKey' | 'trace'>;
  packed: Buffer;
  hashes: string[];
  receivedAt: number;
  /** Whether a source map resolved its fault frame. */
  mapped: boolean;
  /** The debug ids and release whose upload would map more of it. */
  awaited: string[];
}

export function toOccurrence(event: ErrorEvent, receivedAt: number): Occurrence {
  const { id, at, release, environment, userKey, trace } = event;
  return {
    event: { id, at, release, environment, userKey, trace },
    packed: pack(event),
    hashes: groupingHashes(event),
    receivedAt,
    mapped: faultFrame(event.exceptions[0])?.symbolicated === true,
    awaited: awaitedBy(event),
  };
}
