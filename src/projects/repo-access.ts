import { unescape as decode } from 'node:querystring';
import { httpOriginOf } from '../../api/repository.ts';
import { Problem } from '../problem.ts';

export interface RepoAccess {
  /** A folder, or a URL without its password. */
  repo: string | null;
  repoToken: string | null;
}

/** A user name this long, with no password after it, is a token: `https://TOKEN@github.com/acme/shop`. */
const TOKEN_AS_USER = /^(?=.*[\d_])[\w-]{20,}$/;

/**
 * The repository and token after a change of either. A token that was pasted inside the URL is taken out of it, and a
 * stored one is never sent to another host than the one that it was given for.
 */
export function changeRepo(before: RepoAccess, given: Partial<RepoAccess>): RepoAccess {
  const { repo = before.repo, repoToken } = given;
  const origin = httpOriginOf(repo);
  if (repo === null || origin === null) {
    if (repoToken)
      throw new Problem(
        'bad_request',
        "repoToken needs a repo that starts with https://. SSH uses the relay's own key.",
      );
    return { repo, repoToken: null };
  }

  const url = new URL(repo);
  const secret = url.password === '' && TOKEN_AS_USER.test(url.username) ? 'username' : 'password';
  const pasted = decode(url[secret]);
  url[secret] = '';
  const kept = origin === httpOriginOf(before.repo) ? before.repoToken : null;
  return { repo: url.href, repoToken: repoToken === undefined ? pasted || kept : repoToken };
}
