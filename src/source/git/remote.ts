/** Each kind of host, by a remote's `host/path`, and where it shows a commit. */
const HOSTS: [remote: RegExp, page: string][] = [
  [/^(?:ssh\.|www\.)?(github\.com\/.+)/, '$1/commit/'],
  // An alias from an SSH configuration, such as `github.com-work`.
  [/^((?:github|gitlab)\.com)-[\w-]+(\/.+)/, '$1$2/commit/'],
  [/^(?:altssh\.)?(gitlab\..+)/, '$1/-/commit/'],
  [/^(?:altssh\.)?(bitbucket\.org\/.+)/, '$1/commits/'],
  [/^ssh\.(dev\.azure\.com)\/v3\/([^/]+\/[^/]+)\/(.+)/, '$1/$2/_git/$3/commit/'],
  [/^((?:(?:github|gitea|forgejo)\.|(?:codeberg\.org|dev\.azure\.com|git\.sr\.ht)\/).+)/, '$1/commit/'],
];

/** The web address of a remote's commits, but for the hash. It is made of the host and the path alone. */
export function commitPageOf(remote: string): string | null {
  const address = remote.includes('://') ? remote : `ssh://${remote.replace(/:\/?/, '/')}`;
  if (!URL.canParse(address)) return null;

  const { protocol, host, hostname, pathname } = new URL(address);
  // An SSH port is not the web server's.
  const [scheme, server] = /^https?:$/.test(protocol) ? [protocol, host] : ['https:', hostname];
  const place = server.toLowerCase() + pathname.replace(/(?:\.git)?\/*$/, '');
  if (!/^[\w.-]+(?::\d+)?\/[\w.~%/-]+$/.test(place)) return null;

  const known = HOSTS.find(([pattern]) => pattern.test(place));
  return known ? `${scheme}//${place.replace(...known)}` : null;
}
