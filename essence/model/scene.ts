/** What came of looking for an event's fault frame in the project's source. */
export type Check =
  | 'release'
  | 'upload'
  | 'head'
  | 'unfetched'
  | 'behind'
  | 'misnamed'
  | 'moved'
  | 'contradicted'
  | 'absent'
  | 'compiled'
  | 'library'
  | 'test'
  | 'unreadable'
  | 'no-source'
  | 'no-stack';

/** The project's own text around one failure. With the index of the whole project, it is all that the strict view quotes. */
export interface Scene {
  check: Check;
  /** The files, packages and functions that its frames were named with. */
  places: string[];
  /** The types that the failing functions throw, or that an upload named. */
  types: string[];
  /** Those literals of the stack's files, and of the files that they import, that its messages may fit. */
  templates: string[];
  /** The names on the failing line and on the root cause's, alone and as the chains that they stand in. */
  onLine: string[];
  /** The names around the first three app frames, in the source's order. */
  keys: string[];
  /** The names and one-word literals of the stack's files. */
  names: string[];
}

/** The key under which the strict view counts the keys that it does not show. */
export const OTHER_KEYS = '(others)';

/** Whether the project's source has the place, with nothing against it. */
export function isConfirmed(check: Check): boolean {
  return ['release', 'upload', 'head', 'unfetched'].includes(check);
}
