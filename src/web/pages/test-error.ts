import { setTimeout } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { envelopeFromStore, serializeEnvelope } from '../../../envelope/index.ts';
import { newEventId } from '../../ingest/items.ts';
import { MAX_ENVELOPE_BYTES } from '../../ingest/limits.ts';
import { listIssues } from '../../issues/reading/list.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import { SECOND } from '../../time.ts';
import { readInput, redirect, type Visit, viewFor } from '../visit.ts';

/** How long to wait for the worker, before showing a search that will find the issue. */
const TIMEOUT = 5 * SECOND;

/** Sends an error the way that an SDK's goes, and opens its issue. */
export async function sendTestError(visit: Visit): Promise<FastifyReply> {
  const { store, accept } = visit.services;
  const { project: slug } = readInput(visit, z.object({ project: z.string() }));
  const project = await getProject(store.db, slug, visit.request.grant.within);

  const eventId = newEventId();
  const envelope = await envelopeFromStore(
    Buffer.from(JSON.stringify(testEvent(eventId))),
    MAX_ENVELOPE_BYTES,
  );
  const { kind } = await accept(project, {
    checkHeaders: () => {},
    body: serializeEnvelope(envelope),
    encoding: 'identity',
    client: {},
  });
  if (kind !== 'stored')
    throw new Problem(
      'unavailable',
      'The test error was not stored: the project is over its limit, or the database is down.',
    );

  for (const deadline = Date.now() + TIMEOUT; Date.now() < deadline; await setTimeout(50)) {
    const [issue] = (await listIssues(store.db, viewFor(visit), { query: eventId, status: 'ALL' })).issues;
    if (issue) return redirect(visit, `/issues/${issue.shortId}`);
  }
  return redirect(visit, '/issues', { query: eventId, status: 'ALL' });
}

function testEvent(eventId: string): object {
  const now = Date.now() / SECOND;
  const frame = {
    filename: 'example/greeting.js',
    function: 'greet',
    lineno: 3,
    in_app: true,
    pre_context: ['function greet(visitor) {', '  // A test error from the set-up page of essence-relay.'],
    context_line: "  return 'Hello, ' + visitor.profile.name;",
    post_context: ['}'],
    vars: { visitor: { id: 7 } },
  };
  const value = "Cannot read properties of undefined (reading 'name')";
  return {
    event_id: eventId,
    timestamp: now,
    platform: 'node',
    environment: 'test',
    exception: { values: [{ type: 'TypeError', value, stacktrace: { frames: [frame] } }] },
    breadcrumbs: [
      { timestamp: now - 0.04, type: 'http', data: { method: 'GET', url: '/api/profile', status_code: 404 } },
    ],
  };
}
