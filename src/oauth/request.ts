// What a client asks for when it sends its person to the consent page, and the way back.

import { z } from 'zod';
import { Problem } from '../problem.ts';
import { type Client, findClient, mayRedirect } from './clients.ts';
import { namesResource, resourceOf } from './metadata.ts';

/** `scope` is left out: the person decides what the agent may do. */
const parameters = z.object({
  client_id: z.string(),
  redirect_uri: z.string().optional(),
  response_type: z.literal('code', 'must be code'),
  code_challenge: z
    .string('is required, since the relay needs PKCE')
    .regex(/^[\w-]{43}$/, 'must be a SHA-256 hash'),
  code_challenge_method: z.literal('S256', 'must be S256'),
  state: z
    .string()
    .regex(/^[ -~]*$/, 'must be printable ASCII')
    .optional(),
  resource: z.string().optional(),
});

export interface AccessRequest {
  client: Client;
  parameters: z.infer<typeof parameters> & { redirect_uri: string };
}

/** A fault is shown to the person and never sent to the client's address, which anyone could have registered. */
export function readAccessRequest(publicUrl: string, given: unknown): AccessRequest {
  const asked = parameters.parse(given);
  const client = findClient(asked.client_id);
  if (!client)
    throw new Problem(
      'bad_request',
      'This client_id is not from this relay. Remove the server from your agent, and add it again.',
    );
  const redirect_uri = asked.redirect_uri ?? (client.redirectUris.length === 1 && client.redirectUris[0]);
  if (!redirect_uri || !mayRedirect(client, redirect_uri))
    throw new Problem('bad_request', 'This redirect_uri is not one that the client registered.');
  if (asked.resource !== undefined && !namesResource(publicUrl, asked.resource))
    throw new Problem('bad_request', `The client asks for another resource than ${resourceOf(publicUrl)}.`);
  return { client, parameters: { ...asked, redirect_uri } };
}

/** Where to send the person with the answer. `iss` tells a client of several servers which one answered (RFC 9207). */
export function answerUrl(
  publicUrl: string,
  { parameters: { redirect_uri, state } }: AccessRequest,
  answer: { code: string } | { error: 'access_denied' },
): string {
  const url = new URL(redirect_uri);
  for (const [name, value] of Object.entries({ ...answer, state, iss: publicUrl }))
    if (value !== undefined) url.searchParams.set(name, value);
  return url.href;
}
