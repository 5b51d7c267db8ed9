// Forms that come back as they were typed when the relay refuses them.
import { type ComponentChildren, createContext, type InputHTMLAttributes } from 'preact';
import { useContext } from 'preact/hooks';
import { z } from 'zod';
import type { Typed } from '../visit.ts';
import { useViewer } from './layout.tsx';

/** A browser sends a checkbox only when it is ticked. */
export const ticked = z
  .string()
  .optional()
  .transform((value) => value !== undefined);

/** A field that several controls share: a browser sends none, one or a list. */
export const several = z
  .union([z.string(), z.array(z.string())])
  .default([])
  .transform((value) => [value].flat());

const TypedContext = createContext<Typed | undefined>(undefined);

interface FormProps {
  action: string;
  id?: string;
  class?: string;
  children: ComponentChildren;
}

export function Form({ action, id, class: look = 'form', children }: FormProps) {
  const { to, here, formId, receipt } = useViewer();
  const typed = receipt.unsaved?.action === action ? receipt.unsaved.typed : undefined;
  return (
    <form id={id} class={look} method="post" action={to(action)} autocomplete="off">
      <TypedContext.Provider value={typed}>{children}</TypedContext.Provider>
      <input type="hidden" name="fromPage" value={here} />
      <input type="hidden" name="fromForm" value={action} />
      <input type="hidden" name="formId" value={formId} />
    </form>
  );
}

/** A form that is one button. */
export function Action({ action, label, children }: Omit<FormProps, 'id' | 'class'> & { label?: string }) {
  return (
    <Form action={action} class="action">
      <button type="submit" class="button" aria-label={label}>
        {children}
      </button>
    </Form>
  );
}

interface Control {
  name: string;
  label: string;
  hint?: ComponentChildren;
}

interface FieldProps extends Control, Pick<InputHTMLAttributes, 'placeholder' | 'required' | 'maxLength'> {
  value?: string | null;
  /** Hidden as it is typed, and not shown again once it is saved. */
  secret?: boolean;
}

export function Field({ name, label, hint, value, secret, ...attributes }: FieldProps) {
  const hidden = secret && { type: 'password', autocomplete: 'new-password' };
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        <input
          name={name}
          value={useTyped(name) ?? value ?? ''}
          spellcheck={false}
          {...hidden}
          {...attributes}
        />
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

/** What the form knew when it was first shown. It stays the same for as long as the form is not saved. */
export function Remembered({ name, value }: { name: string; value: string }) {
  return <input type="hidden" name={name} value={useTyped(name) ?? value} />;
}

export function useTyped(name: string): string | undefined {
  return useContext(TypedContext)?.[name]?.toString();
}

export function Choice({ name, label, options, value }: Control & { options: object; value?: string }) {
  const chosen = useTyped(name) ?? value;
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        <select name={name}>
          {Object.entries(options).map(([option, words]) => (
            <option value={option} selected={option === chosen}>
              {words}
            </option>
          ))}
        </select>
      </label>
    </div>
  );
}

export function Check({
  name,
  label,
  hint,
  value = 'on',
  checked,
}: Control & { value?: string; checked?: boolean }) {
  const typed = useContext(TypedContext);
  return (
    <label class="check">
      <input
        type="checkbox"
        name={name}
        value={value}
        checked={typed ? [typed[name]].flat().includes(value) : checked}
      />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function Submit({ children }: { children: ComponentChildren }) {
  return (
    <button type="submit" class="button primary">
      {children}
    </button>
  );
}
