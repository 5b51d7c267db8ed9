import type { Health } from '../model/facts.ts';
import { join, own, type Safe } from '../trust/safe.ts';

const percent = (share: number): Safe => own`${Math.round(share * 1_000_000) / 10_000}%`;

/**
 * `95% crash-free, 10% unhandled`, with `sessions` after the first figure. Some SDKs never report a crash, so a
 * perfect rate is left out where there are unhandled errors.
 */
export function healthPhrase(
  { crashFreeRate, unhandledRate }: Partial<Health>,
  sessions?: Safe,
): Safe | null {
  if (typeof crashFreeRate !== 'number') return null;
  const figures: [share: number, word: Safe][] = [];
  if (crashFreeRate < 1 || !unhandledRate) figures.push([crashFreeRate, own`crash-free`]);
  if (unhandledRate) figures.push([unhandledRate, own`unhandled`]);
  const phrases = figures.map(([share, word], index) =>
    join([percent(share), index === 0 && sessions && own`of ${sessions}`, word], ' '),
  );
  return join(phrases, ', ');
}
