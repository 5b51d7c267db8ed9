import type { FastifyReply } from 'fastify';
import { type ComponentChildren, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { render } from 'preact-render-to-string';
import { allows, type Scope } from '../../../api/tokens.ts';
import type { Grant } from '../../projects/tokens.ts';
import { VERSION } from '../../version.ts';
import { href, type Query, type Visit } from '../visit.ts';
import { Icon } from './icons.tsx';

/** What any part of a page may ask about the visit. */
interface Viewer {
  to(path: string, query?: Query): string;
  may(scope: Scope): boolean;
}

interface Heading {
  title: string;
  section?: keyof typeof SECTIONS;
}

const SECTIONS = { Issues: '/', 'Set-up': '/setup' };

const ViewerContext = createContext<Viewer>({ to: (path) => path, may: () => false });

export const useViewer = (): Viewer => useContext(ViewerContext);

export function sendPage(visit: Visit, heading: Heading, content: ComponentChildren): FastifyReply {
  const grant: Grant | undefined = visit.request.grant;
  const viewer: Viewer = {
    to: (path, query) => href(visit.services, path, query),
    may: (scope) => grant !== undefined && allows(grant, scope),
  };
  const html = render(
    <ViewerContext.Provider value={viewer}>
      <Layout {...heading} grant={grant}>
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
  const { to } = useViewer();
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
              {Object.entries(SECTIONS).map(([name, path]) => (
                <a href={to(path)} aria-current={name === section ? 'page' : undefined}>
                  {name}
                </a>
              ))}
            </nav>
            <form method="post" action={to('/sign-out')}>
              <span class="chip" title="The scopes of your token">
                {grant.scopes.join(', ')}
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
