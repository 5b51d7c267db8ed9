import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { HYDRATION_PARTS, hydrate, pageSchema } from '../../../essence/index.ts';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent, frame, newId } from '../../support/events.ts';
import { factsOf, NOW } from '../../support/facts.ts';
import { useRelay } from '../../support/relay.ts';
import { realTokens } from '../../support/tokenizers.ts';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const spanId = (n) => n.toString(16).padStart(16, '0');

describe('paging', () => {
  const facts = factsOf(
    errorEvent({
      value: `${'a long message 👍🏽 '.repeat(60)}end`,
      frames: times(25, (n) =>
        frame(`src/f${n}.js`, `step${n}`, n + 1, undefined, { vars: { cart: 'x'.repeat(n * 20) } }),
      ),
      breadcrumbs: times(30, (n) => ({ message: `step ${n}` })),
      contexts: { trace: { trace_id: newId(), span_id: spanId(7) } },
    }),
    {
      changes: times(10, (n) => ({ kind: 'flag', at: NOW, summary: `flag ${n}`, reference: null })),
      spans: times(30, (n) => ({
        id: spanId(n),
        parentId: spanId(n >> 1),
        op: 'db',
        name: `query ${n}`,
        failure: null,
        start: n,
        end: 50,
        attributes: {},
      })),
      logs: times(60, (n) => ({ at: NOW - 40 + n, level: 'info', body: `line ${n}`, attributes: {} })),
    },
  );

  /** Every item of every page, as one text, so that an item that was split reads the same as a whole one. */
  function readAll(part, maxTokens) {
    let text = '';
    let cursor = '';
    do {
      const answer = hydrate(part, facts, { maxTokens, cursor });
      const page = pageSchema.parse(JSON.parse(answer));
      expect(realTokens(answer)).toBeLessThanOrEqual(page.estimatedTokens);
      expect(page.estimatedTokens).toBeLessThanOrEqual(maxTokens);
      expect(page.omitted > 0).toBe(page.nextCursor !== null);
      for (const item of page.sections.flatMap(({ items }) => items))
        text += typeof item === 'string' ? item : JSON.stringify(item);
      cursor = page.nextCursor;
    } while (cursor);
    return text;
  }

  it.each(HYDRATION_PARTS)('through %s gives everything exactly once, at any page size', (part) => {
    const whole = readAll(part, 25_000);
    fc.assert(
      fc.property(fc.integer({ min: 150, max: 1200 }), (maxTokens) => {
        expect(readAll(part, maxTokens)).toBe(whole);
      }),
      { numRuns: 5, examples: [[150]] },
    );
  });

  it('leaves nothing out', () => {
    expect(readAll('frames', 2000).match(/"function":"step\d+"/g)).toHaveLength(25);
    expect(readAll('event', 2000).match(/step \d+|👍🏽/gu)).toHaveLength(90);
    expect(new Set(readAll('trace', 2000).match(/query \d+/g)).size).toBe(30);
    expect(new Set(readAll('logs', 2000).match(/line \d+/g)).size).toBe(60);
  });

  it('refuses a cursor once the data has changed', () => {
    const { nextCursor: cursor } = JSON.parse(hydrate('logs', facts, { maxTokens: 200 }));
    expect(() => hydrate('logs', { ...facts, logs: facts.logs.slice(1) }, { cursor })).toThrow(/start over/);
  });
});

onBothDatabases('traces and logs', (database) => {
  const relay = useRelay(database);
  const at = Date.now() / 1000;
  const itemsOf = async (project, route) =>
    (await relay.get(`/v1/issues/${project.slug}-1/${route}`)).sections.flatMap(({ items }) => items);

  function trace() {
    const trace_id = newId();
    return {
      trace_id,
      error: errorEvent({ timestamp: at, contexts: { trace: { trace_id, span_id: spanId(99) } } }),
      span: (id, parent, name, start) => ({
        trace_id,
        span_id: spanId(id),
        parent_span_id: spanId(parent),
        name,
        start_timestamp: at + start,
        end_timestamp: at + start + 0.01,
      }),
    };
  }

  it('make one tree in any order of arrival, with the path to the error first and repeats folded', async () => {
    const project = await relay.createProject();
    const { trace_id, error, span } = trace();
    const queries = ['span', { items: times(40, (n) => span(10 + n, 1, 'SELECT price', -0.9 + n / 100)) }];
    await project.sendItems(['span', { items: [span(99, 2, 'charge', -0.1)] }]);
    await project.send(error);
    const priceOf = async () =>
      (await project.essence()).hydration.find(({ tool }) => tool === 'hydrate_trace').estimatedTokens;
    const before = await priceOf();

    const root = {
      transaction: 'POST /checkout',
      start_timestamp: at - 1,
      timestamp: at,
      contexts: { trace: { trace_id, span_id: spanId(1) } },
    };
    await project.sendItems(queries, queries, ['transaction', { ...root, spans: [span(2, 1, 'pay', -0.2)] }]);
    expect(await priceOf()).toBeGreaterThan(before);
    expect(await itemsOf(project, 'trace')).toMatchObject([
      { depth: 0, name: 'POST /checkout', ms: 1000 },
      { depth: 1, name: 'pay' },
      { depth: 2, name: 'charge', failing: true },
      { depth: 1, name: 'SELECT price', repeat: 40, ms: 400 },
    ]);
  });

  it('give the lines around the error first', async () => {
    const project = await relay.createProject();
    const { trace_id, error } = trace();
    const lines = times(300, (n) => ({
      trace_id,
      timestamp: at + (n - 200) / 100,
      level: 'warn',
      body: `line ${n}`,
    }));
    await project.sendItems(
      ['event', error],
      ['log', { items: [...lines, { trace_id: newId(), body: 'another trace' }] }],
    );
    const { sections, omitted } = await relay.get(`/v1/issues/${project.slug}-1/logs`);
    expect(sections[0].items.slice(18, 21)).toEqual([
      '-10ms warning line 199',
      '0ms warning line 200',
      '10ms warning line 201',
    ]);
    expect(omitted + sections.flatMap(({ items }) => items).length).toBe(300);
  });

  it('reach into other projects only when asked, and only for a token that may read them', async () => {
    const [web, api] = [await relay.createProject(), await relay.createProject()];
    const { error, span } = trace();
    await web.sendItems(['event', error], ['span', { items: [span(99, 0, 'click', 0)] }]);
    await api.sendItems(['span', { items: [span(5, 99, 'POST /pay', 0)] }]);

    expect(await itemsOf(web, 'trace')).toHaveLength(1);
    expect((await itemsOf(web, 'trace?allProjects=true'))[1]).toMatchObject({
      name: 'POST /pay',
      project: api.slug,
    });
    const token = await relay.createToken(['read'], web.slug);
    expect(
      (await relay.api('GET', `/v1/issues/${web.slug}-1/trace?allProjects=true`, { token })).json.sections[0]
        .items,
    ).toHaveLength(1);
  });

  it('read the pinned event, the latest or any by its id, with feedback that came before it', async () => {
    const project = await relay.createProject();
    const events = ['first', 'second', 'third'].map((value, n) => errorEvent({ value, timestamp: at + n }));
    await project.sendItems([
      'feedback',
      { contexts: { feedback: { message: 'It ate my cart', associated_event_id: events[0].event_id } } },
    ]);
    await project.send(...events);

    expect((await itemsOf(project, 'event')).slice(0, 2)).toEqual(['first', 'It ate my cart']);
    expect((await itemsOf(project, `event?eventId=${events[1].event_id}`))[0]).toBe('second');
    expect((await itemsOf(project, 'event?eventId=latest'))[0]).toBe('third');
  });
});
