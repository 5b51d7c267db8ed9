import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { operate, readInput, redirect, type Visit } from '../visit.ts';

export async function addNote(visit: Visit): Promise<FastifyReply> {
  const { id, text } = readInput(visit, z.object({ id: z.string(), text: z.string() }));
  visit.request.grant = { ...visit.request.grant, onPage: true };
  const { shortId } = await operate(visit, 'add_note', { issueId: id, text });
  return redirect(visit, `/issues/${shortId}#notes`);
}
