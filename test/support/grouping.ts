import { findStatement, withHashedWords } from '../../src/issues/grouping/statements.ts';
import { receive } from './receive.ts';

/** The issue of each event in turn, numbered from 0. */
export function issuesOf(...events) {
  const families = new Map();
  let opened = 0;
  return events.map((event) => {
    const { family, statement } = receive(event).keys;
    const known = families.get(family) ?? [];
    const seen = statement && withHashedWords(statement);
    const statementId = (seen ? findStatement(seen, known) : known[0])?.statementId ?? opened++;
    families.set(family, [{ ...seen, statementId }, ...known]);
    return statementId;
  });
}
