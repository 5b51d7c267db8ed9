// Forms that come back as they were typed when the relay refuses them.
import { type ComponentChildren, createContext, type InputHTMLAttributes } from 'preact';
import { useContext } from 'preact/hooks';
import { z } from 'zod';
import { type Typed, useViewer } from './layout.tsx';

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
  class?: string;
  children: ComponentChildren;
}

export function Form({ action, class: look = 'form', children }: FormProps) {
  const { to, refused } = useViewer();
  return (
    <form class={look} method="post" action={to(action)} autocomplete="off">
      <TypedContext.Provider value={refused(action)}>{children}</TypedContext.Provider>
    </form>
  );
}

/** A form that is one button. */
export function Action({ action, label, children }: Omit<FormProps, 'class'> & { label?: string }) {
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
  /** Hidden as it is typed, and never sent back. */
  secret?: boolean;
}

export function Field({ name, label, hint, value, secret, ...attributes }: FieldProps) {
  const typed = useContext(TypedContext);
  const content = secret
    ? { type: 'password', autocomplete: 'new-password' }
    : { value: String(typed?.[name] ?? value ?? '') };
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        <input name={name} spellcheck={false} {...content} {...attributes} />
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

export function Choice({ name, label, options, value }: Control & { options: object; value?: string }) {
  const chosen = useContext(TypedContext)?.[name] ?? value;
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
