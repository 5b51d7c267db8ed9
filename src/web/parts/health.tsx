// The checks of `doctor`.
import type { Answer } from '../../../api/index.ts';
import { Card } from './card.tsx';

type Checks = Answer<'read_health'>['checks'];

const failed = (checks: Checks): Checks => checks.filter(({ ok }) => !ok);

/** Those that pass fold away. */
export function Health({ checks }: { checks: Checks }) {
  const passed = checks.filter(({ ok }) => ok);
  return (
    <Card id="health" title="Health" aside={<HealthLabel checks={checks} />}>
      <CheckList checks={failed(checks)} />
      <details class="fold">
        <summary>Passed: {passed.map(({ name }) => name).join(', ')}</summary>
        <CheckList checks={passed} />
      </details>
    </Card>
  );
}

export function HealthLabel({ checks }: { checks: Checks }) {
  const names = failed(checks).map(({ name }) => name);
  if (names.length === 0) return <span class="chip trusted">All checks pass</span>;
  return <span class="chip trouble">Failing: {names.join(', ')}</span>;
}

function CheckList({ checks }: { checks: Checks }) {
  return (
    <ul class="leads checks">
      {checks.map(({ name, ok, message, remedy }) => (
        <li>
          <span class={ok ? 'chip trusted' : 'chip trouble'}>{name}</span>
          <p>
            {withCode(message)}
            {remedy && <small>{withCode(remedy)}</small>}
          </p>
        </li>
      ))}
    </ul>
  );
}

const withCode = (text: string) =>
  text.split('`').map((part, index) => (index % 2 ? <code>{part}</code> : part));
