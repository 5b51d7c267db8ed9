import { getProject } from '../../projects/projects.ts';
import { createToken, listTokens, revokeToken } from '../../projects/tokens.ts';
import type { Handlers } from './handler.ts';

export const tokenHandlers = {
  read_own_token: async (_, { grant, view }) => ({
    scopes: grant.scopes,
    strict: view.name === 'strict' || undefined,
  }),

  list_tokens: async (_, { store, grant }) => ({ tokens: await listTokens(store.db, grant.within) }),

  async create_token({ scopes, project, name = null, strict }, { store: { db }, grant }) {
    // A token that is bound to a project makes only tokens that are bound to it too, and a strict one only strict ones.
    const within = project ? [(await getProject(db, project, grant.within)).id] : grant.within;
    return createToken(db, { scopes, within, strict: strict === true || grant.strict }, name);
  },

  async revoke_token({ id }, { store, grant }) {
    await revokeToken(store.db, id, grant.within);
  },
} satisfies Handlers;
