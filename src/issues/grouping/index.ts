import type { ErrorEvent } from '../../event/model.ts';
import { digest } from '../../store/blob.ts';
import type { Identity } from './identity.ts';
import { identityOf } from './identity.ts';

/** Raise it with any change to what `identityOf` makes of an event. The `rekey` jobs then give each issue today's keys. */
export const GROUPING_VERSION = 3;

/** Stored hashes begin with this. It does not follow the version, so a key that a change leaves alone stays valid. */
const HASH_PREFIX = '2:';

/** What an event is matched to an issue by. */
export interface GroupingKeys extends Identity {
  /** Of the whole identity, so that an event which is like an earlier one needs only a look-up. */
  hash: string;
}

/** `event` is refined. */
export function groupingKeys(event: ErrorEvent): GroupingKeys {
  const identity = identityOf(event);
  return { ...identity, hash: HASH_PREFIX + digest(JSON.stringify(identity)) };
}
