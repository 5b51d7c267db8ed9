import { name, object } from '../../event/loose.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { isOnServer, type Traits, traitsOf, valuesOf } from '../../event/traits.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { packTraits, visitorOf } from './visitors.ts';

/** What the tallies of an issue's audience need of an event. */
export interface Profile {
  eventId: string;
  at: number;
  environment: string;
  release: string | null;
  userKey: string | null;
  values: Traits;
  visitor: number;
  /** Packed. */
  traits: string;
  /** Its place in a trace, as the `events` table holds it. */
  columns: Pick<Row<'events'>, 'tallied' | 'trace_id' | 'span_id' | 'parent_span_id' | 'on_server'>;
}

type TalliedIssue = Pick<Row<'issues'>, 'id' | 'project_id' | 'events' | 'users' | 'visitor_cutoff'>;

/** Events under their issue. */
export interface Batch {
  issue: TalliedIssue;
  profiles: Profile[];
  /** Users of whom it is known that the issue never had them before. It saves looking them up. */
  newUsers?: { has(userKey: string): boolean };
}

/** One way of tallying events. Each function runs in a transaction that holds the project's lock. */
export interface AudienceTally {
  tables: ('issue_values' | 'issue_visitors' | 'issue_scopes' | 'issue_scope_users')[];
  add(trx: Db, batches: Batch[]): Promise<void>;
  /** It may take more than these events alone gave: `restore` brings that back. */
  take(trx: Db, issueId: number, profiles: Profile[]): Promise<void>;
  /** Is given the events that stayed after others were taken. They are counted already. */
  restore(trx: Db, batch: Batch): Promise<void>;
  merge(trx: Db, fromId: number, intoId: number): Promise<void>;
  /** Cuts an issue's rows back to the tally's cap. */
  trim(trx: Db, issueId: number): Promise<void>;
}

export function profileOf(event: ErrorEvent): Profile {
  const { id: eventId, at, environment, release, userKey, trace, contexts } = event;
  const traits = traitsOf(event);
  return {
    eventId,
    at,
    environment,
    release,
    userKey,
    values: valuesOf(event, traits),
    visitor: visitorOf(userKey ?? trace?.traceId ?? eventId),
    traits: packTraits(traits),
    columns: {
      tallied: 1,
      trace_id: trace?.traceId ?? null,
      span_id: trace?.spanId ?? null,
      parent_span_id: name(object(contexts.trace)?.parent_span_id, 16)?.toLowerCase() ?? null,
      on_server: isOnServer(event) ? 1 : 0,
    },
  };
}
