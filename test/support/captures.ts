// Wire traffic recorded from real SDKs. test/fixtures/captures/README.md describes it.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decompress, parseEncoding, parseEnvelope, readJsonObject } from '../../envelope/index.ts';

const ROOT = join(import.meta.dirname, '../fixtures/captures');
const RECORDED_KEY = '0123456789abcdef0123456789abcdef';
const HOP_HEADERS = ['host', 'connection', 'transfer-encoding', 'content-length'];

export const captures = readdirSync(ROOT, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    name,
    artifacts: join(ROOT, name, 'artifacts'),
    expected: JSON.parse(readFileSync(join(ROOT, name, 'expected.json'), 'utf8')),
    requests: readFileSync(join(ROOT, name, 'requests.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  }));

/** Sends a capture's requests to a project, changed only in their key, and gives the statuses. */
export async function replay(capture, relayUrl, project) {
  const rekey = (text) => text.replaceAll(RECORDED_KEY, project.publicKey);
  const statuses = [];
  for (const { method, url, headers, bodyBase64 } of capture.requests) {
    const tunnelled = !url.startsWith('/api/');
    const body = Buffer.from(bodyBase64, 'base64');
    const kept = Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name));
    const response = await fetch(relayUrl + (tunnelled ? '/tunnel' : rekey(url)), {
      method,
      headers: kept.map(([name, value]) => [name, rekey(value)]),
      body: tunnelled ? Buffer.from(rekey(body.toString('latin1')), 'latin1') : body,
    });
    statuses.push(response.status);
  }
  return statuses;
}

/** The payload of each error event in the captures' envelopes. */
export async function recordedEvents() {
  const requests = captures
    .flatMap(({ requests }) => requests)
    .filter(({ url }) => url.includes('/envelope/'));
  const bodies = requests.map(({ headers, bodyBase64 }) =>
    decompress(Buffer.from(bodyBase64, 'base64'), parseEncoding(headers['content-encoding']), 2 ** 26),
  );
  return (await Promise.all(bodies))
    .flatMap((body) => parseEnvelope(body).items)
    .filter(({ headers }) => headers.type === 'event')
    .map(({ payload }) => readJsonObject(payload));
}
