import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildEssence, essenceSchema, HYDRATION_PARTS, hydrate } from '../../../essence/index.ts';
import { displayPath } from '../../../src/event/paths.ts';
import { refineEvent } from '../../../src/event/refine/index.ts';
import { scrubEvent } from '../../../src/event/scrub/event.ts';
import { createScrubber } from '../../../src/event/scrub/scrubber.ts';
import { sessionAggregates, sessionUpdate } from '../../../src/event/sessions.ts';
import { logLines, streamedSpans, transactionSpans } from '../../../src/event/telemetry.ts';
import { groupingKeys } from '../../../src/issues/grouping/index.ts';
import { factsOf, NOW, normalize } from '../../support/facts.ts';

const thrown = (payload) => normalize(payload).exceptions[0];
const stackOf = (frames, platform) =>
  thrown({ platform, exception: [{ type: 'E', stacktrace: { frames } }] }).frames;

describe('loose spellings', () => {
  it.each([
    [{ values: [{ type: 'E', value: 'x' }] }],
    [[{ type: 'E', value: 'x' }]],
    [{ type: 'E', value: 'x' }],
    [[null, { value: 'E: x' }]],
  ])('of an exception read alike', (exception) =>
    expect(thrown({ exception })).toMatchObject({ type: 'E', value: 'x' }),
  );

  it.each([
    [{ message: 'a 1' }],
    [{ message: { formatted: 'a 1' } }],
    [{ logentry: 'a 1' }],
    [{ logentry: { message: '%s %d', params: ['a', 1] } }],
    [{ logentry: { message: '%(x)s %(y)d', params: { x: 'a', y: 1 } } }],
    [{ 'sentry.interfaces.Message': { message: '{0} {}', params: ['a', 1].slice(0, 1), formatted: 'a 1' } }],
    [{ logentry: { message: '{1} {0}', params: [1, 'a'] } }],
  ])('of a message read alike: %j', (payload) =>
    expect(thrown(payload)).toMatchObject({ type: null, value: 'a 1' }),
  );

  it('of tags, fingerprints, releases and users become strings', () => {
    expect(
      normalize({
        tags: [['retries', 3], ['beta', true], ['retries', 4], null],
        fingerprint: ['db', 42],
        release: 7,
        user: { id: 9 },
      }),
    ).toMatchObject({
      tags: { retries: '3', beta: 'true' },
      fingerprint: ['db', '42'],
      release: '7',
      userKey: '9',
    });
  });

  it.each([
    NOW / 1000,
    String(NOW / 1000),
    NOW,
    '2026-12-25T15:38:32',
    '2026-12-25T16:38:32.000000000+01:00',
  ])('of a time read alike: %j', (timestamp) => {
    expect(normalize({ timestamp }, { receivedAt: NOW + 5000 }).at).toBe(NOW);
  });

  it('give a stack that is in a thread, or at the top, to the exception', () => {
    const stacktrace = { frames: [{ filename: 'a.py', lineno: 1 }] };
    const threads = [
      { id: 1, stacktrace: { frames: [{ filename: 'idle.py' }] } },
      { id: 2, stacktrace },
    ];
    expect(normalize({ exception: [{ type: 'E', thread_id: '2' }], threads })).toMatchObject({
      exceptions: [{ frames: [{ file: 'a.py' }] }],
      threads: [{ name: '1' }],
    });
    expect(thrown({ message: 'x', stacktrace }).frames).toHaveLength(1);
  });
});

describe('a bad field', () => {
  it('is dropped and noted, and the event survives', () => {
    const event = normalize({
      message: 'x',
      level: 'loud',
      timestamp: 'noon',
      user: 'me',
      breadcrumbs: 7,
      release: {},
    });
    expect(event).toMatchObject({
      level: 'error',
      at: NOW,
      user: {},
      breadcrumbs: [],
      release: null,
      exceptions: [{ value: 'x' }],
    });
    expect(event.notes.map((note) => note.split(':')[0]).sort()).toEqual([
      'breadcrumbs',
      'level',
      'release',
      'timestamp',
      'user',
    ]);
  });

  it('that is nested too deeply is cut and noted', () => {
    const event = normalize({
      message: 'x',
      extra: JSON.parse(`${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`),
    });
    expect(JSON.stringify(event.extra)).toBe(`${'{"a":'.repeat(64)}"[too deep]"${'}'.repeat(64)}`);
    expect(event.notes).toEqual(['extra: nested too deeply']);
  });
});

describe('in-app', () => {
  const inApp = (...input) =>
    stackOf(...input)
      .reverse()
      .map((frame) => frame.inApp);

  it('is decided where the SDK did not', () => {
    const files = [
      '/srv/a/views.py',
      '/usr/lib/python3.12/json/decoder.py',
      '/srv/.venv/lib/site-packages/flask/app.py',
    ];
    expect(inApp(files.map((abs_path) => ({ abs_path })))).toEqual([true, false, false]);
    expect(
      inApp(['com.acme.Cart', 'java.util.HashMap'].map((module) => ({ module, filename: 'A.java' }))),
    ).toEqual([true, false]);
  });

  it('is overruled where the SDK called a library or the runtime the app', () => {
    const files = [
      'https://a.example/app.js',
      'https://a.example/node_modules/.vite/react.js',
      'chrome-extension://abc/x.js',
      '<anonymous>',
    ];
    expect(
      inApp(
        files.map((filename) => ({ filename, lineno: 1, in_app: true })),
        'javascript',
      ),
    ).toEqual([true, false, false, false]);
  });

  it('is false for a frame that says nothing beside one that says true', () => {
    expect(inApp([{ filename: 'a.go' }, { filename: 'b.go', in_app: true }])).toEqual([false, true]);
  });
});

it.each([
  ['/app/src/x.py', 'src/x.py'],
  ['/srv/shop/current/lib/x.rb', 'lib/x.rb'],
  ['file:///home/dev/shop/src/x.mjs', 'src/x.mjs'],
  ['C:\\svc\\src\\X.cs', 'src/X.cs'],
  ['https://cdn.example.com/assets/app.js?v=3', 'assets/app.js'],
  ['/app/node_modules/.pnpm/pg@8/node_modules/pg/lib/client.js', 'node_modules/pg/lib/client.js'],
])('%s is shown without its deploy root', (path, shown) => expect(displayPath(path)).toBe(shown));

describe('chained exceptions', () => {
  const linked = (type, exception_id, parent_id, source) => ({
    type,
    mechanism: { exception_id, parent_id, source },
  });
  const causeOf = (exception) => JSON.parse(buildEssence(factsOf({ exception }), NOW).json.text).cause;

  it('give the root of a chain as the cause', () => {
    expect(causeOf([{ type: 'Root' }, { type: 'Middle' }, { type: 'Top' }]).type).toBe('Root');
  });

  it("give a group's first member, and count the others", () => {
    const group = [
      linked('C', 3, 0, 'errors[2]'),
      linked('B', 2, 0, 'errors[1]'),
      linked('A', 1, 0, 'errors[0]'),
      linked('Group', 0),
    ];
    expect(causeOf(group)).toMatchObject({ type: 'A', others: 2 });
  });

  it('fall back to a chain when their ids make no tree', () => {
    expect(causeOf([linked('Root', 1, 2), linked('Middle', 2, 1), linked('Top', 0)]).type).toBe('Root');
  });

  it("do not take React's component stack for a cause", () => {
    expect(
      causeOf([linked('React ErrorBoundary TypeError', 1, 0, 'cause'), linked('TypeError', 0)]),
    ).toBeUndefined();
  });
});

it('no JSON value makes the way to an essence throw', () => {
  const KEYS =
    `exception values type value stacktrace frames filename abs_path function module lineno colno in_app context_line
    pre_context vars mechanism exception_id parent_id source threads id breadcrumbs data category message logentry params formatted
    tags user request url headers query_string contexts trace trace_id span_id timestamp level release environment fingerprint extra
    debug_meta images items spans attributes attrs aggregates __proto__ constructor toString`.split(/\s+/);
  const leaf = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.string({ unit: 'binary' }),
    fc.constantFrom(0, 'a'.repeat(32), 'a'.repeat(16), '%s {x}', '{{ tags.constructor }}'),
  );
  const { payload } = fc.letrec((tie) => ({
    payload: fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { maxKeys: 25, size: 'max' }),
    value: fc.oneof({ maxDepth: 2 }, leaf, fc.array(tie('payload'), { maxLength: 2 }), tie('payload')),
  }));
  const scrubber = createScrubber({ fields: [], exempt: [], keepEmails: false, keepIps: false });
  const arrival = { receivedAt: NOW, drift: 0, earliest: 0, clientAddress: null };

  fc.assert(
    fc.property(
      payload,
      fc.array(payload, { maxLength: 3 }),
      fc.boolean(),
      (generated, frames, withStack) => {
        const sent = JSON.parse(
          JSON.stringify(
            withStack ? { ...generated, stacktrace: { frames }, breadcrumbs: frames } : generated,
          ),
        );
        for (const read of [logLines, streamedSpans, transactionSpans, sessionUpdate, sessionAggregates])
          read(sent, arrival);
        const facts = factsOf(sent);
        scrubEvent(facts.event, scrubber, 'salt');
        groupingKeys(refineEvent(facts.event), facts.event);
        for (const part of HYDRATION_PARTS) hydrate(part, facts);
        essenceSchema.parse(JSON.parse(buildEssence(facts, NOW).json.text));
      },
    ),
    { numRuns: 60 },
  );
});
