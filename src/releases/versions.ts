// The order that releases' names give them. Strict semver would leave out `1.4`, `2026.10.3.1` and `1.4 (212)`.

import { HASH_ENDING } from '../source/index.ts';

interface Version {
  /** What stands before the numbers, such as a package's name. */
  name: string;
  numbers: string;
  prerelease: string;
  build: string;
}

/** A build is `+77`, ` (77)`, or the `-77` with which `git describe` counts commits since a tag. */
const VERSION =
  /^(?:(.*)@|(\D*?)[ _/-]?)v?(\d+(?:\.\d+)*)(?:[-.]?([a-z][\w.-]*))?(?:(?:[+-]| ?\()(\d[\d.-]*)\)?|\+.*)?$/;
/** One short hash in 27 has no letter. */
const MAYBE_HASH = /^(?!20\d\d[01]\d[0-3]\d)\d{7,9}$/;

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

  return Buffer.compare(keyOf(first), keyOf(second)) || null;
}

/** What the `releases` table keeps of a name, so that it can find the next lower and higher version. */
export function versionColumns(release: string): { version_key: Buffer | null; package: string | null } {
  const version = parseVersion(release);
  return { version_key: version && keyOf(version), package: version?.name ?? null };
}

/** Bytes that sort as versions do. Each number has its length before it, and a prerelease comes before its release. */
function keyOf({ numbers, prerelease, build }: Version): Buffer {
  const natural = (text: string): string =>
    text.replace(/0*(\d+)/g, (_, digits: string) => `0${String.fromCharCode(digits.length)}${digits}`);
  return Buffer.from(
    `${natural(numbers)}${prerelease ? `\x01${natural(prerelease)}\x00` : '\x02'}${natural(build)}`,
  );
}

/** Gives a test for the releases that a person might mean by `typed`: `shop@v1.2.0+77` by `1.2.0`, or a hash by its start. */
export function longFormsOf(typed: string): (release: string) => boolean {
  const short = parseVersion(typed);
  if (!short)
    return (release) => /^[\da-f]{7,}$/i.test(typed) && release.toLowerCase().includes(typed.toLowerCase());
  if (HASH_ENDING.test(typed)) return () => false;
  return (release) => {
    const full = release.includes(short.numbers) ? parseVersion(release) : null;
    return (
      short.numbers === full?.numbers &&
      short.prerelease === full.prerelease &&
      [full.name, ''].includes(short.name) &&
      [full.build, ''].includes(short.build)
    );
  };
}

/** Gives a test for the releases that these lead up to without skipping a major version, as `999.9.9` does after `5.36.0`. */
export function believableAmong(releases: string[]): (release: string) => boolean {
  // A plain build number has no major version.
  const majorOf = (release: string): number =>
    /\d\.\d/.test(release) ? Number.parseInt(parseVersion(release)?.numbers ?? '', 10) : Number.NaN;
  const majors = new Set(releases.map(majorOf).filter(Number.isSafeInteger));
  let highest = Math.min(...majors);
  while (majors.has(highest + 1)) highest++;
  return (release) => !(majorOf(release) > highest);
}
