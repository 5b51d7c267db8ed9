import type { Frame, Source } from '../model/facts.ts';
import type { Trust } from '../model/terms.ts';
import { cut, join, own, quote, REDACTED, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';

export interface SourceLine {
  /** Lines from the failing one, which is 0. */
  offset: number;
  text: Safe;
}

export interface ShownFrame {
  file: Safe;
  function: Safe | null;
  trust: Trust;
  source: SourceLine[];
}

const NEIGHBOUR_LENGTH = 140;

/** Screens a frame's names and, given a `radius`, its source that many lines around the failing one. */
export function showFrame(sent: Frame, screen: Screen, radius?: number): ShownFrame {
  const frame = screen.frame(sent);
  const before = screen.quarantines;
  // A native frame that was not resolved has only its image, and its offset in that.
  const { address } = frame;
  const where = frame.file ?? address?.image ?? null;
  const what =
    frame.function ??
    (address && frame.line === null ? `${address.image ? '+' : ''}${address.offset}` : null);
  const file = where === null ? own`<unknown>` : screen.name('file', where);
  const name = what === null ? null : screen.name('function', what);
  const source =
    frame.source && radius !== undefined ? showSource(frame.source, frame.verified, screen, radius) : [];
  const trust = screen.quarantines > before ? 'quarantined' : frame.verified ? 'code' : 'untrusted';
  return { file, function: name, trust, source };
}

/** `file:line`, or the file alone. */
export function place(file: Safe, line: number | null): Safe {
  return line === null ? file : own`${file}:${line}`;
}

/** The lines within `radius`, dedented and cut, without blank ones at either end. */
export function excerpt(source: SourceLine[], radius: number, failingLength: number): SourceLine[] {
  const near = source.filter(({ offset }) => Math.abs(offset) <= radius);
  const kept = ({ offset, text }: SourceLine): boolean => offset === 0 || text.trim() !== '';
  const lines = near.slice(near.findIndex(kept), near.findLastIndex(kept) + 1);
  const indent = Math.min(...lines.map(({ text }) => text.search(/\S/)).filter((column) => column >= 0));
  return lines.map(({ offset, text }) => ({
    offset,
    text: cut(text.slice(indent).trimEnd() as Safe, offset === 0 ? failingLength : NEIGHBOUR_LENGTH),
  }));
}

/** The lines as one text, the failing one marked. */
export function markFailingLine(lines: SourceLine[]): Safe {
  return join(
    lines.map(({ offset, text }) => (offset === 0 ? own`> ${text}` : own`  ${text}`)),
    '\n',
  );
}

/** The lines as the text forms show them: numbered from the failing `line`, and quoted. Its label covers them all. */
export function numberLines(lines: SourceLine[], line: number | null, trust: Trust): Safe[] {
  return lines
    .filter(({ offset, text }) => offset === 0 || text !== '')
    .map(({ offset, text }) => {
      const number = line === null ? '' : line + offset;
      return offset === 0 ? own`   >${number} ${trust} ${quote(text)}` : own`    ${number} ${quote(text)}`;
    });
}

function showSource(
  source: Source,
  verified: boolean | undefined,
  screen: Screen,
  radius: number,
): SourceLine[] {
  const all = [...source.before, source.line, ...source.after];
  const whole = all.join('\n');
  // The guard reads all the lines together, since an instruction can be spread over several. When it objects,
  // the failing line may still be innocent, and it is the one that a reader needs.
  if (!verified && screen.text(whole).value === REDACTED) {
    return [{ offset: 0, text: singleLine(screen.text(source.line).value) }];
  }
  return all
    .map((text, index) => ({ offset: index - source.before.length, text: singleLine(screen.code(text)) }))
    .filter(({ offset }) => Math.abs(offset) <= radius);
}

/** A break inside a line would let a sender forge the marker of the failing line. */
function singleLine(text: Safe): Safe {
  return text.replaceAll('\n', ' ').replaceAll('\t', '  ') as Safe;
}
