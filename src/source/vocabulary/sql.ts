// The names of a schema, as databases put them in their messages.

export const IS_SQL =
  /^\s*(?:select\s[\s\S]*\sfrom|insert\s+(?:or\s+\w+\s+)?into|update\s+\S+\s+set|delete\s+from|(?:create|alter)\s+(?:unique\s+)?(?:table|index))\s/i;

const TABLE = /create\s+table\s+(?:if\s+not\s+exists\s+)?(?:\w+\.)?["`]?(\w+)["`]?\s*(\([^;]*)/gi;
const COLUMN = /[(,]\s*["`]?([a-z_]\w*)["`]?\s+[a-z][^,]*/gi;
const NAMED =
  /\b(?:table|column|constraint|index|from|into|update|join)\s+(?:if\s+not\s+exists\s+)?["`]?([a-z_]\w*)/gi;

/** Its tables, columns and constraints, and what PostgreSQL calls the constraints that were given no name. */
export function schemaNames(sql: string): string[] {
  const bare = sql.replace(/'[^']*'/g, ' ');
  const names = Array.from(bare.matchAll(NAMED), ([, name = '']) => name);
  for (const [, table, body = ''] of bare.matchAll(TABLE)) {
    names.push(`${table}_pkey`);
    for (const [definition, column = ''] of body.matchAll(COLUMN)) {
      names.push(column, `${table}.${column}`);
      if (/\bunique\b/i.test(definition)) names.push(`${table}_${column}_key`);
      if (/\breferences\b/i.test(definition)) names.push(`${table}_${column}_fkey`);
      if (/\bcheck\b/i.test(definition)) names.push(`${table}_${column}_check`);
    }
  }
  return names;
}
