import { describe, expect, it } from 'vitest';
import { groupingHashes } from '../../../src/issues/grouping/index.ts';
import { CHECKOUT_STACK, errorEvent, frame } from '../../support/events.ts';
import { normalize } from '../../support/facts.ts';

const [caller, fault] = CHECKOUT_STACK;
const hashOf = (event) => groupingHashes(normalize(event)).join();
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
    ['the default fingerprint spelled out', errorEvent(), errorEvent({ fingerprint: ['{{default}}'] })],
  ])('with %s', (_, one, other) => expect(hashOf(one)).toBe(hashOf(other)));
});

describe('two bugs stay two issues', () => {
  it.each([
    ['an equal message in another function', errorEvent(), stack(caller, frame('src/ship.js', 'rate', 31))],
    [
      'another statement of one function',
      errorEvent(),
      stack(caller, { ...fault, context_line: 'return cart.tax.length;' }),
    ],
    ['another path to one statement', errorEvent(), stack(frame('src/jobs.js', 'nightly', 2), fault)],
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
  ])('with %s', (_, one, other) => expect(hashOf(one)).not.toBe(hashOf(other)));
});

it('version 1 gives the hashes that stored issues have', () => {
  const events = [
    errorEvent(),
    { message: 'job 7 failed', logger: 'jobs' },
    bundle('Cgk-VwYd', 't'),
    wrapping('SyntaxError'),
  ];
  expect(
    events.map((event) => groupingHashes(normalize(event)).find((hash) => hash.startsWith('1:'))),
  ).toMatchInlineSnapshot(`
    [
      "1:Jk3BpRqxpZEOPpTMBsFfoT",
      "1:TCbkyOsYdv7jX_V8uO3_Aq",
      "1:Pa8RYoQyYafpqG2sRjq95m",
      "1:PZU6u9Wmsxfi8fKb8mElrN",
    ]
  `);
});
