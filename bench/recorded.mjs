// The recorded SDK traffic that the tests also use.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decompress, envelopeFromStore, parseEncoding, parseEnvelope } from '../dist/envelope/index.js';

export const CAPTURES = join(import.meta.dirname, '../test/fixtures/captures');
export const captureNames = readdirSync(CAPTURES).filter((name) => !name.endsWith('.md'));

export async function envelopesOf(name) {
  const requests = readFileSync(join(CAPTURES, name, 'requests.jsonl'), 'utf8')
    .trim()
    .split('\n');
  return Promise.all(
    requests.map(async (line) => {
      const { url, headers, bodyBase64 } = JSON.parse(line);
      const bytes = await decompress(
        Buffer.from(bodyBase64, 'base64'),
        parseEncoding(headers['content-encoding']),
        2 ** 24,
      );
      return url.includes('/store/') ? envelopeFromStore(bytes, 2 ** 24) : parseEnvelope(bytes);
    }),
  );
}

export function eventsIn(envelopes) {
  const items = envelopes.flatMap(({ items }) => items).filter(({ headers }) => headers.type === 'event');
  return items.map(({ payload }) => JSON.parse(Buffer.from(payload)));
}
