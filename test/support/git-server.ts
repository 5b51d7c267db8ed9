// A private git host on loopback: git's own HTTP backend behind a password, and a real sshd.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './git.ts';

export const TOKEN = 'token-of-the-git-host';

/** Serves a repository for the rest of the test. Set `instead` to a handler to make the host misbehave. */
export async function serveOverHttp(path) {
  const host = { requests: [], instead: undefined, fetches: 0 };
  const server = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, 'http://host');
    const password = atob(request.headers.authorization?.slice('Basic '.length) ?? '').split(':')[1];
    host.requests.push({ pathname, password });
    if (host.instead) return host.instead(request, response);
    if (password !== TOKEN) return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();

    const isListing = pathname.endsWith('/info/refs');
    if (isListing) host.fetches++;
    const backend = spawn('git', ['http-backend'], {
      env: {
        PATH: process.env.PATH,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROJECT_ROOT: path,
        PATH_INFO: isListing ? '/info/refs' : '/git-upload-pack',
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
        GIT_PROTOCOL: request.headers['git-protocol'],
      },
    });
    request.pipe(backend.stdin.on('error', () => {}));
    request.socket.write('HTTP/1.0 200 OK\r\n');
    backend.stdout.pipe(request.socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(host, { url: `http://127.0.0.1:${server.address().port}/acme/shop.git` });
}

/** `env` gives a relay its operator's key and known hosts. The host can be stopped and started again. */
export async function serveOverSsh(path) {
  const folder = scratchFolder();
  const file = (name) => join(folder, name);
  for (const key of ['host', 'user'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(key)]);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const { username, uid } = userInfo();
  if (uid === 0) mkdirSync('/run/sshd', { recursive: true });

  const settings = [
    `ListenAddress=127.0.0.1:${port}`,
    `HostKey=${file('host')}`,
    `AuthorizedKeysFile=${file('user.pub')}`,
    'StrictModes=no',
    'PidFile=none',
    'PasswordAuthentication=no',
    'KbdInteractiveAuthentication=no',
  ];
  let daemon = null;
  const host = {
    url: `ssh://${username}@127.0.0.1:${port}${path}`,
    env: {
      GIT_SSH_COMMAND: `ssh -F none -o IdentityAgent=none -i ${file('user')} -o UserKnownHostsFile=${file('known_hosts')}`,
    },
    trust: () => writeFileSync(file('known_hosts'), `[127.0.0.1]:${port} ${readFileSync(file('host.pub'))}`),
    async start() {
      daemon = spawn('/usr/sbin/sshd', ['-De', '-f', 'none', ...settings.flatMap((one) => ['-o', one])]);
      await once(daemon.stderr, 'data');
    },
    async stop() {
      if (daemon.kill()) await once(daemon, 'exit');
    },
  };
  await host.start();
  onTestFinished(host.stop);
  return host;
}
