// What the text essence says of an issue's fix, right after its opening lines.
import type { EventSource, FixFacts, Traffic } from '../model/fix.ts';
import type { Status } from '../model/terms.ts';
import { cut, cutName, join, own, quote, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import { shortRelease } from './related.ts';

interface Limits {
  nameLength: number;
  environments: number;
}

/** Any later event can bring a name here, so one with room for words is labelled. */
const PLAIN = {
  release: /^(?:[\w.-]{1,24}@)?(?:v?\d[\d.]*|[\da-f]{7,40})$/,
  environment: /^(?:production|staging|development)$/,
};
const NAME_LENGTH = 60;

/** Screens the fix once, and gives its lines for any limits. */
export function fixLines(
  fix: FixFacts | undefined,
  status: Status,
  screen: Screen,
): (limits: Limits) => Safe[] {
  if (!fix) return () => [];
  const { release, verdict, traffic, late } = fix;
  const version =
    release === null || release === 'next' ? null : shortRelease(screen.name('release', release));
  const pr = fix.pr === null ? null : screen.text(fix.pr, 'code');
  const sources = late.sources.map((source) => sourceOf(source, screen));

  return ({ nameLength, environments }) => {
    const length = Math.min(nameLength, NAME_LENGTH);
    const where = release === 'next' ? own`the next release` : version && cutName(version, length);
    if (status !== 'RESOLVED') {
      const outcome = verdict === 'failed' ? own`failed` : own`was rolled back`;
      const request = pr && own`pr ${pr.trust} ${quote(cut(pr.value, nameLength))}`;
      return [join([join([own`back: the fix`, where && own`in ${where}`, outcome], ' '), request], ', ')];
    }

    const evidence = verdict === 'undeployed' ? own`not running yet` : evidenceOf(traffic);
    const shown = sources.slice(0, environments).map((source) => source(length));
    const others = late.sources
      .slice(0, environments)
      .reduce((left, { events }) => left - events, late.events);
    const origins =
      shown.length > 0 && own`: ${join([...shown, others > 0 && own`${figure(others)} elsewhere`], ', ')}`;
    return [
      own`${where ? own`fixed in ${where}` : own`resolved`}, ${verdict}: ${evidence}`,
      ...(late.events > 0
        ? [join([own`${counted(late.events, 'event')} since did not reopen it`, origins], '')]
        : []),
    ];
  };
}

function evidenceOf(traffic: Traffic | null): Safe {
  if (!traffic) return own`no sessions or requests to measure by`;
  const { unit, served, expected } = traffic;
  return own`0 events in ${counted(served, unit)}, ${figure(expected < 5 ? expected : Math.round(expected))} expected`;
}

function sourceOf({ events, release, environment }: EventSource, screen: Screen): (length: number) => Safe {
  const name = (kind: keyof typeof PLAIN, value: string): ((length: number) => Safe) => {
    if (PLAIN[kind].test(value)) {
      const plain = shortRelease(screen.name(kind, value));
      return (length) => cut(plain, length);
    }
    const label = screen.text(value);
    return (length) => own`${label.trust} ${quote(cut(label.value, length))}`;
  };
  const [from, within] = [
    release === null ? null : name('release', release),
    name('environment', environment),
  ];
  return (length) =>
    join([figure(events), from && own`from ${from(length)}`, own`in ${within(length)}`], ' ');
}

export function counted(count: number, noun: 'event' | Traffic['unit']): Safe {
  return own`${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function figure(count: number): Safe {
  return count.toLocaleString('en-US') as Safe;
}
