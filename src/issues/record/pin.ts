import { cut, REDACTED, reviewEvent } from '../../../essence/index.ts';
import type { ErrorEvent } from '../../event/model.ts';
import type { Release } from '../../releases/releases.ts';
import { unpack } from '../../store/blob.ts';
import type { Row } from '../../store/tables.ts';
import type { Occurrence } from './occurrence.ts';

type Issue = Row<'issues'>;

/** The columns of an issue that its pinned event decides. */
export type Headline = Pick<
  Issue,
  'title' | 'culprit' | 'exception_type' | 'exception_value' | 'level' | 'search' | 'pin_clean'
>;
export type Pin = Headline & Pick<Issue, 'pin_mapped' | 'pin_event_id' | 'pin_release_id' | 'pin_trace_id'>;

const PREVIEW_LENGTH = 160;
const SEARCH_LENGTH = 1500;

const reviewed = new WeakMap<Occurrence, Headline>();

/**
 * The pin that an event would make, if it may take over from `current`. A forger can copy a real issue's stack, so a
 * later event needs a reason that a sender cannot make up. The guard runs only when there is one.
 */
export function challenge(
  current: Pin,
  occurrence: Occurrence,
  release: Release | undefined,
  regressed: boolean,
): Pin | null {
  const newerRelease = release?.registered === 1 && release.id > (current.pin_release_id ?? 0);
  const betterMapped = occurrence.mapped && !current.pin_mapped;
  // A build whose maps are still to come would make the essence worse.
  const entitled = regressed || betterMapped || (newerRelease && (occurrence.mapped || !current.pin_mapped));
  if (!entitled && current.pin_clean) return null;

  const pin = pinOf(occurrence, release);
  return pin.pin_clean || (entitled && !current.pin_clean) ? pin : null;
}

export function pinOf(occurrence: Occurrence, release: Release | undefined): Pin {
  const { event, packed, mapped } = occurrence;
  const headline = reviewed.get(occurrence) ?? headlineOf(unpack(packed));
  reviewed.set(occurrence, headline);
  return {
    ...headline,
    pin_mapped: mapped ? 1 : 0,
    pin_event_id: event.id,
    pin_release_id: release?.id ?? null,
    pin_trace_id: event.trace?.traceId ?? null,
  };
}

export function headlineOf(event: ErrorEvent): Headline {
  const { headline, clean } = reviewEvent(event);
  const { title, culprit, exceptionType, exceptionValue: label } = headline;
  const places = event.exceptions.flatMap(({ frames }) => frames.filter(({ inApp }) => inApp).slice(0, 10));
  const searchable = [
    title,
    culprit,
    exceptionType,
    label?.value.slice(0, 500),
    event.transaction,
    event.logger,
    ...new Set(places.flatMap((frame) => [frame.file, frame.function])),
    ...event.exceptions.slice(1).flatMap(({ type, value }) => [type, value?.slice(0, 200)]),
  ];
  return {
    title,
    culprit,
    exception_type: exceptionType,
    exception_value: label && JSON.stringify({ ...label, value: cut(label.value, PREVIEW_LENGTH) }),
    level: event.level,
    search: searchable
      .filter((text) => text && text !== REDACTED)
      .join(' ')
      .toLowerCase()
      .slice(0, SEARCH_LENGTH)
      .toWellFormed(),
    pin_clean: clean ? 1 : 0,
  };
}
