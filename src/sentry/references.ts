// Turns a Sentry URL or short id from a ticket into the name of an issue here, asking Sentry where it has to.

import { unquote } from '../../api/pasted.ts';
import { own, type Safe } from '../../essence/trust/safe.ts';
import type { Context } from '../context.ts';
import { findIssue, shortIdOf } from '../issues/stored/ids.ts';
import { linkedIssue, SHORT_ID } from '../issues/stored/sentry-ids.ts';
import { Problem } from '../problem.ts';
import { listProjects } from '../projects/projects.ts';
import type { Within } from '../store/within.ts';
import { inProjects, isWithin } from '../store/within.ts';
import { SentryTrouble } from './api.ts';
import { type Bridge, bridgeOf, linkByEvents, readIssue, searchIssues } from './issues.ts';

const ISSUE_URL = /\/issues\/([\w-]+)(?:\/events\/([\da-f]{32}))?/i;

/** A name that is Sentry's, and matches no issue here. */
export class Unmatched extends Problem {
  constructor(
    code: Problem['code'],
    readonly notice: Safe,
  ) {
    super(code, notice);
  }
}

/** Gives any other text as it is. Throws `Unmatched`. */
export async function resolveReference(context: Context, within: Within, text: string): Promise<string> {
  const typed = unquote(text).replace(/^<(.*)>$/, '$1');
  const url = /^https?:\/\/\S+$/i.test(typed) ? URL.parse(typed) : null;
  const [, name = '', eventId] = url
    ? (ISSUE_URL.exec(url.pathname) ?? [])
    : [typed, SHORT_ID.test(typed) ? typed : ''];
  if (!name) return text;

  const { db } = context.store;
  const bridged = await db
    .selectFrom('projects')
    .select('id')
    .where('sentry', 'is not', null)
    .where(isWithin(within, 'id'))
    .execute();
  const all = (
    await listProjects(
      db,
      bridged.map(({ id }) => id),
    )
  ).flatMap((project) => bridgeOf(context, project) ?? []);
  const bridges = url ? await bridgesAt(url, all) : await bridgesNaming(name, all);
  if (bridges.length === 0 && !(url && isSentrys(url))) return text;

  const projectIds = bridges.map(({ project }) => project.id);
  const issueId =
    (eventId ? await issueWithEvent(context, within, eventId) : undefined) ??
    (await linkedIssue(db, projectIds, name)) ??
    (await askSentry(bridges, name));
  const issue = issueId && (await findIssue(db, String(issueId), within));
  if (issue) return shortIdOf(issue.prefix, issue.number);
  throw new Unmatched(
    'not_found',
    bridges.length === 0
      ? own`That is an issue in Sentry. Search for one of its event ids, or give the project a token with "sentry connect".`
      : own`That is a name in Sentry, and the relay has no event of that issue. "sentry import" brings it in. The relay's own ids are in list_issues.`,
  );
}

function isSentrys({ hostname, pathname }: URL): boolean {
  return /(^|\.)sentry\.io$/.test(hostname) || pathname.includes('/organizations/');
}

/** An id means nothing outside the Sentry that gave it out. */
async function bridgesAt(url: URL, bridges: Bridge[]): Promise<Bridge[]> {
  const hosted = (address: URL): boolean => /(^|\.)sentry\.io$/.test(address.hostname);
  const fitting: Bridge[] = [];
  for (const bridge of bridges) {
    const known = await oneKnown(bridge);
    const addresses = [bridge.access.url, known?.permalink].flatMap((address) =>
      address ? new URL(address) : [],
    );
    if (addresses.some((address) => address.host === url.host || (hosted(address) && hosted(url))))
      fitting.push(bridge);
  }
  return fitting;
}

async function bridgesNaming(shortId: string, bridges: Bridge[]): Promise<Bridge[]> {
  const prefixOf = (id: string): string => id.toUpperCase().replace(/-\w+$/, '');
  const fitting: Bridge[] = [];
  for (const bridge of bridges) {
    const known = (await oneKnown(bridge))?.short_id;
    if (known && prefixOf(known) === prefixOf(shortId)) fitting.push(bridge);
  }
  return fitting;
}

/** One of the project's Sentry issues, which shows what its names look like. */
function oneKnown({ store, project }: Bridge) {
  return store.db
    .selectFrom('sentry_issues')
    .select(['short_id', 'permalink'])
    .where('project_id', '=', project.id)
    .where('short_id', 'is not', null)
    .limit(1)
    .executeTakeFirst();
}

async function issueWithEvent(
  { store }: Context,
  within: Within,
  eventId: string,
): Promise<number | undefined> {
  const event = await store.db
    .selectFrom('events')
    .select('issue_id')
    .where(inProjects(within))
    .where('event_id', '=', eventId.toLowerCase())
    .executeTakeFirst();
  return event?.issue_id;
}

async function askSentry(bridges: Bridge[], name: string): Promise<number | undefined> {
  try {
    for (const bridge of bridges) {
      const theirs = /^\d+$/.test(name)
        ? await readIssue(bridge, name)
        : (await searchIssues(bridge, { query: name, shortIdLookup: '1' })).issues.find(
            ({ shortId }) => shortId === name.toUpperCase(),
          );
      if (!theirs) continue;
      await linkByEvents(bridge, theirs);
      return await linkedIssue(bridge.store.db, [bridge.project.id], theirs.id);
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof SentryTrouble)) throw error;
    throw new Unmatched(
      'unavailable',
      own`Only Sentry knows which issue that is, and it did not say (${error.status ?? own`no answer`}). See /v1/stats.`,
    );
  }
}
