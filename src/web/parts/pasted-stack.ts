// A browser turns what is pasted into a search field into one line, and the search knows a stack trace by its lines.
import { z } from 'zod';

/** The space before each kind of line that runtimes print. */
const LINE_BREAKS = [
  // JavaScript, the JVM and .NET
  / (?=\s*(?:at (?:async |new )?\S+(?: \[as \S+\])? ?\(|at (?:async )?\S+:\d+:\d+|\.\.\. \d+ |Caused by: ))/g,
  // Firefox and Safari, Ruby, PHP and Go
  / (?=\s*(?:[^\s@]*@\S+:\d+:\d+|from \S+:\d+:in |#\d+ \S|goroutine \d+ \[|\S+\.go:\d+))/g,
  /(?<=\.go:\d+(?: \+0x[\da-f]+)?) (?!\+0x)/g,
];
/** Python's lines of code and of errors have no mark of their own, so these are only for what is one of its tracebacks. */
const PYTHON_FRAME = /File "[^"]+", line \d+/;
const PYTHON_BREAK =
  /(?<! ) (?= +\S|File "|Traceback \(|During handling |The above exception )|(?<![: ]) (?=(?:\w+\.)*[A-Z]\w+: |\w+(?:Error|Exception)$)/g;

/** One that is longer than a query can be loses its middle, since its error is at one end or the other. */
export const searchInput = z
  .string()
  .overwrite((query) => {
    const text = query.replace(/^(.{990}).{20,}(.{990})$/s, '$1\n$2').toWellFormed();
    const breaks = PYTHON_FRAME.test(text) ? [PYTHON_BREAK] : LINE_BREAKS;
    return breaks.reduce((lines, space) => lines.replace(space, '\n'), text);
  })
  .optional();
