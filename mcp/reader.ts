import type { EssenceArguments, ListArguments, PageArguments, UpdateArguments } from '../api/arguments.ts';
import type { HydrationPart } from '../essence/index.ts';

/** A relay, as one token sees it. Each answer is the REST body, and a rejection's message is fit to show an agent. */
export interface Reader {
  mayTriage(): Promise<boolean>;
  listIssues(filter: ListArguments): Promise<string>;
  essence(issueId: string, options: EssenceArguments): Promise<string>;
  hydrate(issueId: string, part: HydrationPart, options: PageArguments): Promise<string>;
  updateIssue(issueId: string, update: UpdateArguments): Promise<string>;
}
