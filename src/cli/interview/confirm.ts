import { relative } from 'node:path';
import { select } from '@inquirer/prompts';
import { conflictsIn, prepareLoop } from '../../artifacts/loop-files.ts';
import { EDGE_CASES } from '../../interview/edge-cases.ts';
import { describeAnswer, foldScripts, summarize } from '../../interview/summary.ts';
import type { Resolution } from '../../spec/resolve.ts';
import { type Answers, FIELD_NAMES } from '../../spec/schema.ts';
import { valueAt } from '../../text/json.ts';
import { oneLine } from '../../text/phrases.ts';
import { textPrinter } from '../output.ts';
import { askRemedy } from './edge-cases.ts';
import { askIsolation, askSetup } from './isolation.ts';
import { ASK } from './questions.ts';
import type { Session } from './session.ts';
import { askWorker, followUpWorker } from './worker.ts';

export type Decision = 'write' | 'replace' | 'change' | 'leave';

export interface Destination {
  out: string;
  force?: boolean;
}

function conflictingFiles({ spec, answers }: Resolution, { out, force }: Destination): string[] {
  return spec && !force ? conflictsIn(prepareLoop(answers, { out })).map(({ path }) => relative('.', path)) : [];
}

/** Shows the summary and asks whether to write. */
export function confirmSummary(session: Session, destination: Destination): Promise<Decision> {
  const resolution = session.resolve();
  const answers = foldScripts(resolution.answers, session.preset?.answers) as Answers;
  textPrinter().line(`\n${summarize({ ...resolution, answers })}\n`);
  for (const { field, message } of resolution.warnings) session.say(`${field}: ${message}`, 'yellow');
  for (const { field, message } of resolution.errors) session.say(`${field}: ${message}`, 'red');

  const change = { value: 'change', name: 'Change a field' } as const;
  const leave = { value: 'leave', name: 'No, keep my answers for later' } as const;
  const yes = { value: 'write', name: 'Yes', disabled: !resolution.spec && '(mend the mistakes first)' } as const;
  const replace = { value: 'replace', name: 'Replace those files' } as const;
  const conflicts = conflictingFiles(resolution, destination);
  if (conflicts.length > 0) {
    session.say(
      `These exist with other content: ${conflicts.join(', ')}. Another loop_slug would keep them.`,
      'yellow',
    );
  }
  const choices = conflicts.length > 0 ? [change, replace, leave] : [yes, change, leave];
  return select<Decision>({ message: 'Ready to draft?', choices });
}

/** Lets the person pick a field and answer it again. Returns its name. */
export async function changeField(session: Session): Promise<string> {
  const { valid, answers } = session.resolve();
  const questions = new Map<string, () => Promise<void>>(FIELD_NAMES.map((name) => [name, () => ASK[name](session)]));
  const { worker, agent, workers, isolation = 'none', setup } = valid.runtime;
  if (valid.write_mode !== 'diagnostic_only' || worker || agent || workers) {
    questions.set(workers ? 'runtime.workers' : agent ? 'runtime.agent' : 'runtime.worker', () =>
      askWorker(session).then(() => followUpWorker(session)),
    );
    questions.set('runtime.isolation', () => askIsolation(session));
  }
  if (isolation !== 'none' || setup) questions.set('runtime.setup', () => askSetup(session));
  for (const { applies, remedy } of EDGE_CASES) {
    if (!remedy || !(applies(valid) || remedy.key in valid.runtime)) continue;
    questions.set(`runtime.${remedy.key}`, () => askRemedy(session, remedy));
  }

  const choices = [...questions.keys()].map((name) => ({
    value: name,
    short: name,
    name: name.padEnd(26) + oneLine(describeAnswer(valueAt(answers, name) ?? []), 50),
  }));
  const name = await select({
    message: 'Which field?',
    choices: [...choices, { value: '', name: 'None after all' }],
    pageSize: 22,
  });
  await questions.get(name)?.();
  return name;
}
