import type { z } from 'zod';
import { withoutBlanks } from './arguments.ts';
import type { Scope } from './scopes.ts';

/** One thing that a token can do. REST, OpenAPI, MCP and the command line are all made from these. */
export interface Operation {
  name: string;
  summary: string;
  scope: Scope | 'any';
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Each `:name` in it is an argument. The rest go in the query of a GET, and in the body of any other method. */
  path: string;
  input: z.ZodObject;
  /** Left out where the answer is an empty 204. */
  answer?: z.ZodType;
  /** Answers 201. */
  creates?: true;
  /** Its description as an MCP tool. One without it is no tool. */
  tool?: string;
  /** Over REST, an admin may add `reveal=true` to read quarantined text. */
  reveals?: true;
  /** Its answer has an ETag. */
  cacheable?: true;
  /** Its answer holds only what admins set and the relay counts. Every string of any other has to be `Safe`. */
  unscreened?: true;
}

export function defineOperation<const T extends Operation>(operation: T): T {
  return operation;
}

/** Each `:name` of the path, with the argument that it carries. An issue's `:id` is what tools call `issueId`. */
export function pathArguments({ path, input }: Operation): [parameter: string, argument: string][] {
  return (path.match(/(?<=:)\w+/g) ?? []).map((name) => [name, name in input.shape ? name : 'issueId']);
}

/** A strict input is taken as it is, since null may mean "clear this" there. Any other drops blank arguments. */
export function parseInput({ input }: Operation, given: unknown): Record<string, unknown> {
  return input.parse(input.def.catchall ? given : withoutBlanks(given));
}

/** The names in `given` that the operation does not know, for a line or a header. Free text is never repeated. */
export function ignoredArguments({ input }: Operation, given: unknown): string[] {
  return Object.keys(withoutBlanks(given))
    .filter((name) => !Object.hasOwn(input.shape, name))
    .slice(0, 10)
    .map((name) => (/^[\w.-]{1,32}$/.test(name) ? name : '(not a name)'));
}
