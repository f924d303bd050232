import { realpathSync } from 'node:fs';
import { LoopError } from '../../errors.ts';
import { discardDraft, loadDraft } from '../../interview/draft.ts';
import { namesWorker } from '../../presets/overlay.ts';
import type { Resolution } from '../../spec/resolve.ts';
import { FIELD_NAMES, type FieldName } from '../../spec/schema.ts';
import type { JsonObject } from '../../text/json.ts';
import type { Given } from '../answers.ts';
import { textPrinter } from '../output.ts';
import { changeField, confirmSummary, type Destination } from './confirm.ts';
import { showEdgeCases } from './edge-cases.ts';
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
  /** Whether the person chose to replace files that exist. */
  force: boolean;
  /** Call it once the files are written. */
  discardDraft(): void;
}

async function askOpenQuestions(session: Session): Promise<void> {
  const { preset } = session;
  for (;;) {
    const open = session.resolve().openQuestions.map(({ field }) => field);
    const next = open.find((field) => !DEPEND_ON_WRITE_MODE.includes(field) || !open.includes('write_mode'));
    if (!next) return;
    await (preset && next === 'success_criteria' ? confirmCriteria(session, preset) : ASK[next](session));
  }
}

async function followUpWriteMode(session: Session, { mayAsk }: { mayAsk: boolean }): Promise<void> {
  if (mayAsk && session.resolve().valid.write_mode !== 'diagnostic_only') {
    await session.once('runtime.worker', () => askWorker(session));
    await followUpWorker(session);
  }
  await showEdgeCases(session, { mayAsk });
}

async function askFields(session: Session, { isFull }: { isFull: boolean }): Promise<void> {
  for (const field of isFull ? FIELD_NAMES : []) await session.once(field, () => ASK[field](session));
  await askOpenQuestions(session);
  await followUpWriteMode(session, { mayAsk: isFull });
}

/** Asks what a preset cannot know: the success criteria and the worker. A preset already covers the edge cases. */
async function completePreset(session: Session, own: JsonObject = {}): Promise<void> {
  await askOpenQuestions(session);
  const { write_mode, runtime } = session.resolve().valid;
  if (write_mode === 'diagnostic_only') return;
  if (!namesWorker(own) && !runtime.steps) await session.once('runtime.worker', () => askWorker(session));
  await workInPlaceWithoutGit(session);
}

async function confirmOrChange(session: Session, destination: Destination): Promise<InterviewResult | undefined> {
  for (;;) {
    const decision = await confirmSummary(session, destination);
    if (decision === 'leave') return undefined;
    if (decision !== 'change') {
      return {
        resolution: session.resolve(),
        force: decision === 'replace',
        discardDraft: () => discardDraft(session.root),
      };
    }
    const changed = await changeField(session);
    await askOpenQuestions(session);
    if (changed === 'write_mode') await followUpWriteMode(session, { mayAsk: true });
  }
}

/** Asks everything or, with answers or a preset, only what they leave open. Undefined if the person says no. */
export async function interview(given: Given, destination: Destination): Promise<InterviewResult | undefined> {
  const out = textPrinter();
  const root = realpathSync('.');
  out.line(out.paint('dim', 'A loop works on whatever a command lists, until it lists nothing.'));
  out.line(out.paint('dim', 'Nothing is written before you say yes, and Ctrl-C keeps your answers.\n'));

  const exitMessage = (): string =>
    `Nothing was written.${loadDraft(root) ? ' Run the same command here to carry on from your answers.' : ''}`;
  try {
    const session = new Session(root, await startingPoint(root, given));
    if (session.preset) await completePreset(session, given.own);
    else await askFields(session, { isFull: !given.own });
    const confirmed = await confirmOrChange(session, destination);
    if (!confirmed) out.line(exitMessage());
    return confirmed;
  } catch (error) {
    throw error instanceof Error && error.name === 'ExitPromptError'
      ? new LoopError(exitMessage(), INTERRUPTED)
      : error;
  }
}
