export const SCOPES = ['read', 'triage', 'upload', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

export function allows({ scopes }: { scopes: Scope[] }, scope: Scope | 'any'): boolean {
  return scope === 'any' || scopes.includes(scope) || scopes.includes('admin');
}

/** With it, the stdio bridge asks REST to treat a token as `/mcp` does. The value `read-only` also drops its other scopes. */
export const AGENT_HEADER = 'essence-agent';
