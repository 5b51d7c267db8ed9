import { parseMoment } from '../../api/arguments.ts';
import type { Reader } from '../../mcp/reader.ts';
import type { Context } from '../context.ts';
import { getIssue } from '../issues/ids.ts';
import { readDetail, readEssence, readHydration, revealEssence } from '../issues/read/issue.ts';
import { listIssues } from '../issues/read/list.ts';
import { triage } from '../issues/triage.ts';
import { allows, type Grant, requireScope } from '../projects/tokens.ts';

/** The answers that REST and MCP share. Only REST can ask to `reveal`: nothing that a tool takes reaches it. */
export function createReader(context: Context, grant: Grant, reveal = false): Reader {
  const { db } = context.store;
  const find = (issueId: string) => getIssue(db, issueId, grant.projectId);
  if (reveal) requireScope(grant, 'admin');

  return {
    mayTriage: async () => allows(grant, 'triage'),

    async listIssues({ since, ...filter }) {
      requireScope(grant, 'read');
      const after = since === undefined ? undefined : parseMoment(since, Date.now());
      return JSON.stringify(await listIssues(db, { ...filter, since: after }, grant.projectId));
    },

    async essence(issueId, { format = 'json' }) {
      requireScope(grant, 'read');
      return (reveal ? revealEssence : readEssence)(context, await find(issueId), format);
    },

    async hydrate(issueId, part, { maxTokens, cursor, eventId, allProjects }) {
      requireScope(grant, 'read');
      const options = {
        maxTokens,
        cursor,
        eventId,
        reveal,
        allProjects: allProjects && grant.projectId === null,
      };
      return readHydration(context, await find(issueId), part, options);
    },

    async updateIssue(issueId, { status, pr }) {
      requireScope(grant, 'triage');
      const issue = await triage(context, await find(issueId), status, pr);
      const { hourly: _, environments: __, ...detail } = await readDetail(db, issue);
      const { issueId: id, shortId } = detail;
      // A token that may only triage learns nothing of the issue.
      return JSON.stringify(allows(grant, 'read') ? detail : { issueId: id, shortId, status });
    },
  };
}
