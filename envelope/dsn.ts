export interface Dsn {
  publicKey: string;
  projectId: string;
  /** The origin and any path prefix: what stands before `/api`. */
  baseUrl: string;
}

/** Reads a DSN, or gives null. Unlike the SDKs' own parser, this one never writes to the console. */
export function parseDsn(text: string): Dsn | null {
  const url = URL.parse(text);
  const [, prefix, projectId] = (url && /^(.*)\/(\d{1,16})\/?$/.exec(url.pathname)) ?? [];
  if (!url || !projectId || !/^https?:$/.test(url.protocol) || !/^\w{1,64}$/.test(url.username)) return null;
  return { publicKey: url.username, projectId, baseUrl: `${url.origin}${prefix}` };
}

export function formatDsn({ publicKey, projectId, baseUrl }: Dsn): string {
  return `${baseUrl.replace('://', `://${publicKey}@`)}/${projectId}`;
}
