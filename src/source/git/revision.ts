import type { Row } from '../../store/schema.ts';
import { MINUTE, SECOND } from '../../time.ts';
import { remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { gitLines } from './git.ts';

/** The commit that source is read at. */
export interface Revision {
  sha: string;
  /** False when the checkout's head stands in for the release's commit. */
  released: boolean;
}

const HASH = /^[\da-f]{7,64}$/;
/** No character of git's revision syntax, and not the `-g<hash>` ending that git reads as a commit. */
const TAG = /^(?!.*\.\.|.*-g[\da-f]+$)[\w@][\w@+./-]*$/i;

/** How long each kind of answer is cached. The head's is short, as a fetch may also bring the release's commit. */
const LIFETIMES = { hash: 60 * MINUTE, tag: MINUTE, head: 5 * SECOND };

/** The release's commit by its hash or a tag, else the head. Null in a repository without commits. */
export function resolveRevision(
  { folder }: Checkout,
  commit: string | null,
  release: string | null,
): Promise<Revision | null> {
  const hashes = [commit?.toLowerCase() ?? ''].filter((hash) => HASH.test(hash));
  const choices = [
    ...hashes.map((name) => ({ kind: 'hash' as const, name })),
    ...tagsOf(release ?? '').map((tag) => ({ kind: 'tag' as const, name: `refs/tags/${tag}` })),
    { kind: 'head' as const, name: 'HEAD' },
  ];
  const names = choices.map(({ name }) => `${name}^{commit}`);

  return remember(['revision', folder, names], async () => {
    const lines = await gitLines(folder, ['cat-file', '--batch-check'], names);
    for (const [index, { kind, name }] of choices.entries()) {
      const sha = /^([\da-f]+) commit /.exec(lines[index] ?? '')?.[1];
      // Git prefers a branch that is named like a short hash.
      if (sha && (kind !== 'hash' || sha.startsWith(name)))
        return { value: { sha, released: kind !== 'head' }, ttl: LIFETIMES[kind] };
    }
    return { value: null, ttl: LIFETIMES.head };
  });
}

/** The tags that a release such as `shop@1.2.3+77` may have, the most specific first. */
function tagsOf(release: string): string[] {
  const [, name, build] = /^(?:(.+)@)?v?(\d.*)$/.exec(release) ?? [];
  const versions = build ? [build, build.replace(/\+.*/, '')] : [];
  const prefixes = [...(name ? ['@', '-', '/'].map((joint) => name + joint) : []), ''];
  const tags = prefixes.flatMap((prefix) =>
    versions.flatMap((version) => [`${prefix}v${version}`, prefix + version]),
  );
  return [...new Set([release, ...tags])].filter((tag) => TAG.test(tag));
}

/** A commit's hash at the end of a name. A run of digits alone is more likely a date or a build number. */
export const HASH_ENDING = /(?:^|[@+._-]g?)((?=\d*[a-f])[\da-f]{7,40}|[\da-f]{64})$/i;

/** The release's commit: an uploaded one, else a hash that its name is or ends in. */
export function commitOf({
  commit_sha,
  version,
}: Pick<Row<'releases'>, 'commit_sha' | 'version'>): string | null {
  return commit_sha ?? HASH_ENDING.exec(version)?.[1]?.toLowerCase() ?? null;
}
