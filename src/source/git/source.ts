import type { Source } from '../../../essence/model/facts.ts';
import { withoutLiterals } from '../../../essence/strict/lexer.ts';
import { storable } from '../../event/loose.ts';
import { FILTERED } from '../../event/scrub/patterns.ts';
import { createScrubber } from '../../event/scrub/scrubber.ts';
import { holdsSettings } from './readable.ts';

export interface SourceFile {
  lines: string[];
  /** The same lines as they are compared. */
  squeezed: string[];
}

const CONTEXT_LINES = 5;
const LINE_LENGTH = 2000;

/** The scrubber reads one line at a time, and would leave the lines between a key's two markers. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[\s\S]{0,16384}?-----END /g;
/** Where an SDK or the scrubber left something out of a line. */
const GAP = /^'?\{snip\}|\{snip\}$|["']?\[Filtered\]["']?|(?:\.\.\.|…)$/;

const { sourceLine } = createScrubber({ fields: [], exempt: [], keepEmails: false, keepIps: false });

export function parseSource(text: string): SourceFile {
  const lines = (text.includes('\0') ? '' : text)
    .replace(PRIVATE_KEY, (key) =>
      key.replace(/[A-Za-z\d+/]{16,}=*|[A-Za-z\d+/]+=+(?=\s|\\|["'])/g, FILTERED),
    )
    .replace(/^\ufeff/, '')
    .split('\n');
  if (lines.at(-1) === '') lines.pop();
  return { lines, squeezed: lines.map(squeeze) };
}

/** As much of a file as a reader may be shown. */
export function showable(file: SourceFile, path: string): SourceFile {
  return holdsSettings(path) ? parseSource(`${withoutLiterals(file.lines.join('\n'), path)}\n`) : file;
}

/** The scrubbed lines around a line, if the file is that long. */
export function sourceAt({ lines }: Pick<SourceFile, 'lines'>, line: number): Source | undefined {
  const failing = lines[line - 1];
  if (failing === undefined) return undefined;
  const show = (text: string) => sourceLine(storable(text.trimEnd(), LINE_LENGTH));
  return {
    before: lines.slice(Math.max(0, line - 1 - CONTEXT_LINES), line - 1).map(show),
    line: show(failing),
    after: lines.slice(line, line + CONTEXT_LINES).map(show),
  };
}

/**
 * Where the file has an event's failing line: at `line` itself, or else the one place where most of the lines
 * around it agree too. `agreeing` counts them.
 */
export function findLine(
  { squeezed }: SourceFile,
  source: Source,
  line: number,
): { line: number; agreeing: number } | undefined {
  const isFailing = matcher(source.line);
  const around = [...source.before, source.line, ...source.after].map(matcher);
  const place = (index: number) => ({
    line: index + 1,
    agreeing: around.filter((matches, at) => matches(squeezed[index - source.before.length + at])).length,
  });
  if (isFailing(squeezed[line - 1])) return place(line - 1);

  const [best, next] = squeezed
    .flatMap((text, index) => (isFailing(text) ? place(index) : []))
    .sort((a, b) => b.agreeing - a.agreeing);
  return best?.agreeing === next?.agreeing ? undefined : best;
}

/** Tells whether a line of the file could have been sent as `sent`. */
function matcher(sent: string): (text: string | undefined) => boolean {
  const [first = '', ...rest] = squeeze(sent).split(GAP);
  const last = rest.pop();
  if (last === undefined) return (text) => text === first;
  return (text) => {
    if (!text?.startsWith(first)) return false;
    let done = first.length;
    for (const piece of rest) {
      const at = text.indexOf(piece, done);
      if (at < 0) return false;
      done = at + piece.length;
    }
    return text.slice(done).endsWith(last);
  };
}

/** Line endings, indentation and encodings differ between a build and its repository. */
function squeeze(line: string): string {
  return line.replace(/[^!-~…]+/g, '');
}
