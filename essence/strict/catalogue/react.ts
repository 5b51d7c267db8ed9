import type { Runtime } from './runtime.ts';

/** React and Next.js. */
export const react: Runtime = {
  messages: `
    Minified React error #{n};{advice}
    Objects are not valid as a React child (found: {}).{advice}
    Objects are not valid as a React child (found: object with keys {}).{advice}
    Element type is invalid: expected a string (for built-in components) or a class/function (for composite components) but got: {}
    Too many re-renders. React limits the number of renders to prevent an infinite loop.
    Maximum update depth exceeded.{advice}
    Rendered more hooks than during the previous render.
    Rendered fewer hooks than expected.{advice}
    Invalid hook call.{advice}
    Hydration failed because {}
    Text content does not match server-rendered HTML.
    There was an error while hydrating{}
    Target container is not a DOM element.
    An error occurred in the Server Components render.{advice}
    Failed to find Server Action {}
    Dynamic server usage: {}
    Connection closed.`,
  types: `
    Invariant~Violation React~ErrorBoundary~Error React~ErrorBoundary~TypeError`,
  names: `
    useState useEffect useContext useMemo useRef renderWithHooks beginWork performUnitOfWork NEXT_REDIRECT
    NEXT_NOT_FOUND`,
  packages: `
    react react-dom react-native scheduler next`,
};
