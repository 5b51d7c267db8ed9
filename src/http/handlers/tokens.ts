import { getProject } from '../../projects/projects.ts';
import { createToken, listTokens, revokeToken } from '../../projects/tokens.ts';
import type { Handlers } from './handler.ts';

export const tokenHandlers = {
  read_own_token: async (_, { grant, view }) => ({
    scopes: grant.scopes,
    strict: view.name === 'strict' || undefined,
  }),

  list_tokens: async (_, { store, grant }) => ({ tokens: await listTokens(store.db, grant.within) }),

  async create_token({ scopes, project, projects, name = null, strict }, { store: { db }, grant }) {
    // A token that is bound to projects makes only tokens that are bound to them too, and a strict one only strict ones.
    const ids: number[] = [];
    for (const slug of new Set([...(project ? [project] : []), ...(projects ?? [])]))
      ids.push((await getProject(db, slug, grant.within)).id);
    const within = ids.length > 0 ? ids : grant.within;
    return createToken(db, { scopes, within, strict: strict === true || grant.strict }, name);
  },

  async revoke_token({ id }, { store, grant }) {
    await revokeToken(store.db, id, grant.within);
  },
} satisfies Handlers;
