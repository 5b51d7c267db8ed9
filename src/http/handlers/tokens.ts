import { identifier, type Safe } from '../../../essence/trust/safe.ts';
import { Problem } from '../../problem.ts';
import { getProject, listProjects } from '../../projects/projects.ts';
import { createToken, listTokens, refuseStrict, revokeToken, setLabelled } from '../../projects/tokens.ts';
import type { Handlers } from './handler.ts';

export const tokenHandlers = {
  async read_own_token(_, { store, grant, view }) {
    const strict = view.name === 'strict';
    const firstTry: Safe[] = [];
    for (const { id, slug } of strict ? await listProjects(store.db, grant.within) : [])
      if ((await view.of(id)) === 'labelled') firstTry.push(identifier(slug));
    return {
      scopes: grant.scopes,
      strict: strict || undefined,
      firstTry: firstTry.length > 0 ? firstTry : undefined,
    };
  },

  async list_tokens(_, { store, grant, lastUse }) {
    await lastUse.save();
    return { tokens: await listTokens(store.db, grant.within) };
  },

  async create_token(
    { scopes, project, projects, name = null, strict, agent, labelled },
    { store: { db }, grant },
  ) {
    if (labelled) refuseStrict(grant, 'make a labelled token');
    if (labelled && (strict || agent))
      throw new Problem('bad_request', 'A token is either strict or labelled. Pass only one.');
    // A token that is bound to projects makes only tokens that are bound to them too, and a strict one only strict ones.
    const ids: number[] = [];
    for (const slug of new Set([...(project ? [project] : []), ...(projects ?? [])]))
      ids.push((await getProject(db, slug, grant.within)).id);
    const within = ids.length > 0 ? ids : grant.within;
    const always = strict || (grant.strict && !grant.agent);
    const marks = {
      strict: always || agent || grant.strict,
      agent: !always && (agent || grant.agent),
      labelled: labelled === true,
    };
    return createToken(db, { scopes, within, ...marks }, name);
  },

  async update_token({ id, labelled }, { store, grant }) {
    if (labelled) refuseStrict(grant, 'make a token labelled');
    await setLabelled(store.db, id, grant.within, labelled);
  },

  async revoke_token({ id }, { store, grant }) {
    await revokeToken(store.db, id, grant.within);
  },
} satisfies Handlers;
