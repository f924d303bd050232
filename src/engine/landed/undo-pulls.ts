import { type LoggedCommit, readBranch, trailersOf } from '../../deliver/messages/history.ts';
import { subjectOf } from '../../deliver/messages/message.ts';
import { TRAILER } from '../../deliver/messages/trailers.ts';
import { revertBodyOf } from '../../deliver/pull-requests/body.ts';
import { type Connection, catchUp, connect } from '../../deliver/pull-requests/connection.ts';
import { freeName } from '../../deliver/pull-requests/grouping.ts';
import type { Pull } from '../../deliver/pull-requests/pulls.ts';
import { withRecord } from '../../deliver/pull-requests/record.ts';
import { textToSend } from '../../deliver/pull-requests/text.ts';
import { findUpstream } from '../../deliver/pull-requests/upstream.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import { ledgerPathOf } from '../../state/ledger/path.ts';
import { LoopError } from '../../sys/errors.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { personName, withLedger } from '../overrides.ts';
import { commitsFor } from './commits.ts';
import { choose, messageStyle, type Project, revertsOn, UNDONE, type UndoOptions, type UndoReport } from './reverts.ts';

/** A branch of the loop's that people have merged, or may yet. */
interface Proposal {
  name: string;
  pull?: Pull;
  commits: LoggedCommit[];
}

interface Undoing extends Project, Connection {
  tip: Revision;
  pushed: Map<string, Revision>;
  signal: AbortSignal;
}

/** Oldest first. The commits come from each pull request's own head, since a squash leaves none of them on the base. */
async function proposals({ git, loop, pulls, remote, tip, pushed, signal }: Undoing): Promise<Proposal[]> {
  const all = pulls.all();
  const merged = all.filter(({ state, record }) => state === 'merged' && !record.reverts);
  const heads = await remote.fetchPulls(
    merged.map(({ number }) => number),
    signal,
  );
  const seen = new Set<string>();
  async function fixesIn(...range: string[]): Promise<LoggedCommit[]> {
    const commits = await readBranch(git, `--grep=^${TRAILER.loop}: ${loop.spec.loop_slug}$`, ...range);
    return commits.filter((commit) => {
      // A later branch has an earlier one's commits under it, or the copies that its merge made.
      const key = [TRAILER.run, TRAILER.verified, TRAILER.target].map((name) => trailersOf([commit], name)).join();
      return trailersOf([commit], TRAILER.reverts).length === 0 && !seen.has(key) && seen.add(key);
    });
  }

  const found: Proposal[] = [];
  for (const pull of merged)
    found.push({ name: pull.name, pull, commits: await fixesIn((heads.get(String(pull.number)) as Revision).commit) });
  for (const [name, head] of new Map([...pushed, ...(await remote.heads('unsent', signal))])) {
    const pull = all.findLast((each) => each.name === name);
    if (!pull || pull.state === 'open')
      found.push({ name, pull, commits: await fixesIn(`${tip.commit}..${head.commit}`) });
  }
  return found;
}

/** The reverts that are open, each with the commits that it takes back. */
async function openReverts({ git, pulls, pushed, tip }: Undoing): Promise<{ pull: Pull; reverted: string[] }[]> {
  const found = [];
  for (const pull of pulls.all()) {
    const head = pull.state === 'open' && pull.record.reverts && pushed.get(pull.name);
    if (head)
      found.push({
        pull,
        reverted: trailersOf(await readBranch(git, `${tip.commit}..${head.commit}`), TRAILER.reverts),
      });
  }
  return found;
}

/** Undefined if the base has lost the changes already. */
async function openRevert(
  undoing: Undoing,
  commits: LoggedCommit[],
  ids: string[],
): Promise<{ pull: Pull; made: string[] } | undefined> {
  const { loop, forge, pulls, remote, base, tip, pushed, signal } = undoing;
  const made = await revertsOn(undoing, tip, commits, ids);
  if (made.length === 0) return undefined;
  const name = freeName('undo', new Set([...pulls.all().map((pull) => pull.name), ...pushed.keys()]));
  const targets = ids.filter((id) => commitsFor(commits, id).length > 0);
  const helped = targets.map((id) => ({ before: { id, record: {} } }));
  const text = textToSend(
    {
      title: subjectOf(await messageStyle(undoing), helped, 'undo the change to'),
      body: revertBodyOf(loop.spec, targets),
    },
    { loop: loop.spec.loop_slug, group: '', targets, repairs: [], reverts: true },
  );
  const isPushed = await remote.push(name, undefined, made.at(-1), signal);
  const pull = isPushed && pulls.note(await forge.open({ ...text, base, head: remote.branchOf(name) }, signal));
  if (!pull)
    throw new LoopError(`Somebody has just made ${remote.branchOf(name)}.\n  Run this again. Nothing was undone.`);
  return { pull, made };
}

/** Its record keeps only the targets that are undone, so that the next run proposes the others again. */
async function takeBack({ name, pull }: Proposal, targets: string[], undoing: Undoing): Promise<Pull | undefined> {
  const { forge, pulls, remote, pushed, signal } = undoing;
  await remote.dropUnsent(name);
  if (!pull) {
    if (pushed.has(name)) await remote.push(name, pushed.get(name)?.commit, undefined, signal);
    return undefined;
  }
  const body = withRecord(pull.body, { ...pull.record, targets, more: undefined });
  return pulls.note(await forge.edit(pull.number, { body, state: 'closed' }, signal));
}

/** `undo` with `land.to: pull_requests`. It closes those that are open, and opens one that reverts those that were merged. */
export async function undoPulls(project: Project, runner: CommandRunner, options: UndoOptions): Promise<UndoReport> {
  const { git, loop, repository } = project;
  const { signal } = new AbortController();
  const upstream = await findUpstream(git, repository);
  const connection = await connect({ git, runner, spec: loop.spec, upstream, onWait: () => {} }, signal);
  const { base: tip, pushed } = await catchUp(connection, [], signal);
  const undoing = { ...project, ...connection, tip, pushed, signal };
  const all = await proposals(undoing);
  const { commits, ids } = await choose(
    loop,
    all.flatMap((each) => each.commits),
    options,
  );
  const chosen = all
    .map((each) => ({ ...each, commits: each.commits.filter((commit) => commits.includes(commit)) }))
    .filter((each) => each.commits.length > 0);
  const idsIn = (some: LoggedCommit[]): string[] => ids.filter((id) => commitsFor(some, id).length > 0);

  const touched: { pull: Pull; ids: string[] }[] = [];
  let merged = chosen.flatMap((each) => (each.pull?.state === 'merged' ? each.commits : []));
  for (const { pull, reverted } of await openReverts(undoing)) {
    const isInIt = (commit: LoggedCommit): boolean =>
      reverted.includes(commit.commit) && idsIn([commit]).every((id) => pull.record.targets.includes(id));
    if (merged.some(isInIt)) touched.push({ pull, ids: idsIn(merged.filter(isInIt)) });
    merged = merged.filter((commit) => !isInIt(commit));
  }
  // This comes before any closing, since a conflict must leave everything as it was.
  const revert = await openRevert(undoing, merged, ids);
  if (revert) touched.push({ pull: revert.pull, ids: idsIn(merged) });
  for (const proposal of chosen.filter(({ pull }) => pull?.state !== 'merged')) {
    const pull = await takeBack(proposal, idsIn(proposal.commits), undoing);
    if (pull) touched.push({ pull, ids: idsIn(proposal.commits) });
  }

  withLedger(loop, ledgerPathOf(loop, options), (ledger) => {
    for (const target of ids) {
      const { number, state } = touched.find((each) => each.ids.includes(target))?.pull ?? {};
      ledger.append({ target, ...UNDONE, by: personName(), pull_request: number, pull_state: state });
    }
  });
  return {
    commits: revert?.made ?? [],
    branch: revert ? connection.remote.branchOf(revert.pull.name) : connection.base,
    blocked: ids,
    pull_requests: touched.map(({ pull: { url, state } }) => ({ url, state: state === 'open' ? 'open' : 'closed' })),
  };
}
