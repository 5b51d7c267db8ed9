import { hash } from 'node:crypto';
import { type Loose, name } from './loose.ts';

/** What a user is known by, where they are not known only by their address. */
export function userKeyOf({ id, email, username }: Loose = {}): string | null {
  return name(id) ?? name(email)?.toLowerCase() ?? name(username);
}

/** What stands for a user once their data is stored. */
export function hashUser(salt: string, key: string): string {
  return hash('sha256', salt + key, 'base64url').slice(0, 16);
}
