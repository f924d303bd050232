import pLimit from 'p-limit';
import type { Listing } from '../measure/discover.ts';
import { discover, testCommandsOfDiscovery } from '../measure/discover.ts';
import type { TestOptions } from '../measure/tests/run-tests.ts';
import { runSuite, type Selection, type SuiteRun } from '../measure/tests/suite.ts';
import type { Assignment } from '../spec/commands/attempt-files.ts';
import { relocate } from '../spec/commands/attempt-files.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import { runOnFiles } from '../spec/commands/on-files.ts';
import type { CommandOptions, CommandOutput } from '../spec/commands/runner.ts';
import { OUTPUT_TAIL_BYTES } from '../spec/commands/runner.ts';
import type { TestCommand } from '../spec/test-command.ts';
import { copyOfLedger } from '../state/ledger/copy.ts';
import type { Move } from '../sys/files/relocate.ts';
import { removeTree } from '../sys/files/remove.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { Variables } from '../sys/processes/environment.ts';
import { Tail } from '../sys/processes/tail.ts';
import type { BrokenSetup } from './broken-setup.ts';
import { Checkout } from './checkout.ts';
import { importedFromProject, PythonImports } from './python-imports.ts';
import { refusingWrites } from './tracked-files.ts';
import type { Workspace } from './workspace.ts';

type GateOptions = Pick<CommandOptions, 'role' | 'context' | 'signal'>;

const backFrom = ({ move }: Checkout): Move => ({ from: move.to, to: move.from });

/** The clean checkout while it holds one commit. */
export interface Visit {
  checkout: Checkout;
  /** Runs a command in it. With `files`, it is a check on those. */
  run(command: string, options: GateOptions, files?: string[]): Promise<CommandOutput>;
}

/** The checkout that no worker touches. Gates and verdicts take turns in it, and each finds only a commit, `copy`, `setup` and `cache`. */
export class CleanCheckout {
  readonly workspace: Workspace;
  readonly #name: string;
  readonly #mutex = pLimit(1);
  readonly #python: PythonImports;
  /** Watching slows Python down, so each command is watched once. */
  readonly #watched = new Set<string>();
  #checkout?: Checkout;

  /** `runtime.cache` lasts under `name`, so two that are used side by side need two names. */
  constructor(workspace: Workspace, name = 'discovery') {
    this.#name = name;
    this.workspace = workspace;
    this.#python = new PythonImports(workspace.runner.temp);
  }

  visit<Result>(commit: string, signal: AbortSignal, use: (visit: Visit) => Promise<Result>): Promise<Result> {
    return this.#mutex(async () => {
      const checkout = await Checkout.of(commit, this.workspace, this.#checkout, { signal, cacheName: this.#name });
      this.#checkout = checkout;
      return use({
        checkout,
        run: (command, options, files) => this.#run(checkout, command, { ...options, signal }, files),
      });
    });
  }

  /** Its paths and ids are the project's. */
  discover(commit: string, context: CommandContext, signal: AbortSignal, more?: Variables): Promise<Listing> {
    const { runner, current } = this.workspace;
    const { spec } = current.loop;
    const commands = spec.target_discovery_command.map(({ run }) => run).join('\n');
    const list = ({ checkout }: Visit): Promise<Listing> => {
      const options = { root: checkout.root, confinement: checkout.confinement, signal, move: backFrom(checkout) };
      return this.#watching(checkout, commands, context, (copied, env) => {
        const run = (): Promise<Listing> =>
          discover(runner, spec, { ...options, context: copied, env: { ...env, ...more } });
        return this.#watched.has(commands) ? run() : refusingWrites(checkout.clone.git(signal), run);
      });
    };
    return testCommandsOfDiscovery(spec).length > 0
      ? this.#visitToTest(commit, signal, list)
      : this.visit(commit, signal, list);
  }

  /** Runs `commands` as tests. The names and paths in their results are the project's. */
  test(
    commit: string,
    commands: TestCommand[],
    selection: Selection,
    given: Pick<TestOptions, 'context' | 'timeoutMs'> & { signal: AbortSignal },
  ): Promise<SuiteRun> {
    return this.#visitToTest(commit, given.signal, ({ checkout }) => {
      const options = { ...given, cwd: checkout.root, confinement: checkout.confinement, move: backFrom(checkout) };
      return this.#watching(checkout, commands.map(({ run }) => run).join('\n'), given.context ?? {}, (context, env) =>
        runSuite(this.workspace.runner, commands, { ...options, context, env }, selection),
      );
    });
  }

  /** Runs `verify` for one target. */
  verify(
    { commit }: Revision,
    command: string,
    assignment: Assignment,
    signal: AbortSignal,
    context?: CommandContext,
  ): Promise<CommandOutput> {
    return this.#visitToTest(commit, signal, ({ checkout, run }) =>
      this.workspace.runner.attemptFolders.use(relocate(assignment, checkout.move), (files) =>
        run(command, { role: 'verify', context: { ...files.context, ...context } }),
      ),
    );
  }

  /** The error for a command that works in the project and not here. */
  brokenSetup(problem: string): Promise<BrokenSetup> {
    return this.workspace.brokenSetup(problem, this.#checkout?.move.to ?? this.workspace.folder);
  }

  /** Tests may bind a port, so they take turns across checkouts too. */
  #visitToTest<Result>(commit: string, signal: AbortSignal, use: (visit: Visit) => Promise<Result>): Promise<Result> {
    return this.visit(commit, signal, (visit) => this.workspace.activity.testLock(() => use(visit)));
  }

  #run(checkout: Checkout, command: string, given: GateOptions, files?: string[]): Promise<CommandOutput> {
    const { runner, current } = this.workspace;
    const { root: cwd, confinement } = checkout;
    return this.#watching(checkout, command, given.context ?? {}, async (context, env) => {
      const options = { ...given, cwd, confinement, context, env, timeoutMs: current.loop.spec.runtime.timeout };
      if (!files) return runner.capture(command, options);
      const tail = new Tail(OUTPUT_TAIL_BYTES);
      return {
        ...(await runOnFiles(runner, command, files, { ...options, onStdout: tail.write })),
        output: tail.text(),
      };
    });
  }

  /** Gives a command a copy of the ledger, and refuses one whose Python reaches the project. */
  async #watching<Result>(
    checkout: Checkout,
    command: string,
    context: CommandContext,
    run: (context: CommandContext, env?: Variables) => Promise<Result>,
  ): Promise<Result> {
    const stateFile = context.stateFile && copyOfLedger(context.stateFile, this.workspace.runner.temp);
    const env = this.#watched.has(command) ? undefined : this.#python.start(checkout);
    const result = await run({ ...context, stateFile }, env).finally(() => stateFile && removeTree(stateFile));
    const imported = env && this.#python.fromProject(checkout);
    if (imported) throw await importedFromProject(this.workspace, checkout, command, imported);
    this.#watched.add(command);
    return result;
  }
}
