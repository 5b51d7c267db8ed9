// A batch has tens of thousands of values, and as one parameter each they cost more to send and parse than to store.
// So PostgreSQL is sent a long list as one array, and many rows as an array for each column.
import {
  type BinaryOperationNode,
  OperatorNode,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
  type ValuesNode,
} from 'kysely';

/** Fewer rows or values than this are sent as they are. */
const LEAST = 4;
/** The number by which PostgreSQL knows the type `bytea`. */
const BYTEA = 17;

export class ArrayCompiler extends PostgresQueryCompiler {
  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const { leftOperand, operator, rightOperand } = node;
    const isIn = OperatorNode.is(operator) && operator.operator === 'in';
    if (!isIn || !PrimitiveValueListNode.is(rightOperand) || rightOperand.values.length < LEAST) {
      super.visitBinaryOperation(node);
      return;
    }
    this.visitNode(leftOperand);
    this.append(' = any(');
    this.appendValue(rightOperand.values);
    this.append(')');
  }

  protected override visitValues(node: ValuesNode): void {
    const rows = node.values.filter(PrimitiveValueListNode.is);
    // An array gives its values a type, which a list in a `with` clause needs. A few large bodies are not worth copying.
    const fewBodies =
      rows.length < LEAST && rows.some(({ values }) => values.some((value) => value instanceof Uint8Array));
    if (fewBodies || rows.length < node.values.length) {
      super.visitValues(node);
      return;
    }
    this.append('select ');
    for (const index of rows[0]?.values.keys() ?? []) {
      if (index > 0) this.append(', ');
      this.appendColumn(rows.map(({ values }) => values[index]));
    }
  }

  /** Several calls of `unnest` in one `select` go through their arrays side by side. */
  private appendColumn(values: unknown[]): void {
    const known = values.find((value) => value !== null);
    if (known === undefined) {
      this.append('null');
      return;
    }
    const isBytes = known instanceof Uint8Array;
    this.append('unnest(');
    this.appendValue(isBytes ? binaryArray(values as (Uint8Array | null)[]) : values);
    this.append(`::${isBytes ? 'bytea' : typeof known === 'number' ? 'bigint' : 'text'}[])`);
  }
}

/** As `array_recv` reads it. The driver would write each element as hex, at twice its size. */
function binaryArray(values: (Uint8Array | null)[]): Buffer {
  const [dimensions, hasNulls, firstIndex] = [1, Number(values.includes(null)), 1];
  const array = Buffer.allocUnsafe(values.reduce((sum, value) => sum + 4 + (value?.length ?? 0), 20));
  let at = 0;
  for (const field of [dimensions, hasNulls, BYTEA, values.length, firstIndex])
    at = array.writeInt32BE(field, at);
  for (const value of values) {
    at = array.writeInt32BE(value?.length ?? -1, at);
    array.set(value ?? [], at);
    at += value?.length ?? 0;
  }
  return array;
}
