// All that the rest of the relay may ask of a project's source: its git history, and the vocabulary of its code.

export { acceptRepo } from './git/accept.ts';
export { ancestryAmong, commitsMentioning } from './git/ancestry.ts';
export { forget } from './git/cache.ts';
export type { Checkout } from './git/checkout.ts';
export { openCheckout, refsOf } from './git/checkout.ts';
export { TooLarge } from './git/fetch.ts';
export { heldName } from './git/functions.ts';
export { git } from './git/git.ts';
export { folderOf, removeUnusedMirrors, updateMirror } from './git/mirror.ts';
export { repositoryNames } from './git/names.ts';
export type { Onset, ReleaseCommit } from './git/onset.ts';
export type { Origin, Repository } from './git/origin.ts';
export { traceOrigin } from './git/origin.ts';
export { headReaches } from './git/reach.ts';
export { commitOf, HASH_ENDING, resolveRevision } from './git/revision.ts';
export type { SourceFile } from './git/source.ts';
export { parseSource, sourceAt } from './git/source.ts';
export { readKnown } from './vocabulary/read.ts';
export { indexSource } from './vocabulary/refresh.ts';
export { restate } from './vocabulary/restate.ts';
