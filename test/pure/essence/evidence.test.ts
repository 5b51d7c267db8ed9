import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildEssence, hydrate } from '../../../essence/index.ts';
import { errorEvent, frame } from '../../support/events.ts';
import { factsOf, NOW } from '../../support/facts.ts';
import { realTokens } from '../../support/tokenizers.ts';

const textOf = (event, facts) =>
  buildEssence(factsOf({ ...event, timestamp: NOW / 1000 }, facts), NOW).text.text;
const failingAt = (line, more = {}) =>
  errorEvent({ frames: [frame('src/stay.js', 'price', 4, line)], ...more });

it("shows a breadcrumb's value that the failing line names", () => {
  const breadcrumbs = [
    { category: 'booking', message: 'quoted', data: { room: 12, stay: { nights: -3 } } },
    ...Array.from({ length: 9 }, (_, n) => ({ category: 'console', message: `step ${n}` })),
  ];
  expect(textOf({ ...failingAt('return new Array(nights);'), breadcrumbs })).toContain(
    'values untrusted "nights=-3"',
  );
});

it('shows what a caller passed, and a variable whose value the message quotes', () => {
  const frames = [
    frame('src/post.js', 'publish', 9, 'return slugify(title);', {
      vars: { title: null, body: 'long', unit: 'CHF' },
    }),
    frame('src/slug.js', 'slugify', 2, 'return text.trim();'),
  ];
  expect(textOf(errorEvent({ frames, value: "no rate for 'CHF'" }))).toContain(
    'values untrusted "unit=CHF title=null"',
  );
});

it("spends nothing on empty extras, one event's flags, the SDK's breadcrumbs or a hash said twice", () => {
  const release = '3f9a1c2'.padEnd(40, 'ab');
  const text = textOf(
    {
      ...failingAt('go();'),
      release,
      extra: { arguments: [] },
      contexts: { flags: { values: [{ flag: 'innocent', result: true }] } },
      breadcrumbs: [{ category: 'sentry.event', message: 'an earlier report' }],
    },
    {
      release: { version: release, commit: release, deployedAt: null, crashFreeRate: null },
      changes: [{ kind: 'release', at: NOW, version: release, environment: null }],
    },
  );
  expect(text).not.toMatch(/arguments|innocent|earlier report|first seen/);
  expect(text.match(/3f9a1c2\w*/g)).toEqual(['3f9a1c2']);
});

it('folds only breadcrumbs that are the same but for their timing', () => {
  const call = (url, duration) => ({
    type: 'http',
    data: { method: 'GET', url, status_code: 200, duration },
  });
  const breadcrumbs = [call('https://a.test/x', 1), call('https://a.test/x', 2), call('https://b.test/x', 2)];
  const { json } = buildEssence(factsOf({ message: 'x', breadcrumbs }), NOW);
  expect(JSON.parse(json.text).breadcrumbs.map(({ repeat }) => repeat)).toEqual([2, 1]);
});

it('keeps the quotes of a string that looks like a number', () => {
  const page = hydrate('event', factsOf({ message: 'x', extra: { text: '42', number: 42 } }));
  expect(page).toContain(`"text: '42'","number: 42"`);
});

it('never prices a page of hashes and names under its real cost', () => {
  const sha = fc.stringMatching(/^[0-9a-f]{40}$/);
  const commit = fc.record({
    sha,
    message: fc.constantFrom('Fix', 'Move globex to eu-central', 'chore(deps): bump zod'),
    author: fc.constantFrom('Test Author', 'dependabot[bot]', 'xqz'),
  });
  const within = ({ sha }) => ({
    at: NOW,
    url: `https://github.com/acme/shop/commit/${sha}`,
    file: 'src/a.ts',
    line: 3,
  });
  fc.assert(
    fc.property(fc.array(commit, { minLength: 1, maxLength: 5 }), sha, (commits, id) => {
      const facts = factsOf(
        { message: 'x' },
        { suspects: commits.map((one) => ({ ...one, ...within(one) })) },
      );
      facts.event.id = id.slice(0, 32);
      const { json, text } = buildEssence(facts, NOW);
      const price = JSON.parse(json.text).hydration.find(
        ({ tool }) => tool === 'hydrate_changes',
      ).estimatedTokens;
      expect(realTokens(hydrate('changes', facts))).toBeLessThanOrEqual(price);
      expect(realTokens(hydrate('changes', facts, { format: 'text' }))).toBeLessThanOrEqual(
        Number(/hydrate_changes (\d+)/.exec(text.text)[1]),
      );
    }),
    { numRuns: 150 },
  );
});
