import { execFile } from 'node:child_process';
import { SECOND } from '../../time.ts';

/** Other essences wait while git runs. */
const TIMEOUT = 5 * SECOND;
/** Enough to list some 250,000 files. */
const MAX_OUTPUT = 32 * 1024 * 1024;

const OPTIONS = [
  '--literal-pathspecs',
  '--no-replace-objects',
  // A mounted checkout belongs to another user. Git distrusts it for the programs that it may name, and none is run.
  ...['-c', 'safe.directory=*'],
  ...['-c', 'core.fsmonitor='],
  ...['-c', 'blame.showRoot=false'],
  ...['-c', 'core.quotePath=false'],
];

const ENVIRONMENT = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  // Its messages are read, and shown beside the relay's own.
  LANGUAGE: 'en',
};

/** Older versions of git lack the first switch, and are left no transport to fetch with. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

/** An inherited GIT_DIR would point git at another repository, and the relay's own secrets are not for git. */
export function environment(more: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:GIT_(?!CONFIG_|SSH|SSL_)|ESSENCE_|PGPASSWORD)/i.test(name),
  );
  return { ...Object.fromEntries(inherited), ...ENVIRONMENT, ...more };
}

/** Runs git in a folder, with `input` as the lines of its standard input. It rejects when git fails. */
export function git(folder: string, args: string[], input: string[] = []): Promise<Buffer> {
  const env = environment(OFFLINE);
  return new Promise((resolve, reject) => {
    const { stdin } = execFile(
      'git',
      ['-C', folder, ...OPTIONS, ...args],
      { env, encoding: 'buffer', timeout: TIMEOUT, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT },
      (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        const ending = error.code === 'ENOENT' ? 'git is not on the PATH' : (error.code ?? 'out of time');
        reject(new Error(`git ${args[0]}: ${stderr.toString().trim().slice(0, 300) || ending}`));
      },
    );
    // The pipe breaks when git ends early, which the callback reports.
    stdin?.on('error', () => {}).end(input.map((line) => `${line}\n`).join(''));
  });
}

export async function gitLines(folder: string, args: string[], input?: string[]): Promise<string[]> {
  return (await git(folder, args, input)).toString().split('\n');
}
