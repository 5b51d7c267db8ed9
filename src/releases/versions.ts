// The order that releases' names give them. Strict semver would leave out `1.4`, `2026.10.3.1` and `1.4 (212)`.

interface Version {
  /** What stands before the numbers, such as a package's name. */
  name: string;
  numbers: string;
  prerelease: string;
  build: string;
}

/** A commit's hash at the end of a name. A run of digits alone is more likely a date or a build number. */
export const HASH_ENDING = /(?:^|[@+._-]g?)((?=\d*[a-f])[\da-f]{7,40})$/i;
/** A build is `+77`, ` (77)`, or the `-77` with which `git describe` counts commits since a tag. */
const VERSION =
  /^(?:(.*)@|(\D*?)[ _/-]?)v?(\d+(?:\.\d+)*)(?:[-.]?([a-z][\w.-]*))?(?:(?:[+-]| ?\()(\d[\d.-]*)\)?|\+.*)?$/;
/** One short hash in 27 has no letter. */
const MAYBE_HASH = /^(?!20\d\d[01]\d[0-3]\d)\d{7,9}$/;

const naturally = new Intl.Collator('en', { numeric: true }).compare;

export function parseVersion(release: string): Version | null {
  const [, scope, prefix, numbers, prerelease = '', build = ''] =
    VERSION.exec(release.toLowerCase().replace(HASH_ENDING, '')) ?? [];
  // Without a dot, digits and then letters are a random id.
  if (!numbers || MAYBE_HASH.test(numbers) || (prerelease && !numbers.includes('.'))) return null;
  return { name: scope ?? prefix ?? '', numbers: numbers.replace(/(\.0+)+$/, ''), prerelease, build };
}

/** Negative when `a` is the older. Null when their names do not say, as for hashes or two packages. */
export function compareVersions(a: string, b: string): number | null {
  const [first, second] = [parseVersion(a), parseVersion(b)];
  if (!first || !second || (first.name && second.name && first.name !== second.name)) return null;

  const order =
    naturally(first.numbers, second.numbers) ||
    Number(!first.prerelease) - Number(!second.prerelease) ||
    naturally(first.prerelease, second.prerelease) ||
    naturally(first.build, second.build);
  return order || null;
}

/** Whether `typed` is how a person might write `release`: `1.2.0` for `shop@v1.2.0+77`, or a commit's short hash. */
export function isShortFor(typed: string, release: string): boolean {
  const [short, full] = [parseVersion(typed), parseVersion(release)];
  if (!short) return /^[\da-f]{7,}$/i.test(typed) && release.toLowerCase().includes(typed.toLowerCase());
  return (
    short.numbers === full?.numbers &&
    short.prerelease === full.prerelease &&
    [full.name, ''].includes(short.name) &&
    [full.build, ''].includes(short.build) &&
    !HASH_ENDING.test(typed)
  );
}
