// The strict view's promise, held against every operation and page.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkEssence } from '../../../essence/index.ts';
import { ITEM_TYPES } from '../../../src/ingest/items.ts';
import { envelopeOf, errorEvent, newId } from '../../support/events.ts';
import { createRepository } from '../../support/git.ts';
import { log, logs, span, thrown, traces } from '../../support/otlp.ts';
import { plantings, SAMPLES, SLOT, ties } from '../../support/plantings.ts';
import { useRelay } from '../../support/relay.ts';
import { FILES, IDENTIFIERS, pricingError, pricingFrame } from '../../support/strict-shop.ts';
import { sweepListings, sweepOperations, sweepPages } from '../../support/sweep.ts';

const relay = useRelay('sqlite', { flags: ['--timings', 'otlpWait=1ms'] });

/** An admin, so that no operation is out of its reach. */
const strictAdmin = async () =>
  (await relay.ok('POST', '/v1/tokens', { scopes: ['admin'], strict: true })).token;

async function sweep(project, token) {
  const pages = await sweepPages(relay, token);
  expect(pages.filter((page) => page.includes('What the agent sees')).length).toBeGreaterThan(5);
  const answers = [
    ...pages,
    ...(await sweepListings(relay, project, token)),
    ...(await sweepOperations(relay, project, token)),
  ];
  const essences = answers.flatMap((answer) => /^issue_essence (\{.*)/.exec(answer)?.[1] ?? []);
  expect(essences.flatMap((essence) => checkEssence(JSON.parse(essence)))).toEqual([]);
  return answers;
}

describe('made-up words in every position of every item type', () => {
  /** Ways to write a word that the guard has no quarrel with, so that only masking can keep it out. */
  const DISGUISES = [
    (word) => word,
    (word) => word.toUpperCase(),
    (word) => `total${word}`,
    (word) => `cart.${word}`,
    (word) => `${word}_7`,
    (word) => `${word}Error`,
    (word) => `src/${word}.js`,
    (word) => `Cart ${word} has no lines to price`,
    (word) => `invalid ${word} 42`,
  ];
  /** An item is read through these, so each is planted in an item of its own. The rest go in every fourth position at once. */
  const TIES = /(?:^\.0|[._]id|\.sid)$/;
  const GROUPS = 4;

  /** Requests to the OTLP routes, by the item type that the inbox keeps them as. Each reports a failure. */
  const OTLP = {
    otlp_traces: (exception, attributes) =>
      traces([span({ exceptions: [exception], attributes, status: { code: 2, message: 'failed' } })], {
        'service.version': '1.0',
        'deployment.environment.name': 'qa',
      }),
    otlp_logs: (exception, attributes) =>
      logs([log({ span: span(), attributes: { ...exception, ...attributes } })]),
  };
  const STACK = 'Error: §\n    at § (/srv/shop/src/§.js:7:3)';
  const ATTRIBUTES = {
    note: 'plain',
    'http.route': '/§',
    'url.full': 'https://shop.example/¶',
    'user.id': '1',
  };
  /** With any other text here, a request is refused or reports no failure. */
  const FRAMING = /(?:Id|Nano|events\.0\.name)$|\.attributes\.[0-2]\.key$/;

  /** `base`, with all that the variants changed in it. */
  function overlay(base, variants) {
    if (typeof base !== 'object' || base === null)
      return variants.find((variant) => variant !== base) ?? base;
    const keys = new Set(variants.flatMap(Object.keys));
    const entries = [...keys].map((key) => [
      key,
      overlay(
        base[key],
        variants.flatMap((variant) => (key in variant ? [variant[key]] : [])),
      ),
    ]);
    return Array.isArray(base) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }

  test('come out of no operation and no page', async () => {
    const sampled = new Set(Object.values(SAMPLES).map((sample) => sample(ties())[0]));
    const others = [...ITEM_TYPES].filter(([type]) => !sampled.has(type) && !(type in OTLP));
    expect(
      others.filter(([, { handle }]) => handle),
      'item types that are stored and have no sample',
    ).toEqual([]);
    const samples = [
      ...Object.values(SAMPLES),
      ...others.map(([type]) => () => [type, { name: 'x' }, { filename: 'x' }]),
    ];

    const made = fc.sample(fc.tuple(fc.stringMatching(/^[g-z]{7}$/), fc.constantFrom(...DISGUISES)), 2000);
    const positions = new Map();
    function wordFor(position) {
      const [letters, disguise] = made[positions.size];
      positions.set(`zq${letters}`, position);
      return disguise(`zq${letters}`);
    }

    const project = await relay.createProject({ repo: createRepository(FILES).path });
    const post = (headers, item) => project.post(envelopeOf(headers, item));
    for (const [number, sample] of samples.entries()) {
      const all = plantings(sample(ties()), '').map(([position], index) => ({ position, index }));
      for (const group of groupsOf(all)) {
        const { id, trace } = ties();
        const item = sample({ id, trace });
        const ways = plantings(item, '');
        const variants = group.map(({ position, index }) => ways[index][1](wordFor(item[0] + position)));
        const [type, payload, headers, envelope = {}] = JSON.parse(
          JSON.stringify(overlay(item, variants)).replace(SLOT, 'x'),
        );
        await post(envelope, [type, payload, headers]);
        const isTraced =
          number < Object.keys(SAMPLES).length &&
          !/^(?:event|raw_security|sessions?|attachment)$/.test(item[0]);
        if (isTraced && !TIES.test(group[0].position))
          await post({}, ['event', errorEvent({ event_id: id, fingerprint: [id], contexts: { trace } })]);
      }
    }
    for (const [type, sample] of Object.entries(OTLP))
      for (let group = 0; group < GROUPS; group++) {
        const request = sample(thrown({ stack: STACK }), ATTRIBUTES);
        const variants = plantings(request, type)
          .filter(([position]) => !FRAMING.test(position))
          .filter((_, index) => index % GROUPS === group)
          .map(([position, plant]) => plant(wordFor(position)));
        const { status } = await project.post(JSON.stringify(overlay(request, variants)).replace(SLOT, 'x'), {
          path: `integration/otlp/v1/${type.replace('otlp_', '')}`,
          headers: { 'content-type': 'application/json' },
        });
        expect(status).toBe(200);
      }
    await relay.settled();
    const found = (answers) =>
      answers.flatMap((answer) =>
        [...new Set(answer.toLowerCase().match(/zq[g-z]{7}/g))].flatMap((word) =>
          positions.has(word) ? `${positions.get(word)} in ${answer.split(' ', 1)}` : [],
        ),
      );

    // The words did arrive: a labelled reader meets them in every kind of item that is shown at all.
    const issues = await project.issues('limit=100');
    expect(issues.length).toBeLessThan(100);
    const labelled = issues.flatMap(({ issueId }) =>
      ['frames', 'event', 'trace', 'logs'].map((part) =>
        relay.api('GET', `/v1/issues/${issueId}/${part}?maxTokens=25000`),
      ),
    );
    const arrived = new Set(
      found((await Promise.all(labelled)).map(({ text }) => text)).map((leak) => leak.split(' in ')[0]),
    );
    expect(arrived.size).toBeGreaterThan(100);
    expect(new Set([...arrived].map((position) => position.split('.')[0]))).toEqual(
      new Set([
        'event',
        'transaction',
        'span',
        'log',
        'feedback',
        'user_report',
        'raw_security',
        ...Object.keys(OTLP),
      ]),
    );

    expect([...new Set(found(await sweep(project, await strictAdmin())))]).toEqual([]);
  }, 300_000);

  function groupsOf(all) {
    const keyOf = ({ position, index }) => (TIES.test(position) ? position : index % GROUPS);
    return [...new Set(all.map(keyOf))].map((key) => all.filter((entry) => keyOf(entry) === key));
  }
});

describe("addresses, packages, paths and commands that are made of the project's own identifiers", () => {
  const FORMS = [
    (a, b) => `${a}.${b}`,
    (a, b, c) => `https://${a}.${b}/${c}`,
    (a, b, c) => `${a}@${b}.${c}`,
    (a, b) => `${a}-${b}`,
    (a, b) => `${a}_${b}`,
    (a, b) => `@${a}/${b}`,
    (a, b) => `/${a}/${b}`,
    (a, b) => `~/.${a}/${b}`,
    (a, b) => `${a}\\${b}`,
    (a, b) => `${a} ${b}`,
    (a, b, c) => `${a} --${b} ${c}`,
    (a, b) => `${a} | ${b}`,
    (a, b) => `${a}; ${b}`,
    (a, b) => `${a}('${b}')`,
    (a, b) => `${a}: ${b}`,
  ];
  const TEMPLATES = [
    (text) => text,
    (text) => `Cart ${text} has no lines to price`,
    (text) => `Cannot find module '${text}'`,
    (text) => `${text} is not a function`,
    (text) => `Cannot read properties of undefined (reading '${text}')`,
    (text) => `Non-Error promise rejection captured with value: ${text}`,
    (text) => `operator does not exist: ${text} text`,
    (text) => `Could not fetch https://${text}/status`,
    (text) => `Run ${text} again`,
    (text) => `Step ${text} total failed`,
    (text) => `Missing package ${text}`,
    (text) => `Bad ${text}.com`,
    (text) => `GET /api/orders/${text} 500`,
    (text) => `PricingError: ${text}`,
    (text) => `Cart ${text} has no...`,
  ];

  test('are in no string that is served', async () => {
    const words = fc.sample(fc.shuffledSubarray(IDENTIFIERS, { minLength: 3, maxLength: 3 }), FORMS.length);
    const composed = FORMS.map((form, index) => form(...words[index]));
    const project = await relay.createProject({ repo: createRepository(FILES).path });

    for (const text of composed) {
      const trace = { trace_id: newId(), span_id: 'a'.repeat(16) };
      const messages = TEMPLATES.map((template) => template(text));
      const inTools = { filename: '/srv/shop/src/tools.js', lineno: 2, context_line: undefined };
      const event = pricingError({
        ...{ type: text, value: text, release: text, environment: text, logger: text, transaction: text },
        frames: [
          pricingFrame(7, { filename: text }),
          pricingFrame(7, { ...inTools, function: text, vars: { [text]: text } }),
        ],
        fingerprint: [text],
        request: {
          method: 'GET',
          url: `https://shop.example/${text}`,
          data: { [text]: text, list: text.split(' ') },
        },
        tags: { [text]: text },
        extra: { messages: Object.fromEntries(messages.entries()) },
        breadcrumbs: messages.map((message) => ({ message })),
        contexts: { trace },
      });
      await project.post(
        envelopeOf(
          {},
          ['event', event],
          ['span', { items: [{ ...trace, name: text, status: 'error' }] }],
          ['log', { items: messages.map((body) => ({ trace_id: trace.trace_id, level: 'info', body })) }],
        ),
      );
    }
    await relay.settled();

    const plain = (answer) => answer.replaceAll('\\\\', '\\').replaceAll('&#39;', "'");
    const held = (answers) =>
      composed.filter((text) => answers.some((answer) => plain(answer).includes(text)));
    const issues = await project.issues();
    const labelled = await Promise.all(
      issues.map(({ issueId }) => relay.api('GET', `/v1/issues/${issueId}/event`)),
    );
    expect(held(labelled.map(({ text }) => text)).length).toBeGreaterThan(composed.length * 0.7);

    const answers = await sweep(project, await strictAdmin());
    expect(answers.join()).toContain('is not a function');
    expect(held(answers)).toEqual([]);
  }, 300_000);
});
