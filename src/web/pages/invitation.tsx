import { randomUUID } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Problem } from '../../problem.ts';
import { hashToken } from '../../projects/tokens.ts';
import { Copyable, Made } from '../parts/controls.tsx';
import { Form, Submit } from '../parts/forms.tsx';
import { sendPage } from '../parts/layout.tsx';
import { redirectWith } from '../receipts.ts';
import { discard, once, unseal } from '../sealed-tokens.ts';
import { startSession } from '../session.ts';
import { href, type Receipt, readInput, type Visit } from '../visit.ts';

const input = z.object({ code: z.string(), formId: z.string().optional() });

const gone = () =>
  new Problem(
    'not_found',
    'This invitation has been used, has expired or was withdrawn. Ask an admin for a new one.',
  );

async function readInvitation(visit: Visit) {
  const { store, authenticate } = visit.services;
  const { code } = readInput(visit, input);
  const token = await unseal(store.db, 'invitation', code);
  const grant = token && (await authenticate(token));
  if (!grant) throw gone();
  return { code, token, grant };
}

export async function showInvitation(visit: Visit): Promise<FastifyReply> {
  if (visit.receipt?.secret) return welcome(visit, visit.receipt.secret);
  const { code, grant } = await readInvitation(visit);
  return sendPage(
    visit,
    { title: 'Invitation' },
    <div class="solo">
      <img src={href(visit.services, '/assets/icon.svg')} alt="" width="44" height="44" />
      <h1>You are invited to essence-relay</h1>
      <p>
        This link works once, and gives you {grant.scopes.join(' and ')} access.
        {visit.request.grant && ' Accepting it replaces the session that you have in this browser.'}
      </p>
      <Form action={`/invitations/${code}`} class="action">
        <Submit>Accept and sign in</Submit>
      </Form>
    </div>,
  );
}

/** A double click sends the form twice, and the browser drops the first answer. So the second signs in as well. */
export async function acceptInvitation(visit: Visit): Promise<FastifyReply> {
  const { db } = visit.services.store;
  const { code, formId = randomUUID() } = readInput(visit, input);
  const token = await once(db, hashToken(`invitation ${code} ${formId}`), async () => {
    const { token } = await readInvitation(visit);
    if (!(await discard(db, 'invitation', code))) throw gone();
    return token;
  });
  if (!(await visit.services.authenticate(token))) throw gone();
  await startSession(visit, token);
  return redirectWith(visit, { secret: { caption: 'Your token', text: token } }, `/invitations/${code}`);
}

function welcome(visit: Visit, { caption, text }: NonNullable<Receipt['secret']>): FastifyReply {
  return sendPage(
    visit,
    { title: 'Welcome' },
    <div class="solo">
      <h1>You are signed in</h1>
      <p>Keep this token in your password manager. It signs you in again, here or in another browser.</p>
      <Made>
        <Copyable caption={caption}>{text}</Copyable>
      </Made>
      <a class="button primary" href={href(visit.services, '/')}>
        Go to the issues
      </a>
    </div>,
  );
}
