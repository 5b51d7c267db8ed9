import { type OperationNodeSource, PrimitiveValueListNode, ValuesNode } from 'kysely';

/** `values (?, ?), (?, ?)` for raw SQL. `sql.join` builds several objects for each value, which shows in a large batch. */
export function rowList(rows: unknown[][]): OperationNodeSource {
  return { toOperationNode: () => ValuesNode.create(rows.map(PrimitiveValueListNode.create)) };
}
