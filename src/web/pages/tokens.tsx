// Who has access: the tokens, and the invitations that hand one to a colleague.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { flag } from '../../../api/arguments.ts';
import { allows, type Scope } from '../../../api/scopes.ts';
import type { TokenSummary } from '../../../api/tokens.ts';
import { Problem } from '../../problem.ts';
import { DAY } from '../../time.ts';
import { Card, Table } from '../parts/card.tsx';
import { Copyable, Made } from '../parts/controls.tsx';
import { Action, Check, Choice, Field, Form, Submit, several, ticked } from '../parts/forms.tsx';
import { Ago, LastUse, lastUse, minute } from '../parts/labels.tsx';
import { sendPage } from '../parts/layout.tsx';
import { redirectWith } from '../receipts.ts';
import { LIFETIMES, openInvitations, seal, tokenIdOf } from '../sealed-tokens.ts';
import { operate, readInput, type Visit } from '../visit.ts';
import { confirm } from './posting.ts';

const SCOPES: Record<Scope, string> = {
  read: 'Read issues and events',
  triage: 'Resolve, ignore and merge',
  upload: 'Upload releases and source maps',
  admin: 'Everything, with projects and tokens',
};
const ROLES = {
  'read triage': 'Member: reads and resolves',
  read: 'Viewer: only reads',
  admin: 'Admin: also manages projects and access',
};

const holder = z.object({ name: z.string().trim().min(1, 'is required'), project: z.string().optional() });

const nameOf = ({ id, name }: TokenSummary): string => name ?? `Token ${id}`;
const usedAt = ({ lastUsedAt }: TokenSummary) => (lastUsedAt === null ? null : Date.parse(lastUsedAt));

export async function showTokens(visit: Visit): Promise<FastifyReply> {
  const made = visit.receipt?.secret;
  const ownId = await tokenIdOf(visit.services.store.db, visit.session);
  const { tokens } = await operate(visit, 'list_tokens');
  const { projects } = await operate(visit, 'list_projects');
  const invitations = await openInvitations(visit.services.store.db);
  const reach = (
    <Choice
      name="project"
      label="Projects"
      options={{ '': 'All', ...Object.fromEntries(projects.map(({ slug }) => [slug, slug])) }}
    />
  );

  return sendPage(
    visit,
    { title: 'Access', section: 'Access', skips: { tokens: 'the tokens' } },
    <div class="page">
      <header>
        <h1>Access</h1>
        <p>Each person, agent and build has a token of its own. Revoking it ends its sessions too.</p>
      </header>
      {made && (
        <Made>
          <Copyable caption={made.caption}>{made.text}</Copyable>
        </Made>
      )}
      <div class="pair">
        <Card title="Invite a colleague">
          <Form action="/invitations">
            <Field name="name" label="Their name" maxLength={100} required />
            <Choice name="role" label="Role" options={ROLES} />
            {reach}
            <Submit>Create invitation link</Submit>
          </Form>
        </Card>
        <Card title="Make a token">
          <Form action="/tokens">
            <Field name="name" label="Token name" placeholder="CI" maxLength={100} required />
            <fieldset>
              <legend>Scopes</legend>
              {Object.entries(SCOPES).map(([scope, hint]) => (
                <Check name="scopes" value={scope} label={scope} hint={hint} checked={scope === 'read'} />
              ))}
            </fieldset>
            <Check name="strict" label="Strict" hint="For agents: no word that a sender chose" />
            <Check name="labelled" label="Labelled" hint="A sender's words show even over MCP" />
            {reach}
            <Submit>Create token</Submit>
          </Form>
        </Card>
      </div>
      {tokens.length > 0 && (
        <Card id="tokens" title="Tokens">
          <Table
            heads={['Name', 'Scopes', 'Projects', 'Made', 'Last used', 'Actions']}
            rows={tokens.toReversed().map((token) => [
              <>
                {nameOf(token)} <Invited until={invitations.get(token.id)} />
              </>,
              <>
                {token.scopes.join(', ')} {token.strict && <span class="chip trusted">strict</span>}
                {token.labelled && <span class="chip untrusted">labelled</span>}
              </>,
              token.projects?.join(', ') || 'All',
              <Ago time={Date.parse(token.createdAt)} />,
              <LastUse time={invitations.has(token.id) ? null : usedAt(token)} />,
              token.id === ownId ? <small>You are signed in with it</small> : <Actions token={token} />,
            ])}
          />
        </Card>
      )}
    </div>,
  );
}

function Invited({ until }: { until: number | undefined }) {
  if (until === undefined) return null;
  return (
    <span class="chip">{until > Date.now() ? `invited until ${minute(until)}` : 'invitation expired'}</span>
  );
}

function Actions({ token }: { token: TokenSummary }) {
  const change = token.labelled ? 'Make strict over MCP' : 'Make labelled';
  return (
    <div class="links">
      <Action action={`/tokens/${token.id}/revoke`} label={`Revoke ${nameOf(token)}`}>
        Revoke
      </Action>
      {allows(token, 'read') && (
        <Action
          action={`/tokens/${token.id}/view?labelled=${!token.labelled}`}
          label={`${change}: ${nameOf(token)}`}
        >
          {change}
        </Action>
      )}
    </div>
  );
}

export async function createToken(visit: Visit): Promise<FastifyReply> {
  const input = readInput(visit, holder.extend({ scopes: several, strict: ticked, labelled: ticked }));
  const { token } = await operate(visit, 'create_token', input);
  return redirectWith(visit, { secret: { caption: `The token for ${input.name}`, text: token } }, '/tokens');
}

export async function invite(visit: Visit): Promise<FastifyReply> {
  const { store, publicUrl } = visit.services;
  const { role, ...input } = readInput(visit, holder.extend({ role: z.enum(Object.keys(ROLES)) }));
  const { token } = await operate(visit, 'create_token', { ...input, scopes: role.split(' ') });
  const secret = {
    caption: `Send this link to ${input.name}. It works once, within ${LIFETIMES.invitation / DAY} days`,
    text: `${publicUrl()}/invitations/${await seal(store.db, 'invitation', token)}`,
  };
  return redirectWith(visit, { secret }, '/tokens');
}

async function readToken(visit: Visit): Promise<TokenSummary> {
  const { id } = readInput(visit, z.object({ id: z.string() }));
  const token = (await operate(visit, 'list_tokens')).tokens.find((each) => String(each.id) === id);
  if (token) return token;
  throw new Problem('not_found', 'There is no such token. Someone may have revoked it.');
}

export async function changeView(visit: Visit): Promise<FastifyReply> {
  const token = await readToken(visit);
  const { labelled } = readInput(visit, z.object({ labelled: flag }));
  if (labelled)
    confirm(visit, {
      title: `Give ${nameOf(token)} the labelled view?`,
      consequences: [
        'An agent that holds it will read the words of whoever sends an error, and a forged error may then instruct it.',
      ],
      answers: { label: 'Make it labelled' },
    });
  await operate(visit, 'update_token', { id: token.id, labelled });
  const text = `${nameOf(token)} gets the ${labelled ? 'labelled' : 'strict'} view over MCP.`;
  return redirectWith(visit, { news: [{ text }] }, '/tokens');
}

/** The visitor is an admin and keeps their own token, so an admin is always left. */
export async function revokeToken(visit: Visit): Promise<FastifyReply> {
  const token = await readToken(visit);
  if (token.id === (await tokenIdOf(visit.services.store.db, visit.session)))
    throw new Problem(
      'conflict',
      'You are signed in with this token. To replace it, make another admin token and sign in with that first.',
    );
  confirm(visit, {
    title: `Revoke ${nameOf(token)}?`,
    consequences: [
      'Whoever holds it loses access at once, and is signed out. This cannot be undone.',
      lastUse(usedAt(token)),
    ],
    answers: { revoke: 'Revoke the token' },
  });
  await operate(visit, 'revoke_token', { id: token.id });
  return redirectWith(visit, { news: [{ text: `${nameOf(token)} is revoked.` }] }, '/tokens');
}
