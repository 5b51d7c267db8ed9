import { type Call, findOperation, type OperationName } from '../../api/index.ts';
import { parseInput } from '../../api/operation.ts';
import { viewOf } from '../issues/view.ts';
import { type Grant, requireScope } from '../projects/tokens.ts';
import { resolveReference } from '../sentry/references.ts';
import type { Caller, Handlers } from './handlers/handler.ts';
import { issueHandlers } from './handlers/issues.ts';
import { noteHandlers } from './handlers/notes.ts';
import { projectHandlers } from './handlers/projects.ts';
import { queueHandlers } from './handlers/queues.ts';
import { releaseHandlers } from './handlers/releases.ts';
import { sentryHandlers } from './handlers/sentry.ts';
import { tokenHandlers } from './handlers/tokens.ts';
import { triageHandlers } from './handlers/triage.ts';
import type { Services } from './services.ts';

const HANDLERS: Required<Handlers> = {
  ...issueHandlers,
  ...noteHandlers,
  ...triageHandlers,
  ...releaseHandlers,
  ...projectHandlers,
  ...tokenHandlers,
  ...queueHandlers,
  ...sentryHandlers,
};

/** The operations as one token may run them in this process. */
export function createCall(services: Services, grant: Grant, reveal = false): Call {
  const caller = { ...services, grant, view: viewOf(services, grant, reveal) };
  return async (name, input) => {
    const operation = findOperation(name);
    if (!operation) throw new TypeError(`No operation is named ${name}`);
    requireScope(grant, operation.scope);
    const handle = HANDLERS[name as OperationName] as (input: unknown, caller: Caller) => Promise<unknown>;
    const answer = await handle(await withOwnNames(caller, parseInput(operation, input)), caller);
    return typeof answer === 'string' ? answer : (JSON.stringify(answer) ?? '');
  };
}

/** Any argument that names an issue may name it as Sentry does. */
async function withOwnNames(
  caller: Caller,
  input: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const resolve = async (value: unknown): Promise<unknown> =>
    typeof value === 'string' ? resolveReference(caller, caller.grant.within, value) : value;
  const resolved = { ...input };
  for (const name of ['issueId', 'into']) if (name in input) resolved[name] = await resolve(input[name]);
  if (Array.isArray(input.ids)) {
    const ids: unknown[] = [];
    for (const id of input.ids) ids.push(await resolve(id));
    resolved.ids = ids;
  }
  return resolved;
}
