import { existsSync, writeFileSync } from 'node:fs';
import type { CommandOutput } from '../spec/commands/runner.ts';
import { UsageError } from '../sys/errors.ts';
import type { Committer } from '../sys/git/commit.ts';
import type { Git } from '../sys/git/git.ts';
import { stageFiles } from '../sys/git/stage.ts';
import { diffTrees } from '../sys/git/trees.ts';
import { indent, lastLines, oneLine, shellQuote, someOf } from '../sys/text/phrases.ts';
import type { CapturedChange } from '../workspace/capture.ts';
import { changeTo } from '../workspace/capture.ts';
import type { CleanCheckout, Visit } from '../workspace/clean-checkout.ts';
import type { Refusal } from './refusal.ts';
import { refusal, refusalUnlessPassed } from './refusal.ts';
import type { Layer } from './stack.ts';

/** The project's pre-commit and commit-msg hooks, run in the clean checkout. */
export class Hooks {
  readonly #clean: CleanCheckout;
  /** The project's own, since husky's is ignored by git and so in no checkout, and a worker cannot edit it there. */
  readonly #folder: string;

  private constructor(clean: CleanCheckout, folder: string) {
    this.#clean = clean;
    this.#folder = folder;
  }

  static async open(clean: CleanCheckout, project: Git): Promise<Hooks> {
    const folder = await project
      .with({ hooks: true })
      .run('rev-parse', '--path-format=absolute', '--git-path', 'hooks');
    return new Hooks(clean, folder);
  }

  /** Refuses a loop that has no hook, or whose every message would be refused, before a worker is paid. */
  async requireAccepted(message: string, tip: string, signal: AbortSignal): Promise<void> {
    if (!['pre-commit', 'commit-msg'].some((name) => existsSync(`${this.#folder}/${name}`)))
      throw new UsageError(
        `land.hooks is true, and ${this.#folder} has no pre-commit or commit-msg hook.\n  Install them, as with "pre-commit install" or "npx husky". In a workflow, do that in workflow.setup.`,
      );
    const result = await this.#clean.visit(tip, signal, (visit) => this.#commitMsg(visit, message));
    if (!refusalUnlessPassed(result, 'the commit-msg hook')) return;
    throw new UsageError(
      `The commit-msg hook refuses a message like "${message.split('\n')[0]}":\n${indent(lastLines(result.output, 20))}\nSet one that it takes under runtime.land, such as: message: "fix(lint): {{summary}}"`,
    );
  }

  /** The change with what pre-commit makes of it, such as a formatter's edits, so that the gates judge that. */
  async rewrite(change: CapturedChange, committer: Committer, signal: AbortSignal): Promise<CapturedChange> {
    const { base } = change;
    const git = this.#clean.workspace.template.git.with({ signal });
    const { tree } = await this.#clean.visit(change.commit, signal, (visit) => this.#preCommit(visit, base, signal));
    const rewritten = await changeTo(git, committer, base, tree, 'After pre-commit');
    // With nothing left, it is the gate that says what the hook does.
    return rewritten.files.length === 0 ? change : rewritten;
  }

  /** What the hooks have against a layer that would be committed with `message`. */
  refusalOf({ parent, revision }: Layer, message: string, signal: AbortSignal): Promise<Refusal | undefined> {
    return this.#clean.visit(revision.commit, signal, async (visit) => {
      const { result, tree } = await this.#preCommit(visit, parent.commit, signal);
      const refused = refusalUnlessPassed(result, 'the pre-commit hook');
      if (refused) return refused;
      if (tree === revision.tree)
        return refusalUnlessPassed(await this.#commitMsg(visit, message), 'the commit-msg hook');
      const files = await diffTrees(this.#clean.workspace.template.git.with({ signal }), revision.tree, tree);
      const paths = files.map(({ path }) => path);
      const why = `the pre-commit hook changes ${oneLine(someOf(paths, 5).join(', '), 500)} each time that it runs.`;
      return refusal('the pre-commit hook rewrites it', why, { output: result.output });
    });
  }

  /** Runs it with the change staged, as git would, and gives the files that it leaves. */
  async #preCommit(
    visit: Visit,
    parent: string,
    signal: AbortSignal,
  ): Promise<{ result: CommandOutput; tree: string }> {
    const { clone, isSetupOutput } = visit.checkout;
    const result = await visit.run(`git reset -q --soft ${parent} || exit; ${this.#command(visit, 'pre-commit')}`, {
      role: 'check',
    });
    return { result, tree: (await stageFiles(clone, isSetupOutput, signal)).tree };
  }

  #commitMsg(visit: Visit, message: string): Promise<CommandOutput> {
    const file = this.#clean.workspace.runner.temp.newPath('message-');
    writeFileSync(file, `${message}\n`);
    return visit.run(`${this.#command(visit, 'commit-msg')} ${shellQuote(file)}`, { role: 'check' });
  }

  #command({ checkout }: Visit, name: string): string {
    const hook = shellQuote(`${this.#folder}/${name}`);
    return `cd ${shellQuote(checkout.move.to)} || exit; test ! -x ${hook} || ${hook}`;
  }
}
