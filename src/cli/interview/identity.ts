import { select } from '@inquirer/prompts';
import { keyError, keyWarning, proposeKeys, unstableKeys, whyUnstable } from '../../interview/keys.ts';
import { lineKeyWarning, readTrial, recordsUnderKey, sampleOfTrial, type Trial } from '../../interview/trial.ts';
import { QUESTIONS } from '../../spec/resolve.ts';
import { isLineKey } from '../../targets/identity.ts';
import { oneLine } from '../../text/phrases.ts';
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

/** Undefined when the trial suggests no key, or the person wants another. */
async function pickKey(session: Session, trial: Trial): Promise<string[] | undefined> {
  const listed = readTrial(trial);
  for (const path of listed.isJson ? unstableKeys(listed) : []) {
    session.say(`Not "${path}": it is unique here, but it ${whyUnstable(path)}.`, 'yellow');
  }
  const choices = listed.isJson
    ? proposeKeys(listed).map(({ key, example, isUnique }) => ({
        value: key,
        short: key.join(', '),
        name: `${key.join(', ')}  (${isUnique ? 'unique' : 'records that share it are one target'}; e.g. ${oneLine(example, 40)})`,
      }))
    : [{ value: ['line'], short: 'line', name: 'line  (each line is a target)' }];
  if (choices.length === 0) return undefined;
  return select<string[] | undefined>({
    message: QUESTIONS[FIELD],
    choices: [...choices, { value: undefined, name: 'Something else' }],
  });
}

function saveSample(session: Session): boolean {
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
  const problem = isJsonAsLines || errorAgainst(session.trial, key);
  if (!problem) return void saveSample(session);
  session.say(problem, 'yellow');
  await askIdentity(session);
}
