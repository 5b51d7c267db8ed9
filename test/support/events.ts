import { randomUUID } from 'node:crypto';

export const newId = () => randomUUID().replaceAll('-', '');

/** An envelope of `[type, payload, headers?]` items. A payload that is not a Buffer is written as JSON. */
export function envelopeOf(headers, ...items) {
  const parts = items.flatMap(([type, payload, itemHeaders]) => {
    const bytes = Buffer.isBuffer(payload) ? payload : Buffer.from(JSON.stringify(payload));
    return [Buffer.from(`\n${JSON.stringify({ type, length: bytes.length, ...itemHeaders })}\n`), bytes];
  });
  return Buffer.concat([Buffer.from(JSON.stringify(headers)), ...parts]);
}

/** An app's frame as the Node SDK sends it. */
export function frame(file, name, lineno, line = `${name}();`, fields = {}) {
  return {
    filename: `/srv/shop/${file}`,
    function: name,
    lineno,
    colno: 3,
    in_app: true,
    pre_context: ['', `function ${name}() {`],
    context_line: `  ${line}`,
    post_context: ['}', ''],
    ...fields,
  };
}

export const CHECKOUT_STACK = [
  frame('src/routes/cart.js', 'checkout', 12, 'return total(cart);'),
  frame('src/pricing.js', 'total', 31, 'return cart.lines.length;'),
];

/** An error event. `type`, `value` and `frames` (outermost first) describe its exception. */
export function errorEvent({
  type = 'TypeError',
  value = 'cart has no lines',
  frames = CHECKOUT_STACK,
  ...fields
} = {}) {
  return {
    event_id: newId(),
    timestamp: Date.now() / 1000,
    platform: 'node',
    exception: { values: [{ type, value, stacktrace: { frames } }] },
    ...fields,
  };
}
