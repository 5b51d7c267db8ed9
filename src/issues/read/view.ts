import { createScreen, type Safe, type Screen, type TrustPolicy } from '../../../essence/index.ts';
import type { Headline } from '../../../essence/render/headline.ts';
import { type Grant, requireScope } from '../../projects/tokens.ts';
import type { Within } from '../../store/within.ts';
import type { Issue } from '../ids.ts';

/** What one reader may see of stored text. Nothing turns that text into an answer without one. */
export interface View {
  /** A labelled view redacts quarantined text, and a revealed one shows it. Stored essences are the labelled view's. */
  name: 'labelled' | 'revealed';
  within: Within;
  /** For the builder and the hydration pages, about an issue of this project. */
  policy(projectId: number): Promise<TrustPolicy>;
  /** For any other text of this project. */
  screen(projectId: number): Promise<Screen>;
  /** What names an issue in a list or at the top of a page. */
  headline(issue: Issue): Promise<Omit<Headline, 'exceptionType'>>;
}

/** The only place where a token becomes a view. */
export function viewOf(grant: Grant, reveal = false): View {
  if (reveal) requireScope(grant, 'admin');
  return {
    name: reveal ? 'revealed' : 'labelled',
    within: grant.within,
    policy: async () => ({ reveal }),
    screen: async () => createScreen({ reveal }),
    // These columns were screened for the labelled view when the event was pinned.
    headline: async ({ title, culprit, exception_value }) => ({
      title: title as Safe,
      culprit: culprit as Safe | null,
      exceptionValue: exception_value === null ? null : JSON.parse(exception_value as string),
    }),
  };
}
