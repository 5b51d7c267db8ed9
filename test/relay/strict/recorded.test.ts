// What is left of real errors in the strict view.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkEssence, faultFrame, TOKEN_CEILING } from '../../../essence/index.ts';
import { captures, replay } from '../../support/captures.ts';
import { createRepository } from '../../support/git.ts';
import { storiesDir } from '../../support/optional.ts';
import { ROOT } from '../../support/paths.ts';
import { ADMIN_TOKEN, useRelay } from '../../support/relay.ts';
import { realTokens } from '../../support/tokenizers.ts';
import { sentryCli } from '../../support/uploads.ts';

const relay = useRelay();

/** Holds each issue's strict essences to its labelled ones, and gives each message in both views. */
async function compareViews(slug) {
  const { token } = await relay.ok('POST', '/v1/tokens', { scopes: ['read'], strict: true });
  const messages = [];
  for (const { issueId, shortId } of (await relay.get(`/v1/issues?project=${slug}&status=ALL&limit=100`))
    .issues) {
    const path = `/v1/issues/${issueId}`;
    const read = async (rest) => (await relay.api('GET', path + rest, { token })).text;
    const labelled = await relay.get(`${path}/essence`);
    const [json, text] = [await read('/essence'), await read('/essence?format=text')];
    const strict = JSON.parse(json);

    expect(checkEssence(strict), shortId).toEqual([]);
    expect(Math.max(realTokens(json), realTokens(text)), shortId).toBeLessThanOrEqual(TOKEN_CEILING);
    for (const { tool, estimatedTokens } of strict.hydration.filter(({ available }) => available))
      expect(realTokens(await read(`/${tool.replace('hydrate_', '')}`)), tool).toBeLessThanOrEqual(
        estimatedTokens,
      );

    if (!labelled.securityNotice) expect(text, shortId).not.toContain('forged');
    const fault = faultFrame(labelled);
    if (fault?.inApp && fault.context) {
      const failing = ({ context }) => /^> +(.*?)(?: +(?:\/\/|#) .*)?$/m.exec(context)?.[1];
      expect(failing(faultFrame(strict)), shortId).toBe(failing(fault));
      expect(text, shortId).toContain(JSON.stringify(failing(fault)).slice(1, -1));
    }
    const pairs = [
      [labelled.exceptionValue, strict.exceptionValue],
      [labelled.cause?.value, strict.cause?.value],
    ];
    messages.push(...pairs.flatMap(([sent, shown]) => (sent && shown ? [[sent.value, shown.value]] : [])));
  }
  return messages;
}

/** A message reads as its template when most of its words are left, in their order. Its values may be masked. */
function expectTemplates(messages) {
  const wordsOf = (text) =>
    text.replace(/‹[^›]*›?|string\(\d+\)|\b[aA]{2,}\b/g, ' ').match(/[A-Za-z]{2,}/g) ?? [];
  const lost = messages.filter(
    ([sent, shown]) =>
      wordsOf(shown).length < wordsOf(sent.replace(/(['"])\S*\1|\S*[\d/]\S*/g, '')).length - 1,
  );
  console.info(
    `${messages.length - lost.length} of ${messages.length} messages read as their template.`,
    lost,
  );
  expect(lost.length / messages.length).toBeLessThanOrEqual(0.15);
}

/** The files that a capture's own frames show, with blank lines where they show none. */
async function filesOf(project) {
  const files = {};
  for (const { issueId } of await project.issues()) {
    const { sections = [] } = await relay.get(`/v1/issues/${issueId}/frames?maxTokens=25000`);
    for (const { file, line, context, inApp } of sections.flatMap(({ items }) => items)) {
      if (!inApp || !context) continue;
      const lines = context.split('\n');
      const first = line - lines.findIndex((text) => text.startsWith('>'));
      files[file] ??= [];
      for (const [index, text] of lines.entries()) files[file][first + index - 1] = text.slice(2);
    }
  }
  return Object.fromEntries(
    Object.entries(files).map(([file, lines]) => [file.replace(/^\W+/, ''), `${lines.join('\n')}\n`]),
  );
}

test('captures keep the ceiling, the failing line and their messages, given their source', async () => {
  const messages = [];
  for (const capture of captures) {
    const { needsArtifacts, release, urlPrefix } = capture.expected;
    const project = await relay.createProject();
    if (needsArtifacts) {
      const byUrl = urlPrefix ? ['--release', release, '--url-prefix', urlPrefix] : [];
      await sentryCli(relay, project, ['sourcemaps', 'upload', ...byUrl, capture.artifacts]);
    }
    await replay(capture, relay.url, project);
    await relay.settled();
    if (!needsArtifacts) {
      const { path } = createRepository(await filesOf(project));
      await relay.ok('PATCH', `/v1/projects/${project.slug}`, { repo: path });
      await relay.settled();
    }
    messages.push(...(await compareViews(project.slug)));
  }
  expect(messages.length).toBeGreaterThan(captures.length);
  expectTemplates(messages);
}, 300_000);

const stories = storiesDir
  ? readdirSync(storiesDir, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? entry.name : [],
    )
  : ['none'];

test.skipIf(!storiesDir).each(stories)(
  'the story %s keeps them too',
  async (name) => {
    vi.stubEnv('SENTRY_CLI', join(ROOT, 'node_modules/@sentry/cli/bin/sentry-cli'));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { play } = await import(pathToFileURL(join(storiesDir, 'play.mjs')).href);
    const { projects, remove } = await play({
      url: relay.url,
      token: ADMIN_TOKEN,
      story: join(storiesDir, name),
    });
    onTestFinished(remove);

    const messages = [];
    for (const slug of Object.keys(projects)) messages.push(...(await compareViews(slug)));
    expectTemplates(messages);
  },
  300_000,
);
