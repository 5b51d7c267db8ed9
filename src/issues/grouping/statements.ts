// Decides which known statement of a family an event failed at, if any.
import { digest } from '../../store/blob.ts';
import type { Statement } from './identity.ts';

/** A statement as some event showed it. Its message is kept as short hashes of the words. */
export interface KnownStatement extends Statement {
  /** The same in all forms of one statement. */
  statementId: string;
}

const MOST_WORDS = 40;

export function withHashedWords(statement: Statement): Statement {
  const words = statement.message.split(' ');
  const kept = [...words.slice(0, MOST_WORDS), words.slice(MOST_WORDS).join(' ')];
  return { ...statement, message: kept.map((word) => digest(word).slice(0, 5)).join(' ') };
}

/** What joins an event to a known statement from another build, the strongest first. */
const EVIDENCE: ((seen: Statement, known: Statement) => boolean)[] = [
  (seen, known) => seen.source !== null && seen.source === known.source && seen.message === known.message,
  (seen, known) => seen.source !== null && seen.source === known.source,
  // With no release to say that the code changed, two different source lines are two statements.
  (seen, known) =>
    seen.message === known.message && !(bothHaveSource(seen, known) && (seen.build ?? known.build) === null),
  // A message that names a user or a key differs in that word.
  (seen, known) =>
    seen.line !== null &&
    seen.position === known.position &&
    !bothHaveSource(seen, known) &&
    differInOneWord(seen.message, known.message),
];

/** Within a build the position decides. Across builds the evidence does, and then the nearest line. */
export function findStatement<S extends KnownStatement>(seen: Statement, forms: S[]): S | undefined {
  const sameBuild = forms.filter(({ build }) => build === seen.build);
  const samePosition = sameBuild.find(
    ({ position, offset }) =>
      position === seen.position && (!offset || !seen.offset || offset === seen.offset),
  );
  if (samePosition) return samePosition;

  // Events without a release may come from any build, so their positions rule nothing out.
  const comparable = seen.build === null ? [] : sameBuild.filter(({ line }) => !line === !seen.line);
  const elsewhere = new Set(comparable.map(({ statementId }) => statementId));
  const candidates = forms.filter(({ statementId }) => !elsewhere.has(statementId));
  const distance = ({ line }: Statement): number => Math.abs((line ?? 0) - (seen.line ?? 0));
  for (const joins of EVIDENCE) {
    const [nearest] = candidates
      .filter((known) => joins(seen, known))
      .sort((a, b) => distance(a) - distance(b));
    if (nearest) return nearest;
  }
  return undefined;
}

function bothHaveSource(one: Statement, other: Statement): boolean {
  return one.source !== null && other.source !== null;
}

function differInOneWord(one: string, other: string): boolean {
  const [words, others] = [one.split(' '), other.split(' ')];
  return words.length === others.length && words.filter((word, index) => word !== others[index]).length <= 1;
}
