// The yardstick: a Fastify route that decompresses an envelope, parses its JSON, and keeps nothing.
import { gunzipSync } from 'node:zlib';
import fastify from 'fastify';

const app = fastify();
app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
app.post('/api/:id/envelope/', ({ body }) => {
  const [header] = gunzipSync(body)
    .toString()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { id: header.event_id };
});
console.log(await app.listen({ port: 0, host: '127.0.0.1' }));
