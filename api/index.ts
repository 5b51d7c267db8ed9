import type { z } from 'zod';
import type { Operation } from './operation.ts';
import {
  hydrations,
  issueBreakdown,
  issueEssence,
  listEvents,
  listIssues,
  readIssue,
} from './operations/issues.ts';
import { addNote, listNotes } from './operations/notes.ts';
import {
  addKey,
  createProject,
  deleteProject,
  eraseUser,
  listProjects,
  readHealth,
  readProject,
  revokeKey,
  updateProject,
} from './operations/projects.ts';
import { listParked, readStats, retryParked } from './operations/queues.ts';
import { listReleases, postChange } from './operations/releases.ts';
import { importSentry, readSentryImport, testAlerts } from './operations/sentry.ts';
import { createToken, listTokens, readOwnToken, revokeToken, updateToken } from './operations/tokens.ts';
import {
  deleteIssue,
  mergeIssue,
  updateIssue,
  updateIssues,
  vouch,
  withdrawVouch,
} from './operations/triage.ts';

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
  addNote,
  listNotes,
  mergeIssue,
  deleteIssue,
  vouch,
  withdrawVouch,
  postChange,
  listProjects,
  createProject,
  readProject,
  readHealth,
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
  updateToken,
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
