import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { createMcpServer } from './server.ts';

/** Answers one POST of Streamable HTTP, in the protocol revision that it speaks. */
export async function answerRequest(
  request: Request,
  parsedBody: unknown,
  ...server: Parameters<typeof createMcpServer>
): Promise<Response> {
  if (!(await isLegacyRequest(request, parsedBody)))
    return createMcpHandler(() => createMcpServer(...server), { legacy: 'reject' }).fetch(request, {
      parsedBody,
    });

  // The handler above would serve revisions before 2026 too, but as event streams, and programs rely on plain JSON.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await (await createMcpServer(...server)).connect(transport);
  return transport.handleRequest(request, { parsedBody });
}
