import { select } from '@inquirer/prompts';
import { type KeyProposal, keyError, keyWarning, unstableKeys, whyUnstable } from '../../author/interview/keys.ts';
import {
  keysOfTrial,
  lineKeyWarning,
  readTrial,
  recordsUnderKey,
  sampleOfTrial,
  type Trial,
} from '../../author/interview/trial.ts';
import { QUESTIONS } from '../../spec/resolve.ts';
import { isLineKey } from '../../state/identity.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { offerTrial } from './discovery.ts';
import { askField, commaList } from './field-prompt.ts';
import type { Session } from './session.ts';

const FIELD = 'target_identity_key';

const asWritten = (key: string[]): unknown => (key.length === 1 ? key[0] : key);

function errorAgainst(trial: Trial, key: string[]): string | undefined {
  const listed = recordsUnderKey(trial, key);
  return listed ? keyError(key, listed) : 'The trial did not print JSON, so only "line" can name its targets.';
}

function typeKey(session: Session): Promise<void> {
  const trial = session.trial ?? undefined;
  return askField(session, FIELD, {
    message: QUESTIONS[FIELD],
    example: 'number, or head.ref, or two fields such as file, rule. For plain lines of text: line',
    initial: session.resolve().valid[FIELD]?.join(', '),
    read: (answer) => asWritten(commaList(answer)),
    validate: (answer) => trial && errorAgainst(trial, commaList(answer)),
    warning(answer) {
      const key = commaList(answer);
      return trial && isLineKey(key) ? lineKeyWarning(trial) : keyWarning(key, trial && recordsUnderKey(trial, key));
    },
  });
}

function explain({ key, example, isUnique }: KeyProposal): string {
  if (isLineKey(key)) return 'each line is a target';
  return `${isUnique ? 'unique' : 'those that share it are one target'}${example && `; e.g. ${oneLine(example, 40)}`}`;
}

/** Undefined when the trial suggests no key, or the person wants another. */
async function pickKey(session: Session, trial: Trial): Promise<string[] | undefined> {
  const listed = readTrial(trial);
  for (const path of listed.isJson ? unstableKeys(listed) : []) {
    session.say(`Not "${path}": it is unique here, but it ${whyUnstable(path)}.`, 'yellow');
  }
  const choices = keysOfTrial(trial).map((proposal) => ({
    value: proposal.key,
    short: proposal.key.join(', '),
    name: `${proposal.key.join(', ')}  (${explain(proposal)})`,
  }));
  if (choices.length === 0) return undefined;
  return select<string[] | undefined>({
    message: QUESTIONS[FIELD],
    choices: [...choices, { value: undefined, name: 'Something else' }],
  });
}

export function saveSample(session: Session): boolean {
  const key = session.resolve().valid[FIELD];
  const sample = session.trial && key && sampleOfTrial(session.trial, key);
  if (sample) session.set('sample', sample);
  return Boolean(sample);
}

export async function askIdentity(session: Session): Promise<void> {
  if (session.trial === undefined) await offerTrial(session);
  const earlier = session.resolve().valid[FIELD]?.join();
  const picked = session.trial && (await pickKey(session, session.trial));
  if (picked) session.set(FIELD, asWritten(picked));
  else await typeKey(session);
  // A sample's count depends on the key.
  if (!saveSample(session) && session.resolve().valid[FIELD]?.join() !== earlier) session.set('sample', undefined);
}

/** Asks for the key again if it does not fit the trial of the changed commands. */
export async function recheckIdentity(session: Session): Promise<void> {
  const key = session.resolve().valid[FIELD];
  if (!key || !session.trial) return;
  const isJsonAsLines = isLineKey(key) && readTrial(session.trial).isJson && lineKeyWarning(session.trial);
  const misfit = session.resolve().errors.find(({ field }) => field === FIELD)?.message;
  const problem = misfit || isJsonAsLines || errorAgainst(session.trial, key);
  if (!problem) return void saveSample(session);
  session.say(problem, 'yellow');
  await askIdentity(session);
}
