import type { FastifyReply } from 'fastify';
import { type ComponentChildren, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { render } from 'preact-render-to-string';
import type { Scope } from '../../../api/scopes.ts';
import { allows } from '../../../api/scopes.ts';
import type { Grant } from '../../projects/tokens.ts';
import { VERSION } from '../../version.ts';
import { href, type Query, type Visit } from '../visit.ts';
import { Icon } from './icons.tsx';

export type Typed = Record<string, string | string[] | undefined>;

/** What any part of a page may ask about the visit. */
interface Viewer {
  to(path: string, query?: Query): string;
  may(scope: Scope): boolean;
  /** What was typed into the form that posts to `action`, if it was just refused. */
  refused(action: string): Typed | undefined;
}

interface Heading {
  title: string;
  section?: keyof typeof SECTIONS;
}

const SECTIONS = {
  Issues: ['/', 'read'],
  Releases: ['/releases', 'read'],
  'Set-up': ['/setup', 'read'],
  Projects: ['/projects', 'admin'],
  Access: ['/tokens', 'admin'],
} satisfies Record<string, [path: string, needs: Scope]>;

const ViewerContext = createContext<Viewer>({
  to: (path) => path,
  may: () => false,
  refused: () => undefined,
});

export const useViewer = (): Viewer => useContext(ViewerContext);

export function sendPage(visit: Visit, heading: Heading, content: ComponentChildren): FastifyReply {
  const { request, refusal } = visit;
  const grant: Grant | undefined = request.grant;
  const viewer: Viewer = {
    to: (path, query) => href(visit.services, path, query),
    may: (scope) => grant !== undefined && allows(grant, scope),
    refused: (action) => (refusal && action === request.url ? (request.body as Typed) : undefined),
  };
  const html = render(
    <ViewerContext.Provider value={viewer}>
      <Layout {...heading} grant={grant}>
        {refusal && (
          <div class="notice danger refused" role="alert">
            <p>
              <b>Nothing was changed.</b> {refusal}
            </p>
          </div>
        )}
        {content}
      </Layout>
    </ViewerContext.Provider>,
  );
  return visit.reply.type('text/html; charset=utf-8').send(`<!doctype html>${html}`);
}

function Layout({
  title,
  section,
  grant,
  children,
}: Heading & { grant?: Grant; children: ComponentChildren }) {
  const { to, may } = useViewer();
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>{`${title} · essence-relay`}</title>
        <link rel="icon" href={to('/assets/icon.svg')} />
        <link rel="stylesheet" href={to('/assets/style.css')} />
        <script type="module" src={to('/assets/page.js')} />
      </head>
      <body>
        <a class="skip button" href="#content">
          Skip to content
        </a>
        {grant && (
          <header class="masthead">
            <a class="brand" href={to('/')} aria-label="essence-relay">
              <img src={to('/assets/icon.svg')} alt="" width="22" height="22" />
              <span>essence-relay</span>
            </a>
            <nav aria-label="Main">
              {Object.entries(SECTIONS)
                .filter(([, [, needs]]) => may(needs))
                .map(([name, [path]]) => (
                  <a href={to(path)} aria-current={name === section ? 'page' : undefined}>
                    {name}
                  </a>
                ))}
            </nav>
            <form method="post" action={to('/sign-out')}>
              <span class="chip" title="The scopes of your token">
                {[...grant.scopes, ...(grant.strict ? ['strict'] : [])].join(', ')}
              </span>
              <button type="submit" class="button quiet">
                <Icon name="leave" />
                Sign out
              </button>
            </form>
          </header>
        )}
        <main id="content">{children}</main>
        <footer>essence-relay {VERSION} · Times are UTC</footer>
      </body>
    </html>
  );
}
