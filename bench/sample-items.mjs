// One item of each type that the relay stores, with every field that it reads.
import { readFileSync } from 'node:fs';

export const TRACE_ID = 'a'.repeat(32);
const now = Date.now() / 1000;
const trace = { trace_id: TRACE_ID, span_id: 'b'.repeat(16), op: 'http.server', status: 'ok' };
const user = { id: 'u7', email: 'ada@shop.example', username: 'ada', ip_address: '203.0.113.7' };
const attributes = { 'db.system': { type: 'string', value: 'postgres' } };
const browser = 'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0';

const frames = ['route', 'checkout', 'total'].map((name) => ({
  filename: `src/${name}.js`,
  abs_path: `/srv/shop/src/${name}.js`,
  module: name,
  package: 'shop',
  function: name,
  lineno: 12,
  in_app: true,
  pre_context: [`function ${name}(cart) {`],
  context_line: '  return cart.lines.length;',
  post_context: ['}'],
  vars: { cart: 'cart_88' },
}));
const span = { ...trace, parent_span_id: 'c'.repeat(16), start_timestamp: now - 1, timestamp: now };

/** A stack of each language, as its runtime printed it. */
const printed = Object.entries({ javascript: 1, python: 1, java: 0, dotnet: 1, go: 0, ruby: 0 }).map(
  ([language, index]) =>
    readFileSync(`${import.meta.dirname}/../test/fixtures/stacks/${language}.txt`, 'utf8').split('\n====\n')[
      index
    ],
);

const keyValues = (values) =>
  Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const timeUnixNano = `${Math.round(now)}000000000`;
const ids = { traceId: TRACE_ID, spanId: 'b'.repeat(16) };
const resource = { attributes: keyValues({ 'service.name': 'shop', 'service.version': '2.14.0' }) };
const thrown = keyValues({
  'exception.type': 'TypeError',
  'exception.message': 'cart has no lines\nat all',
  'exception.stacktrace': 'TypeError: cart has no lines\nat all\n    at total (/srv/shop/src/total.js:12:3)',
});
const otelSpan = {
  ...ids,
  parentSpanId: 'c'.repeat(16),
  name: 'POST',
  startTimeUnixNano: timeUnixNano,
  endTimeUnixNano: timeUnixNano,
  attributes: keyValues({ 'http.request.method': 'POST', 'http.route': '/cart', 'user.id': 'u7' }),
  events: [{ name: 'exception', timeUnixNano, attributes: thrown }],
};
const logRecord = { ...ids, timeUnixNano, body: { stringValue: 'failed' }, attributes: thrown };

export const ITEMS = [
  [
    'event',
    {
      platform: 'node',
      level: 'error',
      logger: 'shop',
      transaction: 'POST /cart',
      release: 'shop@2.14.0',
      dist: '7',
      environment: 'production',
      server_name: 'web-1',
      fingerprint: ['{{default}}', '{{message}}', 'cart'],
      logentry: { message: 'Cannot total %s', params: ['cart_88'] },
      exception: {
        values: [
          {
            type: 'TypeError',
            value: 'cart has no lines',
            module: 'shop',
            mechanism: { type: 'generic', source: 'cause' },
            stacktrace: { frames },
          },
        ],
      },
      threads: {
        values: [
          {
            id: 2,
            name: 'pool',
            stacktrace: { frames: [{ filename: 'src/pool.js', function: 'wait', lineno: 1 }] },
          },
        ],
      },
      breadcrumbs: {
        values: [
          { timestamp: now, category: 'console', message: 'loading the cart' },
          { timestamp: now, type: 'http', category: 'fetch', data: { method: 'GET', url: '/rates' } },
        ],
      },
      request: {
        method: 'POST',
        url: 'https://shop.example/cart',
        query_string: 'page=2',
        headers: { 'User-Agent': browser, 'Accept-Language': 'en' },
        data: '{"id":88}',
      },
      user,
      tags: { plan: 'free' },
      extra: { cart: 'cart_88', lines: ['socks'] },
      contexts: { trace, os: { name: 'Linux' }, flags: { values: [{ flag: 'new-cart', result: true }] } },
      debug_meta: {
        images: [{ type: 'sourcemap', code_file: '/srv/shop/src/total.js', debug_id: 'd'.repeat(32) }],
      },
    },
  ],
  [
    'transaction',
    {
      transaction: 'POST /cart',
      start_timestamp: now - 1,
      timestamp: now,
      user,
      contexts: { trace },
      spans: [{ ...span, description: 'select 1', data: { rows: 'none' } }],
    },
  ],
  ['span', { items: [{ ...span, name: 'select 1', attributes }] }],
  [
    'log',
    { items: [{ trace_id: TRACE_ID, timestamp: now, level: 'info', body: 'loading the cart', attributes }] },
  ],
  [
    'session',
    {
      sid: 'e'.repeat(32),
      status: 'ok',
      started: new Date().toISOString(),
      attrs: { release: '1.0', environment: 'production', user_agent: browser },
    },
  ],
  ['sessions', { attrs: { release: '1.0' }, aggregates: [{ started: new Date().toISOString(), exited: 3 }] }],
  [
    'feedback',
    {
      contexts: {
        feedback: {
          associated_event_id: 'f'.repeat(32),
          message: 'The page went blank',
          contact_email: user.email,
        },
      },
    },
  ],
  ['user_report', { event_id: 'f'.repeat(32), comments: 'The page went blank' }],
  [
    'raw_security',
    {
      'csp-report': {
        'violated-directive': 'script-src',
        'blocked-uri': 'https://ads.example/a.js',
        'document-uri': 'https://shop.example/',
        'source-file': 'app.js',
      },
    },
  ],
  [
    'otlp_traces',
    { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: 'shop' }, spans: [otelSpan] }] }] },
  ],
  ['otlp_logs', { resourceLogs: [{ resource, scopeLogs: [{ logRecords: [logRecord] }] }] }],
  ...printed.map((stacktrace) => ['event', { exception: [{ stacktrace }] }]),
];
