import type { Language, PrintedFrame } from './language.ts';

const GOROUTINE = /^goroutine \d+ .*\]:$/;
const PLACE = /^(\S.*\.(?:go|s)):(\d+)(?: \+0x[\da-f]+)?$/;
/** A module with a version is a dependency, wherever it was built. */
const VERSIONED = /@v\d/;
const STANDARD =
  /^(?:bufio|bytes|context|crypto|database|encoding|errors|fmt|html|internal|io|log|net|os|reflect|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|time)(?:\/|$)/;

/** The second of a frame's two lines. */
function frameOf(line: string): PrintedFrame | undefined {
  const [, filename, lineno] = PLACE.exec(line.replace(/ fp=.*/, '')) ?? [];
  return filename ? { filename, lineno: Number(lineno) } : undefined;
}

/** `example.com/shop/cart.(*Cart).Total(0x0?, {0x1, 0x2})` */
function named(frame: PrintedFrame, call: string): PrintedFrame {
  const qualified = call.replace(/\([^()]*\)$/, '').replaceAll('[...]', '');
  const dot = qualified.indexOf('.', qualified.lastIndexOf('/'));
  const module = qualified.slice(0, Math.max(dot, 0));
  const isLibrary = VERSIONED.test(frame.filename ?? '') || STANDARD.test(module);
  return { ...frame, module, function: qualified.slice(dot + 1), ...(isLibrary && { in_app: false }) };
}

export const go: Language = {
  platform: 'go',
  frameOf,
  read(untrimmed) {
    const lines = untrimmed.map((line) => line.trim());
    const header = lines.findIndex((line) => GOROUTINE.test(line));
    let frames: PrintedFrame[] = [];
    let start = header;
    for (let index = header + 2; index < lines.length; index++) {
      const [call = '', place = ''] = [lines[index - 1], lines[index]];
      if (GOROUTINE.test(call) || call.startsWith('created by ')) break;
      const frame = frameOf(place);
      if (!frame) continue;
      if (start < 0) start = index - 1;
      // What stands above a panic is the deferred function that recovered from it.
      if (call.startsWith('panic(')) frames = [];
      else frames.push(named(frame, call));
    }

    const heading = lines.slice(0, Math.max(start, 0)).join('\n').trim();
    const [, type, message] = /^(panic|fatal error): (.*)/m.exec(heading) ?? [];
    return { type, value: message?.replace(/ \[recovered[\w, ]*\]$/, '') ?? heading, frames };
  },
};
