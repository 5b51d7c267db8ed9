// The traffic that did not fail, as far as sessions and root spans tell who it was.

import type { Data } from '../../essence/model/facts.ts';
import { correctedTime } from './clock.ts';
import { data, type Loose, name, object, pairs, time, values } from './loose.ts';
import type { Arrival } from './model.ts';
import type { TraitSource } from './traits.ts';
import { userKeyOf } from './user.ts';

/** Not yet scrubbed. */
export interface Visit {
  at: number;
  /** As an error would name its user. */
  user: string | null;
  /** What stands for a visitor who has no name: the id of the session or trace. */
  anonymous: string;
  /** A function, since most visits fall outside the sample and need not be read. */
  describe(): TraitSource;
}

const FLAG_ATTRIBUTE = 'flag.evaluation.';
/** Root spans that run on the visitor's own device. */
const DEVICE_OP = /^(?:pageload|navigation|ui\.|app\.)/;

export function sessionVisits(payload: Loose, arrival: Arrival): Visit[] {
  const [anonymous, userAgent] = [name(payload.sid), name(object(payload.attrs)?.user_agent, 512)];
  if (!anonymous || !userAgent) return [];
  const describe = () => ({ tags: {}, contexts: {}, request: { headers: { 'user-agent': userAgent } } });
  return [
    { at: correctedTime(time(payload.started), arrival), user: name(payload.did), anonymous, describe },
  ];
}

export function transactionVisits(payload: Loose, arrival: Arrival): Visit[] {
  const { trace, browser, os, culture, device, flags } = object(payload.contexts) ?? {};
  const anonymous = name(object(trace)?.trace_id);
  if (!anonymous) return [];
  const describe = () => ({
    tags: { ...pairs(payload.tags), ...pairs({ server_name: payload.server_name }) },
    contexts: data({ browser, os, culture, device, flags: flags ?? flagsOf(pairs(object(trace)?.data)) }),
    request: { headers: pairs(object(payload.request)?.headers) },
  });
  const user = userKeyOf(object(payload.user));
  return [{ at: correctedTime(time(payload.timestamp), arrival), user, anonymous, describe }];
}

/** The root spans of a container. */
export function spanVisits(payload: Loose, arrival: Arrival): Visit[] {
  return values(payload.items).flatMap((span) => {
    const [anonymous, typed] = [name(span.trace_id), object(span.attributes)];
    if (span.is_segment !== true || !anonymous || !typed) return [];
    const read = (key: string): unknown => object(typed[key])?.value ?? typed[key];
    return {
      at: correctedTime(time(span.start_timestamp), arrival),
      user: userKeyOf({ id: read('user.id'), email: read('user.email'), username: read('user.name') }),
      anonymous,
      describe: () => describeSpan(pairs(Object.keys(typed).map((key) => [key, read(key)]))),
    };
  });
}

function describeSpan(attributes: Data): TraitSource {
  const op = name(attributes['sentry.op']) ?? '';
  const context = (prefix: string, ...fields: string[]): Data =>
    pairs(fields.map((field) => [field, attributes[`${prefix}.${field}`]]));
  const device = { os: context('os', 'name', 'version'), culture: context('culture', 'locale') };
  // The app's own attributes have plain names, as its tags do. An outgoing call's are about that call.
  const own = op.endsWith('.client') ? [] : Object.entries(attributes).filter(([key]) => !key.includes('.'));
  return {
    tags: Object.fromEntries(own),
    contexts: {
      ...(DEVICE_OP.test(op) && device),
      browser: context('browser', 'name', 'version'),
      flags: flagsOf(attributes),
    },
    request: {
      headers: pairs({
        'user-agent': attributes['user_agent.original'] ?? attributes['http.request.header.user-agent'],
        'accept-language': attributes['http.request.header.accept-language'],
      }),
    },
  };
}

function flagsOf(attributes: Data): Data[] {
  return Object.entries(attributes)
    .filter(([key]) => key.startsWith(FLAG_ATTRIBUTE))
    .map(([key, result]) => ({ flag: key.slice(FLAG_ATTRIBUTE.length), result }));
}
