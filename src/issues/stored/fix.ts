import type { FixFacts } from '../../../essence/model/fix.ts';
import type { Row } from '../../store/schema.ts';

/** In place of a version: the first release that ships from now on. */
export const NEXT = 'next';

export interface Fix extends FixFacts {
  /** Whether it was resolved in a named release, in the next, or with no word of one. */
  kind: 'named' | 'next' | 'plain';
  /** With `next`: any release later than this one holds it, even one that has shipped. Sentry resolves so. */
  after?: string;
  at: number;
  /** Late events whose sources were too many to keep. */
  unlisted: number;
  /** The ids of the last deploy, report from an environment and release, by then. Their own dates come from other clocks. */
  known: { deploy: number; sighting: number; release?: number };
  /** The traffic that had been served by then, in releases that count as fixed and yet had the issue. */
  before: Pick<Row<'release_environments'>, 'id' | 'sessions' | 'requests'>[];
}

type Issue = Row<'issues'>;

export function fixOf({ fix_detail }: Pick<Issue, 'fix_detail'>): Fix | null {
  return fix_detail === null ? null : (JSON.parse(fix_detail) as Fix);
}

export function fixColumns(fix: Fix | null): Pick<Issue, 'fix_release' | 'fix_detail'> {
  return { fix_release: fix?.release ?? null, fix_detail: fix && JSON.stringify(fix) };
}
