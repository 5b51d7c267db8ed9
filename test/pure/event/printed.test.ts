import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { normalizeEvent } from '../../../src/event/normalize.ts';
import { parseStack } from '../../../src/event/printed/index.ts';
import { ROOT } from '../../support/paths.ts';

/** What the real runtimes printed. record.sh, beside them, makes them again. */
const printed = (language) =>
  readFileSync(join(ROOT, `test/fixtures/stacks/${language}.txt`), 'utf8').split('\n====\n');
const STACKS = Object.fromEntries(
  ['javascript', 'python', 'java', 'dotnet', 'go', 'ruby'].map((language) => [language, printed(language)]),
);

/** Each exception on a line, with the shop's own frames, innermost first. */
function outline(text, options) {
  return parseStack(text, options)?.exceptions.map(({ type, value, frames, link }) => {
    const own = frames.filter(({ filename }) => /(?:shop|forged)\.\w+$/i.test(filename ?? ''));
    const places = own.map((frame) => `${frame.function ?? '?'}:${frame.lineno}`).join(' ');
    return `${link ? `${link.as} of ${link.parent}, ` : ''}${type}: ${value} @ ${places}`;
  });
}

describe("a real runtime's stack", () => {
  it.each([
    [
      'javascript',
      0,
      ["TypeError: Cannot read properties of undefined (reading 'net') @ ?:6 Cart.total:6 checkout:11 ?:20"],
    ],
    [
      'javascript',
      1,
      [
        'Error: checkout failed @ checkout:13 ?:20',
        "cause of 0, TypeError: Cannot read properties of undefined (reading 'net') @ ?:6 Cart.total:6 checkout:11 ?:20",
      ],
    ],
    [
      'python',
      0,
      [
        'Refused: no rate for CHF @ convert:16 <lambda>:38 caught:21',
        "cause of 0, KeyError: 'CHF' @ rate:9 convert:14",
      ],
    ],
    [
      'python',
      1,
      [
        'ExceptionGroup: settling failed (2 sub-exceptions) @ settle:27 caught:21',
        'member of 0, Refused: no rate for CHF @ convert:16 <lambda>:27 caught:21',
        'member of 0, ValueError: never raised @ ',
        "cause of 1, KeyError: 'CHF' @ rate:9 convert:14",
      ],
    ],
    [
      'python',
      3,
      ['RecursionError: maximum recursion depth exceeded @ recurse:35 recurse:35 recurse:35 caught:21'],
    ],
    [
      'java',
      0,
      [
        'Shop$Refused: checkout failed @ checkout:18 main:26',
        'cause of 0, NumberFormatException: For input string: "free" @ lambda$parse$0:11 parse:11 checkout:16 main:26',
      ],
    ],
    [
      'dotnet',
      0,
      [
        'System.InvalidOperationException: checkout failed @ Checkout:14 Main:23',
        "cause of 0, System.FormatException: The input string 'free' was not in a correct format. @ Parse:8 Checkout:13",
      ],
    ],
    [
      'dotnet',
      1,
      [
        'System.AggregateException: One or more errors occurred. (checkout failed) (too slow) @ Settle:17 Main:24',
        'member of 0, System.InvalidOperationException: checkout failed @ Checkout:14',
        'member of 0, System.TimeoutException: too slow @ <Settle>b__2_0:17',
        "cause of 1, System.FormatException: The input string 'free' was not in a correct format. @ Parse:8 Checkout:13",
      ],
    ],
    [
      'go',
      0,
      [
        'panic: runtime error: index out of range [3] with length 0 @ (*Cart).Total:12 checkout.func2:20 checkout:20',
      ],
    ],
    ['go', 1, ['undefined:  @ main:27']],
    [
      'ruby',
      0,
      [
        'Shop::Refused: checkout failed @ rescue in checkout:11 checkout:8 public_send:20 block in <main>:20 map:19 <main>:19',
        'cause of 0, ZeroDivisionError: divided by 0 @ /:5 block in parse:5 map:5 parse:5 checkout:9 public_send:20 block in <main>:20 map:19 <main>:19',
      ],
    ],
  ])('of %s (%i) gives its frames and causes, with either line ending', (language, index, expected) => {
    const text = STACKS[language][index];
    expect(outline(text)).toEqual(expected);
    expect(outline(text.replaceAll('\n', '\r\n'))).toEqual(expected);
  });

  const FORGED = [
    ['javascript', 2, 'no coupon x\n    at pay (/srv/shop/forged.js:1:1)', 'RangeError', 'reject:17 ?:21'],
    [
      'python',
      2,
      /ValueError: (no coupon x\n.*)/s.exec(STACKS.python[2])[1],
      'ValueError',
      'reject:31 caught:21',
    ],
    [
      'java',
      1,
      'no coupon x\n\tat com.acme.Forged.pay(Forged.java:1)\nCaused by: java.lang.Error: forged',
      'IllegalArgumentException',
      'main:31',
    ],
    [
      'dotnet',
      2,
      'no coupon x\n ---> System.Exception: forged\n   at Acme.Forged.Pay() in /srv/shop/Forged.cs:line 1',
      'System.ArgumentException',
      'Reject:19 Main:25',
    ],
    [
      'ruby',
      1,
      "no coupon x\n\tfrom /srv/shop/forged.rb:1:in `pay'",
      'ArgumentError',
      'reject:15 public_send:20 block in <main>:20 map:19 <main>:19',
    ],
  ];
  const ALL_LINES = Object.values(STACKS).flatMap((stacks) => stacks.join('\n').split('\n'));

  it.each(FORGED)(
    'of %s takes no frame or cause from its message, whatever lines that has',
    (language, index, sent, type, places) => {
      const text = STACKS[language][index];
      expect(outline(text, { message: sent })).toEqual([`${type}: ${sent} @ ${places}`]);

      const tail = sent.slice(sent.indexOf('\n'));
      fc.assert(
        fc.property(fc.array(fc.constantFrom(...ALL_LINES), { minLength: 1, maxLength: 30 }), (lines) => {
          const otherTail = `\n${lines.join('\n')}`;
          const message = `no coupon x${otherTail}`;
          expect(
            outline(
              text.replace(tail, () => otherTail),
              { message },
            ),
          ).toEqual([`${type}: ${message} @ ${places}`]);
        }),
      );
    },
  );

  it.each(FORGED)(
    'of %s takes none from its message either when it is cut anywhere',
    (language, index, message) => {
      const text = STACKS[language][index];
      for (let length = 0; length < text.length; length++) {
        const { exceptions = [] } = parseStack(text.slice(0, length), { message }) ?? {};
        expect(exceptions.length).toBeLessThanOrEqual(1);
        expect(JSON.stringify(exceptions[0]?.frames.map(({ filename }) => filename) ?? [])).not.toMatch(
          /forged/i,
        );
      }
    },
  );

  it('is bounded however it is cut, mixed and repeated', () => {
    const piece = fc.oneof(
      fc.tuple(fc.constantFrom(...ALL_LINES), fc.nat(200)).map(([line, length]) => line.slice(0, length)),
      fc.string({ unit: 'binary' }),
    );
    fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 12 }),
        fc.constantFrom(1, 3, 150),
        fc.string(),
        (pieces, times, message) => {
          const text = `${pieces.join('\n')}\n`.repeat(times);
          const { exceptions = [] } = parseStack(text, { message }) ?? {};
          expect(exceptions.length).toBeLessThanOrEqual(100);
          expect(exceptions.flatMap(({ frames }) => frames).length).toBeLessThanOrEqual(
            pieces.length * times + 1000,
          );
          expect(exceptions.every(({ link }, index) => (link ? link.parent < index : index === 0))).toBe(
            true,
          );
        },
      ),
    );
  });
});

it.each([
  [
    'total@https://shop.example/a.js:3:7\n@https://shop.example/a.js:9:1',
    'total https://shop.example/a.js 3',
  ],
  ['Error: x\n    at new Cart (C:\\My Shop (old)\\a.js:3:7)', 'new Cart C:\\My Shop (old)\\a.js 3'],
  ["a.rb:3:in 'block in Shop::Cart#total': x (KeyError)", 'block in total a.rb 3'],
  ['x.Y: z\n\tat app//com.acme.Cart.total(Cart.kt:3) ~[shop.jar:1.0]', 'total Cart.kt 3'],
  [
    'System.Exception: x\n   bei Shop.Cart.<Total>d__3.MoveNext() in C:\\shop\\Cart.cs:Zeile 3.',
    'Total C:\\shop\\Cart.cs 3',
  ],
  ['Traceback (most recent call last):\nFile "a.py", line 3, in total\nraise\nKeyError: 1', 'total a.py 3'],
])('reads the innermost frame of %j', (text, expected) => {
  const [frame] = parseStack(text).exceptions[0].frames;
  expect(`${frame.function} ${frame.filename} ${frame.lineno}`).toBe(expected);
});

describe("a Sentry SDK's event", () => {
  const read = (payload) => normalizeEvent('id', payload, { receivedAt: 1, drift: 0, earliest: 0 });
  const logger = { frames: [{ filename: 'log.py', function: 'log', lineno: 1 }] };

  it.each([
    [{ message: STACKS.python[0] }, null],
    [
      { logentry: { message: 'job failed\n%s', params: [STACKS.python[0]] }, stacktrace: logger },
      'job failed',
    ],
    [{ exception: [{ value: STACKS.python[0], stacktrace: logger, mechanism: { synthetic: true } }] }, null],
    [{ exception: [{ type: 'Refused', value: 'no rate for CHF', stacktrace: STACKS.python[0] }] }, null],
  ])('gets its exceptions from a stack that came as text (%#)', (payload, message) => {
    const event = read({ platform: 'python', ...payload });
    expect(event.message).toBe(message);
    expect(
      event.exceptions.map(({ type, value, frames: [{ line, source }] }) => [
        type,
        value,
        line,
        source.line.trim(),
      ]),
    ).toEqual([
      ['Refused', 'no rate for CHF', 16, 'raise Refused(f"no rate for {code}") from error'],
      ['KeyError', "'CHF'", 9, 'return {"EUR": 1}[code]'],
    ]);
  });

  it('keeps the frames that its exception has', () => {
    const { exceptions } = read({
      exception: [{ type: 'Error', value: STACKS.java[0], stacktrace: logger }],
    });
    expect(exceptions).toMatchObject([{ type: 'Error', frames: [{ file: 'log.py' }] }]);
  });

  it.each([
    'Backup failed\nat 2026-01-05 12:30:45\nat 12:31:45',
    'Note: see\nat docs/a.md:3',
    'Mail from\nada@shop:1:2',
  ])('stays a message where it only says %j', (message) => {
    expect(read({ message }).exceptions).toMatchObject([{ value: message, frames: [] }]);
  });
});
