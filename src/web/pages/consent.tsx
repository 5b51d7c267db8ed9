// Where an MCP client sends its person to ask for access.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { withoutBlanks } from '../../../api/arguments.ts';
import { allows, type Scope } from '../../../api/scopes.ts';
import { isLocal } from '../../oauth/clients.ts';
import { type AccessRequest, answerUrl, readAccessRequest } from '../../oauth/request.ts';
import { Problem } from '../../problem.ts';
import { getProject, listProjects } from '../../projects/projects.ts';
import { requireScope } from '../../projects/tokens.ts';
import { Check, Form, Submit, several, ticked } from '../parts/forms.tsx';
import { sendPage } from '../parts/layout.tsx';
import { href, readInput, redirect, type Visit } from '../visit.ts';

const choices = z.object({ projects: several, everywhere: ticked, triage: ticked, deny: ticked });

function readRequest({ services, request }: Visit): AccessRequest {
  const { publicUrl } = services.settings;
  if (!publicUrl)
    throw new Problem('not_found', 'This relay has no OAuth, since it runs without --public-url.');
  return readAccessRequest(
    publicUrl,
    withoutBlanks(request.method === 'POST' ? request.body : request.query),
  );
}

export async function showConsent(visit: Visit): Promise<FastifyReply> {
  const { services, request, reply } = visit;
  const asked = readRequest(visit);
  // The request is checked first, so that nobody signs in for one that cannot succeed.
  if (!request.grant) return redirect(visit, '/sign-in', { next: request.url });
  const projects = await listProjects(services.store.db, request.grant.within);

  // Chromium holds each redirect that follows a form to `form-action`, and the client's own cannot be foreseen.
  const policy = String(reply.getHeader('content-security-policy'));
  reply.header('content-security-policy', policy.replace(/form-action[^;]*;?/, ''));

  return sendPage(
    visit,
    { title: 'Connect an agent' },
    <div class="solo">
      <img src={href(services, '/assets/icon.svg')} alt="" width="44" height="44" />
      <h1>
        Let <bdi>{asked.client.name}</bdi> read your errors?
      </h1>
      <Destination url={new URL(asked.parameters.redirect_uri)} />
      <Form action="/oauth/authorize" class="card sign-in">
        {Object.entries(asked.parameters).map(([name, value]) => (
          <input type="hidden" name={name} value={value} />
        ))}
        <fieldset>
          <legend>Projects</legend>
          {projects.map(({ slug }) => (
            <Check name="projects" value={slug} label={slug} checked />
          ))}
          {request.grant.within === null && (
            <Check name="everywhere" label="All projects" hint="Also those that are added later" />
          )}
        </fieldset>
        {allows(request.grant, 'triage') && (
          <fieldset>
            <legend>Beyond reading</legend>
            <Check
              name="triage"
              label="May triage"
              hint="It can resolve and ignore issues, and leave notes"
            />
          </fieldset>
        )}
        <Submit>Allow</Submit>
        <button type="submit" class="button" name="deny" value="on">
          Deny
        </button>
      </Form>
      <p class="hint">
        The agent gets the strict view. Its access ends when yours does, or when an admin revokes it.
      </p>
    </div>,
  );
}

function Destination({ url }: { url: URL }) {
  const place = /^https?:$/.test(url.protocol) ? url.host : `${url.protocol}//${url.host}`;
  return (
    <p>
      The client chose that name itself. Your answer goes to <b>{place}</b>
      {isLocal(url) && ', which can be any program on this computer'}. Allow it only if you have just asked it
      to connect.
    </p>
  );
}

export async function answerConsent(visit: Visit): Promise<FastifyReply> {
  const { services, request, reply } = visit;
  const asked = readRequest(visit);
  const giver = request.grant;
  const publicUrl = services.publicUrl();
  const { projects, everywhere, triage, deny } = readInput(visit, choices);
  if (deny) return reply.redirect(answerUrl(publicUrl, asked, { error: 'access_denied' }), 303);

  const scopes: Scope[] = triage ? ['read', 'triage'] : ['read'];
  for (const scope of scopes) requireScope(giver, scope);
  if (!everywhere && projects.length === 0) throw new Problem('bad_request', 'Tick at least one project.');
  const chosen: number[] = [];
  for (const slug of new Set(projects))
    chosen.push((await getProject(services.store.db, slug, giver.within)).id);

  const { issueCode } = await import('../../oauth/server.ts');
  const code = await issueCode(services, publicUrl, asked, {
    giverId: giver.id ?? null,
    rights: {
      name: `${asked.client.name} for ${giver.name}`,
      scopes,
      within: everywhere ? giver.within : chosen,
      strict: true,
    },
  });
  return reply.redirect(answerUrl(publicUrl, asked, { code }), 303);
}
