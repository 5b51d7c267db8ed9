// How a project names its repository: by a folder, or by a URL that the relay fetches from.

/** `git@host:path`, which git reads as SSH. */
const SCP_LIKE = /^\w[\w.-]*@[^/:]+:/;

export function isRepoUrl(repo: string): boolean {
  return /^[a-z][\w+.-]*:(?:\/\/|:)/i.test(repo) || SCP_LIKE.test(repo);
}

/** Why the relay will not fetch from this URL, or nothing. */
export function faultOfRepoUrl(repo: string): string | undefined {
  const url = URL.parse(SCP_LIKE.test(repo) ? `ssh://${repo.replace(/:\/?/, '/')}` : repo);
  if (!url || !/^(?:https?|ssh):$/.test(url.protocol))
    return 'must be a folder, or a URL that starts with https://, ssh:// or git@';
  // Git and ssh would read a leading dash as an option.
  if (/[\s\p{Cc}\\?#]|[@:]-|\/\/-/u.test(repo) || !/^[\w[]/.test(url.hostname))
    return 'must be a URL to clone from, such as https://github.com/acme/shop.git';
  if (url.protocol === 'http:' && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname))
    return 'must use https:// for another machine, since http:// would send the token and the source in the clear';
  if (url.protocol === 'ssh:' && url.password)
    return "must hold no password, since SSH uses the relay's own key";
  return undefined;
}

/** The scheme, host and port that a token is sent to. Null for a folder and for SSH. */
export function httpOriginOf(repo: string | null): string | null {
  return repo !== null && /^https?:\/\//i.test(repo) ? new URL(repo).origin : null;
}
