// Who has access: the tokens, and the invitations that hand one to a colleague.
import type { FastifyReply } from 'fastify';
import type { ComponentChildren } from 'preact';
import { z } from 'zod';
import type { Scope } from '../../../api/scopes.ts';
import { DAY } from '../../time.ts';
import { Card, Table } from '../parts/card.tsx';
import { Copyable } from '../parts/controls.tsx';
import { Action, Check, Choice, Field, Form, Submit, several, ticked } from '../parts/forms.tsx';
import { Ago, minute } from '../parts/labels.tsx';
import { sendPage } from '../parts/layout.tsx';
import { LIFETIMES, openInvitations, seal } from '../sealed-tokens.ts';
import { operate, readInput, redirect, type Visit } from '../visit.ts';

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

const holder = z.object({ name: z.string().trim(), project: z.string().optional() });

/** `made` is a new secret, which can be shown only now. */
export async function showTokens(visit: Visit, made?: ComponentChildren): Promise<FastifyReply> {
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
    { title: 'Access', section: 'Access' },
    <div class="page">
      <header>
        <h1>Access</h1>
        <p>Each person, agent and build has a token of its own. Revoking it ends its sessions too.</p>
      </header>
      {made}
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
            {reach}
            <Submit>Create token</Submit>
          </Form>
        </Card>
      </div>
      {tokens.length > 0 && (
        <Card title="Tokens">
          <Table
            heads={['Name', 'Scopes', 'Projects', 'Made', '']}
            rows={tokens.toReversed().map(({ id, name, scopes, projects, strict, createdAt }) => [
              <>
                {name ?? `Token ${id}`} <Invited until={invitations.get(id)} />
              </>,
              [scopes.join(', '), ' ', strict && <span class="chip trusted">strict</span>],
              projects?.join(', ') || 'All',
              <Ago time={Date.parse(createdAt)} />,
              <Action action={`/tokens/${id}/revoke`} label={`Revoke ${name ?? `token ${id}`}`}>
                Revoke
              </Action>,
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

export async function createToken(visit: Visit): Promise<FastifyReply> {
  const input = readInput(visit, holder.extend({ scopes: several, strict: ticked }));
  const { token } = await operate(visit, 'create_token', input);
  return showTokens(
    visit,
    <Copyable caption={`The token for ${input.name}, shown only this once`}>{token}</Copyable>,
  );
}

export async function invite(visit: Visit): Promise<FastifyReply> {
  const { store, publicUrl } = visit.services;
  const { role, ...input } = readInput(visit, holder.extend({ role: z.enum(Object.keys(ROLES)) }));
  const { token } = await operate(visit, 'create_token', { ...input, scopes: role.split(' ') });
  const code = await seal(store.db, 'invitation', token);
  return showTokens(
    visit,
    <Copyable
      caption={`Send this link to ${input.name}. It works once, within ${LIFETIMES.invitation / DAY} days`}
    >
      {`${publicUrl()}/invitations/${code}`}
    </Copyable>,
  );
}

export async function revokeToken(visit: Visit): Promise<FastifyReply> {
  await operate(visit, 'revoke_token', readInput(visit, z.object({ id: z.string() })));
  return redirect(visit, '/tokens');
}
