// A form is answered with a redirect, so that neither a reload nor Back sends it again. What its handler has to say
// waits in a receipt. The next page's address names it, and only the session that sent the form can open it.
import { randomUUID } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import { hashToken } from '../projects/tokens.ts';
import { once, unseal } from './sealed-tokens.ts';
import { type Query, type Receipt, redirect, type Visit } from './visit.ts';

const secretOf = ({ session }: Visit, id: string): string => hashToken(`receipt ${session} ${id}`);

export async function redirectWith(
  visit: Visit,
  receipt: Receipt,
  path: string,
  query?: Query,
): Promise<FastifyReply> {
  const id = randomUUID();
  await once(visit.services.store.db, secretOf(visit, id), async () => JSON.stringify(receipt));
  return redirect(visit, path, { ...query, receipt: id });
}

export async function readReceipt(visit: Visit): Promise<Receipt | undefined> {
  const { receipt: id } = visit.request.query as Query;
  if (typeof id !== 'string') return undefined;
  const text = await unseal(visit.services.store.db, 'form', secretOf(visit, id));
  return text ? JSON.parse(text) : undefined;
}
