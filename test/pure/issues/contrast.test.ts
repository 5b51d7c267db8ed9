import { describe, expect, it } from 'vitest';
import { traitsOf } from '../../../src/event/traits.ts';
import { findContrasts } from '../../../src/issues/analysis/contrast.ts';

/** Visitors with these traits, each `count` times, numbered from `first`. */
function sample(first, ...groups) {
  const visitors = groups.flatMap(([count, traits]) => Array(count).fill(traits));
  return new Map(visitors.map((traits, index) => [first + index, new Map(Object.entries(traits))]));
}

const compare = (hit, traffic, otherErrors = []) =>
  findContrasts({
    hit: sample(0, ...hit),
    traffic: sample(1000, ...traffic),
    otherErrors: sample(9000, ...otherErrors),
  });
const named = (...samples) => compare(...samples).map(({ key, value }) => `${key}=${value}`);

const SAFARI = { browser: 'Safari 16.6', os: 'iOS 16.6' };
const CHROME = { browser: 'Chrome 140', os: 'Windows' };

describe('what sets an issue apart', () => {
  it('is a value that its visitors have and the traffic seldom does', () => {
    expect(
      compare(
        [[6, SAFARI]],
        [
          [9, SAFARI],
          [91, CHROME],
        ],
      ),
    ).toEqual([{ key: 'browser', value: 'Safari 16.6', share: 1, baseline: 0.09 }]);
  });

  it('is the browser, even where its system stands out more', () => {
    const traffic = [
      [5, SAFARI],
      [15, { ...SAFARI, os: 'macOS' }],
      [80, CHROME],
    ];
    expect(named([[8, SAFARI]], traffic)[0]).toBe('browser=Safari 16.6');
  });

  it('is the browser without a version when all of its versions fail', () => {
    const versions = [
      [4, { browser: 'Safari 16.6' }],
      [4, { browser: 'Safari 17' }],
    ];
    expect(named(versions, [...versions, [90, CHROME]])).toEqual(['browser=Safari']);
  });

  it('is only the strongest of values that go together', () => {
    const german = { locale: 'de-DE', 'flag:beta': 'true' };
    const traffic = [
      [10, german],
      [20, { ...german, locale: 'en-US' }],
      [70, { locale: 'en-US', 'flag:beta': 'false' }],
    ];
    expect(named([[9, german]], traffic)).toEqual(['locale=de-DE']);
  });

  it('is both values when each matters apart from the other', () => {
    const traffic = ['acme', 'globex'].flatMap((tenant) =>
      ['pro', 'free'].map((plan) => [50, { tenant, plan }]),
    );
    expect(named([[20, { tenant: 'acme', plan: 'pro' }]], traffic).sort()).toEqual([
      'plan=pro',
      'tenant=acme',
    ]);
  });

  it('goes by other errors for a key that the traffic does not have', () => {
    const others = [
      [5, { tenant: 'globex' }],
      [30, { tenant: 'acme' }],
    ];
    expect(named([[7, { tenant: 'globex' }]], [[500, CHROME]], others)).toEqual(['tenant=globex']);
  });

  it.each([
    ['two visitors', [[2, SAFARI]], [[900, CHROME]]],
    [
      'a share under 80%',
      [
        [79, SAFARI],
        [21, CHROME],
      ],
      [[900, CHROME]],
    ],
    ['a key that no other traffic has', [[50, { tenant: 'globex' }]], [[900, CHROME]]],
    [
      'a value that most traffic has',
      [[5, CHROME]],
      [
        [70, CHROME],
        [30, SAFARI],
      ],
    ],
    [
      'traffic that names the same value less exactly',
      [[50, { locale: 'de-DE' }]],
      [[900, { locale: 'de' }]],
    ],
  ])('is nothing, given %s', (_, hit, traffic) => {
    expect(compare(hit, traffic)).toEqual([]);
  });
});

describe('on random traffic', () => {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const oneOf = (options) => options[Math.floor(random() * options.length)];

  /** A project with `keys` tags of 2 to 5 unevenly common values, and a way to draw its visitors. */
  function population(keys) {
    const weights = Array.from({ length: keys }, () => Array.from({ length: oneOf([2, 2, 3, 5]) }, random));
    const draw = (own) => {
      let left = random() * own.reduce((a, b) => a + b);
      return own.findIndex((weight) => {
        left -= weight;
        return left <= 0;
      });
    };
    return (first, count, fixed = []) =>
      new Map(
        Array.from({ length: count }, (_, index) => [
          first + index,
          new Map([...weights.map((own, key) => [`tag${key}`, `v${draw(own)}`]), ...fixed]),
        ]),
      );
  }

  it.each([5, 20, 60])(
    'names a false difference for under 2 in 100 issues, with %i keys',
    (keys) => {
      state = keys;
      const issues = 1000;
      let wrong = 0;
      for (let project = 0; project < issues / 20; project++) {
        const visitors = population(keys);
        const traffic = visitors(1000, oneOf([20, 100, 300]));
        for (let issue = 0; issue < 20; issue++) {
          const hit = visitors(0, oneOf([3, 5, 8, 12, 20, 50, 100]));
          if (findContrasts({ hit, traffic, otherErrors: new Map() }).length > 0) wrong++;
        }
      }
      expect(wrong / issues).toBeLessThan(0.02);
    },
    120_000,
  );

  it('finds a real one among many keys', () => {
    const visitors = population(20);
    const traffic = new Map([
      ...visitors(1000, 40, [['tenant', 'globex']]),
      ...visitors(2000, 160, [['tenant', 'acme']]),
    ]);
    const hit = visitors(0, 8, [['tenant', 'globex']]);
    expect(findContrasts({ hit, traffic, otherErrors: new Map() })).toMatchObject([
      { key: 'tenant', baseline: 0.2 },
    ]);
  });
});

describe("a visitor's traits", () => {
  const traits = (source) =>
    Object.fromEntries(traitsOf({ tags: {}, contexts: {}, request: null, ...source }));

  it('are the same from a user agent as from an SDK that names them', () => {
    const headers = {
      'User-Agent':
        'Mozilla/5.0 (iPhone; CPU iPhone OS 16_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/16.6 Mobile/15E148 Safari/604.1',
      'Accept-Language': 'de-de,en;q=0.7',
    };
    const contexts = {
      browser: { name: 'Mobile Safari', version: '16.6.1' },
      os: { name: 'iOS', version: '16.6' },
      device: { locale: 'de_DE' },
    };
    expect(traits({ request: { headers } })).toEqual({ ...SAFARI, locale: 'de-DE' });
    expect(traits({ contexts })).toEqual({ ...SAFARI, locale: 'de-DE' });
  });

  it("are not a server's own system and locale", () => {
    const contexts = { os: { name: 'Debian' }, culture: { locale: 'en-US' } };
    expect(traits({ tags: { server_name: 'web-1' }, contexts })).toEqual({
      server_name: 'web-1',
      server_os: 'Debian',
    });
  });
});
