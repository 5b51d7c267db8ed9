import { allows } from '../../api/scopes.ts';
import type { ViewPolicy } from '../../essence/strict/policy.ts';
import { createScreen } from '../../essence/strict/policy.ts';
import { isKnownWord } from '../../essence/strict/search.ts';
import type { Safe } from '../../essence/trust/safe.ts';
import { own } from '../../essence/trust/safe.ts';
import type { Screen } from '../../essence/trust/screen.ts';
import type { Context } from '../context.ts';
import type { Receiver } from '../forward/alerts.ts';
import { isFirstTry } from '../projects/first-try.ts';
import { listProjects, type Project } from '../projects/projects.ts';
import type { Grant } from '../projects/tokens.ts';
import { refuseStrict, requireScope } from '../projects/tokens.ts';
import { readKnown } from '../source/index.ts';
import type { Within } from '../store/within.ts';
import type { StoredView, Summary } from './stored/analyses.ts';
import { awaitAnalysis } from './stored/analyses.ts';
import type { Issue } from './stored/ids.ts';

/** What one reader may see of stored text. Nothing turns that text into an answer without one. */
export interface View {
  /**
   * A labelled view redacts quarantined text, and a revealed one shows it. A strict one also masks all that neither the
   * project nor the relay has.
   */
  name: 'labelled' | 'revealed' | 'strict';
  within: Within;
  /** How it reads one project. An agent's strict view reads a project that `isFirstTry` as labelled. */
  of(projectId: number): Promise<StoredView>;
  /** For the builder and the hydration pages, about an issue of this project. */
  policy(projectId: number): Promise<ViewPolicy>;
  /** For any other text of this project. */
  screen(projectId: number): Promise<Screen>;
  /** What names an issue in a list or at the top of a page. */
  summary(issue: Issue): Promise<Summary>;
  /** Those of a query's words that this reader may look for. Hits and misses would spell out what is masked. */
  searchable(words: string[]): Promise<string[]>;
}

const NOT_YET_ANALYSED: Summary = {
  title: own`Not analysed yet`,
  culprit: null,
  exceptionValue: null,
  firstRelease: null,
};

/** The only place where a token becomes a view. */
export function viewOf(context: Context, grant: Grant, reveal = false): View {
  if (reveal) {
    requireScope(grant, 'admin');
    refuseStrict(grant, 'reveal quarantined text');
  }
  if (grant.strict) return grant.agent ? agentView(context, grant.within) : strictView(context, grant.within);
  const strict = context.settings.strict && !grant.labelled && !allows(grant, 'admin');
  return strict ? strictView(context, grant.within) : labelledView(grant.within, reveal);
}

/** An agent may be at the other end of a webhook. A chat is read by people. */
export function receiverView(context: Context, projectId: number, { kind, labelled }: Receiver): View {
  const isStrict = !labelled && (kind === 'webhook' || context.settings.strict);
  return isStrict ? agentView(context, [projectId]) : labelledView([projectId]);
}

function agentView(context: Context, within: Within): View {
  const [strict, labelled] = [strictView(context, within), labelledView(within)];
  let reading: Promise<Project[]> | undefined;
  const projects = () => {
    reading ??= listProjects(context.store.db, within);
    return reading;
  };
  const isExcepted = (project: Project): boolean => isFirstTry(context.settings, project);
  const viewFor = async (projectId: number): Promise<View> =>
    (await projects()).some((project) => project.id === projectId && isExcepted(project)) ? labelled : strict;
  return {
    name: 'strict',
    within,
    of: async (id) => (await viewFor(id)).of(id),
    policy: async (id) => (await viewFor(id)).policy(id),
    screen: async (id) => (await viewFor(id)).screen(id),
    summary: async (issue) => (await viewFor(issue.project_id)).summary(issue),
    searchable: async (words) => ((await projects()).every(isExcepted) ? labelled : strict).searchable(words),
  };
}

function labelledView(within: Within, reveal = false): View {
  return {
    name: reveal ? 'revealed' : 'labelled',
    within,
    of: async () => 'labelled',
    policy: async () => ({ reveal }),
    screen: async () => createScreen({ reveal }),
    searchable: async (words) => words,
    // These columns were screened for the labelled view when the event was pinned.
    summary: async ({ title, culprit, exception_value, first_release }) => ({
      firstRelease: first_release === null ? null : createScreen({ reveal }).name('release', first_release),
      title: title as Safe,
      culprit: culprit as Safe | null,
      exceptionValue: exception_value === null ? null : JSON.parse(exception_value as string),
    }),
  };
}

/** It reads the database, so use it outside a transaction, and make a new one for each request. */
export function strictView(context: Context, within: Within): View {
  /** One request waits only once, however many of its issues are still to be analysed. */
  let deadline: number | undefined;
  const known = new Map<number, ReturnType<typeof readKnown>>();
  async function policy(projectId: number) {
    const strict = known.get(projectId) ?? readKnown(context.store.db, projectId);
    known.set(projectId, strict);
    return { strict: await strict };
  }
  const screen = async (projectId: number): Promise<Screen> => createScreen(await policy(projectId));
  return {
    name: 'strict',
    within,
    of: async () => 'strict',
    policy,
    screen,
    async searchable(words) {
      if (words.length === 0) return words;
      const projects = await listProjects(context.store.db, within);
      const policies = await Promise.all(projects.map(({ id }) => policy(id)));
      return words.filter((word) => policies.some(({ strict }) => isKnownWord(word, strict.vocabulary)));
    },
    async summary(issue) {
      deadline ??= Date.now() + context.store.timings.commit;
      const row = await awaitAnalysis(context, issue, 'strict', 'summary', deadline);
      return row ? (JSON.parse(row.summary) as Summary) : NOT_YET_ANALYSED;
    },
  };
}
