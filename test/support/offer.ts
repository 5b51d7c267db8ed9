// Everything that a program may rely on, as a list of short statements. One that disappears is a broken promise.
import * as envelope from '../../envelope/index.ts';
import * as essence from '../../essence/index.ts';
import { cli } from './relay.ts';

/** For NODE_OPTIONS. It prints each route as it is added, since the OpenAPI document leaves some out. */
export const PRINT_ROUTES = `--import=data:text/javascript,${encodeURIComponent(`
  import { subscribe } from 'node:diagnostics_channel';
  subscribe('fastify.initialization', ({ fastify }) =>
    fastify.addHook('onRoute', ({ method, url }) => [method].flat().forEach((one) => console.log('route', one, url))));`)}`;

/** A JSON Schema's fields, types and choices. An input also promises what may be left out, and an answer what may not. */
function fields(name, schema, side) {
  if (!schema) return [];
  const required = (field) => schema.required?.includes(field) === true;
  return [
    ...[schema.type ?? []].flat().map((type) => `${name} is ${type}`),
    ...(schema.enum ?? []).map((choice) => `${name} may be ${choice}`),
    ...(schema.anyOf ?? []).flatMap((option) => fields(name, option, side)),
    ...fields(`${name}[]`, schema.items, side),
    ...Object.entries(schema.properties ?? {}).flatMap(([field, inner]) => [
      ...(side === 'input' && !required(field) ? [`${name}.${field} may be left out`] : []),
      ...(side === 'answer' && required(field) ? [`${name}.${field} is always there`] : []),
      ...fields(`${name}.${field}`, inner, side),
    ]),
  ];
}

function described({ paths }) {
  const json = (body) => body?.content?.['application/json']?.schema;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], requestBody, responses }]) => {
      const route = `${method.toUpperCase()} ${path}`;
      return [
        ...parameters.flatMap(({ name, in: place, required, schema }) => [
          `${route} ${place}.${name}${required ? '' : ' may be left out'}`,
          ...fields(`${route} ${place}.${name}`, schema, 'input'),
        ]),
        ...fields(`${route} body`, json(requestBody), 'input'),
        ...Object.entries(responses).flatMap(([status, body]) =>
          fields(`${route} ${status}`, json(body), 'answer'),
        ),
      ];
    }),
  );
}

async function commands(words = []) {
  const [options, subcommands = ''] = (await cli([...words, '--help'])).stdout.split('Commands:');
  const name = ['command', ...words].join(' ');
  const flags = options.match(/(?<=^ {2}|, )--?[\w-]+|(?<=env:\s+)\w+/gm) ?? [];
  const nested = (subcommands.match(/(?<=^ {2})(?!help)[a-z-]+/gm) ?? []).map((word) =>
    commands([...words, word]),
  );
  return [name, ...flags.map((flag) => `${name} ${flag}`), ...(await Promise.all(nested)).flat()];
}

/** Only what the docs show is promised. */
const EXPORTS = {
  envelope: ['parseEnvelope'],
  essence: ['applyTrustPolicy', 'essenceSchema', 'estimateTokens', 'checkEssence'],
};

/** `relay` must have been started with `PRINT_ROUTES`, and `tools` listed for an admin. */
export async function readOffer(relay, tools) {
  const libraries = { envelope, essence };
  const statements = [
    ...relay.output.stdout.match(/^route .*$/gm),
    ...described(await relay.get('/openapi.json')),
    ...tools.flatMap(({ name, inputSchema }) => fields(`tool ${name}`, inputSchema, 'input')),
    ...(await commands()),
    ...Object.entries(EXPORTS).flatMap(([path, names]) =>
      names.filter((name) => name in libraries[path]).map((name) => `export ./${path} ${name}`),
    ),
  ];
  return [...new Set(statements)].sort();
}
