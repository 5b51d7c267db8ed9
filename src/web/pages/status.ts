import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { updateIssue } from '../../../api/operations/update-issue.ts';
import { bearerOf } from '../../issues/history.ts';
import { getIssue, shortIdOf } from '../../issues/ids.ts';
import { triage } from '../../issues/triage.ts';
import { readInput, redirect, type Visit } from '../visit.ts';

const input = updateIssue.input
  .omit({ issueId: true })
  .extend({ id: z.string(), back: z.string().default('/') });

export async function changeStatus(visit: Visit): Promise<FastifyReply> {
  const { services, request } = visit;
  const { id, status, pr, back } = readInput(visit, input);
  const issue = await getIssue(services.store.db, id, request.grant.within);
  await triage(services, issue, { status, pr: pr || undefined, by: bearerOf(request.grant) });
  // The issue may have left the list, which then says so. Its own page shows the status anyway.
  const changed = back.startsWith('/issues/') ? undefined : shortIdOf(issue.slug, issue.number);
  return redirect(visit, back, { changed });
}
