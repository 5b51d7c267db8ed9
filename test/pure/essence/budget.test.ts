import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  buildEssence,
  essenceSchema,
  estimateTokens,
  HYDRATION_PARTS,
  hydrate,
  LADDER,
} from '../../../essence/index.ts';
import { errorEvent, frame } from '../../support/events.ts';
import { factsOf, NOW } from '../../support/facts.ts';
import { PROSE } from '../../support/prose.ts';
import { realTokens } from '../../support/tokenizers.ts';

const range = (from, to) => fc.integer({ min: from, max: to }).map((code) => String.fromCodePoint(code));
const textOf = (unit) => fc.string({ unit, minLength: 1, maxLength: 600, size: 'max' });
const from = (characters) => textOf(fc.constantFrom(...characters));
const LOWER = 'abcdefghijklmnopqrstuvwxyz';

const KINDS = {
  prose: fc
    .constantFrom(...Object.values(PROSE))
    .chain((text) => fc.constantFrom(text.repeat(3), text.toUpperCase())),
  code: from([
    'const ',
    'x',
    '=>',
    '({',
    '});',
    'foo.bar',
    '[i]',
    ' === ',
    '"a"',
    '\\n',
    '&&',
    'await ',
    '`',
    '$',
    '_id',
    '\n  ',
  ]),
  hex: from('0123456789abcdef'),
  'random letters': fc.oneof(
    from(LOWER),
    from(`${LOWER}    `),
    from(LOWER.toUpperCase()),
    from(LOWER + LOWER.toUpperCase()),
  ),
  digits: from('0123456789 .'),
  punctuation: from('!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~ '),
  CJK: textOf(range(0x4e00, 0x9fff)),
  emoji: from(['😀', '👩‍👩‍👧', '🇩🇪', '👍🏽', '❤️', ' ']),
  'rare glyphs': textOf(fc.oneof(range(0x13000, 0x1342e), range(0x700, 0x7b1), range(0xa000, 0xa48c))),
};

function expectWithinBudget(facts) {
  const { json, text } = buildEssence(facts, NOW);
  const essence = essenceSchema.parse(JSON.parse(json.text));
  expect(essence.estimatedTokens).toBeGreaterThanOrEqual(
    Math.max(realTokens(json.text), estimateTokens(json.text)),
  );
  expect(text.tokens).toBeLessThanOrEqual(500);
  expect(text.tokens).toBeGreaterThanOrEqual(realTokens(text.text));
  expect(json.text.isWellFormed() && text.text.isWellFormed()).toBe(true);
  return essence;
}

describe('the estimate is at most 500 and never too low', () => {
  it.each(Object.entries(KINDS))('for a message of %s', (_, text) => {
    fc.assert(
      fc.property(text, (value) => {
        const { frames } = expectWithinBudget(
          factsOf(errorEvent({ value, breadcrumbs: [{ message: value }] })),
        );
        expect(frames[0].context).toContain('return cart.lines.length;');
      }),
      { numRuns: 40 },
    );
  });

  it('when every string of the event is as costly as can be', () => {
    const text = fc.oneof(...Object.values(KINDS));
    const name = text.map((value) => [...value.replaceAll(' ', '')].slice(0, 110).join(''));
    fc.assert(
      fc.property(text, name, fc.constantFrom('RESOLVED', 'REGRESSED'), (value, name, status) => {
        const frames = Array.from({ length: 6 }, (_, line) =>
          frame(name, name, 2_000_000_000 + line, value, { vars: { [name]: value } }),
        );
        const exception = { type: name, value, stacktrace: { frames } };
        const event = {
          exception: [exception, exception],
          release: name,
          environment: name,
          logger: name,
          extra: { value },
          request: { url: name, data: value },
        };
        const slug = 'x7q9z-'.repeat(8);
        const change = { kind: 'flag', at: NOW, summary: value, reference: value };
        expectWithinBudget(
          factsOf(event, {
            projectSlug: slug,
            shortId: `${slug.toUpperCase()}-123456`,
            events: 2 ** 40,
            changes: [change, change],
            status,
            fix: {
              release: name,
              verdict: status === 'RESOLVED' ? 'holding' : 'failed',
              pr: value,
              traffic: { unit: 'session', served: 10 ** 12, expected: 10 ** 12 },
              late: { events: 2 ** 40, sources: [{ release: name, environment: name, events: 2 ** 39 }] },
            },
          }),
        );
      }),
      { numRuns: 60 },
    );
  });

  it('for 500 frames and 500 breadcrumbs, and says what it left out', () => {
    const frames = Array.from({ length: 500 }, (_, n) => frame(`src/layer${n}.js`, `step${n}`, n + 1));
    const breadcrumbs = Array.from({ length: 500 }, (_, n) => ({ message: `step ${n}` }));
    const essence = expectWithinBudget(factsOf(errorEvent({ frames, breadcrumbs })));
    expect(essence.frames[0].context).toMatch(/^> +step499\(\);$/m);
    expect(essence.frames.length + essence.hiddenFrameCount).toBe(500);
    expect(essence.hydration.map(({ reason }) => reason)).toEqual(['500 frames', '500 breadcrumbs']);
  });

  it.each(Object.entries(KINDS))('on hydration pages of %s', (_, text) => {
    fc.assert(
      fc.property(fc.array(text, { minLength: 1, maxLength: 8 }), (lines) => {
        const logs = lines.map((body) => ({ at: NOW, level: 'info', body, attributes: {} }));
        const contexts = { trace: { trace_id: 'a'.repeat(32) } };
        const facts = factsOf(
          errorEvent({ value: lines[0], contexts, breadcrumbs: lines.map((message) => ({ message })) }),
          { logs },
        );
        for (const page of HYDRATION_PARTS.map((part) => hydrate(part, facts))) {
          expect(realTokens(page)).toBeLessThanOrEqual(JSON.parse(page).estimatedTokens);
        }
      }),
      { numRuns: 10 },
    );
  });
});

describe('the ladder', () => {
  const build = (event) => buildEssence(factsOf(event), NOW).json;

  it('takes nothing from a document that is under the aim', () => {
    const { tokens, dropped } = build({ message: 'ok' });
    expect(tokens).toBeLessThanOrEqual(400);
    expect(dropped).toEqual([]);
  });

  it('takes its steps in order, and leaves the costly ones alone between the aim and the ceiling', () => {
    const { tokens, dropped } = build(
      errorEvent({
        value: PROSE.english,
        release: 'shop@2.14.0',
        breadcrumbs: Array.from({ length: 8 }, (_, n) => ({
          message: `the cart went through step ${n} of 8`,
        })),
      }),
    );
    expect(tokens).toBeGreaterThan(400);
    expect(dropped).toContain('breadcrumbs to 1');
    const allowed = LADDER.filter(({ over }) => over === 400).map(({ step }) => step);
    expect(dropped).toEqual(allowed.filter((step) => dropped.includes(step)));
  });

  it('never cuts inside a character', () => {
    const { exceptionValue } = JSON.parse(build(errorEvent({ value: `x${'👍🏽'.repeat(200)}` })).text);
    expect(exceptionValue.value).toMatch(/^x(👍🏽)+\.\.\.$/u);
  });
});
