import { compare } from '../../measure/compare.ts';
import { type Diff, diffBetween } from '../../measure/diff.ts';
import { DiscoveryError, type Listing } from '../../measure/discover.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { copyOfLedger } from '../../state/ledger/copy.ts';
import { ledgerPathOf } from '../../state/ledger/path.ts';
import type { Shift } from '../../state/numbers.ts';
import type { Finding } from '../../state/target.ts';
import { LoopError, OutageError, UsageError } from '../../sys/errors.ts';
import { Committer } from '../../sys/git/commit.ts';
import { Git } from '../../sys/git/git.ts';
import { revisionOf } from '../../sys/git/refs.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { openRepository } from '../../sys/git/repository.ts';
import { oneLine, shellQuote } from '../../sys/text/phrases.ts';
import { CleanCheckout } from '../../workspace/clean-checkout.ts';
import { NumberCheckouts } from '../../workspace/number-checkouts.ts';
import { useSandbox } from '../../workspace/sandbox.ts';
import { discoverInProject } from '../../workspace/tracked-files.ts';
import { changedFiles } from '../../workspace/uncommitted.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { workingTree } from './working-tree.ts';

interface Totals {
  target_count: number;
  /** Only with a format. */
  finding_count?: number;
}

/** A target that is new, a number that is worse or, with a format, a rule of which a target has new findings. */
export interface Gained {
  id: string;
  rule?: string;
  before: number;
  after: number;
  /** The new ones. */
  findings?: Finding[];
}

/** What `check --against REF --json` prints. Its own totals are the working tree's. */
export interface AgainstReport extends Totals {
  loop: string;
  against: Totals & { ref: string; commit: string };
  gained: Gained[];
  /** With `improve`: every number, on the ref and in the working tree. */
  numbers?: Shift[];
}

export interface AgainstOptions {
  signal: AbortSignal;
  onWarning(message: string): void;
}

async function commitOf(git: Git, ref: string): Promise<string> {
  const { stdout } = await git.try('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  if (/^[\da-f]+$/.test(stdout)) return stdout;
  const isShallow = (await git.run('rev-parse', '--is-shallow-repository')) === 'true';
  const fix = isShallow
    ? 'This clone is shallow, so fetch it first, as in: git fetch --depth=1 origin main, and then use --against FETCH_HEAD.'
    : 'Give a branch, a tag or a commit, such as origin/main. It may have to be fetched first.';
  throw new UsageError(`--against: ${shellQuote(oneLine(ref))} is not a commit in this repository.\n  ${fix}`);
}

function totalsOf({ targets, coverage, discovered }: Listing): Totals {
  return { target_count: targets.size, ...(coverage && { finding_count: discovered }) };
}

function gainedIn(then: Listing, now: Listing, diff: Diff): Gained[] {
  return compare(then, now, diff).losses.flatMap((loss): Gained[] => {
    if (loss.kind !== 'new' && loss.kind !== 'rule') return [];
    const { id, before, after } = loss;
    return [{ id, before, after, ...(loss.kind === 'rule' && { rule: loss.rule, findings: loss.findings }) }];
  });
}

/** One run cannot tell a loss from noise, so the two are measured in turns, as a run measures a change. */
async function compareNumbers(
  workspace: Workspace,
  { ref, commit }: { ref: string; commit: string },
  tree: string,
  asker: { context: CommandContext; signal: AbortSignal },
): Promise<AgainstReport> {
  const git = workspace.template.git.with({ signal: asker.signal });
  const now = {
    tree,
    commit: await Committer.unsigned(workspace.repository).draft(git, tree, commit, 'The working tree'),
  };
  const then = (await revisionOf(git, commit)) as Revision;
  const { before, after, shifts, losses } = await new NumberCheckouts(workspace)
    .compare(then, now, asker, (first) => first.losses.length > 0)
    .catch((error: unknown) => {
      throw error instanceof OutageError ? new LoopError(error.message) : error;
    });
  const gained = shifts
    .filter(({ name }) => losses.some((loss) => loss.kind === 'worse' && loss.id === name))
    .map((shift) => ({ id: shift.name, before: shift.before, after: shift.after }));
  const loop = workspace.current.loop.spec.loop_slug;
  return { loop, against: { ref, commit, ...totalsOf(before) }, ...totalsOf(after), gained, numbers: shifts };
}

async function compareWith(
  runner: CommandRunner,
  loop: Loop,
  ref: string,
  { signal, onWarning }: AgainstOptions,
): Promise<AgainstReport> {
  const { spec, root } = loop;
  const git = new Git(runner, { cwd: root, signal });
  const repository = await openRepository(git, 'check --against');
  const commit = await commitOf(git, ref);
  const ledgerPath = ledgerPathOf(loop);
  const context = { writeMode: 'diagnostic_only', stateFile: copyOfLedger(ledgerPath, runner.temp) } as const;
  const project = { runner, git, repository, isSandboxed: await useSandbox(spec.runtime.sandbox, runner, onWarning) };
  const clean = new CleanCheckout(await Workspace.open({ loop }, project, { ledgerPath }));
  const { workspace } = clean;
  const tree = await workingTree(
    workspace,
    await changedFiles(git, loop, 'check --against', { base: commit }),
    commit,
    signal,
  );
  if (spec.runtime.improve) return compareNumbers(workspace, { ref, commit }, tree, { context, signal });

  const now = await discoverInProject(runner, spec, { root, context, signal });
  const then = await clean.discover(commit, context, signal).catch(async (error: unknown) => {
    if (!(error instanceof DiscoveryError)) throw error;
    throw await clean.brokenSetup(
      `the discovery works here, but not in a checkout of ${oneLine(ref)}.\n${error.message}`,
    );
  });

  for (const warning of new Set([...now.warnings, ...then.warnings])) onWarning(warning);
  if (then.coverage?.isCutShort)
    onWarning(`A fatal finding stopped the tool at ${oneLine(ref)}, so what it hid there is not compared.`);
  const gained = gainedIn(
    then,
    now,
    await diffBetween(workspace.template.git.with({ signal }), commit, tree, workspace.fromRoot),
  );
  if (now.coverage?.isCutShort && gained.length === 0)
    throw new LoopError(
      'A fatal finding stopped the tool, so what was gained is unknown.\n  Fix that first: create-loop check lists it.',
    );
  return { loop: spec.loop_slug, against: { ref, commit, ...totalsOf(then) }, ...totalsOf(now), gained };
}

/** Compares the working tree's targets with those of `ref`, which is listed in a checkout of its own. */
export function checkAgainst(loop: Loop, ref: string, options: AgainstOptions): Promise<AgainstReport> {
  return withRunner((runner) => compareWith(runner, loop, ref, options));
}
