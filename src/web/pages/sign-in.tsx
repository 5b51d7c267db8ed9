import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { unquote } from '../../../api/pasted.ts';
import { allows } from '../../../api/scopes.ts';
import { TOKEN_CEILING } from '../../../essence/model/terms.ts';
import { sendPage } from '../parts/layout.tsx';
import { endSession, startSession } from '../session.ts';
import { redeem } from '../sign-in-link.ts';
import { href, readInput, redirect, type Visit } from '../visit.ts';

const input = z.object({
  token: z.string().overwrite(unquote).default(''),
  code: z.string().default(''),
  next: z.string().default('/'),
});

export function showSignIn(visit: Visit): FastifyReply {
  return visit.request.grant ? redirect(visit, readInput(visit, input).next) : sendForm(visit);
}

export function signIn(visit: Visit): Promise<FastifyReply> {
  const token = unquote(readInput(visit, input).token.replace(/^bearer\s/i, ''));
  const refusal = token.includes('://')
    ? 'That looks like a DSN, which can only send errors. Paste a token.'
    : 'This token is unknown or revoked.';
  return enter(visit, token, refusal);
}

export async function signInOnce(visit: Visit): Promise<FastifyReply> {
  const token = redeem(visit.services, readInput(visit, input).code);
  if (!token && visit.request.grant) return redirect(visit, '/');
  return enter(visit, token, 'This link has been used or has expired. Sign in with a token.');
}

export async function signOut(visit: Visit): Promise<FastifyReply> {
  await endSession(visit);
  return redirect(visit, '/sign-in');
}

async function enter(visit: Visit, token: string | undefined, refusal: string): Promise<FastifyReply> {
  const grant = token && (await visit.services.authenticate(token));
  if (!grant) return sendForm(visit, 401, refusal);
  if (!allows(grant, 'read'))
    return sendForm(visit, 403, 'This token cannot read. Use one with the read scope.');
  await startSession(visit, token);
  return redirect(visit, readInput(visit, input).next);
}

function sendForm(visit: Visit, status = 200, refusal?: string): FastifyReply {
  const { services, reply } = visit;
  reply.code(status);
  return sendPage(
    visit,
    { title: 'Sign in' },
    <div class="solo">
      <img src={href(services, '/assets/icon.svg')} alt="" width="44" height="44" />
      <h1>Sign in to essence-relay</h1>
      <p>Your errors, in {TOKEN_CEILING} tokens each.</p>
      <form class="card sign-in" method="post" action={href(services, '/sign-in')}>
        <input type="hidden" name="next" value={readInput(visit, input).next} />
        <label for="token">Token</label>
        <input
          id="token"
          name="token"
          type="password"
          placeholder="esr_…"
          autocomplete="current-password"
          required
          autofocus
          aria-invalid={refusal !== undefined}
        />
        {refusal && (
          <p class="refusal" role="alert">
            {refusal}
          </p>
        )}
        <button type="submit" class="button primary">
          Sign in
        </button>
      </form>
      <p class="hint">
        {services.settings.adminToken ? (
          <>
            The admin token is the relay's <code>ESSENCE_ADMIN_TOKEN</code>.
          </>
        ) : (
          <>
            The admin token is in the file <code>admin-token</code> in the relay's data folder.
          </>
        )}{' '}
        An admin can send you an invitation.
      </p>
    </div>,
  );
}
