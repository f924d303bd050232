import { realpathSync } from 'node:fs';
import { isQueue, listsRecords } from '../../author/interview/edge-cases.ts';
import { hasCommit } from '../../author/interview/isolation.ts';
import { discardDraft, loadSavedAnswers } from '../../author/interview/saved-answers.ts';
import { readOnlyWarning } from '../../author/interview/warnings.ts';
import { namesWorker } from '../../author/presets/overlay.ts';
import type { Preset } from '../../author/presets/preset.ts';
import type { Resolution } from '../../spec/resolve.ts';
import type { FieldName } from '../../spec/schema.ts';
import { LoopError } from '../../sys/errors.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import type { Given } from '../answers.ts';
import { textPrinter } from '../output.ts';
import { changeField, confirmSummary, type Destination } from './confirm.ts';
import { suggestDestination } from './destination.ts';
import { showEdgeCases } from './edge-cases.ts';
import type { FollowUp } from './first-run.ts';
import { startFromCommand } from './from-command.ts';
import { askOperations, askQueueWork, askSafeToRepeat } from './operations.ts';
import { confirmCriteria, workInPlaceWithoutGit } from './preset.ts';
import { ASK } from './questions.ts';
import { Session } from './session.ts';
import { startingPoint } from './starting-point.ts';
import { askWorker, followUpWorker } from './worker.ts';

const INTERRUPTED = 130;

/** The fields that are required only in a loop that may write. */
const DEPEND_ON_WRITE_MODE: FieldName[] = ['human_only_blockers', 'evidence_sources', 'fail_condition_rule'];

export interface InterviewResult {
  resolution: Resolution;
  preset?: Preset;
  /** Whether the person chose to replace files that exist. */
  force: boolean;
  followUp: FollowUp;
  /** Call it once the files are written. */
  discardDraft(): void;
}

const mayWrite = (session: Session): boolean => session.resolve().valid.write_mode !== 'diagnostic_only';

async function askOpenQuestions(session: Session): Promise<void> {
  const { preset } = session;
  for (;;) {
    const open = session.resolve().openQuestions.map(({ field }) => field);
    const next = open.find((field) => !DEPEND_ON_WRITE_MODE.includes(field) || !open.includes('write_mode'));
    if (!next) return;
    await (preset && next === 'success_criteria' ? confirmCriteria(session, preset) : ASK[next](session));
  }
}

function worksOnLiveData(session: Session): boolean {
  const { valid } = session.resolve();
  return listsRecords(valid) && valid.runtime.isolation !== 'worktree';
}

async function askWork(session: Session): Promise<void> {
  await startFromCommand(session);
  const { valid } = session.resolve();
  if (isQueue(valid) || (listsRecords(valid) && !(await hasCommit(session.root)))) await askQueueWork(session);
  else if (mayWrite(session)) await session.once('runtime.worker', () => askWorker(session));
  await followUpWorker(session);
  if (worksOnLiveData(session)) await askOperations(session);
}

async function askFields(session: Session, { isFull }: { isFull: boolean }): Promise<void> {
  if (isFull) await askWork(session);
  await askOpenQuestions(session);
  // A queue has had questions of its own, so the rarer cases are left to the summary's menu.
  const isLong = worksOnLiveData(session);
  await showEdgeCases(session, (key) => isFull && (!isLong || key === 'verify'));
}

async function followUpWriteMode(session: Session): Promise<void> {
  if (mayWrite(session) && !namesWorker({ runtime: session.get('runtime') })) await askWorker(session);
  await followUpWorker(session);
  if (mayWrite(session) && worksOnLiveData(session) && session.get('runtime.safe_to_repeat') === undefined)
    await askSafeToRepeat(session);
  await showEdgeCases(session, () => true);
}

/** Asks what a preset cannot know: the success criteria and the worker. A preset already covers the edge cases. */
async function completePreset(session: Session, own: JsonObject = {}): Promise<void> {
  await askOpenQuestions(session);
  const { write_mode, runtime } = session.resolve().valid;
  if (write_mode === 'diagnostic_only') return;
  if (!namesWorker(own) && !runtime.steps) await session.once('runtime.worker', () => askWorker(session));
  await workInPlaceWithoutGit(session);
}

/** A command that was declined a trial, or that looks like a write, does not run unasked. */
function sampleState({ trial, preset }: Session, { valid }: Resolution, { own }: Given): FollowUp['sample'] {
  if (trial && valid.sample) return 'fresh';
  const isVouchedFor = Boolean(preset || own?.target_discovery_command || valid.sample);
  const looksLikeWrite = valid.target_discovery_command?.some(({ run }) => readOnlyWarning(run));
  return trial !== null && isVouchedFor && !looksLikeWrite ? 'needed' : 'declined';
}

async function confirmOrChange(
  session: Session,
  given: Given,
  destination: Destination,
): Promise<InterviewResult | undefined> {
  for (;;) {
    await suggestDestination(session);
    const decision = await confirmSummary(session, destination);
    if (decision === 'leave') return undefined;
    if (decision !== 'change') {
      const resolution = session.resolve();
      return {
        resolution,
        preset: session.preset,
        force: decision === 'replace',
        followUp: {
          sample: sampleState(session, resolution, given),
        },
        discardDraft: () => discardDraft(session.root),
      };
    }
    const changed = await changeField(session);
    await askOpenQuestions(session);
    if (changed === 'write_mode') await followUpWriteMode(session);
  }
}

/** Starts from a command or, with answers or a preset, asks only what they leave open. Undefined if the person says no. */
export async function interview(given: Given, destination: Destination): Promise<InterviewResult | undefined> {
  const out = textPrinter();
  const root = realpathSync('.');
  out.line(out.paint('dim', 'A loop works on whatever a command lists, until it lists nothing.'));
  out.line(out.paint('dim', 'Nothing is written before you say yes, and Ctrl-C keeps your answers.\n'));

  const exitMessage = (): string =>
    `Nothing was written.${loadSavedAnswers(root) ? ' Run the same command here to carry on from your answers.' : ''}`;
  try {
    const session = new Session(root, await startingPoint(root, given));
    if (session.preset) await completePreset(session, given.own);
    else await askFields(session, { isFull: !given.own });
    const confirmed = await confirmOrChange(session, given, destination);
    if (!confirmed) out.line(exitMessage());
    return confirmed;
  } catch (error) {
    throw error instanceof Error && error.name === 'ExitPromptError'
      ? new LoopError(exitMessage(), INTERRUPTED)
      : error;
  }
}
