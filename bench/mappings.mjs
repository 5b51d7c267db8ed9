// What a large ProGuard mapping costs: once to index, and then for each event.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { SentryCli } from '@sentry/cli';
import { normalizeEvent } from '../dist/src/event/normalize.js';
import { createScrubber } from '../dist/src/event/scrub/scrubber.js';
import { openStore } from '../dist/src/store/store.js';
import { symbolicate } from '../dist/src/symbolicate/index.js';
import { onEachDatabase, startRelay, TOKEN, usageOf } from './relay.mjs';

const CLASSES = 110_000;
const FRAMES = 20;
const EVENTS = 500;

const word = (number) => ((number * 2654435761) % 2 ** 32).toString(36);
const original = (number) => `com.shop.feature${number % 97}.Screen${word(number)}`;
const obfuscated = (number) => `p${number % 500}.c${number}`;

/** About 2 kB a class, as R8 writes them. Every other range is inlined from another class. */
function* mapping() {
  for (let number = 0; number < CLASSES; number++) {
    const lines = [
      `${original(number)} -> ${obfuscated(number)}:`,
      `# {"id":"sourceFile","fileName":"Screen${word(number)}.kt"}`,
    ];
    for (let line = 1; line <= 16; line++) {
      const [range, name] = [`    ${line}:${line}:void`, 'abcd'[line % 4]];
      const other = (number * 31 + line * 7919) % CLASSES;
      if (line % 2 === 0)
        lines.push(
          `${range} ${original(other)}.get${word(other)}(java.lang.String):${line}:${line} -> ${name}`,
        );
      lines.push(
        `${range} on${word(number + line)}(android.view.View,java.util.List):${line + 40} -> ${name}`,
      );
    }
    yield `${lines.join('\n')}\n`;
  }
}

function eventOf(uuid, first) {
  const frames = Array.from({ length: FRAMES }, (_, index) => ({
    module: obfuscated(((first + index) * 7) % CLASSES),
    function: 'abcd'[(index + 1) % 4],
    filename: 'SourceFile',
    lineno: (index % 16) + 1,
  }));
  const raw = {
    platform: 'java',
    exception: [
      { module: 'java.lang', type: 'IllegalStateException', value: 'no cart', stacktrace: { frames } },
    ],
    debug_meta: { images: [{ type: 'proguard', uuid }] },
  };
  return normalizeEvent('0'.repeat(32), raw, { receivedAt: 0, drift: 0, earliest: 0, clientAddress: null });
}

async function measure(database) {
  const [path, uuid] = [join(database.data, 'mapping.txt'), randomUUID()];
  const file = createWriteStream(path);
  await pipeline(mapping(), file);

  const relay = await startRelay(database);
  const before = usageOf(relay.pid);
  const env = {
    HOME: database.data,
    SENTRY_URL: relay.url,
    SENTRY_AUTH_TOKEN: TOKEN,
    SENTRY_DISABLE_UPDATE_CHECK: '1',
  };
  await promisify(execFile)(
    SentryCli.getPath(),
    ['proguard', 'upload', '-o', 'any', '-p', 'default', '--uuid', uuid, path],
    { env },
  );
  const after = usageOf(relay.pid);
  await relay.stop();

  const store = await openStore(database);
  const scrub = createScrubber({ fields: [], exempt: [], keepEmails: false, keepIps: false });
  const uploads = { context: { store }, projectId: Number(relay.project.id), revision: uuid, scrub };
  async function perEvent(firstOf) {
    const events = Array.from({ length: EVENTS }, (_, index) => eventOf(uuid, firstOf(index)));
    const start = process.cpuUsage();
    for (const event of events) await symbolicate(event, uploads);
    const { user, system } = process.cpuUsage(start);
    if (!events.every(({ exceptions }) => exceptions[0].frames.every(({ symbolicated }) => symbolicated)))
      throw new Error('A frame was not retraced');
    return Number(((user + system) / 1000 / EVENTS).toFixed(2));
  }
  const result = {
    'mapping, MB': Math.round(file.bytesWritten / 1e6),
    'upload and index, CPU s': Number((after.seconds - before.seconds).toFixed(1)),
    'memory added, MB': Math.round(after.peak - before.now),
    'event of new classes, CPU ms': await perEvent((index) => index * FRAMES),
    'event of known classes, CPU ms': await perEvent(() => 0),
  };
  await store.close();
  return result;
}

export async function run() {
  console.table(await onEachDatabase(measure));
}
