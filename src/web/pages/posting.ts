// What all forms of a signed-in visitor have in common: one that is sent twice acts once, and one that is refused or
// needs a confirmation leads back to its page, with what was typed.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Problem } from '../../problem.ts';
import { hashToken } from '../../projects/tokens.ts';
import { redirectWith } from '../receipts.ts';
import { once } from '../sealed-tokens.ts';
import { type Question, readInput, type Typed, type Visit } from '../visit.ts';
import { describeFault } from './fault.tsx';

const optional = z.string().optional();
/** The hidden fields of a `Form`, and the button that answered a question. */
const input = z.object({ fromPage: optional, formId: optional, answer: optional });

class Unconfirmed extends Problem {
  constructor(readonly question: Question) {
    super('conflict', `${question.title} This has to be confirmed on the page.`);
  }
}

/** Gives the visitor's answer. Until there is one it ends the handler, and the page asks. */
export function confirm(visit: Visit, question: Question): string {
  const { answer } = readInput(visit, input);
  if (answer !== undefined && Object.hasOwn(question.answers, answer)) return answer;
  throw new Unconfirmed(question);
}

export function typedInto({ request }: Visit): Typed {
  const { answer: _, ...typed } = (request.body ?? {}) as Typed;
  return typed;
}

export async function answerForm(visit: Visit, handle: () => Promise<FastifyReply>): Promise<FastifyReply> {
  const { services, request, reply, session } = visit;
  const { fromPage, formId } = readInput(visit, input);
  if (!fromPage || !formId) return handle();

  let acted = false;
  try {
    const secret = hashToken(JSON.stringify([session, request.url, request.body]));
    const location = await once(services.store.db, secret, async () => {
      await handle();
      acted = true;
      return String(reply.getHeader('location') ?? '');
    });
    return acted ? reply : reply.redirect(location, 303);
  } catch (error) {
    if (acted) throw error;
    const sent = { action: request.url, typed: typedInto(visit) };
    // A button may send its form to another address than the form's own.
    const unsaved = { ...sent, action: String(sent.typed.fromForm) };
    if (error instanceof Unconfirmed)
      return redirectWith(visit, { unsaved, question: { ...error.question, ...sent } }, fromPage);
    const { status, message } = describeFault(visit, error);
    const refusal = status < 500 ? `Nothing was changed. ${message}` : message;
    return redirectWith(visit, { unsaved, refusal }, fromPage);
  }
}
