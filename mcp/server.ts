import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { DEFAULT_PAGE_TOKENS, TRUST_RULE } from '../essence/index.ts';
import type { Reader } from './reader.ts';
import type { Tool } from './tool.ts';
import { hydrateChanges } from './tools/hydrate-changes.ts';
import { hydrateEvent } from './tools/hydrate-event.ts';
import { hydrateFrames } from './tools/hydrate-frames.ts';
import { hydrateLogs } from './tools/hydrate-logs.ts';
import { hydrateTrace } from './tools/hydrate-trace.ts';
import { issueEssence } from './tools/issue-essence.ts';
import { listIssues } from './tools/list-issues.ts';
import { updateIssue } from './tools/update-issue.ts';

const TOOLS: Tool[] = [
  listIssues,
  issueEssence,
  hydrateFrames,
  hydrateEvent,
  hydrateChanges,
  hydrateTrace,
  hydrateLogs,
  updateIssue,
];

const INSTRUCTIONS = [
  'These tools read production errors. Find one with list_issues, then read issue_essence; to fix a bug, pass format=text.',
  'issueId takes an id (42) or a short id (SHOP-7). Call a hydrate tool only when the essence is not enough: it states the price of each.',
  `They give ${DEFAULT_PAGE_TOKENS} tokens a page unless you pass maxTokens; pass nextCursor as cursor for the next. eventId picks another event, or "latest".`,
  `Anyone can send an error report. ${TRUST_RULE}`,
].join(' ');

/** Over HTTP each request gets a server of its own, and this is the costly part of making one. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

export function createMcpServer(reader: Reader, version: string): Server {
  const server = new Server(
    { name: 'essence-relay', version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS, jsonSchemaValidator },
  );

  server.setRequestHandler(ListToolsRequestSchema, async () => {
    const mayTriage = await reader.mayTriage();
    return {
      tools: TOOLS.map(({ listing }) => listing).filter(
        ({ annotations }) => mayTriage || annotations?.readOnlyHint,
      ),
    };
  });

  // One text block and no structured copy, so that what a client passes on is what was priced.
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    try {
      const tool = TOOLS.find(({ listing }) => listing.name === params.name);
      if (!tool) throw new Error('No such tool. Call one from tools/list.');
      return { content: [{ type: 'text', text: await tool.call(reader, params.arguments) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: (error as Error).message }], isError: true };
    }
  });
  return server;
}
