import { name, object } from '../../event/loose.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { isOnServer, type Traits, traitsOf, valuesOf } from '../../event/traits.ts';
import type { Row } from '../../store/schema.ts';
import { MINUTE } from '../../time.ts';
import { packTraits, visitorOf } from './visitors.ts';

/** A page keeps its trace for as long as it is open, so a server's error from longer ago is taken to be another matter. */
export const LONGEST_ECHO_DELAY = 2 * MINUTE;

/** What the tallies need of an event. */
export interface Profile {
  eventId: string;
  at: number;
  environment: string;
  release: string | null;
  userKey: string | null;
  /** Whether it is a browser's, and names debug ids. */
  debugIds: boolean;
  values: Traits;
  visitor: number;
  /** Packed. */
  traits: string;
  /** Its user and its place in a trace, as the `events` table holds it. */
  columns: Pick<Row<'events'>, 'user_hash' | 'trace_id' | 'span_id' | 'parent_span_id' | 'on_server'>;
}

export function profileOf(event: ErrorEvent): Profile {
  const { id: eventId, at, environment, release, userKey, trace, contexts } = event;
  const [traits, onServer] = [traitsOf(event), isOnServer(event)];
  return {
    eventId,
    at,
    environment,
    release,
    userKey,
    debugIds: !onServer && (event.images?.length ?? 0) > 0,
    values: valuesOf(event, traits),
    visitor: visitorOf(userKey ?? trace?.traceId ?? eventId),
    traits: packTraits(traits),
    columns: {
      user_hash: userKey ?? '',
      trace_id: trace?.traceId ?? null,
      span_id: trace?.spanId ?? null,
      parent_span_id: name(object(contexts.trace)?.parent_span_id, 16)?.toLowerCase() ?? null,
      on_server: onServer ? 1 : 0,
    },
  };
}
