import { DEFAULT_MAX_ROUNDS } from '../spec/defaults.ts';
import type { Loop } from '../spec/loop.ts';
import { isWhole } from '../spec/repositories.ts';
import type { Rung } from '../spec/runtime.ts';
import { MAX_LOCAL_PARALLEL, rungsOf } from '../spec/runtime.ts';
import type { RunWriteMode } from '../spec/schema.ts';
import { typedId } from '../state/identity.ts';
import type { RunListener } from '../state/journal/writer.ts';
import type { LedgerChoice } from '../state/ledger/path.ts';
import { ledgerPathOf } from '../state/ledger/path.ts';
import { UsageError } from '../sys/errors.ts';
import { replacesRungs } from '../work/workers/replaceable.ts';
import type { SharedLimits } from './control/shared-limits.ts';
import type { Takeover } from './takeover/person-worker.ts';

const MAX_FLEET_PARALLEL = 10_000;

/** The flags of `run`. Each overrides the spec. */
export interface RunFlags extends LedgerChoice {
  worker?: string;
  agent?: string;
  /** Ask the agent what is wrong with each target, and change nothing. */
  diagnose?: boolean;
  writeMode?: RunWriteMode;
  maxRounds?: number | 'unbounded';
  parallel?: number;
  /** Ids, or globs of ids. */
  only?: string[];
  /** The most targets to work on. */
  limit?: number;
  skipLocalCheck?: boolean;
  watch?: boolean;
  /** Play one round, and wait for no result. */
  once?: boolean;
  /** For an unfinished run whose spec has changed: take up the new one, or finish with the old. */
  replan?: boolean;
  keepPlan?: boolean;
  /** The address of a Temporal server, whose workers then make the attempts. */
  temporal?: string;
  taskQueue?: string;
  /** How long a worker may be silent before its attempt goes to another, in milliseconds. */
  heartbeatTimeout?: number;
  /** With `runtime.repositories`: the only one to run in. */
  repo?: string;
  /** Abort it to suspend the run. The next run carries on from there. */
  signal?: AbortSignal;
}

export interface RunOptions extends RunFlags {
  /** Set by `pilotLoop`: the folder in `.loop` that keeps the run, and the patch that gets its changes. */
  pilot?: { name: string; patch: string };
  /** Set by `takeover`: a person makes one attempt on one target. */
  takeover?: Takeover;
  /** Set in the process for one of `runtime.repositories`. */
  shared?: SharedLimits;
  onEvent?: RunListener;
}

export interface Settings {
  writeMode: RunWriteMode;
  maxRounds: number | null;
  parallel: number;
  /** Cheapest first. There is always one. */
  rungs: Pick<Rung, 'batch' | 'tries' | 'worker' | 'agent'>[];
  only?: Set<string>;
  limit?: number;
  isPilot: boolean;
  takeover?: Pick<Takeover, 'person' | 'id'>;
  shared?: SharedLimits;
  /** Absolute. Empty for a loop as a whole, whose repositories have the ledgers. */
  stateFile: string;
  skipLocalCheck: boolean;
  watch: boolean;
  once: boolean;
}

function writeModeOf({ spec }: Loop, asked: RunWriteMode | undefined): RunWriteMode {
  if (spec.write_mode === 'diagnostic_only' && asked === 'worker_owned_writes') {
    throw new UsageError(
      `${spec.loop_slug} is diagnostic_only, and a flag cannot widen that.\n  To let it write, change write_mode in its spec.`,
    );
  }
  if (asked) return asked;
  if (spec.write_mode !== 'choose_each_run') return spec.write_mode;
  throw new UsageError(
    `${spec.loop_slug} chooses its write mode on each run.\n  Add --write-mode diagnostic_only or --write-mode worker_owned_writes.`,
  );
}

/** The flags without which the same command would do another job. */
export function jobFlags({ repo, worker, agent, only, limit, temporal, taskQueue }: RunOptions): string[] {
  const given = {
    '--repo': repo,
    '--worker': worker,
    '--agent': agent,
    '--only': only,
    '--limit': limit?.toString(),
    '--temporal': temporal,
    '--task-queue': taskQueue,
  };
  return Object.entries(given).flatMap(([flag, values = []]) => [values].flat().flatMap((value) => [flag, value]));
}

export function refusePanesRemotely({ spec }: Loop): void {
  if (!rungsOf(spec.runtime).some(({ agent }) => agent?.interactive)) return;
  throw new UsageError(
    'Nobody could reach a pane on a Temporal worker, so interactive cannot go with --temporal.\n  Drop it from the agent, or run the loop locally.',
  );
}

export function settingsFor(loop: Loop, options: RunOptions): Settings {
  const { runtime } = loop.spec;
  const writeMode = writeModeOf(loop, options.diagnose ? 'diagnostic_only' : options.writeMode);
  const { watch = false, once = false } = options;
  if (once && (watch || options.maxRounds !== undefined))
    throw new UsageError(
      `--once plays one round, so it cannot go with ${watch ? '--watch' : '--max-rounds'}. Drop one.`,
    );
  const maxRounds = once ? 1 : (options.maxRounds ?? runtime.max_rounds ?? (watch ? 'unbounded' : DEFAULT_MAX_ROUNDS));
  const parallel = options.parallel ?? runtime.parallel;
  const [who, most] = options.temporal ? ['a fleet', MAX_FLEET_PARALLEL] : ['one machine', MAX_LOCAL_PARALLEL];
  if (parallel > most) throw new UsageError(`--parallel ${parallel} is too many: ${who} runs at most ${most} at once.`);
  if (!options.temporal && (options.taskQueue ?? options.heartbeatTimeout) !== undefined)
    throw new UsageError('--task-queue and --heartbeat-timeout go with --temporal. Add that, or drop them.');
  if (options.temporal && (options.worker ?? options.agent) !== undefined) {
    throw new UsageError(
      'A Temporal worker takes no command from a run.\n  Put it in the spec, or give --worker or --agent to "create-loop worker".',
    );
  }
  const rungs = replacesRungs(options) || options.takeover || writeMode === 'diagnostic_only' ? [{}] : rungsOf(runtime);
  if (watch && writeMode === 'diagnostic_only') {
    throw new UsageError('A diagnostic run reports once, so there is nothing to watch. Drop --watch.');
  }
  return {
    writeMode,
    maxRounds: maxRounds === 'unbounded' ? null : maxRounds,
    parallel,
    rungs,
    only: options.only?.length ? new Set(options.only.map((id) => typedId(id, loop.root))) : undefined,
    limit: options.limit,
    isPilot: options.pilot !== undefined,
    takeover: options.takeover && { person: options.takeover.person, id: options.takeover.id },
    shared: options.shared,
    stateFile: isWhole(loop) ? '' : ledgerPathOf(loop, options),
    skipLocalCheck: options.skipLocalCheck ?? false,
    watch,
    once,
  };
}
