import pLimit from 'p-limit';
import type { TestVerdict } from '../measure/measurer.ts';
import { describeFailure, namesOf } from '../measure/tests/describe.ts';
import { idOfTest, type TestResults } from '../measure/tests/results.ts';
import { allIn, failuresIn, passesIn, runSuite, type Selection, type SuiteRun } from '../measure/tests/suite.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import { describeExit, didNotStart } from '../spec/commands/roles.ts';
import type { CommandOutput } from '../spec/commands/runner.ts';
import type { Spec } from '../spec/schema.ts';
import { ledgerPathOf } from '../state/ledger/path.ts';
import { LoopError, OutageError } from '../sys/errors.ts';
import { removeLargeTree } from '../sys/files/remove.ts';
import type { Revision } from '../sys/git/repository.ts';
import { groupBy } from '../sys/group-by.ts';
import { toJson } from '../sys/text/json.ts';
import { commandLine, count, indent } from '../sys/text/phrases.ts';
import type { CleanCheckout } from '../workspace/clean-checkout.ts';
import { openThrowawayProject } from '../workspace/throwaway-project.ts';
import { editedFiles } from '../workspace/uncommitted.ts';
import type { Refusal } from './refusal.ts';
import { repeats } from './tests/attribute.ts';
import type { TestMemory } from './tests/memory.ts';

const PASSED: CommandOutput = { answer: 'passed', exitCode: 0, timedOut: false, output: '' };
const MIN_LIMIT_MS = 60_000;
const TIMES_THE_BASE = 5;
/** Each holds every test's name. */
const MAX_KEPT = 32;
const MAX_EXCUSED_NAMED = 50;

const NAME_THEM = `Mend them, or let the tests be told apart by name, so that only those that fail are excused:
  local_proxy_command: { run: pytest --junitxml=junit.xml, format: junit, report: junit.xml }`;
const REACH_THEM =
  'Mend them. If a step before the tests fails, such as a linter, leave it out of local_proxy_command.';
const GO_WITHOUT = `To land changes that no test has checked:
  local_proxy_command: none`;

/** Who asks for a run of the tests. */
export interface Asker {
  context: CommandContext;
  signal: AbortSignal;
}

/** The local proxy, in the clean checkout, and what it has shown on each tree. */
export class TestRuns {
  readonly memory: TestMemory;
  readonly warn: (text: string) => void;
  /** By the keys of a base and of a tree that was refused on it. */
  readonly refusals = new Map<string, Refusal>();
  readonly #clean: CleanCheckout;
  /** Results that can serve as a baseline, since any failure in them has been looked into. */
  readonly #settled = new Map<string, SuiteRun>();
  readonly #oneBaseline = pLimit(1);
  #baseMs = 0;

  constructor(clean: CleanCheckout, memory: TestMemory, warn: (text: string) => void) {
    this.#clean = clean;
    this.memory = memory;
    this.warn = warn;
    if (!memory.passes) return;
    const { key, durationMs, tests } = memory.passes;
    this.#baseMs = durationMs;
    this.#settled.set(key, { ...PASSED, durationMs, tests: groupBy(tests, idOfTest) });
  }

  /** The time that the tests may take with a change. */
  get limitMs(): number {
    return this.#spec.runtime.test_timeout ?? Math.max(MIN_LIMIT_MS, Math.ceil(TIMES_THE_BASE * this.#baseMs));
  }

  keyOf({ tree }: Revision): string {
    const { tests, runtime } = this.#spec;
    return toJson([tree, tests, runtime.copy, runtime.setup]);
  }

  known(revision: Revision): SuiteRun | undefined {
    return this.#settled.get(this.keyOf(revision));
  }

  settle(revision: Revision, run: SuiteRun): SuiteRun {
    this.forget(revision);
    this.#settled.set(this.keyOf(revision), run);
    for (const key of [...this.#settled.keys()].slice(0, -MAX_KEPT)) this.#settled.delete(key);
    return run;
  }

  forget(revision: Revision): void {
    this.#settled.delete(this.keyOf(revision));
  }

  /** Runs them with a change, which may be what makes them run out of time. */
  async onChange(revision: Revision, asker: Asker, selection: Selection = 'any'): Promise<SuiteRun> {
    const run = await this.#run(revision, asker, selection, this.limitMs);
    if (run.answer === 'unknown') throw this.#outage(run);
    return run;
  }

  /** Runs them on a commit that no change is to blame for. */
  async onBase(revision: Revision, asker: Asker, selection: Selection = 'any'): Promise<SuiteRun> {
    const run = await this.#run(revision, asker, selection, this.#baseLimitMs);
    if (run.answer === 'unknown' || run.timedOut) throw this.#outage(run);
    this.#baseMs = Math.max(this.#baseMs, run.durationMs);
    return run;
  }

  /** The results that changes to `tip` are compared with. It stops the run if they can guard nothing. */
  async baseline(tip: Revision, asker: Asker): Promise<TestResults> {
    const run = await this.#onTip(tip, asker);
    const failures = failuresIn(run.tests);
    const cure = this.#spec.tests.every(({ format }) => format) ? REACH_THEM : NAME_THEM;
    const stop = (why: string): LoopError =>
      new LoopError(`The tests cannot guard a change, since ${why}: ${this.#account(run)}\n${cure}\n${GO_WITHOUT}`);
    if (failures.some(({ isWhole }) => isWhole)) throw stop('they fail without one, and give no names');
    if (!allIn(run.tests).some(({ status }) => status === 'passed')) throw stop('none of them passes without one');
    return run.tests;
  }

  /** How the tests stand on `tip`. A test that is excused by name does not fail them. */
  async verdict(tip: Revision, asker: Asker): Promise<TestVerdict> {
    const run = await this.#onTip(tip, asker);
    const failures = failuresIn(run.tests);
    const isExcused =
      !failures.some(({ isWhole }) => isWhole) && allIn(run.tests).some(({ status }) => status === 'passed');
    return isExcused ? { ...run, ...PASSED, excused: namesOf(failures) } : run;
  }

  get #spec(): Spec {
    return this.#clean.workspace.current.loop.spec;
  }

  get #baseLimitMs(): number {
    return this.#spec.runtime.test_timeout ?? this.#spec.runtime.timeout;
  }

  #run({ commit }: Revision, { context, signal }: Asker, selection: Selection, timeoutMs: number): Promise<SuiteRun> {
    return this.#clean.test(commit, this.#spec.tests, selection, { context, signal, timeoutMs });
  }

  #onTip(tip: Revision, asker: Asker): Promise<SuiteRun> {
    return this.#oneBaseline(async () => {
      const run = this.settle(tip, this.known(tip) ?? (await this.#measure(tip, asker)));
      if (failuresIn(run.tests).length === 0)
        this.memory.notePasses({ key: this.keyOf(tip), durationMs: this.#baseMs, tests: allIn(run.tests) });
      return run;
    });
  }

  async #measure(tip: Revision, asker: Asker): Promise<SuiteRun> {
    const { activity } = this.#clean.workspace;
    const started = activity.mark();
    const first = await this.onBase(tip, asker);
    if (failuresIn(first.tests).length === 0) return first;
    if (didNotStart(first))
      throw await this.#clean.brokenSetup(`The tests cannot start in a clean checkout: ${this.#account(first)}`);
    const mayHaveClashed = !started.wasQuiet();
    const run = await activity.inQuiet(asker.signal, async () => {
      const start = mayHaveClashed ? await this.onBase(tip, asker, 'fresh') : first;
      return this.#lookInto(start, tip, asker);
    });
    const excused = failuresIn(run.tests).filter((test) => !test.isWhole && !this.memory.isFlaky(test));
    if (excused.length > 0 && allIn(run.tests).some(({ status }) => status === 'passed'))
      this.warn(
        `Excused, for failing without any change, ${count(excused.length, 'test')}: ${namesOf(excused, MAX_EXCUSED_NAMED)}`,
      );
    return run;
  }

  /** Makes sure that the failures on `tip` are the code's, and neither chance nor the checkout's. */
  async #lookInto(first: SuiteRun, tip: Revision, asker: Asker): Promise<SuiteRun> {
    let failing = failuresIn(first.tests).filter((test) => !this.memory.isFlaky(test));
    let run = first;
    const tryAgain = async (): Promise<void> => {
      run = await this.onBase(tip, asker, 'fresh');
      this.memory.noteFlaky(failing.filter((test) => passesIn(run.tests, test)));
      failing = failing.filter((test) => !passesIn(run.tests, test));
    };
    if (failing.length > 0) await tryAgain();
    if (failing.length === 0) return run;

    // The project's folder shows what a checkout should do only for the commit that it has, with nothing edited.
    const { current, runner, template, repository } = this.#clean.workspace;
    const { signal, context } = asker;
    if ((await editedFiles(template.project.with({ signal }), repository, current.loop)).length > 0) return run;
    const ledgerPath = context.stateFile ?? ledgerPathOf(current.loop);
    const { move, ...place } = await openThrowawayProject(current.loop, runner, { ledgerPath, signal });
    const options = { ...place, move: { from: move.to, to: move.from }, context, signal, timeoutMs: this.#baseLimitMs };
    const inProject = await this.#clean.workspace.activity.testLock(() =>
      runSuite(runner, this.#spec.tests, options, 'any'),
    );
    if (move.to !== move.from) await removeLargeTree(move.to);
    if (inProject.answer === 'unknown' || inProject.timedOut) throw this.#outage(inProject);
    failing = failing.filter((test) => passesIn(inProject.tests, test));

    const head = await this.#clean.workspace.tip(signal);
    for (const _ of repeats(1, 8)) {
      if (failing.length === 0) return run;
      if (head.tree === tip.tree) await tryAgain();
      else {
        const { tests } = await this.onBase(head, asker, 'fresh');
        failing = failing.filter((test) => !passesIn(tests, test));
      }
    }
    if (failing.length === 0) return run;
    const named = failing.filter(({ isWhole }) => !isWhole);
    const what =
      named.length > 0 ? `fail in a clean checkout: ${namesOf(named)}\n` : `${describeExit(run)} in a clean checkout: `;
    throw await this.#clean.brokenSetup(`The tests pass in the project, and ${what}${this.#account(run)}`);
  }

  #account(run: SuiteRun): string {
    return `${commandLine(this.#spec.local_proxy_command ?? '')}\n${indent(describeFailure(run))}`.trimEnd();
  }

  #outage(run: SuiteRun): OutageError {
    return new OutageError(`The tests ${describeExit(run)}, so nothing can land.\n${indent(this.#account(run))}`);
  }
}
