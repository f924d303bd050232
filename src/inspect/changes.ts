import { resolve } from 'node:path';
import { filesFor, runOnFiles } from '../exec/on-files.ts';
import { changedFiles } from '../git/changed-files.ts';
import { copyOfLedger } from '../ledger/copy.ts';
import { stateFileOf } from '../spec/defaults.ts';
import type { Loop } from '../spec/loop.ts';
import { protectedAmong } from '../spec/own-files.ts';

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
}

/** Runs the spec's `checks` on the working tree, as landing would on an attempt's change. */
export async function checkChanges(
  loop: Loop,
  {
    signal,
    onOutput = () => {},
    onResult,
  }: { signal?: AbortSignal; onOutput?: (chunk: Buffer) => void; onResult?: (result: CheckResult) => void } = {},
): Promise<ChangesReport> {
  const { spec, root } = loop;
  const changed = await changedFiles(loop, 'check --changes');
  const env = {
    LOOP_BASE: 'HEAD',
    LOOP_WRITE_MODE: 'diagnostic_only',
    LOOP_STATE_FILE: copyOfLedger(resolve(root, stateFileOf(spec))),
  };
  const checks: CheckResult[] = [];
  for (const check of spec.runtime.checks) {
    const files = filesFor(check, changed);
    const { exitCode, timedOut } = await runOnFiles(check.run, files, {
      cwd: root,
      env,
      timeoutMs: spec.runtime.timeout,
      signal,
      onStdout: onOutput,
    });
    const verdict = exitCode === 0 && !timedOut ? 'passed' : 'failed';
    const result: CheckResult = { name: check.name, status: files.length === 0 ? 'not_applicable' : verdict, files };
    onResult?.(result);
    checks.push(result);
  }
  return { loop: spec.loop_slug, changed_files: changed, protected_files: protectedAmong(changed, loop), checks };
}
