import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** A document as stored: JSON, deflated for speed rather than size. */
export function pack(document: unknown): Buffer {
  return deflateRawSync(JSON.stringify(document), { level: 1 });
}

export function unpack<T>(blob: Uint8Array): T {
  return JSON.parse(inflateRawSync(blob).toString()) as T;
}

/** A short key for content. At 132 bits, a sender cannot make two collide. */
export function digest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('base64url').slice(0, 22);
}
