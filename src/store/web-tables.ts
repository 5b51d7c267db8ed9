/** A token that a browser's session or an invitation stands for, encrypted under the secret that they hold. */
interface SealedTokens {
  /** Of the secret. */
  hash: string;
  kind: 'session' | 'invitation';
  /** Null for ESSENCE_ADMIN_TOKEN, which has no row. */
  token_id: number | null;
  sealed: string;
  expires_at: number;
}

export interface WebTables {
  sealed_tokens: SealedTokens;
}
