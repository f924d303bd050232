import { lstatSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { isObjection, refusalsIn } from '../../judge/ask.ts';
import { submissionOf } from '../../judge/change.ts';
import type { Ruling } from '../../judge/gates/gate.ts';
import type { NamedViolation } from '../../judge/guards/built-in.ts';
import type { Judge } from '../../judge/judge.ts';
import { filesFor } from '../../spec/commands/on-files.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import { guardsOf } from '../../spec/guards.ts';
import type { Loop } from '../../spec/loop.ts';
import { protectedAmong } from '../../spec/own-files.ts';
import { hasCommand } from '../../spec/runtime.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { Git } from '../../sys/git/git.ts';
import type { CapturedChange } from '../../workspace/capture.ts';
import { changeTo } from '../../workspace/capture.ts';
import { changedFiles } from '../../workspace/uncommitted.ts';
import { openDryJudge } from '../dry-judge.ts';
import { personName } from '../overrides.ts';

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

/** The working tree's `changed` files as a change. They are staged apart, so the project gains nothing. */
async function changeOfWorkingTree(
  { workspace, committer }: Judge,
  changed: string[],
  base: string,
  signal: AbortSignal,
): Promise<CapturedChange> {
  const {
    template,
    repository: { top },
    runner,
    current,
  } = workspace;
  const git = template.git.with({ signal });
  const staging = git.with({ cwd: top, env: { GIT_WORK_TREE: top, GIT_INDEX_FILE: runner.temp.newPath('index-') } });
  // A changed folder is a submodule or a nested repository, which is no part of a change.
  const paths = changed
    .map((file) => resolve(current.loop.root, file))
    .filter((path) => !unlessGone(() => lstatSync(path))?.isDirectory());
  await staging.run('read-tree', base);
  await staging.feed(
    paths.map((path) => relative(top, path)),
    'update-index',
    '--add',
    '--remove',
    '--replace',
    '-z',
    '--stdin',
  );
  return changeTo(git, committer, base, await staging.run('write-tree'), 'The working tree');
}

async function examineWorkingTree(
  runner: CommandRunner,
  loop: Loop,
  { signal = new AbortController().signal, onOutput = () => {}, onResult }: ChangesOptions,
): Promise<ChangesReport> {
  const { spec, root } = loop;
  const changed = await changedFiles(new Git(runner, { cwd: root, signal }), loop, 'check --changes');
  const { judge, judging } = await openDryJudge(loop, runner, signal, () => {});
  const edits = await changeOfWorkingTree(judge, changed, judging.base.tip.commit, signal);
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
  const violations = [...rulings.values()].flatMap(refusalsIn).flatMap((refused) => refused.violations ?? []);
  return {
    loop: spec.loop_slug,
    changed_files: changed,
    protected_files: protectedAmong(changed, loop),
    checks,
    ...(guardsOf(spec.runtime).length > 0 && { violations }),
  };
}

/** Puts the working tree's edits through the spec's guards and `checks`, in a clean checkout, as landing would. */
export function checkChanges(loop: Loop, options: ChangesOptions = {}): Promise<ChangesReport> {
  return withRunner((runner) => examineWorkingTree(runner, loop, options));
}
