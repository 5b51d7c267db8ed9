import type { Data } from '../../../essence/model/facts.ts';
import { data, hexId, name, object } from '../loose.ts';
import type { Pass } from '../model.ts';

/** Free data, the trace and the user. */
export const contexts: Pass = (raw, event, { clientAddress }) => {
  const read = (field: string): Data =>
    data(raw[field], () => event.notes.push(`${field}: nested too deeply`));
  event.extra = read('extra');
  event.user = read('user');
  for (const [key, context] of Object.entries(read('contexts')))
    if (!object(context) || Object.keys(context as Data).length > 0) event.contexts[key] = context;

  const trace = object(object(raw.contexts)?.trace);
  const traceId = hexId(trace?.trace_id, 32);
  if (traceId) event.trace = { traceId, spanId: hexId(trace?.span_id, 16) };

  const { id, email, username, ip_address } = event.user;
  const inferred = ip_address === '{{auto}}' || object(object(raw.sdk)?.settings)?.infer_ip === 'auto';
  const address =
    ip_address && ip_address !== '{{auto}}' ? name(ip_address) : inferred ? clientAddress : null;
  event.userKey = name(id) ?? name(email)?.toLowerCase() ?? name(username) ?? address;
};
