// Ranks the commits that may have begun an issue, by how near each came to its failing line.
import type { Commit, SuspectReason } from '../../../essence/model/facts.ts';
import type { EventFrame } from '../../event/model.ts';
import type { Place } from './blame.ts';
import { type CommitFacts, type Diff, namesIn } from './history.ts';
import { clearBest, fitsOf, indexByName } from './paths.ts';

/** A commit that was uploaded with a release. */
export interface ReleaseCommit extends CommitFacts {
  paths: string[];
}

export type Suspect = Omit<Commit, 'url'>;

/** An in-app frame, where it stands in the repository. */
export interface Site extends Place {
  /** An exception was thrown here. Any other site is a caller's. */
  fault: boolean;
  text: string;
  /** Its file's lines that import something. */
  imports: string;
  /** The commit that last changed the line. */
  blamed?: string;
}

const MAX_SUSPECTS = 5;

/** Keywords and built-ins, which a change to any code holds. */
const COMMONPLACE = new Set(
  `and any args as async await bool boolean case catch class console const def default do else end err error Error
  except export false False final fn for from func function get id if import in instanceof int is it len length let Math
  new nil None not null number Object of or private public raise return self set static str string String the then this
  throw to true True try type typeof undefined val value var void while with yield`.split(/\s+/),
);

interface Finding {
  path: string;
  line?: number;
  /** Orders commits that have the same reason. */
  weight?: number;
}

type Test = (sites: Site[], sha: string, diff: Diff) => Finding | undefined;

const lastChanged =
  (fault: boolean): Test =>
  (sites, sha) =>
    sites.find((site) => site.fault === fault && site.blamed === sha);

/** The strongest first. */
const REASONS: [SuspectReason, Test][] = [
  ['failing line', lastChanged(true)],
  ['same name', holdsName],
  [
    'same file',
    (sites, _, diff) =>
      [...diff.keys()]
        .filter((path) => sites.some((site) => site.fault && site.path === path))
        .map((path) => ({ path }))[0],
  ],
  ["caller's line", lastChanged(false)],
  [
    'imported file',
    (sites, _, diff) =>
      [...diff.keys()].filter((path) => isImported(path, sites)).map((path) => ({ path }))[0],
  ],
];

/** `commits` come newest first, which decides between equals. `prefix` is the checkout's folder in the repository. */
export function rankSuspects(
  commits: CommitFacts[],
  diffs: Map<string, Diff>,
  sites: Site[],
  prefix: string,
): Suspect[] {
  const found = commits.flatMap((commit) => {
    for (const [rank, [why, test]] of REASONS.entries()) {
      const {
        path,
        line = null,
        weight = 0,
      } = test(sites, commit.sha, diffs.get(commit.sha) ?? new Map()) ?? {};
      if (path !== undefined) return { rank, weight, suspect: { ...commit, file: prefix + path, line, why } };
    }
    return [];
  });
  found.sort((a, b) => a.rank - b.rank || b.weight - a.weight);
  return found.slice(0, MAX_SUSPECTS).map(({ suspect }) => suspect);
}

/** The changed file that holds most of the failing lines' names. One that the stack runs through or imports counts more. */
function holdsName(sites: Site[], _: string, diff: Diff): Finding | undefined {
  const wanted = new Set(
    sites.flatMap(({ fault, text }) => (fault ? namesIn(text) : [])).filter((name) => !COMMONPLACE.has(name)),
  );
  const findings = [...diff].flatMap(([path, names]) => {
    const held = [...wanted].filter((name) => names.has(name)).length;
    if (held === 0) return [];
    const near = sites.some((site) => site.path === path) || isImported(path, sites);
    return { path, weight: held + (near ? wanted.size : 0) };
  });
  return findings.sort((a, b) => b.weight - a.weight)[0];
}

/** In nearly every language, an import names a file by its base name, or a package by its folder. */
function isImported(path: string, sites: Site[]): boolean {
  const [file = '', folder] = path.split('/').reverse();
  const stem = file.replace(/\.\w+$/, '');
  const name = /^(?:index|__init__|mod)$/.test(stem) || file.endsWith('.go') ? folder : stem;
  return (
    name !== undefined &&
    sites.some((site) => site.path !== path && site.imports.split(/[^\p{L}\p{N}_-]+/u).includes(name))
  );
}

export function importLines(lines: string[]): string {
  return lines
    .filter((line) =>
      /^\s*(?:import|from|use|using|#include|require\w*|\} from)\b|\brequire\(|^\t(?:\w+ )?"[\w./-]+"$/.test(
        line,
      ),
    )
    .join('\n');
}

/** Without git, all that is known of a commit is its paths. Gives those that touched the frames' files, the fault's first. */
export function touching(commits: ReleaseCommit[], frames: EventFrame[]): Suspect[] {
  const paths = new Set(commits.flatMap((commit) => commit.paths));
  const index = indexByName([...paths].map((path) => ({ path })));
  const suspects = new Map<string, Suspect>();
  for (const frame of frames) {
    const best = clearBest(fitsOf(frame, index));
    // With its deploy root unknown, a file at the top of the repository has only its base name to go by.
    const rootless = /^(?:[/~]|[a-z]:)/i.test(frame.file ?? '');
    if (!best || !(best.firm || (best.whole && rootless))) continue;
    const why = frame === frames[0] ? 'same file' : "caller's file";
    for (const { paths, ...commit } of commits) {
      if (paths.includes(best.file.path) && !suspects.has(commit.sha))
        suspects.set(commit.sha, { ...commit, file: best.file.path, line: null, why });
    }
  }
  return [...suspects.values()].slice(0, MAX_SUSPECTS);
}
