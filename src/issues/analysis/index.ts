// The slow part of an essence: git, the guard and the handles' prices. It runs when an issue is opened and when one of the
// facts in src/jobs/reanalyse.ts changes. A repeat of a known event does not need it.

import { screenIssue } from '../../../essence/build/screened.ts';
import type { Contrast } from '../../../essence/model/facts.ts';
import { isConfirmed } from '../../../essence/model/scene.ts';
import { faultFrame } from '../../../essence/model/stack.ts';
import { readRevision } from '../../artifacts/bundles.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { askForFetchByEvent } from '../../jobs/fetches.ts';
import type { Step } from '../../jobs/job.ts';
import { enqueue, URGENT } from '../../jobs/queue.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import { listProjects } from '../../projects/projects.ts';
import { latestReleases } from '../../releases/running.ts';
import { readKnown } from '../../source/index.ts';
import { unpack } from '../../store/blob.ts';
import type { Db } from '../../store/dialect.ts';
import type { Store } from '../../store/store.ts';
import { headlineOf } from '../recording/headline.ts';
import { packAnalysis } from '../stored/analyses.ts';
import type { Issue } from '../stored/ids.ts';
import { issuesWithSlug } from '../stored/ids.ts';
import { ofIssue } from '../stored/pages.ts';
import { DEMOTIONS } from '../stored/priority.ts';
import { isVouched } from '../stored/vouches.ts';
import { indexWords, withMergedWords } from '../stored/words.ts';
import { readIssueRow, updateIssue } from '../stored/write.ts';
import { prepareAlerts } from './alerts.ts';
import { saveCauses } from './causes.ts';
import { contrastsOf, gatherFacts } from './facts.ts';
import { findAudience, findFirstRelease, findLinkedProjects } from './findings.ts';
import { originOf } from './origin.ts';
import { featuresOf, indexSimilar } from './similar.ts';
import { isExcused, strictOriginOf } from './strict.ts';

export const analyseIssue: Step = async (context, { projectId, key }) => {
  const { store } = context;
  const { db } = store;
  const subject = await readSubject(db, projectId, key);
  if (!subject) return undefined;
  const { project, pin, event } = subject;
  if (!pin.indexed) await indexPin(store, subject.issue, pin.data, featuresOf(event));

  const dated = { ...subject.issue, first_release: await findFirstRelease(db, subject.issue, event) };
  const origin = await originOf(context, dated, event);
  const strictOrigin = await strictOriginOf(context, dated, event, origin);
  const { causes, columns } = await findAudience(db, project, dated, event);
  const hasSource = project.repo !== null || (await readRevision(db, projectId)) !== undefined;
  // It may be forged. One without a stack is no better, or a forger would send none.
  const { scene } = strictOrigin.event;
  const isDoubted = scene && !isConfirmed(scene.check) && !(await isExcused(context, dated, strictOrigin));
  const { unmapped, unresolved } = faultFrame(event.exceptions[0]) ?? {};
  const unmatched = hasSource && isDoubted ? DEMOTIONS.unmatchedStack : 0;
  const issue = { ...dated, ...columns };

  const facts = await gatherFacts(db, issue, origin);
  const strictFacts = await gatherFacts(db, issue, strictOrigin);
  const screened = {
    labelled: screenIssue(facts),
    strict: screenIssue(strictFacts, { strict: await readKnown(db, projectId) }),
  };
  const linked = await findLinkedProjects(db, issue);
  const rows = [
    packAnalysis(issue, 'labelled', { screened: screened.labelled, linked }, origin),
    packAnalysis(issue, 'strict', { screened: screened.strict, linked }, strictOrigin),
  ];
  const headline = headlineOf(origin.event);
  const queueAlerts = await prepareAlerts(context, project, {
    issue,
    environment: event.environment,
    screened,
  });

  return async (trx) => {
    const current = await readIssueRow(trx, issue.id);
    if (!current) return undefined;
    const changed = current.pin_event_id !== issue.pin_event_id || current.announce !== issue.announce;
    if (changed || (await isVouched(trx, issue, event.id)) !== (facts.event.vouched ?? false))
      return { at: URGENT };

    await trx.deleteFrom('analyses').where(ofIssue(issue.id)).execute();
    await trx.insertInto('analyses').values(rows).execute();
    await saveCauses(trx, issue.id, causes);
    const search = await withMergedWords(trx, issue.id, headline.search);
    await indexWords(trx, current, search);
    const { first_release } = issue;
    const latest = await latestReleases(trx, [projectId]).executeTakeFirst();
    await updateIssue(trx, issue.id, {
      ...headline,
      search,
      ...columns,
      first_release,
      source_gap: origin.gap ?? null,
      symbol_gap: unmapped ?? unresolved?.reason ?? null,
      new_in_latest: first_release === latest?.release ? 1 : 0,
      demotions: columns.demotions + unmatched,
      actionability: Math.round(screened.labelled.subject.actionability * 100),
      announce: null,
    });
    await queueAlerts?.(trx);
    if (origin.gap && origin.gap !== 'no-git') await askForFetchByEvent(trx, projectId);
    // An event may be the first sign of a new release, or of a head that has moved.
    if (hasSource) await enqueue(trx, 'index', projectId);
    return undefined;
  };
};

/** New visitors or traffic mostly move only the shares. If they change what sets an issue apart, it is analysed again. */
export const compareIssue: Step = async ({ store: { db } }, { projectId, key }) => {
  const subject = await readSubject(db, projectId, key);
  if (!subject) return undefined;
  const { project, issue, event } = subject;
  const { causes, columns, contrasts } = await findAudience(db, project, issue, event);
  const names = (list: Contrast[]): string => JSON.stringify(list.map(({ key, value }) => [key, value]));

  return async (trx) => {
    const current = await readIssueRow(trx, issue.id);
    if (!current) return undefined;
    if (columns.noise !== current.noise || names(contrasts) !== names(contrastsOf(current)))
      await reanalyse.issues(trx, [issue.id]);
    else {
      await saveCauses(trx, issue.id, causes);
      await updateIssue(trx, issue.id, {
        ...columns,
        demotions: columns.demotions + (current.demotions & DEMOTIONS.unmatchedStack),
      });
    }
    return undefined;
  };
};

/** Nothing for an issue that has been deleted or merged since the job was asked for. */
async function readSubject(db: Db, projectId: number, key: string) {
  const [project] = await listProjects(db, [projectId]);
  const row = await issuesWithSlug(db)
    .innerJoin('pins', 'pins.issue_id', 'issues.id')
    .select(['indexed', 'data'])
    .where('issues.id', '=', Number(key))
    .executeTakeFirst();
  if (!project || !row) return undefined;
  const { indexed, data, ...issue } = row;
  return { project, issue, pin: { indexed, data }, event: unpack<ErrorEvent>(data) };
}

function indexPin(store: Store, issue: Issue, data: Uint8Array, features: string[]): Promise<void> {
  return store.write([issue.project_id], async (trx) => {
    const same = await trx
      .updateTable('pins')
      .set({ indexed: 1 })
      .where(ofIssue(issue.id))
      .where('data', '=', data)
      .returning('issue_id')
      .executeTakeFirst();
    if (same) await indexSimilar(trx, issue, features);
  });
}
