import { basename } from 'node:path';
import { MINUTE } from '../../time.ts';
import { remember } from './cache.ts';
import { gitLines } from './git.ts';

/** What people call a checkout's repository: `acme/shop`, `shop` and `origin` for each remote, and its folder's name. */
export function repositoryNames(folder: string): Promise<string[]> {
  return remember(['names', folder], async () => {
    // Git fails when there is no remote.
    const remotes = await gitLines(folder, ['config', '--get-regexp', '^remote\\..*\\.url$']).catch(() => []);
    const names = remotes.flatMap((line) => {
      const [, remote, path] =
        /^remote\.(.+)\.url (?:\w+:\/\/[^/]*\/|[^/:]+:\/?)([\w./-]+?)(?:\.git)?\/*$/.exec(line) ?? [];
      return remote && path ? [path, basename(path), remote] : [];
    });
    return { value: [...names, basename(folder)], ttl: MINUTE };
  });
}
