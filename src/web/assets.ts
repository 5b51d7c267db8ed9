import { readFile } from 'node:fs/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { digest } from '../store/blob.ts';

const TYPES = new Map([
  ['style.css', 'text/css'],
  ['page.js', 'text/javascript'],
  ['icon.svg', 'image/svg+xml'],
]);

export async function sendAsset({ params, headers }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
  const { name } = params as { name: string };
  const type = TYPES.get(name);
  if (!type) return reply.callNotFound();
  const body = await readFile(new URL(`assets/${name}`, import.meta.url));
  const etag = `"${digest(body)}"`;
  reply.headers({ etag, 'cache-control': 'no-cache' });
  if (headers['if-none-match']?.includes(etag)) return reply.code(304).send();
  return reply.type(`${type}; charset=utf-8`).send(body);
}
