// The lines of the text essence that speak of all of an issue's events.
import type { Contrast, EventFacts, IssueFacts } from '../model/facts.ts';
import { NOISE_REASONS } from '../model/noise.ts';
import { cut, cutName, identifier, join, oneLine, own, quote, REDACTED, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import { shortRelease } from './related.ts';

/** Screened once, before any ladder cuts it. */
export interface Overview {
  /** Who is hit, as in `in Safari 17`. Null where the guard objects. */
  contrasts: (Safe | null)[];
  firstRelease: Safe | null;
  /** Whether the event that is shown is of another release. */
  laterEvent: boolean;
}

export type Shares = Pick<Contrast, 'share' | 'baseline'>;

/** A browser, system or locale of these forms is plain enough to stand without a label. */
const PLAIN_VALUES = new Map([
  ['browser', /^(?:Chrome|Chromium|Firefox|Safari|Edge|Opera|Internet Explorer)(?: [\d.]+)?$/],
  ['os', /^(?:Windows|macOS|Linux|Android|iOS|iPadOS|Chrome OS)(?: [\d.]+)?$/],
  ['locale', /^[a-z]{2}(?:-[A-Z]{2})?$/],
]);
const MOST_PROJECTS = 3;

/** These words come from other events than the pinned one. What the guard objects to is left out, with no notice. */
export function screenOverview(
  { setApartBy = [], firstRelease, event }: IssueFacts,
  screen: Screen,
): Overview {
  const version = firstRelease && screen.name('release', firstRelease.version);
  return {
    contrasts: setApartBy
      .map((contrast) =>
        whoIsHit(
          contrast,
          screen.forEvent({ ...event, vouched: hasValue(event, contrast) ? event.vouched : undefined }),
        ),
      )
      .map((who) => (who.includes(REDACTED) ? null : who)),
    laterEvent: firstRelease?.version !== event.release,
    firstRelease: version && version !== REDACTED ? version : null,
  };
}

/** Whoever vouched for the event has read only the values that it has itself. */
function hasValue({ tags, contexts }: EventFacts, { key, value }: Contrast): boolean {
  if (!key.startsWith('flag:')) return String(tags[key]) === value;
  const flags = (contexts.flags as { values?: unknown } | null | undefined)?.values;
  return (
    Array.isArray(flags) && flags.some((one) => `flag:${one?.flag}` === key && String(one.result) === value)
  );
}

export function contrastLines({ contrasts }: Overview, { shares }: { shares: Shares[] }): Safe[] {
  return shares.flatMap((share, index) => {
    const who = contrasts[index];
    return who ? contrastLine(who, share) : [];
  });
}

export function whoIsHit({ key, value }: Contrast, screen: Screen): Safe {
  const [shownKey, shown] = [showKey(key, screen), screen.field(key, value).value];
  const place = key === 'locale' ? own`in locale ${shown}` : own`in ${shown}`;
  const pair = own`${cut(oneLine(shownKey), 40)}=${cut(oneLine(shown), 40)}`;
  return PLAIN_VALUES.get(key)?.test(shown) ? place : own`with untrusted ${quote(pair)}`;
}

export function contrastLine(who: Safe, { share, baseline }: Shares): Safe {
  return own`${share === 1 ? own`only` : own`mostly`} ${who}: ${percent(share)} of events, ${percent(baseline)} of traffic`;
}

const OWN_KEYS = ['browser', 'os', 'locale', 'release', 'environment', 'transaction', 'url', 'user'] as const;

export const isOwnKey = (key: string): key is (typeof OWN_KEYS)[number] =>
  OWN_KEYS.some((name) => name === key);

/** The relay's own keys as they are, and a tag's or a flag's name screened. */
export function showKey(key: string, screen: Screen): Safe {
  if (isOwnKey(key)) return own`${key}`;
  return key.startsWith('flag:')
    ? own`flag:${screen.key(key.slice('flag:'.length), true)}`
    : screen.key(key, true);
}

/** Where the issue began, and the release of the event that is shown if that is another. */
export function releasePhrase(
  { newInLatest }: { newInLatest: boolean },
  { firstRelease, laterEvent }: Overview,
  version: Safe | null,
  length: number,
): Safe {
  const named = (release: Safe): Safe => own`release ${cutName(shortRelease(release), length)}`;
  if (!firstRelease) return join([version && named(version)], ', ');
  const began = newInLatest ? own`new in the latest` : own`first in`;
  const other = laterEvent && version;
  return join([own`${began} ${named(firstRelease)}`, other && own`this event in ${named(other)}`], ', ');
}

export function noiseLine({ noise }: Pick<IssueFacts, 'noise'>): Safe | undefined {
  return noise && own`likely noise: ${NOISE_REASONS[noise]}`;
}

export function echoLine({ causedBy = [] }: Pick<IssueFacts, 'causedBy'>, most: number): Safe | false {
  const causes = causedBy.slice(0, most).map(({ shortId, share, status }, index) => {
    const notes = [
      own`${percent(share)}${index === 0 ? own` of events` : ''}`,
      status === 'RESOLVED' && own`resolved`,
    ];
    return own`${identifier(shortId)} (${join(notes, ', ')})`;
  });
  return (
    causes.length > 0 && own`echo: a server that it called failed first, caused by ${join(causes, ', ')}`
  );
}

export function traceLine({ traceGoesOnIn = [] }: Pick<IssueFacts, 'traceGoesOnIn'>): Safe | false {
  const slugs = traceGoesOnIn.slice(0, MOST_PROJECTS).map(identifier);
  return slugs.length > 0 && own`trace goes on in ${join(slugs, ', ')}: pass allProjects=true`;
}

function percent(share: number): Safe {
  return share > 0 && share < 0.005
    ? own`under 1%`
    : own`${Math.min(Math.round(share * 100), share < 1 ? 99 : 100)}%`;
}
