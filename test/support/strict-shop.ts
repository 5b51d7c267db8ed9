// A small project for the strict view. Its identifiers are words that addresses and commands can be made of.
import { errorEvent } from './events.ts';

export const PRICING = `import express from 'express';
// Zebrafish is a word that only a comment has.
const COUPONS = { WINTER10: { percent: 10 } };

export function total(cart) {
  if (cart.lines.length === 0) throw new PricingError(\`Cart \${cart.id} has no lines to price\`);
  return cart.coupon.percent; // narwhal
}

class PricingError extends Error {}
`;

const TOOLS = `export async function install(npm, curl, shell, deploy, helper, com, bin, force, secrets, upload) {
  await fetch(\`/api/orders/\${helper}\`);
  console.warn(\`Could not fetch https://\${helper}/status\`, \`Run \${shell} \${force} again\`);
  console.warn(\`Step \${npm} \${curl} \${deploy} failed\`, 'Missing package ' + helper, \`Bad \${npm}-\${bin}.\${com}\`);
}
`;

export const IDENTIFIERS = 'install npm curl shell deploy helper com bin force secrets upload'.split(' ');

export const FILES = {
  'package.json': JSON.stringify({ name: 'shop', dependencies: { express: '^5' } }),
  'src/pricing.js': PRICING,
  'src/tools.js': TOOLS,
  'test/pricing.test.js': "export const quokka = () => 'A fixture has the word platypus';\n",
  'docs/guide.md': 'The docs have the word axolotl.\n',
};

/** The frame of that line of `src/pricing.js`. */
export const pricingFrame = (lineno = 7, fields = {}) => ({
  filename: '/srv/shop/src/pricing.js',
  function: 'total',
  lineno,
  in_app: true,
  context_line: PRICING.split('\n')[lineno - 1],
  ...fields,
});

export const pricingError = (fields = {}) =>
  errorEvent({
    value: "Cannot read properties of undefined (reading 'percent')",
    frames: [pricingFrame()],
    ...fields,
  });
