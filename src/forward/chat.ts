import type { Announcement } from '../store/schema.ts';
import { type Card, CHAT_FORMATS, type ChatKind } from './chat-formats.ts';
import { type Destination, refused, unreachable, type Verdict } from './destination.ts';
import type { Message } from './outbox.ts';
import { judgeReceiver, postJson } from './webhook.ts';

/** What people are told of an issue. Its text has been through a view. */
export interface Notice {
  news: Announcement;
  shortId: string;
  title: string;
  events: number;
  users: number;
  /** Its message, where it happens and what sets it apart. */
  details: string[];
}

const WORDS: Record<Announcement, string> = {
  'issue.new': 'New',
  'issue.regressed': 'Regressed',
  'issue.escalating': 'Escalating',
};
const NAMED_IN_SUMMARY = 10;
const MOST_IN_SUMMARY = 5000;

export async function postCard(kind: ChatKind, url: string, card: Card): Promise<Verdict> {
  const { name, format } = CHAT_FORMATS[kind];
  const answer = await postJson(url, JSON.stringify(format(card)));
  const verdict = judgeReceiver(name, answer);
  if (verdict.is !== 'declined') return verdict;
  // These two are about the message. Any other refusal is about the address, which no other message would get past.
  return [400, 413].includes(answer.status) ? refused(verdict.why) : { is: 'rejected', why: verdict.why };
}

export function chatDestination(kind: ChatKind, url: string, slug: string, publicUrl: string): Destination {
  return {
    order: 'strict',
    most: MOST_IN_SUMMARY,
    backoff: 1,
    summarizes: true,
    async deliver(messages) {
      const [only] = messages;
      const card =
        only && messages.length === 1
          ? cardOf(noticeIn(only), publicUrl + only.route)
          : summaryOf(messages.map(noticeIn), slug, `${publicUrl}/issues?project=${slug}`);
      const verdict = await postCard(kind, url, card).catch(unreachable);
      return messages.map(() => verdict);
    },
  };
}

const noticeIn = ({ body }: Message): Notice => JSON.parse(Buffer.from(body).toString()) as Notice;
const counted = (count: number, thing: string): string =>
  `${count.toLocaleString('en')} ${thing}${count === 1 ? '' : 's'}`;
const titleOf = ({ news, shortId, title }: Notice): string => `${WORDS[news]}: ${shortId} ${title}`;
const reachOf = ({ events, users }: Notice): string =>
  `${counted(events, 'event')}, ${counted(users, 'user')}`;

function cardOf(notice: Notice, url: string): Card {
  return {
    title: titleOf(notice),
    lines: [...notice.details, reachOf(notice)],
    link: { label: `Open ${notice.shortId}`, url },
  };
}

function summaryOf(notices: Notice[], slug: string, url: string): Card {
  const kinds = Object.entries(WORDS).flatMap(([news, word]) => {
    const count = notices.filter((notice) => notice.news === news).length;
    return count > 0 ? `${count} ${word.toLowerCase()}` : [];
  });
  const named = notices
    .toSorted((a, b) => b.users - a.users || b.events - a.events)
    .slice(0, NAMED_IN_SUMMARY);
  const others = notices.length - named.length;
  return {
    title: `${notices.length} more issues in ${slug}: ${kinds.join(', ')}`,
    lines: [
      ...named.map((notice) => `${titleOf(notice)} (${reachOf(notice)})`),
      ...(others > 0 ? [`and ${others} more`] : []),
    ],
    link: { label: 'Open the list', url },
  };
}
