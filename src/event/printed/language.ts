// What a parser of printed stacks gives, and the parts that several of them share.

/** In the fields of Sentry's protocol, so that it is read like any SDK's frame. */
export interface PrintedFrame {
  filename?: string;
  module?: string;
  function?: string;
  lineno?: number;
  colno?: number;
  context_line?: string;
  in_app?: false;
}

export interface Printed {
  type?: string;
  module?: string;
  value?: string;
  /** Innermost first. */
  frames: PrintedFrame[];
  cause?: Printed;
  /** Of a group of exceptions. */
  members?: Printed[];
}

export interface Language {
  /** Sentry's name for it. */
  platform: string;
  /** Reads one line, without the space around it. */
  frameOf(line: string): PrintedFrame | undefined;
  /** Gives the reported exception, which has no frames where the text is no stack of this language. */
  read(lines: string[]): Printed;
}

/** Lines that may stand between two frames of one stack. */
const GAP = /^(?:\.\.\. |--- |at |$)/;
/** A name that ends its line or stands before a colon. Node puts an error's code between the two. */
const NAME = /(?<![\w.$+])([A-Za-z_$][\w.$+]*)(?:`\d+\[[^\s`]{0,500}\]| \[\w+\]| \(\w+\))?(?::[ \n]|:?$)/gm;
const ERROR_CLASS = /(?:Error|Exception|Throwable)$/;
const OTHER_CLASS = /\.[A-Z]|^[A-Z][a-z]+[A-Z]/;

export const indentOf = (line: string): number => line.length - line.trimStart().length;

export const numberOf = (digits: string | undefined): number | undefined =>
  digits === undefined ? undefined : Number(digits);

/** A heading and the frames below it. Only the last run of frames counts, since any before it is part of the message. */
export function readBlock(lines: string[], frameOf: Language['frameOf']): Printed & { text: string } {
  let frames: PrintedFrame[] = [];
  let [start, inRun] = [lines.length, false];
  for (const [index, line] of lines.entries()) {
    const frame = frameOf(line.trim());
    if (frame && !inRun) [frames, start] = [[], index];
    if (frame) frames.push(frame);
    inRun = frame !== undefined || (inRun && GAP.test(line.trim()));
  }
  const text = lines.slice(0, start).join('\n').trim();
  return { ...readHeading(text), frames, text };
}

/** `Type: message`, after whatever a logger has put before it. */
export function readHeading(text: string): Pick<Printed, 'type' | 'value'> {
  const names = [...text.matchAll(NAME)];
  const startsLine = ({ index }: RegExpExecArray): boolean => index === 0 || text[index - 1] === '\n';
  const isError = ([, name = '']: RegExpExecArray): boolean => ERROR_CLASS.test(name);
  const found =
    names.find((name) => startsLine(name) && (isError(name) || OTHER_CLASS.test(name[1] ?? ''))) ??
    names.find(isError) ??
    names.find(({ index }) => index === 0);
  return found ? { type: found[1], value: text.slice(found.index + found[0].length) } : { value: text };
}

/** `shop.cart.Empty` as a module and the last name. */
export function splitName(
  qualified: string | undefined,
): [module: string | undefined, name: string | undefined] {
  const dot = qualified?.lastIndexOf('.') ?? -1;
  return dot > 0 ? [qualified?.slice(0, dot), qualified?.slice(dot + 1)] : [undefined, qualified];
}

/** Makes each the cause of the one before it, and gives the first. */
export function chain(exceptions: Printed[]): Printed {
  for (const [index, exception] of exceptions.entries()) exception.cause = exceptions[index + 1];
  return exceptions[0] ?? { frames: [] };
}
