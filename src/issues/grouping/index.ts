import type { ErrorEvent } from '../../event/model.ts';
import { digest } from '../../store/blob.ts';
import { version1 } from './version-1.ts';

/** Says what makes an event the same bug as another, as any JSON value. */
type Grouping = (event: ErrorEvent) => unknown;

/**
 * Newest first. A released version is never edited. An event joins the issue that has any of its hashes, and teaches
 * it the others, so adding a version splits no stored issue.
 */
const VERSIONS: [version: number, Grouping][] = [[1, version1]];

export function groupingHashes(event: ErrorEvent): string[] {
  return VERSIONS.map(([version, grouping]) => `${version}:${digest(JSON.stringify(grouping(event)))}`);
}
