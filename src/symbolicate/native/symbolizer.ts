// Runs llvm-symbolizer. It parses uploaded files in C++, so it gets as little of the machine as can be arranged.
import { execFile, spawn } from 'node:child_process';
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

const SYMBOLIZER = 'llvm-symbolizer';
/** Each runs the command that follows it. Docker's default profile forbids `unshare`, and macOS has neither. */
const CONFINEMENTS = [
  {
    without: 'a limit on memory',
    words: ['prlimit', `--as=${MEMORY_BYTES}`, `--cpu=${CPU_SECONDS}`, '--core=0'],
  },
  { without: 'a network namespace of its own', words: ['unshare', '--map-root-user', '--net'] },
];
/** With nothing more it knows of no debuginfod server, which is the only use that it has for a network. */
const env = { PATH: process.env.PATH };

let command: Promise<string[] | undefined> | undefined;

/** The words that start llvm-symbolizer, confined as far as the system allows. Undefined when it is not installed. */
export function findSymbolizer(log: Log): Promise<string[] | undefined> {
  command ??= confinedCommand(log);
  return command;
}

async function confinedCommand(log: Log): Promise<string[] | undefined> {
  const runs = ([program = '', ...args]: string[]): Promise<boolean> =>
    promisify(execFile)(program, [...args, '--version'], { env, timeout: 10 * SECOND }).then(
      () => true,
      () => false,
    );
  let confined = [SYMBOLIZER];
  if (!(await runs(confined)))
    return void log.warn(
      'Native frames need llvm-symbolizer on the PATH. Install LLVM, restart the relay and upload the debug files again.',
    );
  for (const { without, words } of CONFINEMENTS) {
    if (await runs([...words, ...confined])) confined = [...words, ...confined];
    else log.warn(`llvm-symbolizer runs without ${without}, since ${words[0]} does not work here.`);
  }
  return confined;
}

/** Starts it on one file of a folder. It stays, with the file parsed, until it is stopped or the relay ends. */
export function startSymbolizer(
  [program = '', ...words]: string[],
  folder: string,
  file: string,
  flags: string[],
  onComplaint: (text: string) => void,
): Symbolizer {
  const child = spawn(
    program,
    [...words, `--obj=${file}`, '--output-style=JSON', '--debug-file-directory=.', ...flags],
    { cwd: folder, env, stdio: 'pipe' },
  );
  // It repeats a complaint for each address, and answers as if the file had nothing to say.
  child.stderr.once('data', (chunk: Buffer) => onComplaint(chunk.toString('utf8', 0, 500).trim())).resume();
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
