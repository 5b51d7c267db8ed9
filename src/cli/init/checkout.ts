// The app's checkout, as git describes it.

import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { faultOfRepoUrl, isRepoUrl } from '../../../api/repository.ts';
import { Problem } from '../../problem.ts';
import { git } from '../../source/index.ts';

export interface Checkout {
  root: string;
  /** What a project for it is called unless someone says otherwise. */
  slug: string;
  /** Where it was cloned from, if the relay could fetch from there. */
  remote?: string;
}

export async function readCheckout(folder: string): Promise<Checkout> {
  const ask = (...args: string[]): Promise<string> => git(folder, args).then((out) => String(out).trim());
  const root = await ask('rev-parse', '--show-toplevel').then(
    (top) => realpathSync(top),
    () => {
      throw new Problem(
        'bad_request',
        `Git finds no checkout at ${folder}. Run this in your app's checkout, or pass its folder.`,
      );
    },
  );
  const remote = withoutCredentials(await ask('config', 'remote.origin.url').catch(() => ''));
  const words = basename(root)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return {
    root,
    slug: words?.join('-').slice(0, 40).replace(/-$/, '') ?? 'app',
    remote: isRepoUrl(remote) && !faultOfRepoUrl(remote) ? remote : undefined,
  };
}

/** A person's own password for the remote is not the relay's to have. */
const withoutCredentials = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/i, '$1');
