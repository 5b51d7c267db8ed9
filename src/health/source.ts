// Checks of a project's repository, and of how well its events fit it.

import { plural } from '../../essence/trust/safe.ts';
import { command } from '../command.ts';
import { openCheckout, resolveRevision } from '../source/index.ts';
import type { Check } from './check.ts';
import { latestIssues } from './received.ts';

export const checkRepository: Check = async (_, { slug, repo }) => {
  const remedy = `Run \`${command(`project update ${slug} --repo URL`)}\`, with the URL or the folder of the app's git repository.`;
  if (repo === null)
    return { message: 'No repository is set, so essences have no source or suspect from git.', remedy };
  try {
    if (await resolveRevision(await openCheckout(repo), null, null))
      return { message: 'Git reads the repository.' };
    return { message: 'The repository has no commit.', remedy };
  } catch (error) {
    return { message: 'Git cannot read the repository.', detail: (error as Error).message, remedy };
  }
};

export const checkReleases: Check = async ({ store: { db } }, { id }) => {
  const issues = await latestIssues(db, id);
  if (issues.length > 0 && issues.every(({ pin_release_id }) => pin_release_id === null))
    return {
      message: 'Events name no release, so the relay cannot tell which commit ran.',
      remedy:
        "Set the SDK's `release` option, or SENTRY_RELEASE, to the commit's hash or to a version that is a git tag.",
    };
  return { message: issues.length > 0 ? 'Events name their release.' : 'No error has arrived to judge by.' };
};

export const checkFrames: Check = async ({ store: { db } }, { id, slug, repo }) => {
  if (repo === null) return { message: 'Frames are not looked up without a repository.' };
  const issues = await latestIssues(db, id);
  const lost = issues.filter(({ source_gap }) => source_gap === 'no-file').length;
  const message = `Of the latest ${plural(issues.length, 'issue')}, ${lost} failed in a file that was not found in the repository.`;
  // Anyone with the DSN can send a frame that is in no file, so a few are no fault of the set-up.
  if (lost === 0 || lost * 2 < issues.length) return { message };
  return {
    message,
    remedy: `Check that this is the app's repository. If its files run under other paths, state how with \`${command(`project update ${slug} --map-path DEPLOYED=TRACKED`)}\`.`,
  };
};
