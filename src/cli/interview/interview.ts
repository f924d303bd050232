import { realpathSync } from 'node:fs';
import { confirm } from '@inquirer/prompts';
import { LoopError } from '../../errors.ts';
import { type Draft, discardDraft, loadDraft } from '../../interview/draft.ts';
import type { Resolution } from '../../spec/resolve.ts';
import { FIELD_NAMES, type FieldName } from '../../spec/schema.ts';
import type { JsonObject } from '../../text/json.ts';
import { count, oneLine } from '../../text/phrases.ts';
import { textPrinter } from '../output.ts';
import { raiseEdgeCases } from './edge-cases.ts';
import { ASK } from './questions.ts';
import { changeField, type Destination, review } from './review.ts';
import { Session } from './session.ts';
import { askWorker, followUpWorker } from './worker.ts';

const INTERRUPTED = 130;

/** Open questions only in a loop that may write. */
const DEPEND_ON_WRITE_MODE: FieldName[] = ['human_only_blockers', 'evidence_sources', 'fail_condition_rule'];

export interface Agreed {
  resolution: Resolution;
  /** Whether the person chose to replace files that exist. */
  force: boolean;
  /** Call it once the files are written. */
  discardDraft(): void;
}

async function startingPoint(root: string, given: JsonObject = {}): Promise<Draft> {
  const answers = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const draft = loadDraft(root);
  const isSameLoop = answers.loop_name === undefined || answers.loop_name === draft?.answers.loop_name;
  if (!draft || !isSameLoop) return { answers, finished: [] };
  const name = oneLine(String(draft.answers.loop_name ?? 'a loop'), 50);
  const answered = count(FIELD_NAMES.filter((field) => field in draft.answers).length, 'answer');
  const resumes = await confirm({ message: `Carry on with "${name}", from last time (${answered})?` });
  return resumes ? { ...draft, answers: { ...draft.answers, ...answers } } : { answers, finished: [] };
}

async function askOpenQuestions(session: Session): Promise<void> {
  for (;;) {
    const open = session.resolve().openQuestions.map(({ field }) => field);
    const next = open.find((field) => !DEPEND_ON_WRITE_MODE.includes(field) || !open.includes('write_mode'));
    if (!next) return;
    await ASK[next](session);
  }
}

async function followUpWriteMode(session: Session, { mayAsk }: { mayAsk: boolean }): Promise<void> {
  if (mayAsk && session.resolve().valid.write_mode !== 'diagnostic_only') {
    await session.once('runtime.worker', () => askWorker(session));
    await followUpWorker(session);
  }
  await raiseEdgeCases(session, { mayAsk });
}

async function converse(session: Session, isFull: boolean, destination: Destination): Promise<Agreed | undefined> {
  for (const field of isFull ? FIELD_NAMES : []) await session.once(field, () => ASK[field](session));
  await askOpenQuestions(session);
  await followUpWriteMode(session, { mayAsk: isFull });
  for (;;) {
    const decision = await review(session, destination);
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

/** Asks everything or, with `given` answers, only what they leave open. Undefined if the person says no. */
export async function interview(given: JsonObject | undefined, destination: Destination): Promise<Agreed | undefined> {
  const out = textPrinter();
  const root = realpathSync('.');
  out.line(out.paint('dim', 'A loop works on whatever a command lists, until it lists nothing.'));
  out.line(out.paint('dim', 'Nothing is written before you say yes, and Ctrl-C keeps your answers.\n'));

  const session = new Session(root, await startingPoint(root, given));
  const farewell = (): string =>
    `Nothing was written.${loadDraft(root) ? ' Run the same command here to carry on from your answers.' : ''}`;
  try {
    const agreed = await converse(session, given === undefined, destination);
    if (!agreed) out.line(farewell());
    return agreed;
  } catch (error) {
    throw error instanceof Error && error.name === 'ExitPromptError' ? new LoopError(farewell(), INTERRUPTED) : error;
  }
}
