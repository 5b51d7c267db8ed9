// The memory that it takes to accept and forward envelopes of nearly the largest size.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGunzip, gzipSync } from 'node:zlib';
import { post } from './heavy-inputs.mjs';
import { onEachDatabase, startRelay, usageOf } from './relay.mjs';

const MiB = 2 ** 20;
const ENVELOPES = 8;

/** An error with an attachment of 190 MiB, which gzips to about 35 MB. */
function largeEnvelope() {
  const attachment = Buffer.alloc(190 * MiB, 'x');
  for (let at = 0; at < attachment.length; at += MiB) randomBytes(180_000).copy(attachment, at);
  const start = `{}\n{"type":"event"}\n{"message":"Out of memory"}\n{"type":"attachment","length":${attachment.length}}\n`;
  return gzipSync(Buffer.concat([Buffer.from(start), attachment]), { level: 1 });
}

async function measure(database, body) {
  let received = 0;
  const upstream = createServer(async (request, response) => {
    for await (const chunk of request.pipe(createGunzip())) received += chunk.length;
    response.end('{}');
  }).listen(0, '127.0.0.1');
  await once(upstream, 'listening');
  const relay = await startRelay(database, { nodeFlags: ['--max-old-space-size=256'] });
  try {
    const upstreamDsn = `http://${'a'.repeat(32)}@127.0.0.1:${upstream.address().port}/5`;
    const { id, publicKey } = await relay.json('/v1/projects', { slug: 'forwarded', upstreamDsn });
    for (let sent = 0; sent < ENVELOPES; sent++) {
      const status = await post(`${relay.url}/api/${id}/envelope/?sentry_key=${publicKey}`, body);
      if (status !== 200) throw new Error(`An envelope was answered with ${status}`);
    }
    while ((await relay.json('/v1/stats')).forwardPending > 0) await sleep(200);
    if (received < ENVELOPES * 190 * MiB) throw new Error(`The upstream got only ${received} bytes`);
    return { 'MB as sent': Math.round(body.length / 1e6), 'peak MB': Math.round(usageOf(relay.pid).peak) };
  } finally {
    await relay.stop();
    upstream.close();
  }
}

export async function run() {
  const body = largeEnvelope();
  console.table(await onEachDatabase((database) => measure(database, body)));
}
