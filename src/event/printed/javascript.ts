import { unescape as percentDecoded } from 'node:querystring';
import { chain, type Language, numberOf, type PrintedFrame, readBlock } from './language.ts';

/** As Node's console and loggers such as pino print one. */
const CAUSE = /^\s*(?:\[cause\]|caused by): /i;
const POSITION = /:(\d+)(?::(\d+))?$/;
/** V8's words for a place that is in no file. */
const NO_PLACE = /^(?:<anonymous>|native|index \d+|unknown location)$/;
/** What is left of a time of day, once its minutes and seconds are taken for a position. */
const HOUR = /(?:^|[ T])\d+$/;

function frameAt(place: string, name: string | undefined): PrintedFrame | undefined {
  if (NO_PLACE.test(place)) return { function: name, filename: '<anonymous>' };
  const position = POSITION.exec(place);
  const file = place.slice(0, position?.index);
  if (!position || HOUR.test(file)) return undefined;
  return {
    function: name || undefined,
    filename: file.startsWith('file://')
      ? percentDecoded(file.replace(/^file:\/\/(?:\/(?=\w:))?/, ''))
      : file,
    lineno: numberOf(position[1]),
    colno: numberOf(position[2]),
  };
}

function frameOf(line: string): PrintedFrame | undefined {
  if (!line.startsWith('at ')) {
    // Firefox and Safari
    const [, name, place = ''] = /^((?:[^\s@]*|\w+ code))@(\S+|\[native code\])$/.exec(line) ?? [];
    if (place === '[native code]') return { function: name, filename: place };
    return place.includes('/') ? frameAt(place, name) : undefined;
  }
  const call = line.replace(/^at (?:async )?| \{$|,$/g, '');
  const open = call.endsWith(')') ? call.indexOf(' (') : -1;
  return open < 0 ? frameAt(call, undefined) : frameAt(call.slice(open + 2, -1), call.slice(0, open));
}

export const javascript: Language = {
  platform: 'node',
  frameOf,
  read(lines) {
    const blocks: string[][] = [[]];
    let [hasFrames, inProperties] = [false, false];
    for (const line of lines) {
      if (hasFrames && CAUSE.test(line)) {
        blocks.push([line.replace(CAUSE, '')]);
        [hasFrames, inProperties] = [false, false];
      } else if (!inProperties) {
        blocks.at(-1)?.push(line);
        const isFrame = frameOf(line.trim()) !== undefined;
        hasFrames ||= isFrame;
        // The console follows the frames with the error's properties, which may hold other errors.
        inProperties = isFrame && line.endsWith(' {');
      }
    }
    return chain(blocks.map((block) => readBlock(block, frameOf)));
  },
};
