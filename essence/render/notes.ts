// The newest note on an issue, as a line of the text essence.
import { cut, join, oneLine, own, plural, quote, type Safe, timestamp } from '../trust/safe.ts';
import type { SafeLabel } from '../trust/screen.ts';

/** In characters. A note is short enough for an essence to show it whole. */
export const NOTE_LENGTH = 300;

export interface Notes {
  /** Those that this reader may see, the newest first. */
  notes: { at: Safe; by: Safe | null; text: SafeLabel }[];
  withheld: number;
}

export function noteLine({ notes: [newest], withheld }: Notes, length: number): Safe {
  const by = newest?.by && own`by ${quote(cut(oneLine(newest.by), Math.min(length, 60)))}`;
  const text = newest && own`${newest.text.trust} ${quote(cut(oneLine(newest.text.value), length))}`;
  return join(
    [
      newest && join([own`note ${timestamp(Date.parse(newest.at))}`, by, text], ' '),
      withheld > 0 && own`${plural(withheld, 'note')} withheld from the strict view`,
    ],
    ', ',
  );
}
