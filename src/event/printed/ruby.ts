import { chain, type Language, type Printed, type PrintedFrame, readBlock } from './language.ts';

/** Ruby 3.4 changed the opening quote, and put the class before the method. */
const POSITION = /:(\d+):in [`']/;
const METHOD = /^(?:(.* in )|)([A-Z][\w:]*)[#.](.+)$/;
const TYPE = / \(([A-Z][\w:]*)\)$/m;

/** `message` is there on the line with which an exception starts, which is its first frame too. */
function readLine(line: string): { frame: PrintedFrame; message?: string } | undefined {
  const position = POSITION.exec(line);
  const start = position ? position.index + position[0].length : 0;
  const end = line.indexOf("'", start);
  const rest = line.slice(end + 1);
  if (!position || end < 0 || (rest !== '' && !rest.startsWith(': '))) return undefined;

  const label = line.slice(start, end);
  const [, block = '', module, method = label] = METHOD.exec(label) ?? [];
  const filename = line.slice(0, position.index).replace(/^from /, '');
  return {
    frame: { filename, lineno: Number(position[1]), module, function: block + method },
    message: rest === '' ? undefined : rest.slice(2),
  };
}

const frameOf = (line: string): PrintedFrame | undefined => readLine(line)?.frame;

function readException([first = '', ...others]: string[]): Printed {
  const { frame, message } = readLine(first.trim()) ?? {};
  // A logger may print a heading of its own above the bare backtrace.
  if (!frame || message === undefined) return readBlock([first, ...others], frameOf);
  const { frames, text } = readBlock(others, frameOf);
  const value = `${message}\n${text}`.trim();
  return { type: TYPE.exec(value)?.[1], value: value.replace(TYPE, ''), frames: [frame, ...frames] };
}

export const ruby: Language = {
  platform: 'ruby',
  frameOf,
  read(lines) {
    const blocks: string[][] = [[]];
    for (const line of lines) {
      if (readLine(line.trim())?.message === undefined) blocks.at(-1)?.push(line);
      else blocks.push([line]);
    }
    return chain((blocks.length > 1 ? blocks.slice(1) : blocks).map(readException));
  },
};
