// Alerts in the formats of Slack, Discord and Teams.
import type { Alert } from '../../api/projects.ts';

/** A message to people. Any of its text may be a sender's, so each format escapes all of it. Links are the relay's. */
export interface Card {
  title: string;
  lines: string[];
  link: { label: string; url: string };
}

export type ChatKind = Exclude<Alert['kind'], 'webhook'>;

const ZERO_WIDTH_SPACE = '\u200b';
/** After each of these, a mention, an address or a link would go on. A file's ending that is no domain's is left whole. */
const JOINTS =
  /[@#](?=\S)|<(?=\S)|:(?=\/\/|[\p{L}+])|\](?=[([])|[.。](?=\p{L})(?!(?:[cm]?js|[jt]sx?|rb|go|php)\b)|(?<=\d\.\d+\.\d+)\.(?=\d)/gu;

/** Chat programs find links and mentions in plain text too, unless something stands between their parts. */
const inert = (text: string): string => text.replace(/\s+/g, ' ').replace(JOINTS, `$&${ZERO_WIDTH_SPACE}`);

const forSlack = (text: string): string =>
  inert(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const forMarkdown = (text: string): string => inert(text).replace(/[\\*_~`|[\]<>]/g, '\\$&');

/** The lengths are the most that each service takes. */
export const CHAT_FORMATS: Record<ChatKind, { name: string; format(card: Card): object }> = {
  slack: {
    name: 'Slack',
    format: ({ title, lines, link }) => ({
      text: forSlack(title),
      unfurl_links: false,
      blocks: [
        { type: 'header', text: plainText(forSlack(title), 150) },
        { type: 'section', text: plainText(lines.map(forSlack).join('\n'), 3000) },
        {
          type: 'section',
          text: { type: 'mrkdwn', text: `<${link.url}|${forSlack(link.label)}>`, verbatim: true },
        },
      ],
    }),
  },
  discord: {
    name: 'Discord',
    format({ title, lines, link }) {
      // Discord refuses the whole message for a link without a top-level domain, so that address stands as text.
      const isLinkable = new URL(link.url).hostname.includes('.');
      const text = [...(isLinkable ? [] : [link.url]), ...lines.map(forMarkdown)];
      return {
        allowed_mentions: { parse: [] },
        embeds: [
          {
            title: within(forMarkdown(title), 256),
            ...(isLinkable && { url: link.url }),
            description: within(text.join('\n'), 4096),
          },
        ],
      };
    },
  },
  teams: {
    name: 'Teams',
    format: ({ title, lines, link }) => ({
      type: 'message',
      attachments: [
        {
          contentType: 'application/vnd.microsoft.card.adaptive',
          content: {
            type: 'AdaptiveCard',
            version: '1.2',
            body: [textRun(title, 'Bolder'), ...lines.map((line) => textRun(line, 'Default'))],
            actions: [{ type: 'Action.OpenUrl', title: link.label, url: link.url }],
          },
        },
      ],
    }),
  },
};

function within(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

function plainText(text: string, length: number): object {
  return { type: 'plain_text', text: within(text, length), emoji: false };
}

/** Unlike a `TextBlock`, a `TextRun` is not read as Markdown. */
function textRun(text: string, weight: string): object {
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text: inert(text), weight }] };
}
