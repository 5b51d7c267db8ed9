// Checks of a project's repository, and of how well its events fit it.

import { isRepoUrl } from '../../api/repository.ts';
import { plural } from '../../essence/trust/safe.ts';
import { command } from '../command.ts';
import { diskOf } from '../jobs/queue.ts';
import { readCheckout } from '../releases/checkouts.ts';
import { commitOf, folderOf, forget, openCheckout, resolveRevision } from '../source/index.ts';
import type { Row } from '../store/schema.ts';
import type { Check, Finding } from './check.ts';
import { latestIssues } from './received.ts';

const update = (slug: string, flags: string): string => `\`${command(`project update ${slug} ${flags}`)}\``;

export const checkRepository: Check = async ({ store: { db }, settings }, { id, slug, repo }) => {
  const setIt = `Run ${update(slug, '--repo URL')}, with the URL or the folder of the app's git repository.`;
  if (repo === null)
    return {
      message: 'No repository is set, so essences have no source or suspect from git.',
      remedy: setIt,
    };

  const fetching = isRepoUrl(repo) && fetchFinding(slug, repo, await readCheckout(db, id, diskOf(settings)));
  if (fetching) return fetching;

  const folder = folderOf(settings, { id, repo });
  forget(folder);
  try {
    const checkout = await openCheckout(folder);
    if (!(await resolveRevision(checkout, null, null)))
      return { message: 'The repository has no commit.', remedy: setIt };
    if (checkout.shallow)
      return {
        message: 'The clone is shallow, so older releases and blame are out of reach.',
        remedy: 'Run `git fetch --unshallow --tags` in it, or name the repository by its URL.',
      };
  } catch (error) {
    const remedy = `Check that git is installed where the relay runs, and that the folder is still a clone. ${setIt}`;
    return { message: 'Git cannot read the repository.', detail: (error as Error).message, remedy };
  }

  const failed = (await latestIssues(db, id)).filter(({ source_gap }) => source_gap === 'no-git').length;
  if (failed === 0)
    return {
      message: isRepoUrl(repo) ? 'The repository is fetched, and git reads it.' : 'Git reads the repository.',
    };
  return {
    message: `Git failed or ran out of time for ${plural(failed, 'recent issue')}. The relay tries again every few minutes.`,
    remedy:
      "The relay's log has git's words. Give it a full clone on a local disk, and run `git commit-graph write --reachable --changed-paths` in a large one.",
  };
};

/** What is wrong with this relay's mirror, if anything. */
function fetchFinding(
  slug: string,
  url: string,
  checkout: Row<'checkouts'> | undefined,
): Finding | undefined {
  if (!checkout) return { message: 'The repository is being cloned.', remedy: 'Ask again in a moment.' };
  const { trouble, error: detail, refs } = checkout;
  if (trouble === null) return undefined;
  if (trouble === 'too-large')
    return {
      message: 'The repository is too large to fetch.',
      detail,
      remedy: 'Raise --max-repo-size, or give the relay a folder with a clone.',
    };
  const access = url.startsWith('http')
    ? `For a private repository, give a token that can read it with ${update(slug, '--repo-token-stdin')}.`
    : "The user who runs the relay needs a key that the host accepts, and the host's key in known_hosts.";
  return {
    message:
      refs === null
        ? 'The repository cannot be cloned.'
        : 'The repository cannot be fetched, so the relay reads the copy that it has.',
    detail,
    remedy: `Check the URL, and that the relay reaches its host. ${access}`,
  };
}

export const checkReleases: Check = async ({ store: { db }, settings }, { id, repo }) => {
  const [latest] = await latestIssues(db, id);
  if (!latest) return { message: 'No error has arrived to judge by.' };
  const release = await db
    .selectFrom('releases')
    .selectAll()
    .where('id', '=', latest.pin_release_id ?? 0)
    .executeTakeFirst();
  if (!release)
    return {
      message: 'The latest issue names no release, so the relay cannot tell which commit ran.',
      remedy:
        "Set the SDK's `release` option, or SENTRY_RELEASE, to the commit's hash or to a version that is a git tag.",
    };

  // A repository that cannot be read is the other check's to report.
  const checkout =
    repo === null ? null : await openCheckout(folderOf(settings, { id, repo })).catch(() => null);
  if (!checkout) return { message: 'Events name their release.' };
  const commit = commitOf(release);
  if ((await resolveRevision(checkout, commit, release.version))?.released)
    return { message: 'Events name their release, and git has its commit.' };
  return {
    message: "The latest issue's release is not found in git, so source comes from the head.",
    remedy:
      commit === null
        ? "Name each release by its commit's hash, tag that commit with its version, or run `sentry-cli releases set-commits`."
        : 'Push that commit to the repository. A clone in a folder also needs `git fetch --tags`.',
  };
};

export const checkFrames: Check = async ({ store: { db } }, { id, slug, repo }) => {
  if (repo === null) return { message: 'Frames are not looked up without a repository.' };
  const issues = await latestIssues(db, id);
  if (issues.length === 0) return { message: 'No error has arrived to judge by.' };
  const lost = issues.filter(({ source_gap }) => source_gap === 'no-file').length;
  if (lost === 0) return { message: 'No recent issue fails in a file that the repository lacks.' };
  const message = `Of the latest ${plural(issues.length, 'issue')}, ${lost} failed in a file that is not found in the repository.`;
  // Anyone with the DSN can send a frame that is in no file, so a few are no fault of the set-up.
  if (lost * 2 < issues.length) return { message };
  return {
    message,
    remedy: `Check that this is the app's repository. If its files run under other paths, state how with ${update(slug, '--map-path DEPLOYED=TRACKED')}.`,
  };
};
