import {
  chain,
  indentOf,
  type Language,
  numberOf,
  type Printed,
  type PrintedFrame,
  readBlock,
  splitName,
} from './language.ts';

const FRAME = /^at ([^\s(]+)\((?:Native Method|Unknown Source|([\w$-]+\.\w+|SourceFile))(?::(-?\d+))?\)/;
/** The JVM's spelling, and Logback's. */
const SHARED = /^\s*\.\.\. (\d+) (?:more|common frames omitted)$/;
/** One short line stands for many frames, so a stack gets back only this many in all. */
const MOST_SHARED = 1000;

function frameOf(line: string): PrintedFrame | undefined {
  const [, qualified, filename, lineno] = FRAME.exec(line) ?? [];
  if (!qualified) return undefined;
  // A slash ends the name of a loader or module, or starts the address of a generated class.
  const [module, name] = splitName(
    qualified
      .replace(/\/\d\w*/, '')
      .split('/')
      .at(-1),
  );
  return { module, function: name, filename, lineno: numberOf(lineno) };
}

export const java: Language = {
  platform: 'java',
  frameOf,
  read(lines) {
    const blocks: string[][] = [[]];
    /** The indent of the suppressed exceptions that are being passed over, which have causes of their own. */
    let suppressed = Infinity;
    for (const line of lines) {
      const text = line.trim();
      if (text.startsWith('Caused by: ') && indentOf(line) < suppressed) {
        blocks.push([text.slice('Caused by: '.length)]);
        suppressed = Infinity;
      } else if (text.startsWith('Suppressed: ')) suppressed = Math.min(suppressed, indentOf(line) || 1);
      else if (suppressed === Infinity) blocks.at(-1)?.push(line);
    }

    const exceptions: Printed[] = [];
    let room = MOST_SHARED;
    for (const block of blocks) {
      const count = Number(SHARED.exec(block.findLast((line) => SHARED.test(line)) ?? '')?.[1] ?? 0);
      const own = readBlock(
        block.filter((line) => !SHARED.test(line)),
        frameOf,
      );
      const shared = count > 0 && count <= room ? (exceptions.at(-1)?.frames.slice(-count) ?? []) : [];
      room -= shared.length;
      const [module, type] = splitName(own.type);
      exceptions.push({ module, type, value: own.value, frames: [...own.frames, ...shared] });
    }
    return chain(exceptions);
  },
};
