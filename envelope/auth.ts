import { parseDsn } from './dsn.ts';
import type { Envelope } from './envelope.ts';
import { EnvelopeError } from './error.ts';

/** The places where a request can carry its public key. */
export interface KeyCarriers {
  sentryAuth?: string;
  authorization?: string;
  /** The `sentry_key` query parameter, which may be repeated. */
  query?: string | string[];
}

/** The public key that a request states outside its body, if any. Carriers may repeat it, but not differ. */
export function keyFromRequest({ sentryAuth, authorization, query = [] }: KeyCarriers): string | null {
  const stated = [sentryAuth, authorization].map(keyFromSentryHeader).concat(query);
  const keys = new Set(stated.filter(Boolean));
  if (keys.size > 1) {
    throw new EnvelopeError(401, 'multiple authorization payloads detected', 'they name different keys');
  }
  return [...keys][0] ?? null;
}

/**
 * The key that an envelope is sent under: the request's, else that of the envelope's own `dsn` (a tunnel), else a
 * Basic user name. Basic comes last because a tunnelled request may carry the app's own login.
 */
export function resolveKey(carriers: KeyCarriers, { headers }: Envelope): string {
  const requestKey = keyFromRequest(carriers);
  const dsnKey = typeof headers.dsn === 'string' ? parseDsn(headers.dsn)?.publicKey : undefined;
  if (requestKey && dsnKey && requestKey !== dsnKey) {
    throw new EnvelopeError(400, 'invalid event envelope', "its dsn has another key than the request's");
  }
  const key = requestKey ?? dsnKey ?? keyFromBasic(carriers.authorization);
  if (key) return key;
  throw new EnvelopeError(
    401,
    'missing authorization information',
    "pass the DSN's public key in X-Sentry-Auth, as ?sentry_key=, or in the envelope header's dsn",
  );
}

function keyFromSentryHeader(header = ''): string | undefined {
  return /^sentry\s/i.test(header) ? /[\s,]sentry_key\s*=\s*"?([^\s,"]+)/.exec(header)?.[1] : undefined;
}

function keyFromBasic(header = ''): string | undefined {
  const encoded = /^basic\s+(\S+)/i.exec(header)?.[1] ?? '';
  return /^([^:]+):/.exec(Buffer.from(encoded, 'base64').toString())?.[1];
}
