import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { blocksWith, splitMapping } from '../../../src/artifacts/debug-files/mapping-index.ts';
import { Problem } from '../../../src/problem.ts';
import { decideInApp } from '../../../src/symbolicate/jvm/in-app.ts';
import { findClass } from '../../../src/symbolicate/jvm/mapping.ts';
import { retraceMessages } from '../../../src/symbolicate/jvm/messages.ts';
import { retraceStacks } from '../../../src/symbolicate/jvm/retrace.ts';
import { damaged } from '../../support/damage.ts';
import { FIXTURES } from '../../support/paths.ts';

const MAPPING = `# compiler: R8
shop.Cart -> a.a:
# {"id":"sourceFile","fileName":"Cart.kt"}
    shop.Coupon coupon -> b
    1:4:int total():20:23 -> a
    5:5:int shop.Prices.round(int):7:7 -> a
    5:5:int total():24 -> a
      # {"id":"com.android.tools.r8.rewriteFrame","conditions":["throws(Ljava/lang/NullPointerException;)"],"actions":["removeInnerFrames(1)"]}
    6:6:int total():0:0 -> a
      # {'id':'com.android.tools.r8.outlineCallsite', positions: {'1':7}}
    7:7:int total():31:31 -> a
    0:65535:void clear():40:40 -> b
    void add(int) -> c
    void remove(int) -> c
    1:1:void access$000():0:0 -> d
      # {"id":"com.android.tools.r8.synthesized"}
    2:2:void access$000():0:0 -> d
    50:59:void refund() -> e
    52:52:void lambda$refund$0() -> e
shop.Cart$$Outline0 -> a.b:
# {"id":"sourceFile","fileName":"R8$$SyntheticClass"}
    1:2:int m() -> a
      # {"id":"com.android.tools.r8.outline"}
shop.Prices -> R8$$REMOVED$$CLASS$$0:
# {"id":"sourceFile","fileName":"Money.kt"}
shop.TaxesKt -> c:
    # {"id": broken
    1:1:int vat():3:3 -> a
`;

/** Indexes a mapping as an upload does, from pieces of `size` bytes. */
async function open(mapping, size = 1000) {
  const bytes = Buffer.from(mapping);
  const { blocks, index } = splitMapping(
    (async function* () {
      for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
    })(),
  );
  const texts = [];
  for await (const block of blocks) texts.push(block.toString());
  const entries = index();
  return async (kind, names) =>
    new Map(
      names.flatMap((name) =>
        blocksWith(entries, kind, name)
          .map((block) => [name, findClass(texts[block], kind, name)])
          .filter(([, found]) => found),
      ),
    );
}

/** From `class.method:line`. */
function frameOf(written) {
  const [, module, name, line] = /^(.+)\.([^.:]+)(?::(\d+))?$/.exec(written);
  return {
    module,
    function: name,
    line: Number(line) || null,
    column: null,
    path: 'SourceFile',
    file: 'SourceFile',
    inApp: true,
  };
}

async function retrace(find, stack, thrown = null) {
  const [frames] = await retraceStacks([{ frames: stack.split(' ').map(frameOf), thrown }], find);
  return frames.map((frame) => `${frame.function} ${frame.file}:${frame.line}`).join(', ');
}

describe('retracing', () => {
  it.each([
    ['counts lines from the start of a range', 'a.a.a:3', 'total shop/Cart.kt:22'],
    ["gives inlined code its own class's file", 'a.a.a:5', 'round shop/Money.kt:7, total shop/Cart.kt:24'],
    ["looks an outline's line up in its caller", 'a.b.a:1 a.a.a:6', 'total shop/Cart.kt:31'],
    ['needs no line where a method has only one', 'a.a.b', 'clear shop/Cart.kt:40'],
    ['names a method without a line where all its ranges agree', 'a.a.a', 'total shop/Cart.kt:null'],
    ['lists the methods that it cannot tell apart', 'a.a.c:9', 'add|remove shop/Cart.kt:9'],
    ['prefers a lambda to the method around it', 'a.a.e:52', 'lambda$refund$0 shop/Cart.kt:52'],
    ['drops every range of a synthesized method', 'a.a.b:1 a.a.d:2', 'clear shop/Cart.kt:40'],
    ['keeps a synthesized frame where there is no other', 'a.a.d:1', 'access$000 shop/Cart.kt:null'],
    ['maps the class alone where no range fits', 'a.a.a:99', 'a shop/Cart.kt:99'],
    ['finds a Kotlin file from its class, past a broken comment', 'c.a:1', 'vat shop/Taxes.kt:3'],
    ['leaves an unknown class alone', 'z.z.a:1', 'a SourceFile:1'],
  ])('%s', async (_, stack, expected) => {
    expect(await retrace(await open(MAPPING), stack)).toBe(expected);
  });

  it('drops inlined frames for one class of exception, and only in the innermost frame', async () => {
    const find = await open(MAPPING);
    expect(await retrace(find, 'a.a.a:5 a.a.a:5', 'java.lang.NullPointerException')).toBe(
      'total shop/Cart.kt:24, round shop/Money.kt:7, total shop/Cart.kt:24',
    );
    expect(await retrace(find, 'a.a.a:5', 'java.lang.Error')).toContain('round');
  });

  it('reads a mapping as Windows saves it, and without its last line break', async () => {
    const saved = `\uFEFF${MAPPING.slice(MAPPING.indexOf('shop.Cart')).trimEnd().replaceAll('\n', '\r\n').replaceAll('    ', '\t')}`;
    expect(await retrace(await open(saved, 7), 'a.a.a:5 c.a:1')).toBe(
      'round shop/Money.kt:7, total shop/Cart.kt:24, vat shop/Taxes.kt:3',
    );
  });

  it('finds every class of a mapping of many blocks, however it was cut into chunks', async () => {
    const numbers = Array.from({ length: 1500 }, (_, number) => number);
    const mapping = numbers
      .map((n) => `shop.Größe${n} -> a${n}:\n    1:1:void run${n}():${n + 1} -> a\n`)
      .join('');
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 20, max: 100_000 }), async (size) => {
        expect(await retrace(await open(mapping, size), numbers.map((n) => `a${n}.a:1`).join(' '))).toBe(
          numbers.map((n) => `run${n} shop/Größe${n}.java:${n + 1}`).join(', '),
        );
      }),
      { numRuns: 5 },
    );
  });

  it('refuses a damaged mapping in plain words, or reads what is left of it', async () => {
    const shop = readFileSync(join(FIXTURES, 'debug-files/proguard-shop/mapping.txt'));
    const outcomes = new Set();
    await fc.assert(
      fc.asyncProperty(fc.oneof(damaged(Buffer.from(MAPPING)), damaged(shop)), async (bytes) => {
        const find = await open(bytes).catch((error) => {
          if (!(error instanceof Problem)) throw error;
          expect(error.message).toMatch(/^The mapping .+ Upload the mapping\.txt/);
        });
        outcomes.add(find ? 'read' : 'refused');
        if (!find) return;
        const stack = 'a.b.a:1 a.a.a:6 a.a.a:5 a.a.c com.shop.a.a:2017 com.shop.Main.main:1035';
        expect(await retrace(find, stack, 'java.lang.NullPointerException')).not.toMatch(
          /NaN|undefined|:-\d+(,|$)/,
        );
        await retraceMessages(['a.a.a() and a.a.b'], find);
      }),
      { numRuns: 1000 },
    );
    expect(outcomes).toEqual(new Set(['read', 'refused']));
  });
});

describe('names in a message', () => {
  it.each([
    ['a.a cannot be cast to c', 'shop.Cart cannot be cast to shop.TaxesKt'],
    ['class c cannot be cast to class a.a', 'class shop.TaxesKt cannot be cast to class shop.Cart'],
    [
      "Attempt to invoke virtual method 'int a.a.a()' on a null object",
      "Attempt to invoke virtual method 'int shop.Cart.total()' on a null object",
    ],
    ["Attempt to read from field 'a.a a.a.b'", "Attempt to read from field 'shop.Cart shop.Cart.coupon'"],
    ['Cannot invoke "a.a.c(int)" on a.a@1f2e.', 'Cannot invoke "shop.Cart.c(int)" on shop.Cart@1f2e.'],
    ['plan c failed at https://a.a/c.txt, see c.txt', 'plan c failed at https://a.a/c.txt, see c.txt'],
  ])('%s', async (message, expected) => {
    expect(await retraceMessages([message, null], await open(MAPPING))).toEqual([expected, null]);
  });
});

describe("the app's classes", () => {
  const inApp = (release, ...frames) => {
    const decided = frames.map((frame) => (typeof frame === 'string' ? { module: frame } : frame));
    decideInApp(decided, release);
    return decided.filter(({ inApp }) => inApp).map(({ module }) => module);
  };

  it("are those of the release's package, also in a build variant", () => {
    for (const release of ['com.shop@1.0+3', 'com.shop.debug@1.0+3'])
      expect(inApp(release, 'com.shop.Cart', 'com.shopify.Sdk', 'okio.Buffer')).toEqual(['com.shop.Cart']);
  });

  it("are those that the SDK named, and their packages' others", () => {
    const main = { module: 'org.till.Main', statedInApp: true };
    const excluded = { module: 'org.till.Logger', statedInApp: false };
    expect(inApp('1.0', main, excluded, 'org.till.cart.Cart', 'net.maps.View')).toEqual([
      'org.till.Main',
      'org.till.cart.Cart',
    ]);
  });

  it('are all but the known libraries where nothing names a package', () => {
    expect(inApp('com.brand@1', 'org.till.Cart', 'kotlin.Lazy')).toEqual(['org.till.Cart']);
  });
});
