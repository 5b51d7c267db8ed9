import { describe, expect, it } from 'vitest';
import { CHECKOUT_STACK, errorEvent, frame } from '../../support/events.ts';
import { issuesOf } from '../../support/grouping.ts';
import { receive } from '../../support/receive.ts';
import { samples } from '../../support/samples.ts';

const [caller, fault] = CHECKOUT_STACK;
const stack = (...frames) => errorEvent({ frames });
const bundle = (hash, name, value = 'x is null') =>
  errorEvent({
    value,
    frames: [
      { filename: `https://a.example/assets/index-${hash}.js`, function: name, lineno: 1, colno: 900 },
    ],
  });
const wrapping = (...types) => ({
  exception: [...types.map((type) => ({ type })), ...errorEvent().exception.values],
});

const at = (release, lineno, context_line, value) =>
  errorEvent({ release, value, frames: [caller, { ...fault, lineno, context_line }] });
const jvm = (name, lineno, value, release = '1') =>
  errorEvent({
    platform: 'java',
    release,
    value,
    frames: [{ module: 'shop.Cart', filename: 'Cart.java', function: name, lineno, in_app: true }],
  });
const named = (name, fields) => errorEvent({ frames: [{ function: name, in_app: true }], ...fields });
const inBundle = (value) => bundle('Cgk-VwYd', 't', value);
const saying = (value) => errorEvent({ type: 'Error', value });
const crash = (start, offset) =>
  errorEvent({
    type: 'SIGSEGV',
    frames: [{ instruction_addr: start + offset, package: 'shop', in_app: true }],
    debug_meta: { images: [{ type: 'elf', image_addr: start, code_file: 'shop', debug_id: 'a'.repeat(32) }] },
  });
const rust = (value) =>
  errorEvent({ type: 'IoError', value, frames: [frame('src/log.rs', 'shop::log::send', 9)] });
const rejected = (object) => ({
  exception: [{ type: 'UnhandledRejection', value: 'Object captured as promise rejection with keys: a, b' }],
  extra: { __serialized__: object },
});

describe('one bug stays one issue', () => {
  it.each([
    [
      'other ids in its message',
      errorEvent({ value: 'Order ord_kQzXw not found' }),
      errorEvent({ value: 'Order 7 not found' }),
    ],
    [
      'shifted lines',
      errorEvent(),
      stack({ ...caller, lineno: 90 }, { ...fault, lineno: 4, pre_context: ['// new'] }),
    ],
    ['new indentation', errorEvent(), stack(caller, { ...fault, context_line: `\t${fault.context_line}` })],
    [
      'another deploy root',
      errorEvent(),
      stack(caller, { ...fault, filename: '/opt/shop/releases/20261225/src/pricing.js' }),
    ],
    [
      "a library's upgrade",
      errorEvent(),
      stack(frame('node_modules/express/router.js', 'next', 1), caller, fault),
    ],
    ['deeper recursion', stack(caller, fault, fault), stack(caller, fault, fault, fault)],
    ["an engine's receiver", errorEvent(), stack(caller, { ...fault, function: 'Cart.total' })],
    ['a new build of its bundle', bundle('Cgk-VwYd', 't'), bundle('B3x9aQ1z', 'e')],
    [
      'numbers, ids and dates in a plain message',
      { message: 'job 7f3a9c took 1.5s on Mon 2026-12-01' },
      { message: 'job b81e22 took 30s on Tue 2026-12-02' },
    ],
    [
      "a template's parameters",
      { logentry: { message: 'no %s', params: ['tea'] } },
      { logentry: { message: 'no %s', params: ['milk'] } },
    ],
    [
      'one fingerprint',
      errorEvent({ fingerprint: ['db', 42] }),
      { message: 'other', fingerprint: ['db', '42'] },
    ],
    ['a fix that edits and moves its line', at('1', 31, 'a.b'), at('2', 35, 'a?.b')],
    ['a new message at its moved line', at('1', 31, 'a.b', 'no b'), at('2', 35, 'a.b', 'b is missing')],
    ['context lines, and without', at('1', 31, 'a.b', 'no tea'), at('1', 31, undefined, 'out of milk')],
    ['a renumbered lambda', jvm('lambda$pay$0', 7, 'empty'), jvm('lambda$pay$2', 19, 'empty', '2')],
    [
      "another user's name in the next release",
      jvm('pay', 7, 'no cart for ann'),
      jvm('pay', 7, 'no cart for bo', '2'),
    ],
    ['an id that looks like a status', saying('Order 404 not found'), saying('Order 502 not found')],
    ['its image loaded elsewhere', crash(0x10000, 0x1234), crash(0x70000, 0x1234)],
    [
      "Chrome's and Safari's words",
      inBundle("Cannot read properties of null (reading 'qty')"),
      inBundle("null is not an object (evaluating 'e.qty')"),
    ],
    [
      "Chrome's and Firefox's words",
      inBundle("Cannot read properties of null (reading 'qty')"),
      inBundle('can\'t access property "qty", e is null'),
    ],
    [
      'a renamed variable',
      inBundle('e.map is not a function'),
      inBundle("t.map is not a function. (In 't.map(n)', 't.map' is undefined)"),
    ],
    [
      "Windows users' homes",
      { message: 'cannot open C:\\Users\\Ann Lee\\a.ini' },
      { message: 'cannot open C:\\Users\\bo\\a.ini' },
    ],
    [
      'other ids in a rejected object',
      rejected({ message: 'busy', id: 'x' }),
      rejected({ message: 'busy', id: 'y' }),
    ],
    [
      'a group of one around it',
      errorEvent(),
      { exception: [...errorEvent().exception.values, { type: 'AggregateException' }] },
    ],
    [
      "a variable's alias",
      errorEvent({ fingerprint: ['{{ value }}'] }),
      errorEvent({ fingerprint: ['{{error.value}}'] }),
    ],
    ['the default fingerprint spelled out', errorEvent(), errorEvent({ fingerprint: ['{{default}}'] })],
  ])('with %s', (_, one, other) => expect(issuesOf(one, other)).toEqual([0, 0]));
});

describe('two bugs stay two issues', () => {
  it.each([
    ['an equal message in another function', errorEvent(), stack(caller, frame('src/ship.js', 'rate', 31))],
    [
      'another statement of one function',
      errorEvent(),
      stack(caller, { ...fault, lineno: 33, context_line: 'return cart.tax.length;' }),
    ],
    ['another path to one statement', errorEvent(), stack(frame('src/jobs.js', 'nightly', 2), fault)],
    ['one source line twice in a release', at('1', 31, 'a.b'), at('1', 35, 'a.b')],
    ['a new statement on the line of an old one', at('1', 31, 'a.b', 'no b'), at('2', 31, 'c.d', 'no d')],
    ['two lambdas on one line', jvm('lambda$pay$0', 7, 'empty'), jvm('lambda$pay$1', 7, 'empty')],
    [
      'other messages in a method without lines',
      jvm('pay', null, 'cart is empty'),
      jvm('pay', null, 'no coupon'),
    ],
    ['other statuses', saying('Upstream responded with 401'), saying('Upstream responded with 503')],
    ['other errnos', saying('[Errno 13] a.txt'), saying('[Errno 28] a.txt')],
    [
      "React's numbers",
      inBundle('Minified React error #418; visit'),
      inBundle('Minified React error #185; visit'),
    ],
    ['other addresses in one image', crash(0x10000, 0x1234), crash(0x10000, 0x2234)],
    ["other messages at Rust's place of capture", rust('disk is full'), rust('no such user')],
    ['other values in a rejected object', rejected({ a: 'busy' }), rejected({ a: 'gone' })],
    [
      "two types' methods of one trait",
      named('<Price as FromStr>::from_str'),
      named('<Weight as FromStr>::from_str'),
    ],
    [
      'an unknown variable',
      { message: 'a', fingerprint: ['{{ nope }}'] },
      { message: 'b', fingerprint: ['{{ nope }}'] },
    ],
    [
      'other parameters in `{{ message }}`',
      { logentry: { message: 'no %s', params: ['tea'] }, fingerprint: ['{{ message }}'] },
      { logentry: { message: 'no %s', params: ['milk'] }, fingerprint: ['{{ message }}'] },
    ],
    ['another type', errorEvent(), errorEvent({ type: 'RangeError' })],
    ['another root cause', wrapping('SyntaxError'), wrapping('TimeoutError')],
    ['other words in a plain message', { message: 'disk is full' }, { message: 'queue is full' }],
    ['other words in one minified bundle', bundle('Cgk-VwYd', 't'), bundle('Cgk-VwYd', 't', 'cart is empty')],
    [
      'a part beside the default',
      errorEvent({ fingerprint: ['{{ default }}', 'eu'] }),
      errorEvent({ fingerprint: ['{{ default }}', 'us'] }),
    ],
    [
      'the default beside one part',
      errorEvent({ fingerprint: ['{{ default }}', 'eu'] }),
      { message: 'x', fingerprint: ['{{ default }}', 'eu'] },
    ],
    [
      "a fingerprint's variable",
      { fingerprint: ['{{ tags.shop }}'], tags: { shop: 'a' } },
      { fingerprint: ['{{ tags.shop }}'], tags: { shop: 'b' } },
    ],
  ])('with %s', (_, one, other) => expect(issuesOf(one, other)).toEqual([0, 1]));
});

it('follows two statements with one message through a release that moves both', () => {
  const events = [jvm('pay', 20, ''), jvm('pay', 60, ''), jvm('pay', 63, '', '2'), jvm('pay', 23, '', '2')];
  expect(issuesOf(...events, jvm('pay', 90, '', '2'))).toEqual([0, 1, 1, 0, 2]);
});

it.skipIf(samples.length === 0)("makes one issue of Sentry's samples of one bug in three browsers", () => {
  const events = samples.filter(({ name }) => name.includes('xbrowser')).map(({ body }) => JSON.parse(body));
  expect(events.length).toBeGreaterThan(5);
  expect(new Set(issuesOf(...events))).toEqual(new Set([0]));
});

it('notes an unknown variable', () => {
  expect(receive({ fingerprint: ['db', '{{ stack.lineno }}'] }).event.notes).toEqual([
    'fingerprint: part 2 is an unknown variable, so the default grouping stands for it',
  ]);
});

it('gives the hashes that stored issues have', () => {
  const events = [
    errorEvent(),
    { message: 'job 7 failed', logger: 'jobs' },
    bundle('Cgk-VwYd', 't'),
    wrapping('SyntaxError'),
  ];
  expect(events.map((event) => receive(event).keys.hash)).toMatchInlineSnapshot(`
    [
      "2:XQkDDv_7_ACvZNqYey0zpu",
      "2:e-37zVD8eEEtv5mwEoPlNF",
      "2:mkksuqOZV4dRYagJAujTde",
      "2:PUeIST22ghVnuhaWWGCnmF",
    ]
  `);
});
