import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { Violation } from '../../../essence/conformance/index.ts';
import { command } from '../../command.ts';
import { Problem } from '../../problem.ts';
import { examples } from '../options.ts';
import { print, printJson } from '../terminal.ts';

interface Result {
  file: string;
  conforms: boolean;
  /** Why the file could not be checked at all. */
  error?: string;
  violations: Violation[];
}

const STANDARD_INPUT = '-';

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'is a folder. Pass the files in it',
  EACCES: 'cannot be read: permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text. Save it as UTF-8',
};

export function addSpec(program: Command): void {
  const help = examples(
    'spec check essence.json',
    'spec check --json saved/*.json',
    `essence 1 --json | ${command('spec check -')}`,
  );
  program
    .command('spec')
    .description('work with the essence specification')
    .addHelpText('after', help)
    .command('check')
    .description("check essence documents, from any producer, against the specification's checklist")
    .argument('<file...>', `JSON files of one essence each, or ${STANDARD_INPUT} for standard input`)
    .option('--json', 'print JSON, for programs')
    .addHelpText('after', `\nThe exit status is 1 when a file fails or cannot be read.\n${help}`)
    .action(async (files: string[], { json }: { json?: boolean }) => {
      const results: Result[] = [];
      for (const file of new Set(files)) results.push(await check(file));
      if (json) printJson({ results });
      else print(results.flatMap(report).join('\n'));
      if (!results.every(({ conforms }) => conforms)) process.exitCode = 1;
    });
}

async function check(file: string): Promise<Result> {
  const { checkEssence } = await import('../../../essence/index.ts');
  try {
    const violations = checkEssence(parse(await read(file)));
    return { file, conforms: violations.length === 0, violations };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { file, conforms: false, error: error.message, violations: [] };
  }
}

async function read(file: string): Promise<string> {
  try {
    const bytes = await (file === STANDARD_INPUT ? buffer(process.stdin) : readFile(file));
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    throw new Problem('bad_request', READ_FAULTS[code] ?? `cannot be read (${code})`);
  }
}

/** The parser's own message quotes the document, so only its position is passed on. */
function parse(text: string): unknown {
  if (text.trim() === '') throw new Problem('bad_request', 'is empty');
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)(?: \(line \d+ column \d+\))?$/.exec((error as Error).message)?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new Problem('bad_request', `is not valid JSON${where}. Pass one essence in its JSON form`);
  }
}

function report({ file, conforms, error, violations }: Result): string[] {
  const name = file === STANDARD_INPUT ? 'standard input' : file.replace(/[\n\r\u2028\u2029]/g, ' ');
  if (conforms || error) return [`${name}: ${error ?? 'conforms'}`];
  return violations.map(
    ({ item, rule, field, message }) => `${name}: ${field} ${message} (item ${item}, ${rule})`,
  );
}
