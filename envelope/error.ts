/** A request that Sentry would refuse: `status` and `message` are its answer, and `reason` says why. */
export class EnvelopeError extends Error {
  override readonly name = 'EnvelopeError';

  constructor(
    readonly status: 400 | 401 | 403 | 408 | 413 | 415 | 429,
    message: string,
    readonly reason?: string,
  ) {
    super(message);
  }
}

export const tooLarge = (what: string, limit: number): EnvelopeError =>
  new EnvelopeError(413, 'request too large', `${what} is over the limit of ${limit} bytes`);
