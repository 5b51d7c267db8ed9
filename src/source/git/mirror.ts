// The relay's own bare copy of a repository that a project names by its URL.

import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isRepoUrl } from '../../../api/repository.ts';
import type { StoreSettings } from '../../settings.ts';
import { digest } from '../../store/blob.ts';
import { type FetchLimits, fetchInto, REMOTE_HEAD, type Remote, TooLarge } from './fetch.ts';
import { git, gitLines } from './git.ts';

interface Owner {
  id: number;
  repo: string;
}

const mirrorsIn = ({ data }: StoreSettings): string => resolve(data, 'mirrors');
const nameOf = ({ id, repo }: Owner): string => `${id}-${Buffer.from(digest(repo)).toString('hex', 0, 8)}`;

/** Where this relay reads a project's repository: the folder that the project names, or a mirror. */
export function folderOf(settings: StoreSettings, project: Owner): string {
  return isRepoUrl(project.repo) ? join(mirrorsIn(settings), nameOf(project)) : project.repo;
}

/** Makes a mirror, or brings it up to date. It appears only once it is whole, so no reader meets an empty one. */
export async function updateMirror(folder: string, remote: Remote, limits: FetchLimits): Promise<void> {
  const target = existsSync(folder) ? folder : `${folder}.partial`;
  try {
    await (target === folder ? fetchInto : cloneInto)(target, remote, limits);
    await followDefaultBranch(target);
    if (target !== folder) await rename(target, folder);
  } catch (error) {
    if (target !== folder || error instanceof TooLarge) await rm(target, { recursive: true, force: true });
    throw error;
  }
}

/** Only the server can say which kind of hash the repository has. */
async function cloneInto(folder: string, remote: Remote, limits: FetchLimits, hash = 'sha1'): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await git(folder, ['init', '--bare', '--template=', `--object-format=${hash}`, '.']);
  await git(folder, ['config', 'remote.origin.url', remote.url]);
  await fetchInto(folder, remote, limits).catch((error: Error) => {
    if (hash !== 'sha1' || !error.message.includes('mismatched algorithms')) throw error;
    return cloneInto(folder, remote, limits, 'sha256');
  });
}

/** A server's head may name a branch that nobody pushed. The branch with the latest commit then stands in. */
async function followDefaultBranch(folder: string): Promise<void> {
  const refs = await gitLines(folder, [
    'for-each-ref',
    '--sort=-committerdate',
    '--format=%(refname)',
    REMOTE_HEAD,
    'refs/heads',
  ]);
  const head =
    [REMOTE_HEAD, 'refs/heads/main', 'refs/heads/master'].find((ref) => refs.includes(ref)) ?? refs[0];
  if (head) await git(folder, ['symbolic-ref', 'HEAD', head]);
}

/** Deletes the mirrors that no project names any more. They are listed first, so one that is just being made stays. */
export async function removeUnusedMirrors(
  settings: StoreSettings,
  owners: () => Promise<Owner[]>,
): Promise<void> {
  const names = await readdir(mirrorsIn(settings)).catch(() => []);
  const used = names.length > 0 ? (await owners()).map(nameOf) : [];
  for (const name of names) {
    const mirror = /^(\d+-[\da-f]{16})(?:\.partial)?$/.exec(name)?.[1];
    if (mirror && !used.includes(mirror))
      await rm(join(mirrorsIn(settings), name), { recursive: true, force: true });
  }
}
