import type { CommandContext } from '../../spec/commands/context.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Lander } from '../carry-over.ts';
import { readCommits, trailersOf } from '../messages/history.ts';
import { ruleChanges, subjectOf } from '../messages/message.ts';
import { TRAILER } from '../messages/trailers.ts';
import { bodyOf } from './body.ts';
import type { GitHub } from './github.ts';
import { ONE_GROUP } from './labels.ts';
import { compared, helpedOn, type PullBranch } from './pull-branch.ts';
import type { ApiPull } from './pulls.ts';
import { type PullRecord, withRecord } from './record.ts';
import type { Remote } from './remote.ts';

export interface Publisher {
  lander: Lander;
  github: GitHub;
  remote: Remote;
  base: string;
  context: CommandContext;
  signal: AbortSignal;
}

async function describe(
  pullBranch: PullBranch,
  label: string,
  { lander, context, signal }: Publisher,
): Promise<{ title: string; body: string }> {
  const { template, current } = lander.judge.workspace;
  const { spec } = current.loop;
  const { fork, head, files, pull, answered, stage } = pullBranch;
  const helped = helpedOn(pullBranch);
  const commits = await readCommits(template.project.with({ signal }), `${fork.commit}..${head.commit}`);
  const tests = spec.local_proxy_command ? await lander.judge.tests.verdict(head, { context, signal }) : undefined;
  // A reviewer may have had a target's change taken out, and that target must not be proposed again at once.
  const earlier = stage === 'new' ? [] : (pull?.record.targets ?? []);
  const record: PullRecord = {
    loop: spec.loop_slug,
    group: label,
    targets: [...new Set([...earlier, ...helped.map(({ before }) => before.id)])],
    repairs: [...new Set([...(pull?.record.repairs ?? []), ...answered])],
  };
  const description = {
    helped,
    rules: ruleChanges(compared(pullBranch).filter((target) => ruleChanges([target]).length > 0)),
    files,
    waived: trailersOf(commits, TRAILER.waived),
    doTestsPass: tests && tests.answer === 'passed',
    excusedTests: tests?.excused,
  };
  const isLabelNeeded = label !== ONE_GROUP && !record.targets.includes(label);
  // A title becomes a commit's subject when it is squashed, and there an @ would notify.
  const group = isLabelNeeded ? ` (${oneLine(label.replaceAll('@', ''), 40)})` : '';
  return {
    title: oneLine(subjectOf(lander.author.style, helped), 200) + group,
    body: bodyOf(spec, description, record),
  };
}

/** Takes back a branch of which nothing is left. The record says so first, or the next run would take the closing for a no. */
async function withdraw(
  { name, pull, pushed }: PullBranch,
  { github, remote, signal }: Publisher,
): Promise<string | undefined> {
  if (pull) {
    const body = `Nothing is left of this on the present base.\n\n${withRecord(pull.body, { ...pull.record, withdrawn: true })}`;
    await github.write('PATCH', `pulls/${pull.number}`, { body, state: 'closed' }, signal);
  }
  await remote.push(name, pushed, undefined, signal);
  return pull && `Closed ${pull.url}, since nothing is left of it on the new base.`;
}

/** Pushes a branch, and opens or updates its pull request. A crash between the two is mended by the next run. Returns what it did. */
export async function publishPullBranch(
  pullBranch: PullBranch,
  label: string,
  publisher: Publisher,
): Promise<string | undefined> {
  const { name, head, fork, pushed, pull } = pullBranch;
  const { github, remote, base, signal } = publisher;
  if (head.commit === fork.commit) return withdraw(pullBranch, publisher);

  const fields = await describe(pullBranch, label, publisher);
  if (head.commit !== pushed && !(await remote.push(name, pushed, head.commit, signal)))
    return `Somebody has pushed to ${remote.branchOf(name)} meanwhile, so it is left as it is.`;
  if (pull) {
    await github.write('PATCH', `pulls/${pull.number}`, fields, signal);
    return `Updated ${pull.url}`;
  }
  const opened = await github.write<ApiPull>('POST', 'pulls', { ...fields, base, head: remote.branchOf(name) }, signal);
  return `Opened ${opened.html_url}`;
}
