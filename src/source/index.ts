// All that the rest of the relay may ask of a project's source: its git history, and the vocabulary of its code.

export { acceptRepo } from './git/accept.ts';
export { ancestryAmong, commitsMentioning } from './git/ancestry.ts';
export type { Checkout } from './git/checkout.ts';
export { openCheckout } from './git/checkout.ts';
export { heldName } from './git/functions.ts';
export { git } from './git/git.ts';
export { repositoryNames } from './git/names.ts';
export type { Onset } from './git/onset.ts';
export type { Origin } from './git/origin.ts';
export { traceOrigin } from './git/origin.ts';
export { headReaches } from './git/reach.ts';
export { commitOf, HASH_ENDING, resolveRevision } from './git/revision.ts';
export type { SourceFile } from './git/source.ts';
export { parseSource, sourceAt } from './git/source.ts';
export type { ReleaseCommit } from './git/suspects.ts';
export { readKnown } from './vocabulary/read.ts';
export { findNewCommits, indexSource } from './vocabulary/refresh.ts';
export { restate } from './vocabulary/restate.ts';
