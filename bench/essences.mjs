import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SentryCli } from '@sentry/cli';
import { countTokens as cl100k } from 'gpt-tokenizer/encoding/cl100k_base';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { serializeEnvelope } from '../dist/envelope/index.js';
import { CAPTURES, captureNames, envelopesOf, eventsIn } from './recorded.mjs';
import { onEachDatabase, percentile, startRelay, TOKEN } from './relay.mjs';

const SUSPECT = '3f9a1c2d'.repeat(5);

const realTokens = (text) => Math.max(o200k(text), cl100k(text));
const quoted = (text) => JSON.stringify(text).slice(1, -1);

/** What a reader might want of a fault: whether it exists to be shown, and whether a form shows it. */
const WANTS = {
  'failing line': {
    exists: ({ fault }) => fault.stackInEvent !== false,
    shown: (text, { fault }) => text.includes(quoted(fault.sourceLine)),
  },
  cause: {
    exists: ({ essence }) => essence.cause !== undefined,
    shown: (text, { essence }) => text.includes(essence.cause.type),
  },
  breadcrumb: {
    exists: ({ event }) =>
      (Array.isArray(event.breadcrumbs) ? event.breadcrumbs : (event.breadcrumbs?.values ?? [])).length > 0,
    shown: (text) => /"breadcrumbs":(\{"values":)?\[\{|^-?\d+\w+ \[[A-Z]+\]/m.test(text),
  },
  'suspect commit': {
    exists: ({ fault }) => fault.stackInEvent !== false,
    shown: (text) => text.includes(SUSPECT.slice(0, 7)),
  },
};

export async function run() {
  const { SQLite: faults } = await onEachDatabase(
    async (database) => {
      const relay = await startRelay(database);
      const found = [];
      for (const name of captureNames) found.push(...(await faultsOf(relay, name)));
      console.log(`tools/list: ${await toolListTokens(relay)} tokens`);
      await relay.stop();
      return found;
    },
    ['SQLite'],
  );

  const summary = (form) => {
    const tokens = faults.map((fault) => realTokens(fault.forms[form]));
    const shares = Object.entries(WANTS).map(([want, { exists, shown }]) => {
      const having = faults.filter(exists);
      return [want, `${having.filter((fault) => shown(fault.forms[form], fault)).length}/${having.length}`];
    });
    return {
      'median tokens': percentile(tokens, 0.5),
      most: percentile(tokens, 1),
      ...Object.fromEntries(shares),
    };
  };
  console.table(
    Object.fromEntries(['raw event', 'JSON essence', 'text form'].map((form) => [form, summary(form)])),
  );

  const stated = { 'JSON essence': /"estimatedTokens":(\d+),"generatedAt"/, 'text form': /(\d+) tokens$/ };
  for (const [form, pattern] of Object.entries(stated)) {
    const ratios = faults.map(({ forms }) => pattern.exec(forms[form])[1] / realTokens(forms[form]));
    console.log(
      `${form}: estimate over real count, least ${percentile(ratios, 0)}, median ${percentile(ratios, 0.5)}`,
    );
  }
}

async function toolListTokens(relay) {
  const answer = await fetch(`${relay.url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${TOKEN}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  });
  return realTokens(JSON.stringify((await answer.json()).result));
}

/** Sends a capture after its source maps and a commit that touched its faults, and reads back each fault's forms. */
async function faultsOf(relay, name) {
  const expected = JSON.parse(readFileSync(join(CAPTURES, name, 'expected.json'), 'utf8'));
  const { slug, publicKey } = await relay.json('/v1/projects', { slug: `app${captureNames.indexOf(name)}` });
  if (expected.needsArtifacts) upload(relay, slug, name, expected);
  const commits = [
    {
      id: SUSPECT,
      message: 'Simplify the happy path',
      author_name: 'Dev',
      patch_set: expected.faults.map(({ file }) => ({ path: file, type: 'M' })),
    },
  ];
  await fetch(`${relay.url}/api/0/organizations/bench/releases/`, {
    method: 'POST',
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({ version: expected.release, projects: [slug], commits }),
  });

  const envelopes = await envelopesOf(name);
  for (const { headers, items } of envelopes) {
    const body = serializeEnvelope({ headers: { ...headers, dsn: undefined }, items });
    await fetch(`${relay.url}/api/1/envelope/?sentry_key=${publicKey}`, { method: 'POST', body });
  }
  await relay.settled();

  const faults = [];
  for (const [index, fault] of expected.faults.entries()) {
    const issue = `/v1/issues/${slug}-${index + 1}`;
    const { pinnedEventId } = await relay.json(issue);
    const event = eventsIn(envelopes).find(({ event_id }) => event_id === pinnedEventId);
    const json = await relay.call(`${issue}/essence`);
    const forms = {
      'raw event': JSON.stringify(event),
      'JSON essence': json,
      'text form': await relay.call(`${issue}/essence?format=text`),
    };
    faults.push({ fault, event, essence: JSON.parse(json), forms });
  }
  return faults;
}

function upload(relay, project, name, { release, urlPrefix = '~' }) {
  const env = {
    SENTRY_URL: relay.url,
    SENTRY_AUTH_TOKEN: TOKEN,
    SENTRY_ORG: 'bench',
    SENTRY_PROJECT: project,
    SENTRY_DISABLE_UPDATE_CHECK: '1',
  };
  const args = [
    'sourcemaps',
    'upload',
    '--release',
    release,
    '--url-prefix',
    urlPrefix,
    join(CAPTURES, name, 'artifacts'),
  ];
  execFileSync(SentryCli.getPath(), args, { env, stdio: 'pipe' });
}
