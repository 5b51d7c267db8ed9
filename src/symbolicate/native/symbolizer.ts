// Runs llvm-symbolizer. It parses uploaded files in C++, so it gets as little of the machine as can be arranged.
import { execFile, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { hexAddress } from '../../event/addresses.ts';
import { array, name, object, whole } from '../../event/loose.ts';
import type { Log } from '../../log.ts';
import { MiB } from '../../settings.ts';
import { SECOND } from '../../time.ts';

/** What an object file says of an address, for one level of inlining. */
export interface Location {
  function: string | null;
  path: string | null;
  line: number | null;
  column: number | null;
}

export interface Symbolizer {
  /** For each address its locations, innermost first. Rejects when the program fails or takes longer than `timeout`. */
  locate(addresses: bigint[], timeout: number): Promise<Location[][]>;
  isRunning(): boolean;
  stop(): void;
}

/** Address space, which has to hold the program, the mapped file and what is parsed of it. */
const MEMORY_BYTES = 3072 * MiB;
/** Ends one that loops after its relay was killed. */
const CPU_SECONDS = 600;
const MOST_INLINED = 64;
const NAME_LENGTH = 4096;

/** Programs that confine the command after them. Each is used where it is installed and the system allows it. */
const CONFINEMENTS = [
  {
    without: 'a limit on memory',
    program: 'prlimit',
    args: [`--as=${MEMORY_BYTES}`, `--cpu=${CPU_SECONDS}`, '--core=0'],
  },
  { without: 'a network namespace of its own', program: 'unshare', args: ['--map-root-user', '--net'] },
];

let command: Promise<string[] | undefined> | undefined;

/** The words that start llvm-symbolizer, confined. Undefined when it is not installed. It is looked for once. */
export function findSymbolizer(log: Log): Promise<string[] | undefined> {
  command ??= confinedCommand(log);
  return command;
}

async function confinedCommand(log: Log): Promise<string[] | undefined> {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
  const symbolizer = await newestIn(folders);
  if (!symbolizer) {
    log.warn(
      'Native frames need llvm-symbolizer. Install LLVM, restart the relay and upload the debug files again.',
    );
    return undefined;
  }

  let words = [symbolizer];
  for (const { without, program, args } of CONFINEMENTS) {
    const path = folders.map((folder) => join(folder, program)).find(existsSync) ?? program;
    try {
      await promisify(execFile)(path, [...args, ...words, '--version'], { env: {}, timeout: 10 * SECOND });
      words = [path, ...args, ...words];
    } catch (error) {
      log.warn(
        { err: error },
        `llvm-symbolizer runs without ${without}, since ${program} does not work here.`,
      );
    }
  }
  return words;
}

/** Debian's packages of one version install only a name like `llvm-symbolizer-14`. */
async function newestIn(folders: string[]): Promise<string | undefined> {
  const found: { path: string; version: number }[] = [];
  for (const folder of folders) {
    for (const entry of await readdir(folder).catch(() => [])) {
      const [match, version = '999'] = /^llvm-symbolizer(?:-(\d+))?(?:\.exe)?$/.exec(entry) ?? [];
      if (match) found.push({ path: join(folder, entry), version: Number(version) });
    }
  }
  return found.sort((a, b) => b.version - a.version)[0]?.path;
}

/** Starts it on one file of a folder. It stays, with the file parsed, until it is stopped or the relay ends. */
export function startSymbolizer(
  [program = '', ...words]: string[],
  folder: string,
  file: string,
  flags: string[],
): Symbolizer {
  // With an empty environment it knows of no debuginfod server, which is the only use that it has for a network.
  const child = spawn(
    program,
    [...words, `--obj=${file}`, '--output-style=JSON', '--debug-file-directory=.', ...flags],
    { cwd: folder, env: {}, stdio: ['pipe', 'pipe', 'ignore'] },
  );
  // Either failure also ends its output, which is what `locate` reports.
  child.on('error', () => {});
  child.stdin.on('error', () => {});
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const stop = (): void => void child.kill('SIGKILL');

  return {
    stop,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    async locate(addresses, timeout) {
      const timer = setTimeout(stop, timeout);
      try {
        child.stdin.write(addresses.map((address) => `${hexAddress(address)}\n`).join(''));
        const located: Location[][] = [];
        while (located.length < addresses.length) {
          const { done, value } = await answers.next();
          if (done) throw new Error(child.killed ? 'It ran out of time' : 'It crashed, or ran out of memory');
          located.push(readAnswer(value));
        }
        return located;
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

function readAnswer(line: string): Location[] {
  const answer = object(JSON.parse(line)) ?? {};
  // It reports a file that it cannot read this way, and then goes on.
  if (answer.Error) throw new Error(name(object(answer.Error)?.Message) ?? 'It cannot read the file');
  return array(answer.Symbol)
    .slice(0, MOST_INLINED)
    .map(object)
    .map((symbol) => ({
      function: name(symbol?.FunctionName, NAME_LENGTH),
      path: name(symbol?.FileName, 1024),
      line: whole(symbol?.Line) || null,
      column: whole(symbol?.Column) || null,
    }));
}
