export const SCOPES = ['read', 'triage', 'upload', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

export function allows({ scopes }: { scopes: Scope[] }, scope: Scope | 'any'): boolean {
  return scope === 'any' || scopes.includes(scope) || scopes.includes('admin');
}
