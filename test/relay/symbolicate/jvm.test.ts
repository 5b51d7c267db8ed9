import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  DEBUG_FILES,
  placesOf,
  readCase,
  runIn,
  stackOf,
  stacksOf,
  uploadDebugFile,
  uploadWithCli,
} from '../../support/debug-files.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { proguard } from '../../support/optional.ts';
import { useRelay } from '../../support/relay.ts';
import { folderOf, sentryCli } from '../../support/uploads.ts';

const SHOP = join(DEBUG_FILES, 'proguard-shop');
const {
  upload: [UPLOAD],
  events: [{ event: CRASH }],
} = readCase(SHOP);
const MAPPING = readFileSync(join(SHOP, 'mapping.txt'));
const UUID = CRASH.debug_meta.images[0].uuid;
const SOURCES = '0b1e7a52-3c4d-4e5f-8a6b-7c8d9e0f1a2b';

const relay = useRelay();

async function uploadSources(project) {
  const output = folderOf();
  await uploadWithCli(relay, project, [
    'debug-files',
    'bundle-jvm',
    '--output',
    output,
    '--debug-id',
    SOURCES,
    join(SHOP, 'src'),
  ]);
  await uploadWithCli(relay, project, ['debug-files', 'upload', '--type', 'jvm', output]);
}

/** What an SDK would send for the exception that a JVM printed. */
function eventOf(trace) {
  const [, module, type, value] = /^(?:(\S+)\.)?([^.\s]+): (.*)/.exec(trace);
  const frames = [...trace.matchAll(/at (\S+)\.([^.(]+)\((\w+):(\d+)\)/g)].map(
    ([, module, name, filename, line]) => ({
      module,
      function: name,
      filename,
      lineno: Number(line),
    }),
  );
  return {
    ...CRASH,
    event_id: newId(),
    exception: { values: [{ module, type, value, stacktrace: { frames: frames.reverse() } }] },
  };
}

describe('a ProGuard mapping', () => {
  it.skipIf(!proguard)(
    'gives what ReTrace gives for a program that is built, obfuscated and run',
    async () => {
      const cwd = folderOf();
      const sources = ['Main', 'Cart', 'Coupons', 'CheckoutFailed'].map((name) =>
        join(SHOP, `src/com/shop/${name}.java`),
      );
      runIn(cwd, 'javac', '--release', '8', '-g', '-d', 'classes', ...sources);
      runIn(cwd, 'jar', 'cf', 'in.jar', '-C', 'classes', '.');
      writeFileSync(
        join(cwd, 'rules.pro'),
        `${readFileSync(join(SHOP, 'src/rules.pro'))}\n-repackageclasses`,
      );
      runIn(cwd, 'proguard', '@rules.pro');
      const printed = ['OLD10', 'refund'].map((argument) =>
        runIn(
          cwd,
          'java',
          '-XX:+UnlockDiagnosticVMOptions',
          '-XX:-BytecodeVerificationRemote',
          '-cp',
          'out.jar',
          'com.shop.Main',
          argument,
        ),
      );
      const traces = printed.flatMap((output) => output.split('Caused by: '));
      writeFileSync(join(cwd, 'traces.txt'), traces.join('====\n'));
      const jars = '/usr/share/java/retrace.jar:/usr/share/java/proguard.jar';
      const retraced = runIn(
        cwd,
        'java',
        '-cp',
        jars,
        'proguard.retrace.ReTrace',
        'mapping.txt',
        'traces.txt',
      ).split('====\n');

      const project = await relay.createProject();
      const events = traces.map(eventOf);
      await uploadWithCli(relay, project, UPLOAD, { cwd });
      await project.send(...events);
      const stacks = await stacksOf(relay, project);

      expect(stacks).toHaveLength(3);
      for (const [index, oracle] of retraced.entries()) {
        const [{ type, frames }] = stacks.find(
          ({ eventId }) => eventId === events[index].event_id,
        ).exceptions;
        expect(oracle).not.toBe(traces[index]);
        expect(type).toBe(/([^.]+):/.exec(oracle)[1]);
        expect(placesOf(frames)).toEqual(
          [...oracle.matchAll(/([^.(]+)\((\S+:\d+)\)/g)].map(([, name, place]) => `${name} ${place}`),
        );
      }
    },
  );

  it('is waited for by name, and then gives frames whose source comes from a later bundle', async () => {
    const project = await relay.createProject();
    await project.send({
      ...CRASH,
      debug_meta: { images: [...CRASH.debug_meta.images, { type: 'jvm', debug_id: SOURCES }] },
    });
    expect((await stackOf(relay, project)).frames[0].unresolved).toContain(
      `mapping-missing ${UUID}: No upload has`,
    );
    expect(JSON.stringify((await project.essence()).hydration)).toContain('no ProGuard mapping');

    await uploadWithCli(relay, project, UPLOAD, { cwd: SHOP });
    await uploadSources(project);
    const { frames, cause } = await project.essence();
    expect(frames[0]).toMatchObject({
      file: 'com/shop/Cart.java',
      function: 'checkout',
      line: 17,
      inApp: true,
      symbolicated: true,
      trust: 'code',
    });
    expect(frames[0].context).toContain('throw new CheckoutFailed');
    expect(cause).toMatchObject({ type: 'Coupons$Expired', at: 'com/shop/Coupons.java:17' });
  });

  it('puts two builds of one bug into one issue', async () => {
    const project = await relay.createProject();
    const rebuild = (text) =>
      text
        .replaceAll(/com\.shop\.a\b/g, 'x.y')
        .replaceAll('"b"', '"z"')
        .replace('com.shop.b:', 'com.shop.z:')
        .replaceAll(UUID, SOURCES);
    await project.send(CRASH, { ...JSON.parse(rebuild(JSON.stringify(CRASH))), event_id: newId() });
    await uploadDebugFile(relay, project, MAPPING, `/proguard/${UUID}.txt`);
    expect(await project.issues()).toHaveLength(2);

    await uploadDebugFile(relay, project, rebuild(String(MAPPING)), `/proguard/${SOURCES}.txt`);
    expect(await project.issues()).toMatchObject([{ events: 2 }]);
  });

  it('serves each id that it was uploaded under, and only its own project', async () => {
    const [project, other] = [await relay.createProject(), await relay.createProject()];
    for (const id of [SOURCES, UUID]) await uploadDebugFile(relay, project, MAPPING, `/proguard/${id}.txt`);
    for (const each of [project, other]) await each.send(CRASH);
    expect((await stackOf(relay, project)).type).toBe('CheckoutFailed');
    expect((await stackOf(relay, other)).type).toBe('b');
  });

  it.each([
    [2, ['upload-proguard', 'mapping.txt', '--app-id', 'com.shop', '--version', '1.0']],
    [3, ['upload-proguard', 'mapping.txt']],
  ])('comes from sentry-cli %i under the id that it computes', async (version, args) => {
    const project = await relay.createProject();
    await project.send(CRASH);
    await uploadWithCli(relay, project, args, { version, cwd: SHOP });
    expect((await stackOf(relay, project)).type).toBe('CheckoutFailed');
  });

  it.each([2, 3])('that is broken is refused in words that sentry-cli %i prints', async (version) => {
    const cwd = folderOf({ 'mapping.txt': Buffer.concat([MAPPING, Buffer.alloc(100)]) });
    const { status, stdout, stderr } = await sentryCli(
      relay,
      await relay.createProject(),
      ['upload-proguard', 'mapping.txt'],
      { version, cwd },
    );
    expect(status).toBe(1);
    expect(stdout + stderr).toContain('The mapping is not UTF-8 text');
  });
});

describe('a JVM source bundle', () => {
  it('gives source to code that was never obfuscated, and vouches only for names that its file holds', async () => {
    const project = await relay.createProject();
    await uploadSources(project);
    const frame = (name, lineno) => ({
      module: 'com.shop.Cart',
      function: name,
      filename: 'Cart.java',
      lineno,
      in_app: true,
    });
    await project.send(
      errorEvent({
        platform: 'java',
        frames: [frame('madeUp', 15), frame('total', 24)],
        debug_meta: { images: [{ type: 'jvm', debug_id: SOURCES }] },
      }),
    );
    const [held, madeUp] = (await stackOf(relay, project)).frames;
    expect(held).toMatchObject({ trust: 'code', context: expect.stringContaining('Coupons.apply') });
    expect(madeUp.trust).toBeUndefined();
  });
});

describe("a React Native event's", () => {
  it('JavaScript and JVM frames are each resolved by their own upload', async () => {
    const hermes = join(DEBUG_FILES, 'hermes-shop');
    const {
      upload,
      events: [{ event }],
    } = readCase(hermes);
    const { stacktrace } = event.exception.values[0];
    stacktrace.frames.push(
      { platform: 'java', module: 'com.shop.a', function: 'a', filename: 'SourceFile', lineno: 2017 },
      { platform: 'java', module: 'java.lang.Integer', function: 'parseInt', filename: 'Integer.java' },
    );
    event.debug_meta.images.push(...CRASH.debug_meta.images);

    const project = await relay.createProject();
    await project.send(event);
    await uploadDebugFile(relay, project, MAPPING, `/proguard/${UUID}.txt`);
    await uploadWithCli(relay, project, upload[0], { cwd: hermes });
    const { frames } = await stackOf(relay, project);
    expect(placesOf(frames.filter(({ inApp }) => inApp)).slice(0, 6)).toEqual([
      'check Coupons.java:17',
      'apply Coupons.java:11',
      'total Cart.java:24',
      'checkout Cart.java:15',
      'applyCoupon coupons.js:5',
      'priceOf cart.js:13',
    ]);
  });
});
