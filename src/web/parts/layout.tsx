import { randomUUID } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import { type ComponentChildren, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { render } from 'preact-render-to-string';
import type { Scope } from '../../../api/scopes.ts';
import { allows } from '../../../api/scopes.ts';
import type { Grant } from '../../projects/tokens.ts';
import { VERSION } from '../../version.ts';
import { here, href, type Query, type Receipt, type Visit } from '../visit.ts';
import { Icon } from './icons.tsx';
import { Outcome } from './outcome.tsx';

/** What any part of a page may ask about the visit. */
interface Viewer {
  to(path: string, query?: Query): string;
  may(scope: Scope): boolean;
  /** This page's address, to come back to. */
  here: string;
  /** It tells a form that is sent twice from the same form on a fresh page. */
  formId: string;
  receipt: Receipt;
}

interface Heading {
  title: string;
  section?: keyof typeof SECTIONS;
  /** Where a keyboard can jump to, past a long run of controls: each place's name, by its id. */
  skips?: Record<string, string>;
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
  here: '/',
  formId: '',
  receipt: {},
});

export const useViewer = (): Viewer => useContext(ViewerContext);

export function sendPage(visit: Visit, heading: Heading, content: ComponentChildren): FastifyReply {
  const grant: Grant | undefined = visit.request.grant;
  const viewer: Viewer = {
    to: (path, query) => href(visit.services, path, query),
    may: (scope) => grant !== undefined && allows(grant, scope),
    here: here(visit),
    formId: randomUUID(),
    receipt: visit.receipt ?? {},
  };
  const html = render(
    <ViewerContext.Provider value={viewer}>
      <Layout {...heading} grant={grant}>
        <Outcome {...viewer} />
        {content}
      </Layout>
    </ViewerContext.Provider>,
  );
  return visit.reply.type('text/html; charset=utf-8').send(`<!doctype html>${html}`);
}

function Layout({
  title,
  section,
  skips,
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
        <nav aria-label="Shortcuts">
          {Object.entries({ content: 'content', ...skips }).map(([id, name]) => (
            <a class="skip button" href={`#${id}`}>
              Skip to {name}
            </a>
          ))}
        </nav>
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
