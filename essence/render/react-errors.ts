// React's production build replaces each error's message with a number. These are the ones that apps meet.

const MEANINGS = {
  31: 'an object was rendered as a child',
  62: 'the style prop is not an object',
  130: 'invalid element type, often a wrong import',
  137: 'a void element was given children',
  143: 'a single child element was expected',
  152: 'render returned nothing',
  185: 'update loop, maximum depth exceeded',
  188: 'node of an unmounted component',
  200: 'the target container is not a DOM element',
  299: 'the target container is not a DOM element',
  300: 'fewer hooks rendered than before',
  301: 'too many re-renders',
  306: 'a lazy import resolved to no component',
  310: 'more hooks rendered than before',
  311: 'hooks were called in another order',
  321: 'invalid hook call',
  327: 'a render began inside another',
  418: "hydration failed, the server's HTML differs",
  419: 'the server could not finish a Suspense boundary',
  421: 'a Suspense boundary was updated before hydrating',
  422: 'hydration failed inside a Suspense boundary',
  423: 'hydration failed, the root was rendered again',
  425: "hydration failed, the server's text differs",
  426: 'a component suspended during synchronous input',
  482: 'an async component was rendered on the client',
} as const;

type Meaning = (typeof MEANINGS)[keyof typeof MEANINGS];

export function reactMeaning(message: string): Meaning | undefined {
  const [, number] = /\bminified react error #(\d+)/i.exec(message) ?? [];
  return (MEANINGS as Record<number, Meaning | undefined>)[Number(number)];
}
