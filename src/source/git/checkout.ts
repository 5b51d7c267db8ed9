import { digest } from '../../store/blob.ts';
import { MINUTE } from '../../time.ts';
import { remember } from './cache.ts';
import { git, gitLines } from './git.ts';
import { commitPageOf } from './remote.ts';

export interface Checkout {
  /** The folder that the project names. Nothing outside it is read. */
  folder: string;
  /** Its path from the top of the repository: `services/api/`, or empty. */
  prefix: string;
  shallow: boolean;
  /** A commit's web address, but for its hash. */
  commitPage: string | null;
}

/** A digest that changes with any fetch, pull or commit. It is never cached. */
export async function refsOf(folder: string): Promise<string> {
  const refs = await git(folder, ['for-each-ref', '--format=%(objectname) %(refname)']);
  const head = await git(folder, ['cat-file', '--batch-check'], ['HEAD']);
  const shallow = await git(folder, ['rev-parse', '--is-shallow-repository']);
  return digest(`${refs}${head}${shallow}`);
}

export function openCheckout(folder: string): Promise<Checkout> {
  return remember(['checkout', folder], async () => {
    const [shallow, prefix = ''] = await gitLines(folder, [
      'rev-parse',
      '--is-shallow-repository',
      '--show-prefix',
    ]);
    // Git fails when there is no remote.
    const remotes = await gitLines(folder, ['config', '--get-regexp', '^remote\\..*\\.url$']).catch(() => []);
    const remote = remotes.find((line) => line.startsWith('remote.origin.url ')) ?? remotes[0];
    const commitPage = commitPageOf(remote?.split(' ')[1] ?? '');
    return { value: { folder, prefix, shallow: shallow === 'true', commitPage }, ttl: 10 * MINUTE };
  });
}
