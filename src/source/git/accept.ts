import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { faultOfRepoUrl, isRepoUrl } from '../../../api/repository.ts';
import { Problem } from '../../problem.ts';
import { git } from './git.ts';

/** The repository as it is stored. It may hold a token, so a refusal names only the `setting`. */
export async function acceptRepo(given: string, setting: string): Promise<string> {
  const repo = isRepoUrl(given) ? given : resolve(given);
  const fault = isRepoUrl(repo) ? faultOfRepoUrl(repo) : await faultOfFolder(repo);
  if (fault) throw new Problem('bad_request', `${setting} ${fault}.`);
  return repo;
}

/** Other trouble with git may pass, and is left to the project's health to report. */
async function faultOfFolder(path: string): Promise<string | undefined> {
  if (path.includes('\0') || !statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return "must be a folder on the relay's machine that holds a git checkout, or a URL to clone from";
  const failure = await git(path, ['rev-parse', '--git-dir']).then(() => '', String);
  return /not a git repository/i.test(failure)
    ? 'is a folder, but not a git repository. Name a clone, or a URL to clone from'
    : undefined;
}
