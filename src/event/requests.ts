// Root spans, counted as the requests that a release served.
import { correctedTime } from './clock.ts';
import { type Loose, name, object, time, values } from './loose.ts';
import type { Arrival } from './model.ts';

export interface RequestCount {
  release: string | null;
  environment: string;
  at: number;
  requests: number;
}

export function transactionRequests(payload: Loose, arrival: Arrival): RequestCount[] {
  return [request(payload.release, payload.environment, payload.timestamp, arrival)];
}

/** From a container of streamed spans. */
export function spanRequests(payload: Loose, arrival: Arrival): RequestCount[] {
  return values(payload.items)
    .filter((span) => span.is_segment === true)
    .map(({ attributes, start_timestamp }) => {
      const read = (key: string): unknown => object(object(attributes)?.[key])?.value;
      return request(read('sentry.release'), read('sentry.environment'), start_timestamp, arrival);
    });
}

function request(release: unknown, environment: unknown, timestamp: unknown, arrival: Arrival): RequestCount {
  return {
    release: name(release),
    environment: name(environment) ?? 'production',
    at: correctedTime(time(timestamp), arrival),
    requests: 1,
  };
}
