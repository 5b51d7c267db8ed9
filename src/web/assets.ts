import { fileURLToPath } from 'node:url';
import type { FastifyReply, FastifyRequest } from 'fastify';

const root = fileURLToPath(new URL('assets', import.meta.url));

export async function sendAsset({ raw, params }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
  // Loaded on first use. The plugin around it would add 8 MB to every relay, and many never serve a page.
  const { send } = await import('@fastify/send');
  const { statusCode, headers, stream } = await send(
    raw,
    encodeURIComponent((params as { name: string }).name),
    { root, index: false },
  );
  return statusCode < 400 ? reply.code(statusCode).headers(headers).send(stream) : reply.callNotFound();
}
