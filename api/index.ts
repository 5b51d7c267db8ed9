import type { z } from 'zod';
import type { Operation } from './operation.ts';
import { addKey } from './operations/add-key.ts';
import { createProject } from './operations/create-project.ts';
import { createToken } from './operations/create-token.ts';
import { deleteIssue } from './operations/delete-issue.ts';
import { deleteProject } from './operations/delete-project.ts';
import { eraseUser } from './operations/erase-user.ts';
import { hydrations } from './operations/hydrate.ts';
import { importSentry, readSentryImport } from './operations/import-sentry.ts';
import { issueBreakdown } from './operations/issue-breakdown.ts';
import { issueEssence } from './operations/issue-essence.ts';
import { listEvents } from './operations/list-events.ts';
import { listIssues } from './operations/list-issues.ts';
import { listParked } from './operations/list-parked.ts';
import { listProjects } from './operations/list-projects.ts';
import { listReleases } from './operations/list-releases.ts';
import { listTokens } from './operations/list-tokens.ts';
import { mergeIssue } from './operations/merge-issue.ts';
import { postChange } from './operations/post-change.ts';
import { readIssue } from './operations/read-issue.ts';
import { readOwnToken } from './operations/read-own-token.ts';
import { readProject } from './operations/read-project.ts';
import { readStats } from './operations/read-stats.ts';
import { retryParked } from './operations/retry-parked.ts';
import { revokeKey } from './operations/revoke-key.ts';
import { revokeToken } from './operations/revoke-token.ts';
import { testAlerts } from './operations/test-alerts.ts';
import { updateIssue } from './operations/update-issue.ts';
import { updateIssues } from './operations/update-issues.ts';
import { updateProject } from './operations/update-project.ts';
import { vouch, withdrawVouch } from './operations/vouch.ts';

/** Tools are listed in this order. */
const TABLE = [
  listIssues,
  readIssue,
  issueEssence,
  ...hydrations,
  issueBreakdown,
  listEvents,
  listReleases,
  updateIssue,
  updateIssues,
  mergeIssue,
  deleteIssue,
  vouch,
  withdrawVouch,
  postChange,
  listProjects,
  createProject,
  readProject,
  updateProject,
  deleteProject,
  testAlerts,
  importSentry,
  readSentryImport,
  addKey,
  revokeKey,
  eraseUser,
  readOwnToken,
  listTokens,
  createToken,
  revokeToken,
  readStats,
  listParked,
  retryParked,
];

export const OPERATIONS: Operation[] = TABLE;

export type OperationName = (typeof TABLE)[number]['name'];
export type Definition<Name> = Extract<(typeof TABLE)[number], { name: Name }>;
export type Input<Name extends OperationName> = z.output<Definition<Name>['input']>;
export type Answer<Name extends OperationName> =
  Definition<Name> extends { answer: infer Schema } ? z.output<Schema> : undefined;

/** Runs an operation as one token, and gives the body that REST would send. */
export type Call = (name: string, input: unknown) => Promise<string>;

export function findOperation(name: string): Operation | undefined {
  return OPERATIONS.find((operation) => operation.name === name);
}
