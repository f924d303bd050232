import type { CommandContext } from '../../spec/commands/context.ts';
import { isAncestor } from '../../sys/git/refs.ts';
import { cutTo, oneLine } from '../../sys/text/phrases.ts';
import type { Lander } from '../carry-over.ts';
import { ForgeRefusal, type PullText } from '../forges/forge.ts';
import { type LoggedCommit, readBranch, trailersOf } from '../messages/history.ts';
import { ruleChanges, subjectOf } from '../messages/message.ts';
import { TRAILER } from '../messages/trailers.ts';
import { bodyOf, type Leftover } from './body.ts';
import type { Connection } from './connection.ts';
import { ONE_GROUP } from './labels.ts';
import { compared, helpedOn, type PullBranch } from './pull-branch.ts';
import type { Pull } from './pulls.ts';
import { digestOf, type PullRecord, withRecord } from './record.ts';
import { textToSend } from './text.ts';

const MAX_LABEL = 500;

export interface Publisher extends Connection {
  lander: Lander;
  context: CommandContext;
  signal: AbortSignal;
  /** What becomes of a target that a branch leaves listed. */
  fateOf(id: string, pullBranch: PullBranch): Leftover['fate'];
}

/** A pull request that the forge says it has, and does not show. */
export class HiddenPull extends ForgeRefusal {}

function peopleIn(commits: LoggedCommit[], ids: string[]): PullRecord['people'] {
  const people = trailersOf(commits, TRAILER.person).map((name) => {
    const own = commits.filter((commit) => trailersOf([commit], TRAILER.person).includes(name));
    const named = new Set(trailersOf(own, TRAILER.target));
    return [name, ids.flatMap((id) => (named.has(oneLine(id)) ? digestOf(id) : [])).join('')];
  });
  return people.length > 0 ? Object.fromEntries(people) : undefined;
}

async function describe(
  pullBranch: PullBranch,
  label: string,
  { lander, context, signal, fateOf }: Publisher,
): Promise<PullText & { record: PullRecord }> {
  const { template, current } = lander.judge.workspace;
  const { spec } = current.loop;
  const { fork, head, files, pull, answered, stage } = pullBranch;
  const shifts = spec.runtime.improve ? await lander.judge.listings.shiftsBetween(fork, head, context, signal) : [];
  const helped = helpedOn(pullBranch).map((each) => ({
    ...each,
    shift: shifts.find(({ name }) => name === each.before.id),
  }));
  const commits = await readBranch(template.project.with({ signal }), `${fork.commit}..${head.commit}`);
  const tests = spec.local_proxy_command ? await lander.judge.tests.verdict(head, { context, signal }) : undefined;
  // A reviewer may have had a target's change taken out, and that target must not be proposed again at once.
  const earlier = stage === 'new' ? [] : (pull?.record.targets ?? []);
  const targets = [...new Set([...earlier, ...helped.map(({ before }) => before.id)])];
  const record: PullRecord = {
    loop: spec.loop_slug,
    group: cutTo(label, MAX_LABEL),
    targets,
    people: peopleIn(commits, targets),
    repairs: [...new Set([...(pull?.record.repairs ?? []), ...answered])],
  };
  const description = {
    helped,
    rules: ruleChanges(compared(pullBranch).filter((target) => ruleChanges([target]).length > 0)),
    files,
    waived: trailersOf(commits, TRAILER.waived),
    doTestsPass: tests && tests.answer === 'passed',
    excusedTests: tests?.excused,
    left:
      current.loop.repository &&
      [...(pullBranch.listings?.after.targets.keys() ?? [])].map((id) => ({ id, fate: fateOf(id, pullBranch) })),
  };
  const isLabelNeeded = label !== ONE_GROUP && !record.targets.includes(label);
  // A title becomes a commit's subject when it is squashed, and there an @ would notify.
  const group = isLabelNeeded ? ` (${oneLine(label.replaceAll('@', ''), 40)})` : '';
  return {
    title: oneLine(subjectOf(lander.author.style, helped), 200) + group,
    body: bodyOf(spec, description),
    record,
  };
}

/** Takes back a branch of which nothing is left. The record says so first, or the next run would take the closing for a no. */
async function withdraw(
  { name, pushed }: PullBranch,
  pull: Pull | undefined,
  { forge, pulls, remote, signal }: Publisher,
): Promise<string | undefined> {
  if (pull) {
    const body = `Nothing is left of this on the present base.\n\n${withRecord(pull.body, { ...pull.record, withdrawn: true })}`;
    pulls.note(await forge.edit(pull.number, { body, state: 'closed' }, signal));
  }
  // A branch that may not be deleted does no harm.
  await remote.push(name, pushed, undefined, signal).catch((error: unknown) => {
    if (!(error instanceof ForgeRefusal && pull)) throw error;
  });
  return pull && `Closed ${pull.url}, since nothing is left of it on the new base.`;
}

/** False if somebody has pushed meanwhile. A branch that was made again is merged in, if the remote takes no force push. */
async function push({ name, head, pushed }: PullBranch, { lander, remote, signal }: Publisher): Promise<boolean> {
  const { workspace } = lander.judge;
  try {
    return head.commit === pushed || (await remote.push(name, pushed, head.commit, signal));
  } catch (error) {
    const git = workspace.template.project.with({ signal });
    if (!(error instanceof ForgeRefusal) || !pushed || (await isAncestor(git, pushed, head.commit))) throw error;
    const merge = await lander.author.supersede(pushed, head, signal);
    await workspace.copyToProject(merge, signal);
    return remote.push(name, pushed, merge, signal);
  }
}

/** Pushes a branch, and opens or updates its pull request. A crash between the two is mended by the next run. Returns what it did. */
export async function publishPullBranch(
  pullBranch: PullBranch,
  label: string,
  publisher: Publisher,
): Promise<string | undefined> {
  const { name, head, fork } = pullBranch;
  const { forge, pulls, remote, base, signal } = publisher;
  const branch = remote.branchOf(name);
  const described = head.commit === fork.commit ? undefined : await describe(pullBranch, label, publisher);
  // A person may have edited or closed it while the run worked.
  const pull = pullBranch.pull && ((await pulls.reread(pullBranch.pull.number, signal)) ?? pullBranch.pull);
  if (pull && pull.state !== 'open') return `${pull.url} has been ${pull.state} meanwhile, so it is left as it is.`;
  if (!described) return withdraw(pullBranch, pull, publisher);
  if (!(await push(pullBranch, publisher)))
    return `Somebody has pushed to ${branch} meanwhile, so it is left as it is.`;

  const text = textToSend(described, described.record, pull);
  if (pull) {
    pulls.note(await forge.edit(pull.number, text, signal));
    return `Updated ${pull.url}`;
  }
  const opened = pulls.note(await forge.open({ ...text, base, head: branch }, signal));
  if (opened) return `Opened ${opened.url}`;
  const found = await pulls.lookUp(name, base, signal);
  if (!found) throw new HiddenPull(`${branch} has a pull request already, which is not listed yet.`);
  return `Found ${found.url}, which was open already.`;
}
