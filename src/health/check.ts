import type { Context } from '../context.ts';
import type { Project } from '../projects/projects.ts';

export interface Finding {
  /** In the relay's own words, since any reader of the project sees it. Never a sender's text. */
  message: string;
  /** What to do about it. A finding without one is a pass. */
  remedy?: string;
  /** What git or another service said. Only an admin is shown it. */
  detail?: string | null;
}

export type Check = (context: Context, project: Project) => Promise<Finding>;
