import type { Generated } from 'kysely';

/** The columns of work on an issue that is tried a few times and then parked. */
export interface Retried {
  /** Tries since the last that succeeded. */
  attempts: Generated<number>;
  /** Set while it is parked. */
  error: Generated<string | null>;
}

export interface LimitTables {
  /** Events that went early, to make room or at their user's wish. One that is sent again is still a repeat. */
  deleted_events: { project_id: number; event_id: string; received_at: number };
  /** Apps may go on sending to these, so no project can take one. A deleted project's may go to a new project. */
  revoked_keys: { public_key: string; for_good: 0 | 1 };
  /** The counters of deleted projects, so that a total never falls. */
  past_counters: { name: string; count: number };
}
