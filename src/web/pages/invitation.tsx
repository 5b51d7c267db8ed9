import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Problem } from '../../problem.ts';
import { Copyable } from '../parts/controls.tsx';
import { Form, Submit } from '../parts/forms.tsx';
import { sendPage } from '../parts/layout.tsx';
import { discard, unseal } from '../sealed-tokens.ts';
import { startSession } from '../session.ts';
import { href, readInput, type Visit } from '../visit.ts';

const gone = () =>
  new Problem(
    'not_found',
    'This invitation has been used, has expired or was withdrawn. Ask an admin for a new one.',
  );

async function readInvitation(visit: Visit) {
  const { store, authenticate } = visit.services;
  const { code } = readInput(visit, z.object({ code: z.string() }));
  const token = await unseal(store.db, 'invitation', code);
  const grant = token && (await authenticate(token));
  if (!grant) throw gone();
  return { code, token, grant };
}

export async function showInvitation(visit: Visit): Promise<FastifyReply> {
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

export async function acceptInvitation(visit: Visit): Promise<FastifyReply> {
  const { code, token, grant } = await readInvitation(visit);
  if (!(await discard(visit.services.store.db, 'invitation', code))) throw gone();
  await startSession(visit, token);
  visit.request.grant = grant;
  return sendPage(
    visit,
    { title: 'Welcome' },
    <div class="solo">
      <h1>You are signed in</h1>
      <p>Keep this token in your password manager. It signs you in again, here or in another browser.</p>
      <Copyable caption="Your token, shown only this once">{token}</Copyable>
      <a class="button primary" href={href(visit.services, '/')}>
        Go to the issues
      </a>
    </div>,
  );
}
