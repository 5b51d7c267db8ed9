// A recorded app's releases and traffic, held against what is known of its bugs. TEST_STORIES_DIR has the stories.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { storiesDir } from '../../support/optional.ts';
import { ROOT } from '../../support/paths.ts';
import { ADMIN_TOKEN, useRelay } from '../../support/relay.ts';
import { realTokens } from '../../support/tokenizers.ts';

const stories = storiesDir
  ? readdirSync(storiesDir, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => name)
  : ['none'];

describe.skipIf(!storiesDir).each(stories)('the story %s', (name) => {
  const relay = useRelay();
  const story = {};
  /** The story's bugs, each with its issues in order of priority. */
  const bugs = [];
  const ranked = [];

  beforeAll(async () => {
    vi.stubEnv('SENTRY_CLI', join(ROOT, 'node_modules/@sentry/cli/bin/sentry-cli'));
    const { play } = await import(pathToFileURL(join(storiesDir, 'play.mjs')).href);
    Object.assign(story, await play({ url: relay.url, token: ADMIN_TOKEN, story: join(storiesDir, name) }));
    vi.unstubAllEnvs();

    ranked.push(...(await relay.get('/v1/issues?sort=priority&status=ALL&limit=100')).issues);
    for (const issue of ranked) {
      issue.text = await relay.get(`/v1/issues/${issue.issueId}/essence?format=text`);
      issue.breakdown = await relay.get(`/v1/issues/${issue.issueId}/breakdown`);
    }
    bugs.push(
      ...story.expected.bugs.map((bug) => ({
        ...bug,
        issues: ranked.filter(
          ({ projectSlug, exceptionValue }) =>
            projectSlug === bug.project && exceptionValue.value.includes(bug.match),
        ),
      })),
    );
  }, 300_000);
  afterAll(() => story.remove?.());

  const byBug = (read, among = bugs) => Object.fromEntries(among.map((bug) => [bug.name, read(bug)]));
  const largest = ({ issues }) => issues.reduce((a, b) => (a.events >= b.events ? a : b));
  const bugOf = (issueId) => bugs.find(({ issues }) => issues.some((issue) => issue.issueId === issueId));

  test('every event is in an issue of its bug', () => {
    expect(byBug(({ issues }) => issues.reduce((sum, { events }) => sum + events, 0))).toEqual(
      byBug(({ events }) => events),
    );
  });

  test('what sets a bug apart is named, and nothing for the others', () => {
    const found = (bug) => largest(bug).breakdown.setApartBy.map(({ key, value }) => ({ key, value }));
    expect(byBug(found)).toEqual(byBug(({ setApartBy }) => (setApartBy ? [setApartBy] : [])));
    for (const bug of bugs) {
      const line = /^(?:only|mostly) .*/m.exec(largest(bug).text)?.[0] ?? null;
      expect(line, bug.name).toEqual(bug.setApartBy && expect.stringContaining(bug.setApartBy.value));
    }
  });

  test('each bug has its first release', () => {
    expect(byBug((bug) => largest(bug).firstRelease)).toEqual(byBug(({ firstRelease }) => firstRelease));
    for (const bug of bugs)
      expect(largest(bug).text).toMatch(
        new RegExp(`(first in|new in the latest) release ${bug.firstRelease}`),
      );
  });

  test('the commit that brought a bug is the first suspect', () => {
    const caused = bugs.filter(({ causeCommit }) => causeCommit);
    expect(byBug((bug) => /^suspect (\w+)/m.exec(largest(bug).text)?.[1], caused)).toEqual(
      byBug(({ causeCommit }) => causeCommit.slice(0, 7), caused),
    );
  });

  test('an echo points at its causes, the deepest first, and nothing else is an echo', () => {
    const deepest = (bug) => {
      const names = new Set(largest(bug).causedBy.map(({ issueId }) => bugOf(issueId).name));
      return [...names].slice(0, bug.echoOf.length || undefined).sort();
    };
    expect(byBug(deepest)).toEqual(byBug(({ echoOf }) => echoOf.toSorted()));
    for (const {
      causedBy: [cause],
      text,
    } of ranked)
      expect(/caused by (\S+)/.exec(text)?.[1]).toBe(cause?.shortId);
  });

  test('noise is marked, and nothing else', () => {
    expect(byBug(({ issues }) => issues.some(({ noise }) => noise))).toEqual(byBug(({ noise }) => noise));
  });

  test('by priority, causes come before echoes, and noise is last', () => {
    const tiers = ranked
      .map(({ issueId }) => bugOf(issueId))
      .map(({ noise, echoOf }) => (noise ? 2 : Math.min(echoOf.length, 1)));
    expect(tiers).toEqual(tiers.toSorted());
  });

  test("an agent's questions each cost at most 1,000 tokens", async () => {
    const paths = [
      '/v1/issues?format=text',
      ...ranked.map(({ issueId }) => `/v1/issues/${issueId}/breakdown?format=text`),
    ];
    for (const path of paths) expect(realTokens(await relay.get(path))).toBeLessThanOrEqual(1000);
  });
});
