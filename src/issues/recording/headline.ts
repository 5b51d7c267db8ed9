import { reviewEvent } from '../../../essence/build/index.ts';
import { cut, REDACTED } from '../../../essence/trust/safe.ts';
import type { ErrorEvent } from '../../event/model.ts';
import type { Row } from '../../store/schema.ts';
import { PREVIEW_LENGTH } from '../stored/analyses.ts';

/** The columns of an issue that its pinned event decides. */
export type Headline = Pick<
  Row<'issues'>,
  'title' | 'culprit' | 'exception_type' | 'exception_value' | 'level' | 'search' | 'pin_clean'
>;

const SEARCH_LENGTH = 1500;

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
