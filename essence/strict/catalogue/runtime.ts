/** What one runtime, driver or framework has to say. All but `messages` are lists with white space between. */
export interface Runtime {
  /**
   * One template on each line. Its holes are `{}` for one value, `{place}` for a package, host, path or command,
   * `{message}` for another message, `{route}` for a request's path, `{n}` for a number, `{name}` for a name of the
   * SQL schema and `{selector}` for an element. A message is cut before its remedy, with `{advice}`.
   */
  messages?: string;
  /** Of exceptions. A `~` stands for a space. */
  types?: string;
  /** Built-in classes, functions and properties. */
  names?: string;
  /** The folders that its frames are in. */
  packages?: string;
}
