import {
  chain,
  type Language,
  numberOf,
  type Printed,
  type PrintedFrame,
  readBlock,
  readHeading,
  splitName,
} from './language.ts';

/** `at`, `in` and `line` are in the language of the machine. */
const FRAME =
  /^\p{L}{1,12} ([^\s(]+)\((?:[^():]*\s[^():\s]+)?\)(?:\+\S+)?(?: \p{L}{1,12} (.+):\p{L}+ (\d+)\.?)?$/u;
/** Only its indent tells a translated one from the line that joins the parts of an async stack. */
const END_OF_INNER = /^\s*--- End of inner exception|^ {3}--- /;
/** Between these stands each of an `AggregateException`'s other exceptions. */
const MEMBER = { start: /^ ?---> \([^()#]+#(\d+)\) /, end: '<---' };

function frameOf(line: string): PrintedFrame | undefined {
  const [, qualified, filename, lineno] = FRAME.exec(line) ?? [];
  if (!qualified?.includes('.')) return undefined;
  // An async method or an iterator runs as a class that is named for it.
  const plain = qualified.replace(/[.+]<(\w+)>d__\d+(?:`\d+)?\.MoveNext$/, '.$1').replace(/\[[\w,]+\]$/, '');
  const isConstructor = /\.\.c?ctor$/.exec(plain);
  const [module, name] = isConstructor
    ? [plain.slice(0, isConstructor.index), plain.slice(isConstructor.index + 1)]
    : splitName(plain);
  return { module, function: name, filename, lineno: numberOf(lineno) };
}

/** The headings all come first, from the outside in, and then their frames from the inside out. */
function readChain(lines: string[]): Printed[] {
  const parts: string[][] = [[]];
  for (const line of lines) {
    if (END_OF_INNER.test(line)) parts.push([]);
    else parts.at(-1)?.push(line);
  }
  const blocks = parts.map((part) => readBlock(part, frameOf));
  const headings = blocks[0]?.text.split(/(?:^| )---> /m) ?? [];
  return headings.map((heading, index) => ({
    ...readHeading(heading.trim()),
    frames: blocks[headings.length - 1 - index]?.frames ?? [],
  }));
}

export const dotnet: Language = {
  platform: 'csharp',
  frameOf,
  read(lines) {
    const own: string[] = [];
    const members: string[][] = [];
    let into = own;
    for (const line of lines) {
      const number = MEMBER.start.exec(line)?.[1];
      if (number) into = [];
      // The first is printed as the inner exception too.
      if (number && number !== '0') members.push(into);
      into.push(line.replace(MEMBER.start, '').replace(MEMBER.end, ''));
      if (line.endsWith(MEMBER.end)) into = own;
    }

    const exceptions = readChain(own);
    const reported = chain(exceptions);
    const group = exceptions.find(({ type }) => type === 'System.AggregateException');
    if (group?.cause && members.length > 0) {
      group.members = [group.cause, ...members.map((member) => chain(readChain(member)))];
      group.cause = undefined;
    }
    return reported;
  },
};
