// Preact's types bring in the DOM's, whose `fetch` refuses some bytes that Node's takes. This gives them back.
declare function fetch(
  url: string | URL,
  init: Omit<RequestInit, 'body'> & { body: string | Uint8Array },
): Promise<Response>;
