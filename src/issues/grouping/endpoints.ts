// The endpoint of a failed request. An HTTP client fails with one stack and one message, whatever it called.
import type { ErrorEvent } from '../../event/model.ts';
import { statusIn } from './messages.ts';

/** The errors that SDKs make of a response. Their event's request is then the outgoing one. */
const REPORTED_BY_SDK = /^(?:Exception: )?HTTP Client Error with status code/;
const MOST_SEGMENTS = 6;

/** Null for any other failure, and where the app's own frames already say which call it was. */
export function failedEndpoint({ exceptions: [thrown], request, breadcrumbs }: ErrorEvent): string | null {
  const message = thrown.value ?? '';
  if (REPORTED_BY_SDK.test(message)) return request?.url ? routeOf(request.url) : null;
  if (thrown.type === null || thrown.frames.some(({ inApp }) => inApp)) return null;

  const status = statusIn(message);
  if (!status) return null;
  const call = breadcrumbs.findLast(({ data }) => String(data?.status_code) === status);
  const url = /https?:\/\/\S*[^\s:,.]/.exec(message.slice(0, 1000))?.[0] ?? call?.data?.url;
  return typeof url === 'string' ? routeOf(url) : null;
}

/** A URL without its query and ids. What follows a plural, as in `/users/ada`, is taken for an id. */
export function routeOf(url: string): string {
  const [host = '', ...segments] = url
    .replace(/^\w+:\/\/|[?#].*/gs, '')
    .split('/', MOST_SEGMENTS + 1)
    .filter((segment, index) => segment || index === 0);
  const route = segments.map((segment, index) => {
    const isWord = /^(?:v\d{1,2}|[A-Za-z_.-]{1,30})$/.test(segment);
    return isWord && !/[^su]s$/.test(segments[index - 1] ?? '') ? segment : '#';
  });
  return [host.replace(/[\w-]+/g, (label) => (/\d/.test(label) ? '#' : label)), ...route].join('/');
}
