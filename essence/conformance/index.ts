import { z } from 'zod';
import { essenceSchema } from '../model/schema.ts';
import { SCHEMA_VERSION } from '../model/terms.ts';
import { CHECKLIST, type Fault } from './checklist.ts';
import { extend } from './fields.ts';

export interface Violation {
  /** The number of the checklist's item. */
  item: number;
  rule: (typeof CHECKLIST)[number]['name'];
  /** A path such as `frames[0].context`. */
  field: string;
  message: string;
}

/** The ceiling is an item of its own, and a document that is over it can still be checked for the rest. */
const shape = essenceSchema.extend({ estimatedTokens: z.int().min(0) });

/** Where a parsed JSON value breaks the checklist. None when it is a conforming essence. */
export function checkEssence(document: unknown): Violation[] {
  const version = (document as { schemaVersion?: unknown } | null)?.schemaVersion;
  if (version !== SCHEMA_VERSION) {
    const fault = version === undefined ? 'is missing' : 'is not known';
    return [violation('version', ['schemaVersion', `${fault}. Known versions: ${SCHEMA_VERSION}`])];
  }

  const { data, error } = shape.safeParse(document, { reportInput: true });
  if (error) return error.issues.flatMap(shapeFaults).map((fault) => violation('shape', fault));
  return CHECKLIST.flatMap((item) =>
    'faults' in item ? item.faults(data).map((fault) => violation(item.name, fault)) : [],
  );
}

function violation(rule: Violation['rule'], [field, message]: Fault): Violation {
  return { item: CHECKLIST.findIndex(({ name }) => name === rule) + 1, rule, field, message };
}

function shapeFaults(issue: z.core.$ZodIssue): Fault[] {
  const path = issue.path.reduce(extend, '');
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => [extend(path, key), `is not a field of version ${SCHEMA_VERSION}`]);
  if (issue.input === undefined) return [[path, 'is missing']];
  if (issue.code === 'invalid_format' && issue.format === 'datetime')
    return [[path, 'must be a UTC time such as 2026-03-09T14:05:00Z']];
  return [[path, `is wrong: ${issue.message.replace(/^[^:]+: /, '')}`]];
}
