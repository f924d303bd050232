import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codeOf, UsageError } from '../errors.ts';
import { captureTail } from '../exec/capture.ts';
import { runCommand, type Variables } from '../exec/command.ts';
import { workspace } from '../exec/workspace.ts';
import { type LedgerRow, readRows, unreadableWarning } from '../ledger/rows.ts';
import { Standings } from '../ledger/standings.ts';
import { stateFileOf } from '../spec/defaults.ts';
import type { Loop } from '../spec/loop.ts';
import { discover } from '../targets/discover.ts';
import { idPart } from '../targets/identity.ts';
import { toJson } from '../text/json.ts';
import { type CheckReport, type InspectEvent, type Inspection, summarize } from './report.ts';
import { copyState } from './state-copy.ts';
import { evidenceLabel, localProxyLabel } from './wording.ts';

/** The exit code of a command that ran out of time, as `timeout` gives it. */
const TIMED_OUT = 124;

export interface InspectOptions {
  /** The ids to inspect. */
  targets?: string[];
  /** A ledger to read instead of the loop's own, relative to the current folder. */
  stateFile?: string;
  skipLocalCheck?: boolean;
  signal?: AbortSignal;
  onEvent?: (event: InspectEvent) => void;
}

interface Check extends InspectOptions {
  loop: Loop;
  /** Holds the copies, and is removed at the end. */
  scratch: string;
  /** What every command gets. */
  env: Variables;
}

function readLedger(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    if (codeOf(error) === 'EISDIR') throw new UsageError(`${path} is a folder. The state file is a JSON Lines file.`);
    throw error;
  }
}

async function currentBranch({ loop, signal }: Check): Promise<string | null> {
  const { output } = await captureTail('git symbolic-ref --quiet --short HEAD 2>/dev/null', { cwd: loop.root, signal });
  return output.trim() || null;
}

async function runAloud(check: Check, label: string, command: string, env?: Variables): Promise<number> {
  const { loop, signal, onEvent } = check;
  onEvent?.({ type: 'command', label });
  const result = await runCommand(command, {
    cwd: loop.root,
    env: { ...check.env, ...env },
    timeoutMs: loop.spec.runtime.timeout,
    signal,
    onStdout: (chunk) => onEvent?.({ type: 'output', chunk }),
  });
  const exitCode = result.timedOut ? TIMED_OUT : result.exitCode;
  onEvent?.({ type: 'exited', exitCode });
  return exitCode;
}

/** Runs the evidence commands, then the probe, on copies that no other target's commands have touched. */
async function probeTarget(check: Check, id: string, record: unknown): Promise<number | null> {
  const { evidence_sources, runtime } = check.loop.spec;
  if (!runtime.probe && !evidence_sources.some(({ command }) => command)) return null;
  check.env.LOOP_STATE_DIR = join(check.scratch, 'state');
  await copyState(check.loop, check.env.LOOP_STATE_DIR, check.signal);
  const run = (label: string, command: string): Promise<number> => {
    const file = join(check.scratch, 'target.json');
    writeFileSync(file, `${toJson(record)}\n`);
    return runAloud(check, label, command, { LOOP_TARGET_ID: id, LOOP_TARGET_FILE: file });
  };
  for (const { name, command } of evidence_sources) if (command) await run(evidenceLabel(name), command);
  return runtime.probe ? run('Probe:', runtime.probe) : null;
}

async function runLocalProxy(check: Check): Promise<CheckReport['local_check']> {
  const command = check.loop.spec.local_proxy_command;
  if (!command) return 'none';
  if (check.skipLocalCheck) return 'skipped';
  return (await runAloud(check, localProxyLabel(command), command)) === 0 ? 'passed' : 'failed';
}

async function runInspection(check: Check): Promise<CheckReport> {
  const { loop, signal, onEvent } = check;
  const { spec, root } = loop;
  const stateFile = check.stateFile ? resolve(check.stateFile) : resolve(root, stateFileOf(spec));
  const ledger = readLedger(stateFile);
  check.env.LOOP_STATE_FILE = join(check.scratch, 'ledger.jsonl');
  writeFileSync(check.env.LOOP_STATE_FILE, ledger);
  const place = { cwd: root, branch: await currentBranch(check), state_file: stateFile };
  onEvent?.({ type: 'started', ...place });

  const { targets, discovered, warnings } = await discover(spec, { root, env: check.env, signal });
  const ids = (check.targets ?? []).map((id) => idPart(id, root) ?? id);
  const histories = new Map(ids.map((id) => [id, [] as LedgerRow[]]));
  const standings = new Standings(spec);
  const unreadable = readRows(ledger.toString(), { key: spec.target_identity_key, root }, (row) => {
    standings.add(row);
    histories.get(row.target)?.push(row);
  });
  if (unreadable.length > 0) warnings.push(unreadableWarning(stateFile, unreadable));
  for (const message of warnings) onEvent?.({ type: 'warning', message });
  const findings = { discovered, ...summarize(targets.keys(), standings) };
  onEvent?.({ type: 'listed', ...findings });

  const inspected: Inspection[] = [];
  for (const id of ids) {
    const live = targets.has(id);
    const record = targets.get(id)?.record ?? null;
    const status = live ? standings.status(id) : undefined;
    onEvent?.({ type: 'inspecting', id, status, record, history: histories.get(id) ?? [] });
    inspected.push({ id, live, record, probe_exit: await probeTarget(check, id, record) });
  }
  const local_check = await runLocalProxy(check);
  return { loop: spec.loop_slug, write_mode: spec.write_mode, ...place, ...findings, inspected, local_check };
}

/** Does the driver's job: reports what is left and what keeps failing, and gives no command the live state. */
export async function inspectLoop(loop: Loop, options: InspectOptions = {}): Promise<CheckReport> {
  const scratch = mkdtempSync(join(workspace().folder, 'check-'));
  const env = { LOOP_WRITE_MODE: 'diagnostic_only', PAGER: 'cat', GH_PAGER: 'cat', GIT_PAGER: 'cat' };
  try {
    return await runInspection({ ...options, loop, scratch, env });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
