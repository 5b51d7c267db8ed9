// A native crash whose stack is only in a minidump, which came as an attachment and is not read.
import type { Item } from '../../envelope/index.ts';
import { type Loose, name, object, pairs, values } from './loose.ts';

export const isMinidump = ({ headers }: Item): boolean => headers.attachment_type === 'event.minidump';

/** Gives the event an exception that says so, with all that tells this crash from others. Grouping goes by those words. */
export function describeMinidump(payload: Loose): Loose {
  if (values(payload.exception).length > 0) return payload;
  const [tags, contexts] = [pairs(payload.tags), object(payload.contexts) ?? {}];
  const known = Object.entries({
    process: tags['event.process'],
    reason: tags['exit.reason'] ?? object(object(contexts.electron)?.details)?.reason,
    system: object(contexts.os)?.name,
    transaction: payload.transaction,
    message: object(payload.logentry ?? payload.message)?.formatted ?? payload.message,
  }).flatMap(([label, value]) => (name(value) ? `${label} ${name(value)}` : []));
  const value = `The minidump of this crash was not read${known.length > 0 ? `: ${known.join(', ')}` : ''}`;
  return {
    level: 'fatal',
    ...payload,
    exception: { type: 'NativeCrash', value, mechanism: { handled: false } },
  };
}
