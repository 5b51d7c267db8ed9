import { type Loose, name, object, values } from './loose.ts';

/** Browsers send a page's violations together, and a broken policy has hundreds that are all alike. */
const MAX_REPORTS = 20;

/** A browser's security reports, in either of their formats, as Sentry events. One directive and source is one issue. */
export function securityEvents(payload: unknown, itemHeaders: Loose): Loose[] {
  return values(payload)
    .slice(0, MAX_REPORTS)
    .map((report) => {
      const body = object(report['csp-report']) ?? object(report.body) ?? report;
      const stated =
        body['effective-directive'] ?? body.effectiveDirective ?? body['violated-directive'] ?? report.type;
      const directive = name(stated)?.split(' ')[0] ?? 'policy';
      const blocked = name(body['blocked-uri'] ?? body.blockedURL) ?? 'inline';
      const source = URL.parse(blocked)?.host || blocked;
      const file = body['source-file'] ?? body.sourceFile;
      return {
        logger: 'csp',
        message: `Blocked ${directive} from ${source}`,
        fingerprint: ['security', directive, source],
        stacktrace: file && { frames: [{ filename: file, lineno: body['line-number'] ?? body.lineNumber }] },
        request: { url: body['document-uri'] ?? body.documentURL ?? report.url },
        extra: { report: body },
        release: itemHeaders.sentry_release,
        environment: itemHeaders.sentry_environment,
      };
    });
}
