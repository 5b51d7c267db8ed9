// The names of a schema, as databases put them in their messages.

export const IS_SQL =
  /^\s*(?:select\s[\s\S]*\sfrom|insert\s+(?:or\s+\w+\s+)?into|update\s+\S+\s+set|delete\s+from|(?:create|alter)\s+(?:unique\s+)?(?:table|index))\s/i;

const TABLE = /create\s+table\s+(?:if\s+not\s+exists\s+)?(?:\w+\.)?["`]?(\w+)["`]?\s*(\([^;]*)/gi;
const COLUMN = /[(,]\s*["`]?([a-z_]\w*)["`]?\s+[a-z][^,]*/gi;

/** Its identifiers, each column behind its table, and what PostgreSQL calls the constraints that were given no name. */
export function sqlNames(sql: string): string[] {
  const names: string[] = sql.replace(/'[^']*'/g, ' ').match(/[A-Za-z_]\w*/g) ?? [];
  for (const [, table, body = ''] of sql.matchAll(TABLE)) {
    names.push(`${table}_pkey`);
    for (const [definition, column] of body.matchAll(COLUMN)) {
      names.push(`${table}.${column}`);
      if (/\bunique\b/i.test(definition)) names.push(`${table}_${column}_key`);
      if (/\breferences\b/i.test(definition)) names.push(`${table}_${column}_fkey`);
      if (/\bcheck\b/i.test(definition)) names.push(`${table}_${column}_check`);
    }
  }
  return names;
}
