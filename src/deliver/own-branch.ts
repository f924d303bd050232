import type { CommandContext } from '../spec/commands/context.ts';
import type { Journal } from '../state/journal/writer.ts';
import type { Ledger } from '../state/ledger/ledger.ts';
import { OutageError, UsageError } from '../sys/errors.ts';
import type { Git } from '../sys/git/git.ts';
import { HEADS, isAncestor, mergeBaseOf, moveRef, revisionOf, worktreeWith } from '../sys/git/refs.ts';
import { type Revision, tipOf } from '../sys/git/repository.ts';
import { count, oneLine } from '../sys/text/phrases.ts';
import { type BaseBranch, baseOf, formerBaseOf, isMergedInto, lessUndone } from './base.ts';
import type { Lander } from './carry-over.ts';
import { carryOver } from './carry-over.ts';
import { type Branch, type Destination, MAIN } from './destination.ts';
import { isUntouched, type LoggedCommit, readCommits, trailersOf } from './messages/history.ts';
import { TRAILER } from './messages/trailers.ts';

/** Refuses a branch that could not be moved, before anything is written. */
export async function requireFreeBranch(git: Git, name: string): Promise<void> {
  const worktree = await worktreeWith(git, HEADS + name);
  if (worktree)
    throw new UsageError(
      `Changes land on ${name}, which is checked out in ${worktree}.\n  Switch to another branch there, or set runtime.land.to to current.`,
    );
  const others = (await git.run('for-each-ref', '--format=%(refname:lstrip=2)', HEADS)).split('\n');
  const clash = others.find((other) => name.startsWith(`${other}/`) || other.startsWith(`${name}/`));
  if (clash)
    throw new UsageError(
      `Git cannot have a branch ${name} beside ${clash}.\n  Give another name in runtime.land.branch.`,
    );
}

/** `land.to: branch`: a branch of the loop's own, which follows the one that it started from. */
export class OwnBranch implements Destination {
  readonly isApart = true;
  readonly #lander: Lander;
  readonly #journal: Journal;
  readonly #ledger: Ledger;
  readonly #name: string;
  readonly #branch: Branch;
  /** The branch and its base as the last sync left them. */
  #synced = '';

  constructor(lander: Lander, journal: Journal, ledger: Ledger, name: string) {
    const { workspace } = lander.judge;
    this.#lander = lander;
    this.#journal = journal;
    this.#ledger = ledger;
    this.#name = name;
    this.#branch = {
      name: MAIN,
      isLoopsOwn: true,
      tip: (signal) => this.tip(signal),
      async accept(from, { commit }, signal) {
        await workspace.copyToProject(commit, signal);
        return moveRef(workspace.template.project, HEADS + name, from, commit);
      },
    };
  }

  tip(signal: AbortSignal): Promise<Revision> {
    return tipOf(this.#git(signal), { branch: HEADS + this.#name });
  }

  branchFor(): Branch {
    return this.#branch;
  }

  async sync(context: CommandContext, signal: AbortSignal): Promise<void> {
    const git = this.#git(signal);
    const old = await revisionOf(git, HEADS + this.#name);
    const base = await baseOf(git, old, this.#lander.judge.workspace.repository);
    this.#branch.trailers = base.name ? [[TRAILER.base, base.name]] : [];

    if (this.#synced === `${old?.commit} ${base.commit}`) return;
    const tip = old ? await this.#follow(old, base, context, signal) : base;
    if (tip.commit !== old?.commit) {
      const moved = await moveRef(git, HEADS + this.#name, old?.commit ?? '', tip.commit);
      if (moved.outcome !== 'done')
        throw new OutageError(
          `${this.#name} cannot be moved: ${'cause' in moved ? moved.cause : 'it has just changed'}.`,
        );
    }
    this.#synced = `${tip.commit} ${base.commit}`;
  }

  #git(signal: AbortSignal): Git {
    return this.#lander.judge.workspace.template.project.with({ signal });
  }

  /** Where the branch belongs, now that its base is at `base`. */
  async #follow(old: Revision, base: BaseBranch, context: CommandContext, signal: AbortSignal): Promise<Revision> {
    const { workspace } = this.#lander.judge;
    const git = this.#git(signal);
    const formerBase = await formerBaseOf(git, this.#name, old, base);
    if (!formerBase && (await isAncestor(git, base.commit, old.commit))) return old;
    const fork = formerBase ?? (await mergeBaseOf(git, base.commit, old.commit))?.commit;
    const commits = await readCommits(git, old.commit, '--not', base.commit, fork ?? base.commit);
    if (fork && (await isMergedInto(workspace.template.git.with({ signal }), fork, old, base))) return base;

    const toCarry = lessUndone(commits);
    if (!toCarry.every((commit) => isUntouched(commit, workspace.current.loop.spec.loop_slug)))
      return this.#stayAt(old);
    this.#journal.show({ type: 'doing', text: `carrying ${count(toCarry.length, 'commit')} over to the new base` });
    const tip = await carryOver(this.#lander, this.#branch, toCarry, base, context, signal);
    if (!tip) return this.#stayAt(old);
    const kept = await readCommits(git, `${base.commit}..${tip.commit}`);
    this.#journal.inform(
      `The base has moved. ${kept.length} of ${count(toCarry.length, 'commit')} on ${this.#name} carried over.`,
    );
    await this.#reopen(commits, tip, context, signal);
    return tip;
  }

  #stayAt(old: Revision): Revision {
    this.#journal.caveat(
      `${this.#name} is behind its base, and stays there because it has a person's commit. Rebase it yourself.`,
    );
    return old;
  }

  /** A target whose commit was left behind has not relapsed, so it gets a new start. */
  async #reopen(commits: LoggedCommit[], tip: Revision, context: CommandContext, signal: AbortSignal): Promise<void> {
    const helped = new Set(trailersOf(commits, TRAILER.target));
    const { targets } = await this.#lander.judge.listings.at(MAIN, tip, context, signal);
    const reason = 'Its commit did not carry over to the new base.';
    for (const id of [...targets.keys()].filter((each) => helped.has(oneLine(each)))) {
      const { unjudged, landed } = this.#journal.state;
      const attempt = landed.has(id) ? unjudged.get(id) : undefined;
      if (this.#ledger.standings.of(id).resolved) this.#ledger.append({ target: id, outcome: 'reset', reason });
      // Nor has the attempt that made it failed.
      if (attempt)
        this.#journal.emit({
          type: 'verdict',
          id,
          attempt_key: this.#journal.attemptKey(attempt.serial),
          outcome: 'interrupted',
          reason,
        });
    }
    this.#ledger.flush();
  }
}
