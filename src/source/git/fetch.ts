// The one place where git may use the network.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape as decode } from 'node:querystring';
import { httpOriginOf } from '../../../api/repository.ts';
import { MiB } from '../../settings.ts';
import { HOUR, MINUTE, SECOND } from '../../time.ts';
import { environment } from './git.ts';

export interface Remote {
  url: string;
  token: string | null;
}

export interface FetchLimits {
  bytes: number;
  /** How long git may report no progress, in milliseconds. */
  silence: number;
  stopping: AbortSignal;
}

export class TooLarge extends Error {}

/** Where a mirror keeps the commit of the server's default branch. */
export const REMOTE_HEAD = 'refs/default/HEAD';

/** Pull requests are left out, since any stranger can open one. A pattern does not fail where there is no head. */
const REFS = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*', `+HEAD*:${REMOTE_HEAD}*`];
const LONGEST_FETCH = HOUR;

const SETTINGS = [
  'safe.directory=*',
  'http.followRedirects=false',
  'credential.helper=',
  'core.askPass=',
  // What arrives stays one file, and git reports its progress.
  'fetch.unpackLimit=1',
  // A release may still run a commit that a force-push took off its branch.
  'gc.pruneExpire=never',
].flatMap((setting) => ['-c', setting]);

/** Rejects with what went wrong, in words that never hold the token. */
export async function fetchInto(folder: string, remote: Remote, limits: FetchLimits): Promise<void> {
  await removeLeftovers(folder);
  const { url, basic } = credentialsOf(remote);
  const header = basic ? ['--config-env=http.extraHeader=AUTHORIZATION_HEADER'] : [];
  const fetch = [
    'fetch',
    '--progress',
    '--prune',
    '--update-head-ok',
    '--no-write-fetch-head',
    '--',
    url,
    ...REFS,
  ];
  // In a session of its own, ssh has no terminal to ask at, and ends together with git.
  const child = spawn('git', ['--git-dir', folder, ...SETTINGS, ...header, ...fetch], {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    env: environment({
      GIT_ALLOW_PROTOCOL: httpOriginOf(url) ? new URL(url).protocol.slice(0, -1) : 'ssh',
      SSH_ASKPASS_REQUIRE: 'never',
      AUTHORIZATION_HEADER: basic && `Authorization: Basic ${basic}`,
    }),
  });

  let [said, cause]: [string, Error | undefined] = ['', undefined];
  function end(why: Error): void {
    cause ??= why;
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
    child.stderr.destroy();
  }
  async function checkSize(): Promise<void> {
    const bytes = (await filesOf(folder)).reduce((sum, { size }) => sum + size, 0);
    if (bytes > limits.bytes)
      end(new TooLarge(`the repository is larger than ${Number((limits.bytes / MiB).toFixed(2))} MiB`));
  }
  const stop = () => end(new Error('the relay stopped'));
  const silence = setTimeout(
    () => end(new Error(`no answer for ${limits.silence / SECOND} seconds`)),
    limits.silence,
  );
  const timers = [
    silence,
    setTimeout(() => end(new Error('not done after an hour')), LONGEST_FETCH),
    setInterval(checkSize, SECOND),
  ];
  limits.stopping.addEventListener('abort', stop);
  if (limits.stopping.aborted) stop();
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-4000);
    silence.refresh();
  });

  const [status] = await once(child, 'close').finally(() => {
    for (const timer of timers) clearTimeout(timer);
    limits.stopping.removeEventListener('abort', stop);
  });
  await checkSize();
  if (cause) throw cause;
  if (status !== 0) throw new Error(complaintOf(said, [basic, remote.token]));
}

/** GitHub, GitLab and Gitea take a token under any user name. Another host's goes in the URL. */
function credentialsOf({ url, token }: Remote): { url: string; basic?: string } {
  if (token === null) return { url };
  const bare = new URL(url);
  const user = decode(bare.username) || 'x-access-token';
  bare.username = '';
  return { url: bare.href, basic: Buffer.from(`${user}:${token}`).toString('base64') };
}

/** Git's last words, without its progress. A server may repeat what it was sent. */
function complaintOf(said: string, secrets: (string | null | undefined)[]): string {
  const clean = secrets.reduce<string>(
    (text, secret) => (secret ? text.replaceAll(secret, '[token]') : text),
    said,
  );
  if (/could not read (?:Username|Password)/.test(clean))
    return 'the host wants a token, or refused this one';
  if (/returned error: 30\d/.test(clean)) return 'the host redirects, and no redirect is followed';
  const lines = clean
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== '' && !/\d% \(|objects: \d/.test(line));
  return (
    lines
      .join(' ')
      .replace(/\p{Cc}/gu, '')
      .slice(-400) || 'git fetch failed'
  );
}

/** A git that was killed leaves half a pack, and locks that would fail every later fetch. */
async function removeLeftovers(folder: string): Promise<void> {
  for (const { path, mtimeMs } of await filesOf(folder))
    if (/\.lock$|objects.pack.tmp_\w+$/.test(path) && mtimeMs < Date.now() - MINUTE)
      await rm(path, { force: true });
}

/** Files come and go while git works. */
async function filesOf(folder: string): Promise<{ path: string; size: number; mtimeMs: number }[]> {
  const files = [];
  for (const name of await readdir(folder, { recursive: true }).catch(() => [])) {
    const path = join(folder, name);
    const found = await stat(path).catch(() => undefined);
    if (found?.isFile()) files.push({ path, size: found.size, mtimeMs: found.mtimeMs });
  }
  return files;
}
