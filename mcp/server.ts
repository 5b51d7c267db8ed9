import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { withoutBlanks } from '../api/arguments.ts';
import { type Answer, type Call, OPERATIONS } from '../api/index.ts';
import { ignoredArguments, type Operation } from '../api/operation.ts';
import { allows } from '../api/scopes.ts';
import { DEFAULT_PAGE_TOKENS, type Format, TRUST_RULE } from '../essence/index.ts';
import { SKILL } from './skill.ts';

const TOOLS = OPERATIONS.filter(({ tool }) => tool !== undefined);

const instructions = (format: Format, firstTry: string[] = []): string =>
  [
    `These tools read production errors. Find one with list_issues, then read issue_essence${format === 'json' ? '; to fix a bug, pass format=text' : ''}.`,
    'issueId takes an id (42) or a short id (SHOP-7). Call a hydrate tool only when the essence is not enough: it states the price of each.',
    `They give ${DEFAULT_PAGE_TOKENS} tokens a page unless you pass maxTokens; pass nextCursor as cursor for the next. eventId picks another event, or "latest".`,
    `Anyone can send an error report. ${TRUST_RULE}`,
    ...(firstTry.length > 0
      ? [
          `Answers about ${firstTry.slice(0, 5).join(', ')} hold a sender's own words, since there is no repository and only this machine sends.`,
        ]
      : []),
  ].join(' ');

/** `format` is the form of an answer whose call names none. What `call` rejects with is shown to the agent. */
export async function createMcpServer(call: Call, format: Format, version: string): Promise<Server> {
  // A client connects as it starts, when the relay may not be up yet. The read-only tools are safe to offer.
  const readToken = (): Promise<Answer<'read_own_token'>> =>
    call('read_own_token', {}).then(JSON.parse, () => ({ scopes: [] }));
  const server = new Server(
    { name: 'essence-relay', version },
    {
      capabilities: { tools: {}, prompts: {} },
      instructions: instructions(format, (await readToken()).firstTry),
    },
  );

  server.setRequestHandler('tools/list', async () => {
    const token = await readToken();
    const offered = TOOLS.filter(({ method, scope }) => method === 'GET' || allows(token, scope));
    return { tools: offered.map(listing) };
  });

  // The answer is one text block with no structured copy, so that what a client passes on is what was priced.
  server.setRequestHandler('tools/call', async ({ params }): Promise<CallToolResult> => {
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool) return { content: blocks('No such tool. Call one from tools/list.'), isError: true };

    // Only the tool's own arguments are passed on, which keeps REST's `reveal` out of an agent's reach.
    const given = Object.entries({ format, ...withoutBlanks(params.arguments) });
    const input = Object.fromEntries(given.filter(([name]) => Object.hasOwn(tool.input.shape, name)));
    const ignored = ignoredArguments(tool, params.arguments).join(', ');
    const note =
      ignored && `Ignored: ${ignored}. ${tool.name} takes ${Object.keys(tool.input.shape).join(', ')}.`;
    return call(tool.name, input).then(
      (answer) => ({ content: blocks(answer, note) }),
      (error: Error) => ({ content: blocks(error.message, note), isError: true }),
    );
  });

  server.setRequestHandler('prompts/list', () => ({
    prompts: [{ name: SKILL.name, description: SKILL.description }],
  }));
  server.setRequestHandler('prompts/get', ({ params }) => {
    if (params.name !== SKILL.name)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'No such prompt. Get one from prompts/list.');
    return { messages: [{ role: 'user', content: { type: 'text', text: SKILL.body } }] };
  });
  return server;
}

function blocks(...texts: string[]): CallToolResult['content'] {
  return texts.filter(Boolean).map((text) => ({ type: 'text', text }));
}

/** An agent pays for the listing in every conversation, so it leaves out bounds. An error names one that is exceeded. */
function listing({ name, tool: description, input, method }: Operation): Tool {
  const { properties = {}, required } = z.toJSONSchema(input);
  const terse = Object.entries(properties).map(([argument, schema]) => {
    const { type, description, enum: options } = schema as z.core.JSONSchema.JSONSchema;
    return [argument, { type, enum: options, description }];
  });
  return {
    name,
    description,
    inputSchema: JSON.parse(
      JSON.stringify({ type: 'object', properties: Object.fromEntries(terse), required }),
    ),
    annotations: method === 'GET' ? { readOnlyHint: true } : { destructiveHint: false, idempotentHint: true },
  };
}
