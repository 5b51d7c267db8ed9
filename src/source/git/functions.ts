import type { SourceFile } from './source.ts';

const WORD = /[\p{L}\p{N}_]+/gu;
const COMMENT = /^\s*(?:\/[/*]|\*\s|#\s|--\s)/;
/** More than any real name has, and too few for a sentence put together from a file's words. */
const MAX_WORDS = 6;
/** Names and their punctuation, with no space but Ruby's `<top (required)>` and Objective-C's `-[Cart total]`. */
const SHAPE = /^(?:[\p{L}\p{N}_$.:\\/<>*&#~!?=,|()[\]{}-]+|<top \(required\)>|[+-]\[\w+ [\w:]+\])$/u;
const QUALIFIER = /::|->|[.\\#]/g;

/** What compilers and runtimes call the code that has no name in the source. */
const RUNTIME_WORD =
  /^(?:\d{1,4}|func\d+|[a-z]__\w?\d[\d_]*|_+|anonymous|anonfun|closure|lambda|module|locals|(?:list|dict|set)comp|genexpr|main|top|required|class|(?:cl)?init|c?ctor|invoke|invokeSuspend|apply|access|default|MoveNext|Object|Module|Function|Array|Promise|Timeout|_onTimeout|Immediate|eval)$/;

/**
 * As much of a sender's function name as the file confirms: all of it, or its end, since a runtime often puts
 * first a class or module from elsewhere. Undefined when the file does not hold it.
 */
export function heldName(name: string, file: SourceFile, path: string): string | undefined {
  const tails = [...name.matchAll(QUALIFIER)].map((joint) => name.slice(joint.index + joint[0].length));
  return [name, ...tails].find((tail) => {
    const words = tail.match(WORD) ?? [];
    if (!SHAPE.test(tail) || words.length === 0 || words.length > MAX_WORDS) return false;
    const folders: string[] = path.match(WORD) ?? [];
    return words.every(
      (word, index) =>
        RUNTIME_WORD.test(word) || (index < words.length - 1 && folders.includes(word)) || holds(file, word),
    );
  });
}

/** Whether the file holds the function's own name, and that name is more than a minifier's or a runtime's. */
export function holdsFunction(name: string | null, file: SourceFile): boolean {
  const own = name?.match(WORD)?.findLast((word) => word === 'main' || !RUNTIME_WORD.test(word)) ?? '';
  return own.length > 2 && holds(file, own);
}

function holds({ lines }: SourceFile, word: string): boolean {
  return lines.some((line) => line.includes(word) && !COMMENT.test(line) && line.match(WORD)?.includes(word));
}
