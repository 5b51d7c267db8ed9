import { allows } from '../../api/scopes.ts';
import type { ViewPolicy } from '../../essence/strict/policy.ts';
import { createAnswerScreen, createScreen } from '../../essence/strict/policy.ts';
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
import { unpack } from '../store/blob.ts';
import type { Within } from '../store/within.ts';
import type { Analysis, StoredView, Summary } from './stored/analyses.ts';
import { awaitAnalysis, readStoredOrigin } from './stored/analyses.ts';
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
  /** For any other text of this project. A strict one shows no word that a sender chose. */
  screen(projectId: number): Promise<Screen>;
  /**
   * For the values of an issue's many events. A strict one knows the scene of its essence and goes on from that
   * essence's words, which may stand on the same page. `asked` is a word of the caller's, and begins a new count.
   */
  screenAcross(issue: Issue, asked?: string): Promise<Screen>;
  /** What names an issue in a list or at the top of a page. */
  summary(issue: Issue): Promise<Summary>;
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
    screenAcross: async (issue, asked) => (await viewFor(issue.project_id)).screenAcross(issue, asked),
    summary: async (issue) => (await viewFor(issue.project_id)).summary(issue),
  };
}

function labelledView(within: Within, reveal = false): View {
  return {
    name: reveal ? 'revealed' : 'labelled',
    within,
    of: async () => 'labelled',
    policy: async () => ({ reveal }),
    screen: async () => createScreen({ reveal }),
    screenAcross: async () => createScreen({ reveal }),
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
    async screenAcross(issue, asked) {
      deadline ??= Date.now() + context.store.timings.commit;
      const row = await awaitAnalysis(context, issue, 'strict', 'essence', deadline);
      if (!row) return screen(issue.project_id);
      const spent = asked === undefined ? unpack<Analysis>(row.essence).screened.words : [];
      const origin = await readStoredOrigin(context.store.db, issue, 'strict');
      return createAnswerScreen(await policy(issue.project_id), spent, asked).forEvent({
        scene: origin?.event.scene,
      });
    },
    async summary(issue) {
      deadline ??= Date.now() + context.store.timings.commit;
      const row = await awaitAnalysis(context, issue, 'strict', 'summary', deadline);
      return row ? (JSON.parse(row.summary) as Summary) : NOT_YET_ANALYSED;
    },
  };
}
