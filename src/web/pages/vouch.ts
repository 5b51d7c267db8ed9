import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { operate, readInput, redirect, type Visit } from '../visit.ts';

const input = z.object({ id: z.string(), eventId: z.string() });

const onEvent =
  (operation: 'vouch' | 'withdraw_vouch') =>
  async (visit: Visit): Promise<FastifyReply> => {
    const { id, eventId } = readInput(visit, input);
    await operate(visit, operation, { issueId: id, eventId });
    return redirect(visit, `/issues/${encodeURIComponent(id)}#event`, { event: eventId });
  };

export const vouch = onEvent('vouch');
export const withdrawVouch = onEvent('withdraw_vouch');
