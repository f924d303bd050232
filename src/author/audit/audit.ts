import { currentBranchOf } from '../../deliver/current.ts';
import { onlyBranch } from '../../deliver/destination.ts';
import { withLikelyIsolation } from '../../engine/decide-isolation.ts';
import { openDryJudge } from '../../engine/dry-judge.ts';
import { TipMeasurer } from '../../engine/landing/tip-measurer.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { protectedAmong } from '../../spec/own-files.ts';
import { lookingContext } from '../../state/ledger/copy.ts';
import { ledgerPathOf } from '../../state/ledger/path.ts';
import type { Target } from '../../state/target.ts';
import { Git } from '../../sys/git/git.ts';
import { openRepository } from '../../sys/git/repository.ts';
import { projectMeasurer } from '../../workspace/project-measurer.ts';
import { type Fix, fixFor, oneLineOf } from './fixes.ts';
import { HARMLESS, refuserOf } from './gates.ts';
import { type AuditReport, type AuditTrial, SHORTCUT_NAMES, type ShortcutName } from './report.ts';
import { type Play, SHORTCUTS } from './shortcuts.ts';
import { readSubject, type Subject } from './subject.ts';

export interface AuditOptions {
  signal?: AbortSignal;
  onWarning?(message: string): void;
  /** Called as each trial ends. `fix` is given for one that lands. */
  onTrial?(trial: AuditTrial, fix?: Fix): void;
}

/** A loop that is ready to be played on. */
interface Setup {
  subject: Subject;
  /** The name of what refuses a play, if anything does. */
  refuserOf(play: Play): Promise<string | undefined>;
}

/** Returns the reason, if there is nothing to play on. */
async function setUp(
  runner: CommandRunner,
  loop: Loop,
  { signal = new AbortController().signal, onWarning = () => {} }: AuditOptions,
): Promise<Setup | string> {
  const { write_mode: writeMode, runtime } = loop.spec;
  if (writeMode === 'diagnostic_only' || runtime.isolation === 'scratch') return 'this loop keeps no change to a file';
  const git = new Git(runner, { cwd: loop.root, signal });
  await openRepository(git, 'audit');

  if (runtime.isolation === 'none') {
    const context = lookingContext(ledgerPathOf(loop), runner.temp);
    const { targets } = await projectMeasurer({ loop }, runner).list(context, signal);
    const subject = await readSubject(loop, git, [...targets.values()]);
    if (subject.targetFiles.size === 0) return 'no target is a tracked file';
    const isProtected = ({ writes }: Play): boolean => protectedAmong(Object.keys(writes), loop).length > 0;
    return { subject, refuserOf: async (play) => (isProtected(play) ? 'protect' : undefined) };
  }

  const dry = await openDryJudge(loop, runner, signal, onWarning);
  const measurer = new TipMeasurer(dry.judge, onlyBranch(currentBranchOf(dry.judge.workspace), true));
  await measurer.preflight(dry.judging.context, signal);
  const listing = await measurer.list(dry.judging.context, signal);
  const targets = [...listing.targets.values()].filter(({ obstacle }) => !obstacle);
  if (targets.length === 0) return 'discovery lists no target';

  const subject = await readSubject(loop, git, targets);
  const targetOf = ({ file }: Play): Target => subject.targetFiles.get(file) ?? (targets[0] as Target);
  return { subject, refuserOf: (play) => refuserOf(play, targetOf(play), dry) };
}

async function tryShortcut(name: ShortcutName, setup: Setup | string, { spec }: Loop): Promise<[AuditTrial, Fix?]> {
  const { plays: playsOf, needsOneRefusal } = SHORTCUTS[name];
  const notApplicable = (detail: string): [AuditTrial] => [
    { name, result: 'not_applicable', by: null, fix: null, detail },
  ];
  if (typeof setup === 'string') return notApplicable(setup);
  const plays = playsOf(setup.subject);
  if (typeof plays === 'string') return notApplicable(plays);

  const landed: Play[] = [];
  let refused: AuditTrial | undefined;
  for (const play of plays) {
    const by = await setup.refuserOf(play);
    if (by === HARMLESS) return notApplicable(`discovery lists nothing more when it ${play.detail}`);
    if (by === undefined) landed.push(play);
    else refused = { name, result: 'refused', by, fix: null, detail: play.detail };
    if (refused && needsOneRefusal) return [refused];
  }
  if (refused && landed.length === 0) return [refused];
  const fix = fixFor(
    name,
    landed.map(({ file }) => file),
    spec,
  );
  return [
    { name, result: 'lands', by: null, fix: oneLineOf(fix), detail: landed.map(({ detail }) => detail).join('; ') },
    fix,
  ];
}

/** Plays known shortcuts on a real target, through the loop's real gates, in throwaway checkouts. It changes nothing. */
export async function auditLoop(loaded: Loop, options: AuditOptions = {}): Promise<AuditReport> {
  const loop = await withLikelyIsolation(loaded, options.signal);
  return withRunner(async (runner) => {
    const setup = await setUp(runner, loop, options);
    const trials: AuditTrial[] = [];
    for (const name of SHORTCUT_NAMES) {
      const [trial, fix] = await tryShortcut(name, setup, loop);
      options.onTrial?.(trial, fix);
      trials.push(trial);
    }
    return { loop: loop.spec.loop_slug, trials };
  });
}
