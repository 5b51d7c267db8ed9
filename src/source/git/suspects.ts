// Names the commit that began an issue, or none. A reader tends to believe a suspect, so what is only near it is a lead.
import type { Commit, SuspectReason } from '../../../essence/model/facts.ts';
import type { EventFrame } from '../../event/model.ts';
import { ignoredCommits, traceLine } from './blame.ts';
import type { Checkout } from './checkout.ts';
import type { Located } from './frames.ts';
import { commitsTouching, ownOf, type Range, timeOf } from './history.ts';
import type { ReleaseCommit } from './onset.ts';
import { clearBest, fitsOf, indexByName } from './paths.ts';
import { findTableChanges } from './tables.ts';

export type Suspect = Omit<Commit, 'url'>;

export interface Findings {
  suspects: Suspect[];
  leads: Suspect[];
  /** When the failing line was last changed, where that was before the release. */
  unchangedSince?: number;
}

const MOST_LEADS = 5;
const MOST_CALLERS = 3;

/** `fault` and `callers` were found at the range's tip. What git answered before a failure is kept in `found`. */
export async function findSuspects(
  checkout: Checkout,
  range: Range,
  fault: Located,
  callers: Located[],
  found: Findings,
): Promise<void> {
  async function own(
    shas: (string | null)[],
    why: SuspectReason,
    path: string,
    line: number | null,
  ): Promise<Suspect[]> {
    const commits = await ownOf(
      checkout,
      range,
      shas.filter((sha) => sha !== null),
    );
    return commits.map((commit) => ({ ...commit, file: checkout.prefix + path, line, why }));
  }
  function lead(commits: Suspect[]): void {
    const isNew = ({ sha }: Suspect) =>
      ![...found.suspects, ...found.leads].some((other) => other.sha === sha);
    for (const commit of commits)
      if (isNew(commit) && found.leads.length < MOST_LEADS) found.leads.push(commit);
  }
  const ignored = await ignoredCommits(checkout, range.sha);
  const { path, line } = fault;

  if (line !== null) {
    const { sha, blameless, edited } = await traceLine(checkout, range.sha, { path, line });
    if (!blameless) found.suspects = await own([sha], 'failing line', path, line);
    const edits = blameless && edited === sha ? [] : await own([edited], 'same line', path, line);
    lead(edits);
    const isCutOff = blameless && edited === sha && checkout.shallow;
    if (edited && !isCutOff && found.suspects.length + edits.length === 0)
      found.unchangedSince = (await timeOf(checkout, edited)) ?? undefined;
  }

  const tables: Suspect[] = [];
  for (const { sha, path, table } of await findTableChanges(checkout, range, fault, [fault, ...callers]))
    for (const commit of ignored.has(sha) ? [] : await own([sha], 'table', path, table.start))
      tables.push({ ...commit, table: table.name });
  if (found.suspects.length === 0 && new Set(tables.map(({ sha }) => sha)).size === 1) {
    found.suspects = tables.slice(0, 1);
    found.leads = found.leads.filter(({ sha }) => sha !== tables[0]?.sha);
  }
  lead(tables);

  for (const { path, line } of callers.slice(0, MOST_CALLERS)) {
    if (line === null || (await commitsTouching(checkout, range, path, MOST_LEADS)).length === 0) continue;
    const { sha, blameless } = await traceLine(checkout, range.sha, { path, line });
    if (!blameless) lead(await own([sha], "caller's line", path, line));
  }
  const touching = await commitsTouching(checkout, range, path, MOST_LEADS);
  lead(
    await own(
      touching.filter((sha) => !ignored.has(sha)),
      'same file',
      path,
      null,
    ),
  );
}

/** Without git, all that is known of a commit is its paths. Gives those that touched the frames' files, the fault's first. */
export function leadsByPath(commits: ReleaseCommit[], frames: EventFrame[]): Suspect[] {
  const paths = new Set(commits.flatMap((commit) => commit.paths));
  const index = indexByName([...paths].map((path) => ({ path })));
  const leads = new Map<string, Suspect>();
  for (const frame of frames) {
    const best = clearBest(fitsOf(frame, index));
    // With its deploy root unknown, a file at the top of the repository has only its base name to go by.
    const rootless = /^(?:[/~]|[a-z]:)/i.test(frame.file ?? '');
    if (!best || !(best.firm || (best.whole && rootless))) continue;
    const why = frame === frames[0] ? 'same file' : "caller's file";
    for (const { paths, ...commit } of commits) {
      if (paths.includes(best.file.path) && !leads.has(commit.sha))
        leads.set(commit.sha, { ...commit, file: best.file.path, line: null, why });
    }
  }
  return [...leads.values()].slice(0, MOST_LEADS);
}
