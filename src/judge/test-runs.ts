import { projectMeasurer } from '../measure/measurer.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import { describeExit, didNotStart } from '../spec/commands/roles.ts';
import type { CommandOutput } from '../spec/commands/runner.ts';
import { OutageError } from '../sys/errors.ts';
import type { Revision } from '../sys/git/repository.ts';
import { indent, lastLines, oneLine } from '../sys/text/phrases.ts';
import type { CleanCheckout } from '../workspace/clean-checkout.ts';
import { editedFiles } from '../workspace/uncommitted.ts';

const PASSED: CommandOutput = { answer: 'passed', exitCode: 0, timedOut: false, output: '' };

const account = (command: string, result: CommandOutput): string =>
  `${oneLine(command)}\n${indent(lastLines(result.output, 20))}`.trimEnd();

/** The tests, in the clean checkout. A tree that has passed is not tested again. */
export class TestRuns {
  /** How long its last run took. */
  lastDurationMs = 0;
  readonly #clean: CleanCheckout;
  readonly #warn: (text: string) => void;
  readonly #passed = new Set<string>();
  /** The trees on which it fails through no fault of a change or of the checkout. */
  readonly #failing = new Map<string, CommandOutput>();

  constructor(clean: CleanCheckout, warn: (text: string) => void) {
    this.#clean = clean;
    this.#warn = warn;
  }

  async run(
    command: string,
    { commit, tree }: Revision,
    context: CommandContext,
    signal: AbortSignal,
  ): Promise<CommandOutput> {
    if (this.#passed.has(tree + command)) return PASSED;
    const startedAt = performance.now();
    const result = await this.#clean.visit(commit, signal, ({ run }) => run(command, { role: 'proxy', context }));
    this.lastDurationMs = performance.now() - startedAt;
    if (result.answer === 'passed') this.#passed.add(tree + command);
    return result;
  }

  hasPassed(command: string, { tree }: Revision): boolean {
    return this.#passed.has(tree + command);
  }

  /** Runs it on the branch's tip, and makes sure that a failure is the code's and not the checkout's. */
  async onTip(command: string, tip: Revision, context: CommandContext, signal: AbortSignal): Promise<CommandOutput> {
    const known = this.#failing.get(tip.tree + command);
    if (known) return known;
    const result = await this.run(command, tip, context, signal);
    if (result.answer !== 'failed' || result.timedOut) return result;
    if (didNotStart(result))
      throw await this.#clean.brokenSetup(`The tests cannot start in a clean checkout: ${account(command, result)}`);

    // The project's folder shows what a checkout should do only for the commit that it has, with nothing edited.
    const { current, runner, template, repository } = this.#clean.workspace;
    const head = await this.#clean.workspace.tip(signal);
    const edited = await editedFiles(template.project.with({ signal }), repository, current.loop);
    if (edited.length > 0) return this.noteFailing(command, tip, result);
    const inProject = await projectMeasurer(current, runner).runTests(command, context, signal);
    if (inProject.answer === 'unknown' || inProject.timedOut) return inProject;
    if (inProject.answer === 'failed') return this.noteFailing(command, tip, result);

    const again = await this.run(command, head, context, signal);
    if (again.answer === 'passed' && head.tree !== tip.tree) return this.noteFailing(command, tip, result);
    if (again.answer === 'passed') this.noteFlaky(tip.commit.slice(0, 7), command, result);
    if (again.answer !== 'failed' || again.timedOut) return again;
    throw await this.#clean.brokenSetup(
      `The tests pass in the project, and ${describeExit(again)} in a clean checkout: ${account(command, again)}`,
    );
  }

  /** Whether it passes on the tip, and so can tell a bad change from a good one. */
  async guards(command: string, tip: Revision, context: CommandContext, signal: AbortSignal): Promise<boolean> {
    const result = await this.onTip(command, tip, context, signal);
    if (result.answer === 'unknown' || result.timedOut) throw this.outage(command, result);
    if (result.answer === 'passed') return true;
    this.#warn(
      `No test guards the changes that land while the tests fail, and they failed without them: ${oneLine(command, 200)}`,
    );
    return false;
  }

  outage(command: string, result: CommandOutput): OutageError {
    return new OutageError(
      `The tests ${describeExit(result)}, so nothing can land.\n${indent(account(command, result))}`,
    );
  }

  noteFailing(command: string, { tree }: Revision, result: CommandOutput): CommandOutput {
    this.#failing.set(tree + command, { ...result, output: lastLines(result.output, 20) });
    return result;
  }

  noteFlaky(subject: string, command: string, failure: CommandOutput): void {
    this.#warn(
      `A test is flaky: the tests failed, and then passed, on the same files (${oneLine(subject, 200)}). ${account(command, failure)}`,
    );
  }
}
