// Anyone may register a client, so registering stores nothing: a client's id is its registration, encoded (RFC 7591,
// appendix A.5.2). Nobody can fill the database or push another client out. The id needs no signature, since whoever
// could forge one could as well register it.

import { randomBytes } from 'node:crypto';
import { z } from 'zod';

export interface Client {
  id: string;
  /** As it names itself. Nothing vouches for that. */
  name: string;
  redirectUris: string[];
}

export const GRANT_TYPES = ['authorization_code', 'refresh_token'];

const MOST_REDIRECTS = 10;
const MAX_NAME_LENGTH = 50;
/** It travels in URLs. */
const MAX_ID_LENGTH = 2000;
const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];
const EDITOR_SCHEMES = ['cursor:', 'vscode:', 'vscode-insiders:'];

const isLoopback = ({ protocol, hostname }: URL): boolean =>
  protocol === 'http:' && LOOPBACK_HOSTS.includes(hostname);

/** Whether an answer sent here goes to a program on the person's own computer. */
export const isLocal = (url: URL): boolean => isLoopback(url) || EDITOR_SCHEMES.includes(url.protocol);

function isRedirect(uri: string): boolean {
  const url = URL.parse(uri);
  if (!url || url.username || url.password || /[^!-~]|#/.test(uri)) return false;
  return url.protocol === 'https:' || isLocal(url);
}

const redirectRule = 'must be an https address, or an http one on loopback, without a fragment';
const listRule = `must list 1 to ${MOST_REDIRECTS} addresses`;

const registration = z.object({
  client_name: z
    .string()
    .nullish()
    .transform((name) => {
      const visible = (name ?? '').replace(/[\p{C}\s]+/gu, ' ').trim();
      return [...visible].slice(0, MAX_NAME_LENGTH).join('') || 'An unnamed client';
    }),
  redirect_uris: z
    .array(z.string().refine(isRedirect, redirectRule), listRule)
    .min(1, listRule)
    .max(MOST_REDIRECTS, listRule),
});

const withId = registration
  .transform((client) => {
    const fields = [randomBytes(6).toString('base64url'), client.client_name, ...client.redirect_uris];
    return { client_id: Buffer.from(fields.join('\n')).toString('base64url'), ...client };
  })
  .refine(({ client_id }) => client_id.length <= MAX_ID_LENGTH, {
    path: ['redirect_uris'],
    error: 'are too long together',
  });

/** Answers a registration. Every client is a public one, whatever it asked for, and proves itself with PKCE. */
export function registerClient(body: unknown): object {
  return {
    ...withId.parse(body),
    token_endpoint_auth_method: 'none',
    grant_types: GRANT_TYPES,
    response_types: ['code'],
  };
}

export function findClient(id: string): Client | undefined {
  if (id.length > MAX_ID_LENGTH || !/^[\w-]+$/.test(id)) return undefined;
  const [, client_name, ...redirect_uris] = Buffer.from(id, 'base64url').toString().split('\n');
  const { data } = registration.safeParse({ client_name, redirect_uris });
  return data && { id, name: data.client_name, redirectUris: data.redirect_uris };
}

/** The match is exact, but for the port on loopback: a program there takes whichever is free. */
export function mayRedirect({ redirectUris }: Client, uri: string): boolean {
  const portless = (address: string): string =>
    isLoopback(new URL(address)) ? address.replace(/^(http:\/\/[^/?]+?):\d+(?=[/?]|$)/, '$1') : address;
  return isRedirect(uri) && redirectUris.map(portless).includes(portless(uri));
}
