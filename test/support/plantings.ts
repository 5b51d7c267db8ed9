// Every place in every kind of item where a sender can put text.
import { newId } from './events.ts';

/** Within a string, text is planted at these: as it is, percent-encoded, and JSON-escaped. */
const SLOTS = { '§': String, '¶': encodeURIComponent, '¤': (text) => JSON.stringify(text).slice(1, -1) };
export const SLOT = /[§¶¤]/g;

const data = { note: 'plain', list: ['first'], nested: { inner: 'deep' } };
const attributes = { note: { type: 'string', value: 'plain' }, 'sentry.op': { type: 'string', value: 'db' } };
const source = { pre_context: ['// before'], context_line: 'use(note);', post_context: ['// after'] };
const stackOf = (...frames) => ({ frames: frames.map((frame) => ({ lineno: 7, in_app: true, ...frame })) });

/** Items that use every field and spelling that the relay reads. `id` and `trace` tie a case's items together. */
export const SAMPLES = {
  error: ({ id }) => [
    'event',
    {
      event_id: id,
      platform: 'node',
      level: 'error',
      logger: 'cart',
      transaction: 'POST /§',
      server_name: 'web-1',
      release: 'shop@1.§',
      dist: '7',
      environment: 'staging',
      message: 'Checkout failed',
      fingerprint: [id, 'part'],
      exception: {
        values: [
          {
            type: 'RangeError',
            value: 'too few',
            stacktrace: stackOf({ filename: 'src/db.js', function: 'query', ...source }),
          },
          {
            type: 'TypeError',
            value: 'Cannot read properties of undefined §',
            mechanism: { type: 'generic' },
            stacktrace: stackOf(
              { filename: 'https://cdn.example/¶.js', function: 'async Object.§ [as run]', in_app: false },
              {
                filename: '/srv/shop/src/§.js',
                abs_path: '/srv/a.js',
                module: 'a',
                function: 'total',
                vars: data,
                ...source,
              },
            ),
          },
        ],
      },
      request: {
        method: 'POST',
        url: 'https://shop.example/§',
        query_string: 'q=¶&¶=1',
        headers: { accept: 'text/html' },
        cookies: 'a=b',
        data,
      },
      user: { id: '1', username: 'buyer' },
      tags: { area: 'cart' },
      extra: data,
      contexts: { order: data },
      sdk: { name: 'sentry.javascript.node' },
      modules: { pg: '8' },
      debug_meta: { images: [{ type: 'sourcemap', code_file: '/srv/a.js', debug_id: 'abc' }] },
    },
  ],
  message: ({ id }) => [
    'event',
    {
      fingerprint: [id],
      logger: 'jobs',
      culprit: 'nightly',
      tags: [['environment', 'qa']],
      logentry: { message: 'Row %s failed §', params: ['seven'] },
      request: {
        url: 'https://shop.example/¶?q=¶#¶',
        data: 'name=¶&¶=1',
        headers: [['accept', 'text/html']],
      },
      breadcrumbs: [
        { category: 'ui.§', message: 'form > §' },
        { category: 'navigation', data: { from: '/§', to: '/pay?¶' } },
        {
          type: 'http',
          level: 'error',
          data: { method: 'GET', url: 'https://api.example/§', status_code: '500' },
        },
        { type: 'default', data },
      ],
    },
  ],
  native: ({ id }) => [
    'event',
    {
      fingerprint: [id],
      exception: [{ value: 'Crash: §' }],
      logentry: { formatted: 'Crashed' },
      request: { url: '/', query_string: { q: 'shoes' }, data: '{"note":"¤","¤":1}' },
      threads: [
        {
          crashed: true,
          stacktrace: stackOf(
            { package: '/usr/lib/§', function: 'run(§)' },
            { module: 'app.§', filename: 'Main.java' },
          ),
        },
        { name: 'worker', stacktrace: stackOf({ module: 'pool', function: 'wait<§>' }) },
      ],
    },
  ],
  transaction: ({ trace }) => [
    'transaction',
    {
      transaction: 'POST /cart',
      release: 'shop@1.0',
      contexts: { trace: { ...trace, op: 'http', status: 'aborted', data } },
      spans: [
        {
          span_id: 'b'.repeat(16),
          parent_span_id: trace.span_id,
          op: 'db',
          description: 'SELECT 1',
          status: 'aborted',
        },
      ],
    },
  ],
  span: ({ trace }) => ['span', { items: [{ ...trace, name: 'SELECT 1', status: 'error', attributes }] }],
  log: ({ trace }) => [
    'log',
    { items: [{ trace_id: trace.trace_id, level: 'info', body: 'started', attributes }] },
  ],
  session: ({ id }) => [
    'session',
    { sid: id, status: 'crashed', attrs: { release: 'shop@1.0', environment: 'qa' } },
  ],
  sessions: () => [
    'sessions',
    { attrs: { release: 'shop@1.0' }, aggregates: [{ started: 'now', exited: 1 }] },
  ],
  feedback: ({ id }) => [
    'feedback',
    { contexts: { feedback: { associated_event_id: id, message: 'It broke', name: 'buyer' } } },
  ],
  userReport: ({ id }) => ['user_report', { event_id: id, comments: 'It broke', name: 'buyer' }],
  report: ({ id }) => [
    'raw_security',
    {
      'csp-report': {
        'effective-directive': 'script-src',
        'blocked-uri': `https://${id}.example/§`,
        'document-uri': 'https://shop.example/',
        'source-file': 'app.js',
        'script-sample': 'alert(1)',
      },
    },
    { sentry_release: 'shop@1.0', sentry_environment: 'qa' },
  ],
  headers: () => [
    'attachment',
    {},
    { filename: 'a.txt', content_type: 'text/plain' },
    { sdk: { name: 'node' }, trace: { release: 'shop@1.0' } },
  ],
};

/** Each way to plant one text in `value`, as its position and a function from the text to the changed value. */
export function plantings(value, path) {
  if (typeof value === 'string') {
    const within = [...value.matchAll(SLOT)].map(({ 0: slot, index }) => [
      `${path} at ${index}`,
      (text) => value.slice(0, index) + SLOTS[slot](text) + value.slice(index + 1),
    ]);
    return [[path, (text) => text], ...within];
  }
  if (typeof value !== 'object') return [];
  if (Array.isArray(value)) {
    return value.flatMap((entry, index) =>
      plantings(entry, `${path}.${index}`).map(([at, plant]) => [
        at,
        (text) => value.with(index, plant(text)),
      ]),
    );
  }
  return [
    [`${path}, a key`, (text) => ({ ...value, [text]: 'plain' })],
    ...Object.entries(value).flatMap(([key, entry]) =>
      plantings(entry, `${path}.${key}`).map(([at, plant]) => [
        at,
        (text) => ({ ...value, [key]: plant(text) }),
      ]),
    ),
  ];
}

export const ties = () => ({ id: newId(), trace: { trace_id: newId(), span_id: 'a'.repeat(16) } });

export const POSITIONS = Object.entries(SAMPLES).flatMap(([name, sample]) =>
  plantings(sample(ties()), name).map(([position], index) => ({ position, sample, index })),
);
