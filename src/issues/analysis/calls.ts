// Decides whether one error of a trace came from a server that another's service had called. It does no I/O.
import type { Span } from '../../../essence/model/facts.ts';
import type { Row } from '../../store/schema.ts';

export type TracedError = Pick<Row<'events'>, 'project_id' | 'span_id' | 'parent_span_id' | 'on_server'>;
/** The spans of one trace, by id. There may be none, since apps keep only some of their traces. */
export type Spans = Map<string, Pick<Span, 'parentId' | 'op'>>;

/** The spans with which a service begins its part of a trace. */
const ENTRY_OP = /\.server$|^queue\.(?:process|task)|^function\.(?:aws|gcp)/;

export function called(caller: TracedError, server: TracedError, spans: Spans): boolean {
  if (!server.on_server) return false;
  // A page or an app is where a trace's calls come from, and a server's error is never its own.
  if (!caller.on_server) return true;

  const [callerPath, serverPath] = [ancestry(caller, spans), ancestry(server, spans)];
  const shared = serverPath.find((id) => callerPath.includes(id));
  const otherProject = caller.project_id !== server.project_id;
  // With nothing to link them, the direction shows only where the server began the trace.
  if (shared === undefined)
    return otherProject && (server.parent_span_id !== null || caller.parent_span_id === null);

  // A span that was not stored is taken for the one with which its service was entered.
  const entered = (path: string[]): boolean =>
    path
      .slice(0, path.indexOf(shared))
      .some((id) => !spans.has(id) || ENTRY_OP.test(spans.get(id)?.op ?? ''));
  return !entered(callerPath) && (otherProject || entered(serverPath));
}

/** An error's span and all that are known above it, nearest first. */
function ancestry({ span_id, parent_span_id }: TracedError, spans: Spans): string[] {
  const path = new Set(span_id === null ? [] : [span_id]);
  let id = spans.get(span_id ?? '')?.parentId ?? parent_span_id;
  for (; id !== null && !path.has(id); id = spans.get(id)?.parentId ?? null) path.add(id);
  return [...path];
}
