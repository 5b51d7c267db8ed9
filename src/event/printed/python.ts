import { indentOf, type Language, type Printed, type PrintedFrame, splitName } from './language.ts';

const FRAME = /^File "([^"]+)", line (\d+)(?:, in (.+))?$/;
const HEADING = /^([\p{L}_][\p{L}\p{N}_.<>]*)(?:: ?|$)/u;
const CHAINED = /^(?:The above exception was the direct cause|During handling of the above exception)/;
/** A group's lines have a margin, which moves two spaces right for each group that they are inside. */
const GROUP = {
  start: /^ *\+ Exception Group Traceback/,
  margin: /^( *)(?:\| ?|\+ ?)/,
  member: /^ *\+(?:-\+)?-+ \d+ -+$/,
  end: /^ *\+-+(?: \.\.\. -+)?$/,
};

function frameOf(line: string): PrintedFrame | undefined {
  const [, filename, lineno, name] = FRAME.exec(line) ?? [];
  return filename ? { filename, lineno: Number(lineno), function: name } : undefined;
}

/** One traceback, outermost frame first. Once the line with its type has ended the frames, the rest is the message. */
function readTraceback(lines: string[]): Printed {
  const frames: PrintedFrame[] = [];
  const first = lines.findIndex((line) => frameOf(line.trim()));
  const frameIndent = first < 0 ? Infinity : indentOf(lines[first] ?? '');
  for (const [index, line] of lines.entries()) {
    if (index < first) continue;
    const text = line.trim();
    const [heading = '', qualified = ''] = HEADING.exec(text) ?? [];
    // A stack that was pasted may have lost its indents.
    const isHeading = frameIndent === 0 ? /Error$|Exception$/.test(qualified) : indentOf(line) < frameIndent;
    if (heading && isHeading) {
      const [module, type] = splitName(qualified);
      const value = [text.slice(heading.length), ...lines.slice(index + 1)].join('\n').trim();
      return { module, type, value, frames: frames.reverse() };
    }
    const [frame, above] = [frameOf(text), frames.at(-1)];
    if (frame && indentOf(line) <= frameIndent) frames.push(frame);
    else if (above && /\w/.test(text) && !text.startsWith('[Previous line')) above.context_line ??= line;
  }
  return { frames: frames.reverse() };
}

interface Traceback {
  lines: string[];
  depth: number;
  /** Whether the one before it at this depth is its cause. */
  chained: boolean;
}

function splitTracebacks(lines: string[]): Traceback[] {
  const tracebacks: Traceback[] = [];
  let next: 'first' | 'chained' | 'member' | null = 'first';
  let inGroup = false;
  for (const line of lines) {
    const margin: RegExpExecArray | null = inGroup || GROUP.start.test(line) ? GROUP.margin.exec(line) : null;
    inGroup = margin !== null;
    const text = line.slice(margin?.[0].length);
    if (CHAINED.test(text.trim())) next = 'chained';
    else if (inGroup && GROUP.member.test(line)) next = 'member';
    else if (next && text.trim()) {
      const depth = Math.max(0, Math.floor((margin?.[1]?.length ?? 0) / 2) - 1);
      tracebacks.push({ lines: [text], depth, chained: next === 'chained' });
      next = null;
    } else if (!next && !(inGroup && GROUP.end.test(line))) tracebacks.at(-1)?.lines.push(text);
  }
  return tracebacks;
}

export const python: Language = {
  platform: 'python',
  frameOf,
  read(lines) {
    /** The latest exception at each depth. A cause is printed before what it caused, which then takes its place. */
    const latest = new Map<number, Printed>();
    for (const { lines: own, depth, chained } of splitTracebacks(lines)) {
      const exception = readTraceback(own);
      const group = latest.get(depth - 1);
      if (chained) exception.cause = latest.get(depth);
      if (chained) group?.members?.pop();
      if (group) group.members ??= [];
      group?.members?.push(exception);
      latest.set(depth, exception);
    }
    return latest.get(0) ?? { frames: [] };
  },
};
