import { isObjection, refusalsIn } from '../../judge/ask.ts';
import { submissionOf } from '../../judge/change.ts';
import { SETTINGS } from '../../judge/gates/files.ts';
import type { Ruling } from '../../judge/gates/gate.ts';
import type { NamedViolation } from '../../judge/guards/built-in.ts';
import { filesFor } from '../../spec/commands/on-files.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import { guardsOf } from '../../spec/guards.ts';
import { assumingCheckouts, isUndecided } from '../../spec/isolation.ts';
import type { Loop } from '../../spec/loop.ts';
import { protectedAmong } from '../../spec/own-files.ts';
import { hasCommand } from '../../spec/runtime.ts';
import { Git } from '../../sys/git/git.ts';
import { changeTo } from '../../workspace/capture.ts';
import { changedFiles } from '../../workspace/uncommitted.ts';
import { openDryJudge } from '../dry-judge.ts';
import { personName } from '../overrides.ts';
import { workingTree } from './working-tree.ts';

export interface CheckResult {
  name: string;
  status: 'passed' | 'failed' | 'not_applicable';
  files: string[];
}

/** What `check --changes --json` prints. */
export interface ChangesReport {
  loop: string;
  changed_files: string[];
  protected_files: string[];
  checks: CheckResult[];
  /** Only for a loop with guards: what they refuse. */
  violations?: NamedViolation[];
}

export interface ChangesOptions {
  signal?: AbortSignal;
  onOutput?: (chunk: Buffer) => void;
  onResult?: (result: CheckResult) => void;
}

async function examineWorkingTree(
  runner: CommandRunner,
  loop: Loop,
  { signal = new AbortController().signal, onOutput = () => {}, onResult }: ChangesOptions,
): Promise<ChangesReport> {
  const { spec, root } = loop;
  const changed = await changedFiles(new Git(runner, { cwd: root, signal }), loop, 'check --changes');
  const { judge, judging } = await openDryJudge(loop, runner, signal, () => {});
  const { workspace, committer } = judge;
  const base = judging.base.tip.commit;
  const tree = await workingTree(workspace, changed, base, signal);
  const edits = await changeTo(workspace.template.git.with({ signal }), committer, base, tree, 'The working tree');
  const submission = submissionOf({
    ...edits,
    targets: [],
    author: { kind: 'person', name: personName() },
    waived: ['review'],
  });
  const gates = judge.gates.filter(({ scope, id }) => scope === 'change' && id !== 'protect');

  const rulings = new Map<string, Ruling>();
  for await (const { gate, ruling } of judge.examine(submission, judging, gates)) rulings.set(gate.id, ruling);
  const checks = spec.runtime.checks.filter(hasCommand).map((check): CheckResult => {
    const ruling = rulings.get(check.name) ?? 'skipped';
    for (const { output = '' } of refusalsIn(ruling)) onOutput(Buffer.from(output));
    const status = isObjection(ruling) ? 'failed' : ruling === 'passed' ? 'passed' : 'not_applicable';
    const result = { name: check.name, status, files: filesFor(check, changed) } as const;
    onResult?.(result);
    return result;
  });
  const faults = [...rulings.values()].flatMap(refusalsIn).flatMap((refused) => refused.violations ?? []);
  // A person may edit settings, so those are only pointed out.
  const settings = faults.flatMap(({ by, file }) => (by === SETTINGS && file) || []);
  const violations = faults.filter(({ by }) => by !== SETTINGS);
  return {
    loop: spec.loop_slug,
    changed_files: changed,
    protected_files: [...new Set([...protectedAmong(changed, loop), ...settings])],
    checks,
    ...(guardsOf(spec.runtime).length > 0 && { violations }),
  };
}

/** Puts the working tree's edits through the spec's guards and `checks`, in a clean checkout, as landing would. */
export function checkChanges(loop: Loop, options: ChangesOptions = {}): Promise<ChangesReport> {
  return withRunner((runner) =>
    examineWorkingTree(runner, isUndecided(loop) ? assumingCheckouts(loop) : loop, options),
  );
}
