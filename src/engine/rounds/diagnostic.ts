import { describeExit } from '../../spec/commands/roles.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Ending } from '../../state/journal/events.ts';
import type { Trail } from '../../state/ledger/trail.ts';
import type { Target } from '../../state/target.ts';
import { EXIT } from '../../sys/errors.ts';
import { toJson } from '../../sys/text/json.ts';
import { count, indent, lastLines, oneLine } from '../../sys/text/phrases.ts';
import type { Attempts } from '../attempts/attempt.ts';
import { inParallel } from '../control/in-parallel.ts';
import type { TargetCommands } from '../target-commands.ts';
import type { RoundDependencies } from './round.ts';
import { addTrailRow } from './trail-rows.ts';

interface Dependencies extends Pick<RoundDependencies, 'plan' | 'journal' | 'controls' | 'list' | 'surveyor'> {
  commands: TargetCommands;
  runner: CommandRunner;
}

/** Evidence costs a command for each target, so a long list gets it only for its start, unless `--limit` says otherwise. */
const SHOWN = { targets: 100, recordLength: 300, evidenceLines: 12 };

/** The listed targets that are not done, the stuck and blocked ones too. */
const unresolved = ({ journal, list }: Dependencies): Target[] =>
  [...list.targets.values()].filter(({ id }) => (journal.state.targets.get(id)?.status ?? 'resolved') !== 'resolved');

async function evidenceOf({ plan, commands, controls }: Dependencies, target: Target): Promise<string | undefined> {
  const sections: string[] = [];
  for (const { name, command } of plan.spec.evidence_sources) {
    if (!command) continue;
    const result = await commands.run(command, commands.assignmentFor(target), {
      role: 'evidence',
      signal: controls.signal,
    });
    const ending = result.exitCode === 0 ? '' : ` (${describeExit(result)})`;
    sections.push(`${oneLine(name)}${ending}:\n${indent(lastLines(result.output, SHOWN.evidenceLines))}`.trimEnd());
  }
  return sections.join('\n') || undefined;
}

/** Reports each target's record and evidence. */
async function inspectAll(uses: Dependencies): Promise<Ending> {
  const { plan, journal, controls, runner } = uses;
  const all = unresolved(uses);
  const targets = all.slice(0, plan.settings.limit ?? SHOWN.targets);
  await inParallel(controls, plan.settings.parallel, targets, async (target) => {
    if (!(await controls.mayProceed())) return;
    const record = oneLine(toJson(runner.secrets.mask(target.record)), SHOWN.recordLength);
    journal.emit({ type: 'inspected', id: target.id, record, evidence: await evidenceOf(uses, target) });
  });
  const rest =
    all.length > targets.length
      ? ` It inspected the first ${count(targets.length, 'target')}; --limit and --only choose others.`
      : '';
  return controls.ending ?? { exit: EXIT.done, reason: `This run only looked: no worker was started.${rest}` };
}

/** Asks the agent about each target. */
async function diagnoseAll(uses: Dependencies, attempts: Attempts): Promise<Ending> {
  const { plan, journal, controls } = uses;
  const targets = unresolved(uses);
  journal.emit({ type: 'round_started', round: 1, targets: targets.length });
  journal.show({ type: 'doing', text: 'diagnosing' });
  await inParallel(controls, plan.settings.parallel, targets, async (target) => {
    if ((await controls.mayProceed()) && journal.state.round.heldUntil === undefined) await attempts.attempt([target]);
  });

  const missing = targets.filter(({ id }) => !journal.state.targets.get(id)?.findings).length;
  if (missing === 0) return { exit: EXIT.done, reason: 'This run only looked: the agent worked read-only, in a copy.' };
  const reason = `The agent gave no findings for ${count(missing, 'target')}. "create-loop logs" says why.`;
  return controls.ending ?? { exit: EXIT.failed, reason };
}

/** Looks once. It judges as any run does, but on a copy of the ledger. `attempts` are those of `--diagnose`. */
export async function runDiagnostic(uses: Dependencies, trail: Trail, attempts?: Attempts): Promise<Ending> {
  await uses.surveyor.survey();
  const ending = attempts ? await diagnoseAll(uses, attempts) : await inspectAll(uses);
  const decision = attempts ? 'asked an agent what is wrong' : 'reported only';
  addTrailRow(trail, uses.journal, 'diagnostic', decision, 'the write mode is diagnostic_only');
  return ending;
}
