import { LRUCache } from 'lru-cache';
import { allows } from '../../../api/tokens.ts';
import { createScreen, cut, type Safe, type Screen, type TrustPolicy } from '../../../essence/index.ts';
import { type Headline, headline } from '../../../essence/render/headline.ts';
import { isKnownWord } from '../../../essence/strict/search.ts';
import type { Context } from '../../context.ts';
import { listProjects } from '../../projects/projects.ts';
import { type Grant, refuseStrict, requireScope } from '../../projects/tokens.ts';
import type { Within } from '../../store/within.ts';
import { MINUTE } from '../../time.ts';
import { readKnown } from '../../vocabulary/read.ts';
import type { Issue } from '../ids.ts';
import { isVouched } from '../vouches.ts';
import { readStrictOrigin } from './strict.ts';

/** What one reader may see of stored text. Nothing turns that text into an answer without one. */
export interface View {
  /**
   * A labelled view redacts quarantined text, and a revealed one shows it. A strict one also masks all that neither the
   * project nor the relay has. Stored essences are the labelled view's.
   */
  name: 'labelled' | 'revealed' | 'strict';
  within: Within;
  /** For the builder and the hydration pages, about an issue of this project. */
  policy(projectId: number): Promise<TrustPolicy>;
  /** For any other text of this project. */
  screen(projectId: number): Promise<Screen>;
  /** What names an issue in a list or at the top of a page. */
  headline(issue: Issue): Promise<Omit<Headline, 'exceptionType'>>;
  /** Those of a query's words that this reader may look for. Hits and misses would spell out what is masked. */
  searchable(words: string[]): Promise<string[]>;
}

const PREVIEW_LENGTH = 160;

/** Each is made from its issue's whole pinned event, and a list needs dozens. */
const strictHeadlines = new LRUCache<string, Omit<Headline, 'exceptionType'>>({ max: 2000, ttl: MINUTE });

/** The only place where a token becomes a view. */
export function viewOf(context: Context, grant: Grant, reveal = false): View {
  if (reveal) {
    requireScope(grant, 'admin');
    refuseStrict(grant, 'reveal quarantined text');
  }
  const strict = grant.strict || (context.settings.strict && !allows(grant, 'admin'));
  return strict ? strictView(context, grant.within) : labelledView(grant.within, reveal);
}

/** What a signed webhook may be sent, since an agent may be at its other end. */
export function webhookView(context: Context, within: Within): View {
  return context.settings.strict ? strictView(context, within) : labelledView(within);
}

function labelledView(within: Within, reveal = false): View {
  return {
    name: reveal ? 'revealed' : 'labelled',
    within,
    policy: async () => ({ reveal }),
    screen: async () => createScreen({ reveal }),
    searchable: async (words) => words,
    // These columns were screened for the labelled view when the event was pinned.
    headline: async ({ title, culprit, exception_value }) => ({
      title: title as Safe,
      culprit: culprit as Safe | null,
      exceptionValue: exception_value === null ? null : JSON.parse(exception_value as string),
    }),
  };
}

/** It reads the database, so use it outside a transaction, and make a new one for each request. */
export function strictView(context: Context, within: Within): View {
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
    policy,
    screen,
    async searchable(words) {
      if (words.length === 0) return words;
      const projects = await listProjects(context.store.db, within);
      const policies = await Promise.all(projects.map(({ id }) => policy(id)));
      return words.filter((word) => policies.some(({ strict }) => isKnownWord(word, strict.vocabulary)));
    },
    async headline(issue) {
      const { id, project_id, pin_event_id, title: labelledTitle, culprit: labelledCulprit } = issue;
      const vouched = (await isVouched(context.store.db, issue, pin_event_id)) || undefined;
      const { edition } = (await policy(project_id)).strict;
      const key = JSON.stringify([id, pin_event_id, labelledTitle, labelledCulprit, vouched, edition]);
      const cached = strictHeadlines.get(key);
      if (cached) return cached;

      const { event } = await readStrictOrigin(context, issue);
      const {
        title,
        culprit,
        exceptionValue: label,
      } = headline({ ...event, vouched }, await screen(project_id));
      const shown = {
        title,
        culprit,
        exceptionValue: label && { ...label, value: cut(label.value, PREVIEW_LENGTH) },
      };
      strictHeadlines.set(key, shown);
      return shown;
    },
  };
}
