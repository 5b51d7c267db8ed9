// The authorization code flow. The library checks the protocol, and the model here gives it our storage.

import OAuth2Server from '@node-oauth/oauth2-server';
import type { Context } from '../context.ts';
import { findGrantByHash, type Grant } from '../projects/tokens.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts';
import { type Client, findClient, GRANT_TYPES, mayRedirect } from './clients.ts';
import {
  createGrant,
  endExpiredGrants,
  endGrant,
  findSecret,
  newSecret,
  type Secret,
  saveSecrets,
  spend,
} from './grants.ts';
import { namesResource, resourceOf } from './metadata.ts';
import type { AccessRequest } from './request.ts';

const { OAuthError, Request, Response } = OAuth2Server;

const OPTIONS = {
  authorizationCodeLifetime: (5 * MINUTE) / SECOND,
  accessTokenLifetime: HOUR / SECOND,
  refreshTokenLifetime: (90 * DAY) / SECOND,
  requirePKCE: true,
  allowEmptyState: true,
  requireClientAuthentication: { authorization_code: false, refresh_token: false },
};

/** What a person allowed, and the id of their own token. */
interface Consent {
  rights: Grant;
  giverId: number | null;
}

type Model = OAuth2Server.AuthorizationCodeModel & OAuth2Server.RefreshTokenModel;

/** The library passes a `user` from one function of the model to the next. Ours is a consent, or a stored secret. */
function serverFor(context: Context, publicUrl: string): OAuth2Server {
  const { store } = context;

  async function read(kind: 'code' | 'refresh', secret: string) {
    const user = await findSecret(context, [kind], secret);
    const rights = user && (await findGrantByHash(store.db, user.token_hash));
    return rights && { user, scope: rights.scopes, client: { id: user.client_id, grants: GRANT_TYPES } };
  }

  const model: Omit<Model, 'getAccessToken'> = {
    async getClient(id) {
      const client = findClient(id);
      return client && { ...client, grants: GRANT_TYPES };
    },
    validateRedirectUri: async (uri, client) => mayRedirect(client as unknown as Client, uri),
    generateAuthorizationCode: async () => newSecret('code'),
    generateAccessToken: async () => newSecret('access'),
    generateRefreshToken: async () => newSecret('refresh'),

    async saveAuthorizationCode(code, client, user) {
      const { rights, giverId } = user as Consent;
      const grant = {
        giver_id: giverId,
        client_id: client.id,
        resource: resourceOf(publicUrl),
        redirect_uri: code.redirectUri,
        code_challenge: String(code.codeChallenge),
      };
      const issued = { secret: code.authorizationCode, expires_at: Number(code.expiresAt) };
      await createGrant(context, rights, grant, { kind: 'code', ...issued });
      return { ...code, client, user };
    },
    async getAuthorizationCode(authorizationCode) {
      const found = await read('code', authorizationCode);
      if (!found) return undefined;
      const { expires_at, redirect_uri: redirectUri, code_challenge: codeChallenge } = found.user;
      return { ...found, authorizationCode, expiresAt: new Date(expires_at), redirectUri, codeChallenge };
    },
    async getRefreshToken(refreshToken) {
      const found = await read('refresh', refreshToken);
      return found && { ...found, refreshToken };
    },
    revokeAuthorizationCode: ({ user }) => spend(store.db, user as Secret),
    revokeToken: ({ user }) => spend(store.db, user as Secret),

    async saveToken(token, client, user) {
      const standing = await store.write([], (trx) =>
        saveSecrets(context, trx, user as Secret, [
          { kind: 'access', secret: token.accessToken, expires_at: Number(token.accessTokenExpiresAt) },
          { kind: 'refresh', secret: token.refreshToken, expires_at: Number(token.refreshTokenExpiresAt) },
        ]),
      );
      if (!standing) throw new OAuth2Server.InvalidGrantError('Invalid grant: it has been revoked');
      return { ...token, accessToken: token.accessToken, client, user };
    },
  };
  return new OAuth2Server({ ...OPTIONS, model: model as Model });
}

/** The library wraps what our model throws, such as the database's outage. That is ours to report. */
function unwrapped(error: unknown): never {
  throw (error instanceof OAuth2Server.ServerError && error.inner) || error;
}

/** Stores a person's consent, and gives the code that the client exchanges for its tokens. */
export async function issueCode(
  context: Context,
  publicUrl: string,
  { parameters }: AccessRequest,
  consent: Consent,
): Promise<string> {
  await endExpiredGrants(context.store.db);
  const request = new Request({ method: 'POST', headers: {}, query: {}, body: parameters });
  const { authorizationCode } = await serverFor(context, publicUrl)
    .authorize(request, new Response(), { authenticateHandler: { handle: () => consent } })
    .catch(unwrapped);
  return authorizationCode;
}

/** Exchanges a code or a refresh token. `scope` is ignored, since a grant has the scopes that its person chose. */
export async function issueTokens(
  context: Context,
  publicUrl: string,
  headers: Record<string, string>,
  { scope: _, ...body }: Record<string, string>,
): Promise<object> {
  if (body.resource && !namesResource(publicUrl, body.resource))
    throw new OAuthError(`The only resource here is ${resourceOf(publicUrl)}.`, {
      code: 400,
      name: 'invalid_target',
    });
  const response = new Response();
  await serverFor(context, publicUrl)
    .token(new Request({ method: 'POST', headers, query: {}, body }), response)
    .catch(unwrapped);
  await endExpiredGrants(context.store.db);
  return response.body;
}

/** RFC 7009. Either token ends the whole grant, and an unknown one is no error. */
export async function revoke(context: Context, token: string): Promise<void> {
  const secret = await findSecret(context, ['access', 'refresh'], token);
  if (secret) await endGrant(context.store.db, secret.token_id);
}

/** The answer to a request that the protocol refuses, if that is what this error is. */
export function refusalOf(error: unknown): { status: number; code: string; message: string } | undefined {
  return error instanceof OAuthError
    ? { status: error.code, code: error.name, message: error.message }
    : undefined;
}
