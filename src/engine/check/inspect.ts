import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeFailure } from '../../measure/tests/describe.ts';
import { allIn, runSuite } from '../../measure/tests/suite.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { ProjectPlace } from '../../spec/commands/place.ts';
import type { Role } from '../../spec/commands/roles.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { typedId } from '../../state/identity.ts';
import type { LedgerChoice } from '../../state/ledger/path.ts';
import { ledgerPathOf } from '../../state/ledger/path.ts';
import { type LedgerRow, readRows, unreadableWarning } from '../../state/ledger/rows.ts';
import { Standings } from '../../state/ledger/standings.ts';
import { codeOf, UsageError } from '../../sys/errors.ts';
import { relocateValue } from '../../sys/files/relocate.ts';
import { Git } from '../../sys/git/git.ts';
import { toJson } from '../../sys/text/json.ts';
import { count } from '../../sys/text/phrases.ts';
import { openThrowawayProject } from '../../workspace/throwaway-project.ts';
import { discoverInProject } from '../../workspace/tracked-files.ts';
import { type CheckReport, type InspectEvent, type Inspection, summarize, summaryOf } from './report.ts';
import { copyState } from './state-copy.ts';
import { evidenceLabel, localProxyLabel } from './wording.ts';

/** The exit code of a command that ran out of time, as `timeout` gives it. */
const TIMED_OUT = 124;

export interface InspectOptions extends LedgerChoice {
  /** The ids to inspect. */
  targets?: string[];
  skipLocalCheck?: boolean;
  signal?: AbortSignal;
  onEvent?: (event: InspectEvent) => void;
}

/** A pager would wait for a key press. */
const NO_PAGER = { PAGER: 'cat', GH_PAGER: 'cat', GIT_PAGER: 'cat' };

interface Inspector extends InspectOptions {
  loop: Loop;
  runner: CommandRunner;
  ledgerPath: string;
  /** The context that every command gets. */
  context: CommandContext;
}

/** The loop's own ledger is empty until its first run. Any other that is missing was most likely mistyped. */
function readLedger(path: string, ownPath: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' && path === ownPath) return Buffer.alloc(0);
    if (codeOf(error) === 'ENOENT')
      throw new UsageError(`${path} does not exist. The loop's own ledger is ${ownPath}.`);
    if (codeOf(error) === 'EISDIR') throw new UsageError(`${path} is a folder. The state file is a JSON Lines file.`);
    throw error;
  }
}

async function runWithOutputEvents(
  inspector: Inspector,
  { cwd, confinement }: ProjectPlace,
  label: string,
  command: string,
  role: Role,
  context?: CommandContext,
): Promise<number> {
  const { loop, runner, signal, onEvent } = inspector;
  onEvent?.({ type: 'command', label });
  const result = await runner.run(command, {
    role,
    cwd,
    context: { ...inspector.context, ...context },
    env: NO_PAGER,
    confinement,
    timeoutMs: loop.spec.runtime.timeout,
    signal,
    onStdout: (chunk) => onEvent?.({ type: 'output', chunk }),
  });
  const exitCode = result.timedOut ? TIMED_OUT : result.exitCode;
  onEvent?.({ type: 'exited', exitCode });
  return exitCode;
}

/** Where the evidence commands and the probe run. Undefined if there are none. */
async function placeForTargets({
  loop,
  runner,
  ledgerPath,
  targets,
  signal,
}: Inspector): Promise<ProjectPlace | undefined> {
  const { evidence_sources, runtime } = loop.spec;
  if (!targets?.length || (!runtime.probe && !evidence_sources.some(({ command }) => command))) return undefined;
  return openThrowawayProject(loop, runner, { ledgerPath, signal, needsCopy: runtime.mutable_state.length > 0 });
}

/** Runs the evidence commands, then the probe, on copies of the state that no other target's commands have touched. */
async function probeTarget(
  inspector: Inspector,
  place: ProjectPlace,
  id: string,
  record: unknown,
): Promise<number | null> {
  const { loop, runner, signal } = inspector;
  const { evidence_sources, runtime } = loop.spec;
  const stateFolder = place.cwd;
  const targetFile = join(runner.temp.folder, 'target.json');
  await copyState(runner, loop, stateFolder, signal);
  const run = (label: string, command: string, role: Role): Promise<number> => {
    writeFileSync(targetFile, `${toJson(relocateValue(record, place.move))}\n`);
    return runWithOutputEvents(inspector, place, label, command, role, { targetId: id, targetFile, stateFolder });
  };
  for (const { name, command } of evidence_sources) if (command) await run(evidenceLabel(name), command, 'evidence');
  return runtime.probe ? run('Probe:', runtime.probe, 'probe') : null;
}

/** A runner that writes a report may print only that, or nothing, so its results are shown in place of its output. */
async function runNamedTests(
  { loop, runner, context, signal, onEvent }: Inspector,
  { cwd, confinement }: ProjectPlace,
  label: string,
): Promise<number> {
  const { tests, runtime } = loop.spec;
  onEvent?.({ type: 'command', label });
  const options = { cwd, confinement, context, signal, timeoutMs: runtime.test_timeout ?? runtime.timeout };
  const run = await runSuite(runner, tests, options, 'any');
  const passes = allIn(run.tests).filter(({ status, isWhole }) => status === 'passed' && !isWhole).length;
  const failure = run.answer === 'passed' && !run.problem ? '' : `${describeFailure(run)}\n`;
  onEvent?.({ type: 'output', chunk: Buffer.from(`${failure}${count(passes, 'test')} passed.\n`) });
  const exitCode = run.timedOut ? TIMED_OUT : run.exitCode;
  onEvent?.({ type: 'exited', exitCode });
  return exitCode;
}

async function runLocalProxy(inspector: Inspector): Promise<CheckReport['local_check']> {
  const { loop, runner, ledgerPath, signal } = inspector;
  const command = loop.spec.local_proxy_command;
  if (!command) return 'none';
  if (inspector.skipLocalCheck) return 'skipped';
  const place = await openThrowawayProject(loop, runner, { ledgerPath, signal });
  const label = localProxyLabel(command);
  const exitCode = loop.spec.tests.some(({ format }) => format)
    ? await runNamedTests(inspector, place, label)
    : await runWithOutputEvents(inspector, place, label, command, 'proxy');
  return exitCode === 0 ? 'passed' : 'failed';
}

async function inspect(runner: CommandRunner, loop: Loop, options: InspectOptions): Promise<CheckReport> {
  const { signal, onEvent } = options;
  const { spec, root } = loop;
  const stateFile = ledgerPathOf(loop, options);
  const ledger = readLedger(stateFile, ledgerPathOf(loop));
  const context = { writeMode: 'diagnostic_only', stateFile: join(runner.temp.folder, 'ledger.jsonl') } as const;
  const warn = (message: string): void => onEvent?.({ type: 'warning', message });
  const inspector = { ...options, loop, runner, context, ledgerPath: stateFile };
  writeFileSync(context.stateFile, ledger);
  const head = await new Git(runner, { cwd: root, signal }).try('symbolic-ref', '--quiet', '--short', 'HEAD');
  const place = { cwd: root, branch: head.stdout || null, state_file: stateFile };
  onEvent?.({ type: 'started', ...place });

  const listing = await discoverInProject(runner, spec, { root, context, signal });
  const { targets, warnings } = listing;
  if (listing.coverage?.isCutShort)
    warnings.push('A fatal finding stopped the tool, so there may be more than is listed.');
  const ids = (options.targets ?? []).map((id) => typedId(id, root));
  const histories = new Map(ids.map((id) => [id, [] as LedgerRow[]]));
  const standings = new Standings();
  const unreadable = readRows(ledger.toString(), { key: spec.target_identity_key, root }, (row) => {
    standings.add(row);
    histories.get(row.target)?.push(row);
  });
  if (unreadable.length > 0) warnings.push(unreadableWarning(stateFile, unreadable));
  warnings.forEach(warn);
  const summary = summarize(listing, standings, spec);
  onEvent?.({ type: 'listed', ...summary });

  const inspected: Inspection[] = [];
  const forTargets = await placeForTargets(inspector);
  for (const id of ids) {
    const live = targets.has(id);
    const record = targets.get(id)?.record ?? null;
    const status = live ? summaryOf(id, standings.of(id), spec).status : undefined;
    const shown = runner.secrets.mask(record);
    onEvent?.({ type: 'inspecting', id, status, record: shown, history: histories.get(id) ?? [] });
    inspected.push({
      id,
      live,
      record: shown,
      probe_exit: forTargets ? await probeTarget(inspector, forTargets, id, record) : null,
    });
  }
  const local_check = await runLocalProxy(inspector);
  return { loop: spec.loop_slug, write_mode: spec.write_mode, ...place, ...summary, inspected, local_check };
}

/** Reports what is left and what keeps failing, as the driver does. What its commands write is thrown away. */
export function inspectLoop(loop: Loop, options: InspectOptions = {}): Promise<CheckReport> {
  return withRunner((runner) => inspect(runner, loop, options));
}
