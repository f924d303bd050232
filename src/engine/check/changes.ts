import type { NamedViolation } from '../../judge/guards/built-in.ts';
import { filesFor, runOnFiles } from '../../spec/commands/on-files.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { protectedAmong } from '../../spec/own-files.ts';
import { hasCommand } from '../../spec/runtime.ts';
import { copyOfLedger } from '../../state/ledger/copy.ts';
import { ledgerPathOf } from '../../state/ledger/path.ts';
import { Git } from '../../sys/git/git.ts';
import { changedFiles } from '../../workspace/uncommitted.ts';
import { previewGuards } from './guard-preview.ts';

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

async function runChecks(
  runner: CommandRunner,
  loop: Loop,
  { signal, onOutput = () => {}, onResult }: ChangesOptions,
): Promise<ChangesReport> {
  const { spec, root } = loop;
  const git = new Git(runner, { cwd: root, signal });
  const changed = await changedFiles(git, loop, 'check --changes');
  const guarded = spec.runtime.guards && { violations: await previewGuards(git, loop, changed) };
  const stateFile = copyOfLedger(ledgerPathOf(loop), runner.temp);
  const checks: CheckResult[] = [];
  for (const check of spec.runtime.checks.filter(hasCommand)) {
    const files = filesFor(check, changed);
    const { answer } = await runOnFiles(runner, check.run, files, {
      role: 'check',
      cwd: root,
      context: { base: 'HEAD', writeMode: 'diagnostic_only', stateFile },
      timeoutMs: spec.runtime.timeout,
      signal,
      onStdout: onOutput,
    });
    const verdict = answer === 'passed' ? 'passed' : 'failed';
    const result: CheckResult = { name: check.name, status: files.length === 0 ? 'not_applicable' : verdict, files };
    onResult?.(result);
    checks.push(result);
  }
  return {
    loop: spec.loop_slug,
    changed_files: changed,
    protected_files: protectedAmong(changed, loop),
    checks,
    ...guarded,
  };
}

/** Runs the spec's guards and `checks` on the working tree, as landing would on an attempt's change. */
export function checkChanges(loop: Loop, options: ChangesOptions = {}): Promise<ChangesReport> {
  return withRunner((runner) => runChecks(runner, loop, options));
}
