import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseQuery } from '../../../src/issues/reading/search/query.ts';

const ID = '4bf92f3577b34da6a3ce929d0e0e4736';

describe('a query', () => {
  it.each([
    ["KeyError: 'CHF'", 'keyerror chf'],
    ['Uncaught (in promise) TypeError: Failed to fetch', 'typeerror failed to fetch'],
    ['requests.exceptions.ConnectionError: refused', 'connectionerror refused'],
    ['/srv/shop/src/pricing.js:31:3', 'src/pricing.js'],
    ['pricing.js:31', 'pricing.js'],
    ['Billing::Invoice', 'billing::invoice'],
    ['message:"no lines" AND cart', 'no lines cart'],
    ['    at async Cart.total (/srv/shop/dist/pricing.js:31:3)', 'pricing. total'],
    ['at C:\\My Shop\\pricing.js:31:3', 'pricing.'],
    ['total@https://shop.example/assets/pricing.js?v=2:31:3', 'pricing. total'],
    ['  File "/app/ledger/rates.py", line 12, in convert', 'rates. convert'],
    ['\tat com.acme.Cart.total(Cart.java:12)', 'cart. total'],
    ['at Shop.Cart.Total(Int32 id) in C:\\shop\\Cart.cs:line 12', 'cart. total'],
    ["app/models/cart.rb:12:in 'Cart#total'", 'cart. total'],
    ['#0 /var/www/shop/Cart.php(12): Cart->total()', 'cart.'],
    ['\t/app/cart.go:12 +0x1d', 'cart.'],
    [
      'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    rates[code]\nKeyError: \'CHF\'',
      'keyerror chf',
    ],
    ['at run (/app/node_modules/x/run.js:1:1)\nat total (/app/pricing.js:3:1)', 'pricing. total'],
  ])('reads %j as words', (typed, words) => {
    expect(parseQuery(typed)).toMatchObject({ terms: [], words: words.split(' ') });
  });

  it.each([
    ['tenant:globex', 'tenant', 'globex'],
    ['user.id:u157', 'user', 'u157'],
    ['user.email:ada@shop.example', 'user', 'ada@shop.example'],
    ['browser:"Safari 16.6"', 'browser', 'Safari 16.6'],
    ['release:shop@1.1.0', 'release', 'shop@1.1.0'],
    ['tags[plan]:pro', 'plan', 'pro'],
    ['flag:new-cart', 'flag:new-cart', 'true'],
    ['flag:new-cart=false', 'flag:new-cart', 'false'],
    ['url:https://shop.example/cart', 'url', 'https://shop.example/cart'],
    ['transaction:/cart', 'transaction', '/cart'],
    ['has:tenant', 'tenant', '*'],
  ])('reads %j as a key and a value', (typed, key, value) => {
    expect(parseQuery(typed)).toMatchObject({ terms: [{ key, value, negated: false }], words: [] });
  });

  it.each([ID, ` "${ID.toUpperCase()}" `, `${ID}-00f067aa0ba902b7-1`, `00-${ID}-00f067aa0ba902b7-01`])(
    'reads %j as an id',
    (typed) => {
      expect(parseQuery(typed).hexId).toBe(ID);
    },
  );

  it("takes an issue from the relay's own address, and none from Sentry's", () => {
    expect(parseQuery('http://relay.example/issues/SHOP-7?event=latest').issue).toBe('SHOP-7');
    expect(parseQuery('https://acme.sentry.io/issues/7/').issue).toBeUndefined();
    expect(parseQuery('https://sentry.example/organizations/acme/issues/7/').issue).toBeUndefined();
  });

  it('has a bounded number of parts, whatever is typed', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('a:b ', '"', 'at ', ':1:2', '\n', 'flag:', 'http://'),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
        const { words, terms } = parseQuery(pieces.join(''));
        return words.length <= 12 && terms.length <= 8 && words.every(Boolean);
      }),
    );
  });
});
