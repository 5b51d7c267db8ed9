const STATUS_OF = {
  bad_request: 400,
  stale_cursor: 400,
  unknown_schema_version: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  unavailable: 503,
} as const;

/** Something that the user can put right. Its message says how, and never quotes an event. */
export class Problem extends Error {
  override readonly name = 'Problem';
  readonly status: number;

  constructor(
    readonly code: keyof typeof STATUS_OF,
    message: string,
  ) {
    super(message);
    this.status = STATUS_OF[code];
  }
}
