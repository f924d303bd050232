// The questions for a loop whose worker acts on live data, where no gate can hold anything back.
import { select } from '@inquirer/prompts';
import { sentenceWarning, splitComment } from '../../author/interview/described-command.ts';
import { proposeIsolation } from '../../author/interview/isolation.ts';
import { labelOf } from '../../author/interview/plain-words.ts';
import { readOnlyWarning } from '../../author/interview/warnings.ts';
import { exampleOf } from '../../spec/primitives.ts';
import { runtimeSchema } from '../../spec/runtime.ts';
import type { WriteMode } from '../../spec/schema.ts';
import { askField } from './field-prompt.ts';
import type { Session } from './session.ts';
import { askText } from './text-prompt.ts';
import { askCommandOrAgent } from './worker.ts';

const ONCE = 'A target gets one attempt, and after a failure, an outage or a crash, a person decides.';
const AGAIN = 'A target is tried again after a failure, an outage or a crash.';

const MODES: { name: string; description?: string; value: { mode: WriteMode; isSafe?: boolean } }[] = [
  {
    name: 'Work on it once: twice could do harm, as with a payment',
    description: ONCE,
    value: { mode: 'worker_owned_writes', isSafe: false },
  },
  {
    name: 'Work on it, and retry: the work is safe to repeat',
    description: AGAIN,
    value: { mode: 'worker_owned_writes', isSafe: true },
  },
  { name: 'Only look, and report (diagnostic_only)', value: { mode: 'diagnostic_only' } },
  {
    name: 'Ask at each run, and work on it once (choose_each_run)',
    description: ONCE,
    value: { mode: 'choose_each_run', isSafe: false },
  },
  {
    name: 'Ask at each run, and retry (choose_each_run)',
    description: AGAIN,
    value: { mode: 'choose_each_run', isSafe: true },
  },
];

/** Asks for the write mode, whether the work may be repeated, and who does it. */
export async function askQueueWork(session: Session): Promise<void> {
  if (session.get('write_mode') === undefined) {
    const { mode, isSafe } = await select({ message: 'What may the loop do with a target?', choices: MODES });
    session.set('runtime.safe_to_repeat', isSafe);
    session.set('write_mode', mode);
  }
  if (session.get('write_mode') === 'diagnostic_only') return;
  await session.once('runtime.worker', () => askCommandOrAgent(session));
  const { valid } = session.resolve();
  if (valid.runtime.isolation || proposeIsolation(valid) !== 'none') return;
  session.set('runtime.isolation', 'none');
  session.say(
    `It will work in this folder, on live data. To choose otherwise, change "${labelOf('runtime.isolation')}" below.`,
  );
}

export async function askSafeToRepeat(session: Session): Promise<void> {
  const isSafe = await select({
    message: 'Is the work on a target safe to repeat?',
    choices: [
      { value: false, name: 'No: twice could do harm, as with a payment', description: ONCE },
      { value: true, name: 'Yes', description: AGAIN },
    ],
    default: session.resolve().valid.runtime.safe_to_repeat,
  });
  session.set('runtime.safe_to_repeat', isSafe);
}

export function askHealth(session: Session): Promise<void> {
  return askField(session, 'runtime.health', {
    message: 'Which command fails during an outage?',
    example: String(exampleOf(runtimeSchema.shape.health)),
    ifSkipped: "to go by the worker's errors, such as a 503",
    warning: readOnlyWarning,
  });
}

async function askDescribedCommand(message: string, hint: string): Promise<ReturnType<typeof splitComment>> {
  const warning = (answer: string): string | undefined => sentenceWarning(answer) ?? readOnlyWarning(answer);
  return splitComment(await askText({ message, hint: `${hint}\nLeave it empty for none.`, warning }));
}

async function askBlocker(session: Session): Promise<void> {
  const { command, words } = await askDescribedCommand(
    'Which command picks out a target that must be left to a person?',
    `Exit 0 keeps the worker away. Give the reason after a #.\ne.g. jq -e '.kind == "refund"' "$LOOP_TARGET_FILE" # A refund needs a person`,
  );
  const reason = words ?? 'It must be left to a person';
  if (command ?? words) session.set('human_only_blockers', [command ? { reason, when: command } : reason]);
}

async function askFirstEvidence(session: Session): Promise<void> {
  const { command, words } = await askDescribedCommand(
    'Which command prints what to read first about a target?',
    'A worker gets its output, and so does whoever is on call. Name it after a #.\ne.g. tail -n 50 "logs/$LOOP_TARGET_ID.log" # Its log',
  );
  const name = words ?? 'What to read first';
  if (command ?? words) session.set('evidence_sources', [command ? { name, command } : name]);
}

/** Asks, one answer each, what such a loop must know and the answers so far do not say. */
export async function askOperations(session: Session): Promise<void> {
  const mayWrite = session.get('write_mode') !== 'diagnostic_only';
  if (mayWrite && session.get('runtime.safe_to_repeat') === undefined) await askSafeToRepeat(session);
  if (mayWrite) await session.once('human_only_blockers', () => askBlocker(session));
  await session.once('evidence_sources', () => askFirstEvidence(session));
  if (mayWrite) await session.once('runtime.health', () => askHealth(session));
}
