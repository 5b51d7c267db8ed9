// For each kind of fault in fixtures/reported.jsonl, an input from another library or platform.
import { describe, expect, it } from 'vitest';
import { refineEvent } from '../../../src/event/refine/index.ts';
import { groupingKeys } from '../../../src/issues/grouping/index.ts';
import { errorEvent } from '../../support/events.ts';
import { issuesOf } from '../../support/grouping.ts';
import { essencesOf, receive } from '../../support/receive.ts';

const at = (path, name, lineno = 7, fields = {}) => ({
  filename: path,
  function: name,
  lineno,
  in_app: true,
  ...fields,
});
const library = (path, name) => at(path, name, 7, { in_app: false });
const thrown = (type, value, frames, mechanism) => ({ type, value, stacktrace: { frames }, mechanism });
const sent = (platform, exception, fields) => ({ platform, exception, ...fields });
const sdk = (name, version = '1.0.0') => ({ sdk: { name, version } });
const textOf = (payload) => essencesOf(payload).text;
const chainOf = (payload) =>
  receive(payload).event.exceptions.map(({ type, link }) =>
    link ? `${type} ${link.as} ${link.parent}` : type,
  );
const APP = [at('src/pay.js', 'pay')];

describe('a chain of exceptions', () => {
  it('from React Native has its outermost first', () => {
    const values = [thrown('PayError', 'a', APP), thrown('NetError', 'b', APP)];
    expect(chainOf(sent('javascript', values, sdk('sentry.javascript.react-native')))).toEqual([
      'PayError',
      'NetError cause 0',
    ]);
    expect(chainOf(sent('javascript', values, sdk('sentry.javascript.browser')))[0]).toBe('NetError');
  });

  it("from Dart's groupExceptions is no group", () => {
    const values = [
      thrown('NetError', 'b', APP, { exception_id: 1, parent_id: 0 }),
      thrown('PayError', 'a', APP, { exception_id: 0, is_exception_group: true }),
    ];
    expect(chainOf(sent('other', values, sdk('sentry.dart')))).toEqual(['PayError', 'NetError cause 0']);
  });

  it("from Python gives each of a group's members its own context", () => {
    const under = (type, id, source) => thrown(type, 'x', APP, { exception_id: id, parent_id: 0, source });
    const values = [
      under('OSError', 3, '__context__'),
      under('KeyError', 2, 'exceptions[1]'),
      under('ValueError', 1, 'exceptions[0]'),
      thrown('ExceptionGroup', 'x', APP, { exception_id: 0, is_exception_group: true }),
    ];
    expect(chainOf(sent('python', values)).at(-1)).toBe('OSError cause 2');
  });

  it.each([
    ['0.28', [0, 1], { is_exception_group: true }],
    ['0.36', [1, 0], {}],
  ])('from Go %s ends in its root cause', (version, ids, fields) => {
    const values = ['syscall.Errno', '*fs.PathError'].map((type, index) =>
      thrown(type, 'x', index ? APP : [], {
        ...fields,
        exception_id: ids[index],
        parent_id: ids[index] ? 0 : undefined,
      }),
    );
    expect(chainOf(sent('go', values, sdk('sentry.go.gin', version)))).toEqual([
      '*fs.PathError',
      'syscall.Errno cause 0',
    ]);
  });

  it('from Kotlin is one bug with or without what was suppressed', () => {
    const failure = thrown('PayException', 'a', APP, { exception_id: 0 });
    const suppressing = sent('java', [
      thrown('SocketException', 'c', APP, { type: 'chained', exception_id: 2, parent_id: 1 }),
      thrown('JobCancellationException', 'b', APP, { type: 'suppressed', exception_id: 1, parent_id: 0 }),
      failure,
    ]);
    expect(textOf(suppressing)).not.toContain('cause');
    expect(issuesOf(suppressing, sent('java', [failure]))).toEqual([0, 0]);
  });

  it.each(['Symfony\\Component\\Messenger\\Exception\\HandlerFailedException', 'RetryError'])(
    'is named for what %s carries',
    (wrapper) =>
      expect(chainOf(sent('php', [thrown('PayError', 'a', APP), thrown(wrapper, 'b', APP)]))[0]).toBe(
        'PayError',
      ),
  );
});

describe('the first frame', () => {
  const dart = (path, name) => at(path.split('/').at(-1), name, 7, { abs_path: `package:${path}` });
  const vendor = (path, in_app) =>
    at(`/vendor/${path}`, 'send', 7, { abs_path: `/srv/www/vendor/${path}`, in_app });

  it.each([
    [
      'Dart, past an unknown package',
      'other',
      [dart('inn/ui/map.dart', 'a'), dart('geo_kit/src/gps.dart', 'b')],
      'lib/ui/map.dart',
    ],
    [
      'Dart, in an app that keeps to src/',
      'other',
      [dart('inn/src/map.dart', 'a'), dart('http/http.dart', 'b')],
      'lib/src/map.dart',
    ],
    [
      'Next.js with webpack',
      'node',
      [at('/srv/a/.next/server/app/page.js', 'a'), at('/srv/a/.next/server/vendor-chunks/zod.js', 'b')],
      '.next/server/app/page.js',
    ],
    [
      'AWS Lambda',
      'python',
      [at('/var/task/orders/api.py', 'a'), at('/var/task/botocore/client.py', 'b')],
      'orders/api.py',
    ],
    [
      'PHP under /code',
      'php',
      [at('/code/Cart.php', 'a', 7, { abs_path: '/srv/www/code/Cart.php' })],
      'code/Cart.php',
    ],
    [
      "PHP, in a package that is the team's",
      'php',
      [vendor('acme/bill/Tax.php', true), vendor('guzzle/a/Client.php', false)],
      'vendor/acme/bill/Tax.php',
    ],
    [
      'PHP, where all is called in-app',
      'php',
      [at('src/Cart.php', 'a'), vendor('guzzle/a/Client.php', true)],
      'src/Cart.php',
    ],
  ])("is the app's in %s", (_, platform, frames, file) => {
    const payload = errorEvent({ platform, frames });
    expect(essencesOf(payload).json.frames[0]).toMatchObject({ file, inApp: true });
    const { event, keys } = receive(payload);
    expect(groupingKeys(refineEvent(event))).toEqual(keys);
  });

  it.each([
    ['load', at('Cart.kt', 'invokeSuspend', 7, { module: 'shop.Cart$load$1$2' })],
    ['Cart.Load', at('Cart.cs', 'async Task<IList<Line>> Cart.Load(int id)')],
  ])('is called %s, as in its source', (name, frame) =>
    expect(essencesOf(errorEvent({ frames: [frame] })).json.title).toBe(`TypeError in ${name}`),
  );
});

describe('grouping', () => {
  const failing = (type, value, frames, fields) =>
    errorEvent({ type, value, frames, release: '1', ...fields });
  const driver = [library('/srv/node_modules/pg/lib/client.js', 'query')];
  const caused = (value) =>
    sent('python', [thrown('OperationalError', value, driver), thrown('DbError', 'failed', APP)]);
  const axios = (url) =>
    failing('AxiosError', 'Request failed with status code 502', driver, {
      breadcrumbs: [{ category: 'xhr', data: { url, status_code: 502 } }],
    });
  const angular = (url) =>
    failing('HttpErrorResponse', `Http failure response for ${url}: 404 Not Found`, []);
  const component = (name, parent, value = 'Too many re-renders.') =>
    sent('javascript', [
      thrown('React ErrorBoundary Error', value, [
        at(`src/${parent}.jsx`, parent),
        at(`src/${name}.jsx`, name),
      ]),
      thrown('Error', value, driver),
    ]);
  const overflow = (...names) =>
    failing(
      'RangeError',
      'Maximum call stack size exceeded',
      names.map((name) => at('src/tree.js', name)),
    );
  const slow = (transaction, name) =>
    failing('FatalError', 'Maximum execution time of 30 seconds exceeded', [at('a.php', name)], {
      transaction,
    });
  const method = (instruction_addr) =>
    failing('IOException', 'a', [
      { function: 'void App.Sync()', platform: 'csharp', in_app: true, instruction_addr, function_id: '0x1' },
    ]);
  const through = (frame) => failing('PayError', 'a', [frame, ...APP]);

  it.each([
    [
      "SQLite's failures at one query",
      ['no such table: a', 'database is locked', 'database is locked'].map(caused),
      [0, 1, 1],
    ],
    [
      'values that PostgreSQL quotes',
      ['uuid: "me"', 'uuid: "new"', 'date: "me"'].map((end) =>
        failing('error', `invalid input syntax for type ${end}`, driver),
      ),
      [0, 0, 1],
    ],
    ['booleans in JSON', ['{"paid": true}', '{"paid": false}'].map((message) => ({ message })), [0, 0]],
    ["axios's endpoints", ['/api/users/ada', '/api/users/bo?x=1', '/api/cart'].map(axios), [0, 0, 1]],
    [
      "Angular's endpoints",
      ['https://a.example/cart/1', 'https://a.example/cart/2', 'https://a.example/me'].map(angular),
      [0, 0, 1],
    ],
    [
      'components',
      [
        component('Fare', 'Home'),
        component('Fare', 'Trip'),
        component('Seat', 'Home'),
        component('Fare', 'Home', 'Invalid hook call.'),
      ],
      [0, 0, 1, 2],
    ],
    [
      'recursion in V8',
      [overflow('a', 'b', 'a', 'b'), overflow('b', 'a', 'b', 'a', 'leaf'), overflow('c', 'c', 'c')],
      [0, 0, 1],
    ],
    [
      "PHP's time limit",
      [slow('/report', 'sum'), slow('/report', 'sort'), slow('/export', 'sum')],
      [0, 0, 1],
    ],
    ['offsets in a MAUI method', ['0x10', '0x44', '0x10'].map(method), [0, 1, 0]],
    [
      "Symfony's generated container",
      ['AbCdEfG', 'hIjKlMn'].map((id) =>
        through(at(`/srv/a/var/cache/prod/Container${id}/getPay.php`, `Container${id}\\getPay::do`)),
      ),
      [0, 0],
    ],
    [
      "Dart's gaps between awaits",
      [through({ abs_path: '<asynchronous suspension>', in_app: true }), failing('PayError', 'a', APP)],
      [0, 0],
    ],
    ["R8's names of types", ['aB', 'zXc'].map((type) => failing(type, 'refused', APP)), [0, 0]],
  ])('of %s', (_, events, issues) => expect(issuesOf(...events)).toEqual(issues));
});

describe('an essence shows', () => {
  const crumbs = (...breadcrumbs) => textOf(errorEvent({ breadcrumbs }));

  it('the end of a long message, in both forms', () => {
    const value = `Command failed: make\n${'compiling one more file\n'.repeat(40)}ld: cannot find -lssl`;
    const { text, json } = essencesOf(errorEvent({ value }));
    expect(text).toMatch(/Command failed: make .*\.\.\. .*cannot find -lssl"/);
    expect(json.exceptionValue.value).toMatch(/cannot find -lssl$/);
  });

  it("no terminal's codes", () =>
    expect(
      crumbs({ message: '\u001b[2K\u001b[38;5;196mvite\u001b[39m \u001b]8;;file:///a\u0007failed' }),
    ).toContain('"vite failed"'));

  it('breadcrumbs in the order of their times, with their own category', () => {
    const now = Date.now() / 1000;
    const text = crumbs(
      ...[2, 4, 1, 3].map((step) => ({
        timestamp: now - 9 + step,
        category: 'cart',
        message: `step ${step}`,
      })),
    );
    expect(text.match(/cart: step \d/g).join()).toBe('cart: step 1,cart: step 2,cart: step 3,cart: step 4');
  });

  it("the app's breadcrumbs apart where their data differs, and the SDK's folded", () => {
    const twice = (crumb, key) =>
      crumbs(...[1, 2].map((value) => ({ ...crumb, data: { ...crumb.data, [key]: value } })));
    expect(twice({ message: 'booked' }, 'duration')).not.toContain('2x');
    expect(twice({ category: 'fetch', data: { url: '/a' } }, 'response_body_size')).toContain('2x');
  });

  it('the control that was clicked, and not its icon', () =>
    expect(
      crumbs({ category: 'ui.click', message: 'form > button#pay[title="a > b"] > svg > path' }),
    ).toContain('CLICK(button#pay['));

  it("a page's hash route", () =>
    expect(textOf(errorEvent({ request: { url: 'https://a.example/#!/cart/7?tab=tax' } }))).toMatch(
      /#!\/cart\/7.*tab/,
    ));

  it('a tab in a value as an escape', () =>
    expect(textOf(errorEvent({ extra: { row: 'a\tb' } }))).toContain(String.raw`row='a\\tb'`));

  it('that the SDK cut a value', () => {
    const _meta = {
      extra: { ids: { '': { len: 500 } }, note: { '': { len: 9000, rem: [['!limit', 'x', 5, 8]] } } },
      request: { data: { '': { rem: [['!config', 'x']] } } },
      breadcrumbs: { values: { '': { len: 300 } } },
    };
    const fields = {
      extra: { ids: [1, 2], note: 'lorem...' },
      request: { url: '/a', data: '' },
      breadcrumbs: { values: [] },
    };
    const text = textOf(errorEvent({ ...fields, _meta }));
    for (const part of [
      "[1,2,'... 498 more']",
      'lorem... [cut by the SDK from 9000]',
      '[removed by the SDK]',
    ])
      expect(text).toContain(part);
  });

  it.each([
    [
      { meta: { ns_error: { domain: 'NSURLErrorDomain', code: -1009 } } },
      '{domain:NSURLErrorDomain,code:-1009}',
    ],
    [{ data: { OrderId: 88, Password: 'finch', HResult: '0x1' } }, "{OrderId:88,Password:'[Filtered]'}"],
  ])('what the mechanism %j holds', (mechanism, shown) =>
    expect(textOf(sent('other', [thrown('PayError', 'a', APP, mechanism)]))).toContain(shown),
  );
});

it.each([
  [
    "Rust's",
    { type: 'symbolic', id: 'A'.repeat(32), name: 'shop', image_addr: '0x1000' },
    { instruction_addr: '0x1020' },
  ],
  [
    "an Android thread dump's",
    { type: 'elf', debug_id: 'a'.repeat(32), code_file: 'shop' },
    { instruction_addr: '0x20', addr_mode: 'rel:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa' },
  ],
])('%s frames are placed in their image', (_, image, frame) => {
  const { event } = receive(errorEvent({ frames: [frame], debug_meta: { images: [image] } }));
  expect(event.exceptions[0].frames[0].address).toMatchObject({
    image: 'shop',
    offset: '0x20',
    debugId: 'a'.repeat(32),
  });
});
