// The documents by which a client that knows only the address of /mcp finds out where to ask for access.

import { GRANT_TYPES } from './clients.ts';

const SCOPES = ['read', 'triage'];

/** What every grant of this relay is for. */
export const resourceOf = (publicUrl: string): string => `${publicUrl}/mcp`;

/** A client names the resource as its user typed it, which may be with a query or a last slash. */
export function namesResource(publicUrl: string, named: unknown): boolean {
  const url = typeof named === 'string' ? URL.parse(named) : null;
  return url !== null && url.origin + url.pathname.replace(/\/$/, '') === resourceOf(publicUrl);
}

/** RFC 9728. Some clients insist that `resource` is the address that they were given, with its query. */
export function resourceMetadata(publicUrl: string, query: string): object {
  return {
    resource: resourceOf(publicUrl) + query,
    resource_name: 'essence-relay',
    authorization_servers: [publicUrl],
    scopes_supported: SCOPES,
    bearer_methods_supported: ['header'],
  };
}

/** RFC 8414. It offers no client id metadata documents, since the relay would have to fetch a stranger's URL. */
export function serverMetadata(publicUrl: string): object {
  return {
    issuer: publicUrl,
    authorization_endpoint: `${publicUrl}/oauth/authorize`,
    token_endpoint: `${publicUrl}/oauth/token`,
    revocation_endpoint: `${publicUrl}/oauth/revoke`,
    registration_endpoint: `${publicUrl}/register`,
    scopes_supported: SCOPES,
    response_types_supported: ['code'],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['none'],
    revocation_endpoint_auth_methods_supported: ['none'],
    authorization_response_iss_parameter_supported: true,
  };
}

/**
 * Of the places where clients look, only OpenID's lies under a public URL's path. They refuse that document without
 * these fields, although the relay signs nothing.
 */
export function openIdMetadata(publicUrl: string): object {
  return {
    ...serverMetadata(publicUrl),
    jwks_uri: `${publicUrl}/oauth/keys`,
    subject_types_supported: ['public'],
    id_token_signing_alg_values_supported: [],
  };
}
