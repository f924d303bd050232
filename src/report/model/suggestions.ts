import { relative, resolve } from 'node:path';
import { isProposed } from '../../state/journal/progress.ts';
import type { Store } from '../../state/store.ts';
import { isObject } from '../../sys/text/json.ts';
import { commandLine } from '../command-line.ts';
import type { Suggestion, TargetHistory } from '../schema.ts';
import type { ParsedRun } from './read-run.ts';

/** A run, with the LOOP argument to use in the commands that are suggested for it. */
export interface RunContext extends ParsedRun {
  store: Store;
  loopArgument: string;
}

/** The `--state-file` flag, if the run used a ledger other than the spec's. */
function ledgerFlags({ store, state: { opening } }: RunContext): string[] {
  if (!opening?.state_file) return [];
  const used = resolve(store.root, opening.state_file);
  const ofSpec = resolve(store.root, opening.answers?.runtime?.state_file ?? resolve(store.folder, 'ledger.jsonl'));
  return used === ofSpec ? [] : ['--state-file', relative('.', used)];
}

function modeFlags({ summary, state: { opening } }: RunContext): string[] {
  if (summary.kind === 'diagnostic' && summary.rounds > 0) return ['--diagnose'];
  return opening?.answers && opening.answers.write_mode !== opening.write_mode
    ? ['--write-mode', opening.write_mode]
    : [];
}

/** The command that starts this job again. */
export function runAgain(context: RunContext, purpose: string): Suggestion {
  const { store, loopArgument, state } = context;
  const { prompt, max_rounds, flags = [] } = state.opening ?? {};
  const command =
    prompt === undefined
      ? commandLine('run', [loopArgument], [...flags, ...modeFlags(context), ...ledgerFlags(context)])
      : commandLine('repeat', [String(max_rounds), prompt], [...flags, '--name', store.name]);
  return { purpose, command };
}

/**
 * Whether a blocker's `when` command blocks the target. A reset does not help: the block ends when that command fails.
 */
function isBlockedByCondition({ state }: RunContext, { status, reason }: TargetHistory): boolean {
  const blockers: unknown[] = [state.opening?.answers?.human_only_blockers].flat();
  return status === 'blocked' && blockers.some((each) => isObject(each) && each.when && each.reason === reason);
}

/** How to read a fixed target's change in full, and to take it back. A merged pull request is reverted on GitHub. */
export function fixCommands(context: RunContext, id: string): Suggestion[] {
  const operands = [context.loopArgument, id];
  const undo = { purpose: 'Undo it', command: commandLine('undo', operands, ledgerFlags(context)) };
  return [
    { purpose: 'Read all of it', command: commandLine('diff', operands) },
    ...(isProposed(context.state) ? [] : [undo]),
  ];
}

export function approvalCommands(context: RunContext, id: string): Suggestion[] {
  const [operands, ledger] = [[context.loopArgument, id], ledgerFlags(context)];
  return [
    { purpose: 'Read all of it', command: commandLine('diff', operands, ledger) },
    { purpose: 'Approve it', command: commandLine('approve', operands, ledger) },
    { purpose: 'Send it back', command: commandLine('reject', operands, [...ledger, '--why', 'Say why']) },
  ];
}

/** How to look into a stuck or blocked target, and how to have it tried again or take it over. */
export function targetCommands(context: RunContext, target: TargetHistory): Suggestion[] {
  const operands = [context.loopArgument, target.id];
  const ledger = ledgerFlags(context);
  const look =
    target.attempts.length > 0
      ? { purpose: 'Read its logs', command: commandLine('logs', operands) }
      : {
          purpose: 'Inspect it',
          command: commandLine('check', [context.loopArgument], ['--target', target.id, ...ledger]),
        };
  const retry = isBlockedByCondition(context, target)
    ? runAgain(context, 'Once the blocker is gone, run again')
    : { purpose: 'Have it tried again', command: commandLine('reset', operands, ledger) };
  const { answers } = context.state.opening ?? {};
  const canTakeOver = answers?.write_mode !== 'diagnostic_only' && answers?.runtime?.isolation !== 'scratch';
  const takeOver = { purpose: 'Fix it by hand', command: commandLine('takeover', operands, ledger) };
  return target.status === 'stuck' && canTakeOver ? [look, retry, takeOver] : [look, retry];
}
