// The routes older than envelopes. Each body is wrapped in an envelope, with its JSON untouched.
import { decompress } from './encoding.ts';
import type { Envelope } from './envelope.ts';
import { EnvelopeError } from './error.ts';
import { skimJson } from './skim.ts';

/** Wraps the body of a `/store/` request: one JSON event, which raven clients send in base64 and zlib. */
export async function envelopeFromStore(body: Buffer, limit: number): Promise<Envelope> {
  if (body.length === 0) throw new EnvelopeError(400, 'empty request body');

  const payload = /^[A-Za-z0-9+/]{4}/.test(body.toString('latin1', 0, 4)) ? await unwrap(body, limit) : body;
  const event = skimJson(payload, 'type');
  if (event?.kind !== 'object')
    throw new EnvelopeError(400, 'invalid JSON data', 'the body is not one JSON object');
  const type = event.field === 'transaction' ? 'transaction' : 'event';
  return { headers: {}, items: [{ headers: { type }, payload }] };
}

/** Wraps a browser's security report. `labels` are the `sentry_release` and `sentry_environment` of its URL. */
export function envelopeFromSecurityReport(
  body: Buffer,
  labels: { sentry_release?: string; sentry_environment?: string },
): Envelope {
  if (!skimJson(body)) {
    throw new EnvelopeError(400, 'invalid security report', 'the body is not a JSON object or array');
  }
  return { headers: {}, items: [{ headers: { type: 'raw_security', ...labels }, payload: body }] };
}

async function unwrap(body: Buffer, limit: number): Promise<Buffer> {
  const decoded = Buffer.from(body.toString('latin1'), 'base64');
  const isZlib = decoded[0] === 0x78;
  return isZlib ? decompress(decoded, 'deflate', limit) : decoded;
}
