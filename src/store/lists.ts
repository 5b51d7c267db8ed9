// Lists of parameters for raw SQL. `sql.join` builds several objects for each value, which shows in a batch of thousands.
import { type OperationNodeSource, PrimitiveValueListNode, ValuesNode } from 'kysely';

/** `(?, ?, ?)` */
export function valueList(values: unknown[]): OperationNodeSource {
  return { toOperationNode: () => PrimitiveValueListNode.create(values) };
}

/** `values (?, ?), (?, ?)` */
export function rowList(rows: unknown[][]): OperationNodeSource {
  return { toOperationNode: () => ValuesNode.create(rows.map(PrimitiveValueListNode.create)) };
}
