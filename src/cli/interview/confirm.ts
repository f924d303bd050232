import { relative } from 'node:path';
import { select } from '@inquirer/prompts';
import { diffOf } from '../../author/artifacts/diff.ts';
import type { PreparedFile } from '../../author/artifacts/files.ts';
import { conflictsIn, prepareLoop } from '../../author/artifacts/loop-files.ts';
import { EDGE_CASES } from '../../author/interview/edge-cases.ts';
import { describeField, labelOf } from '../../author/interview/plain-words.ts';
import { foldingScriptsOf, summarize } from '../../author/interview/summary.ts';
import type { Resolution } from '../../spec/resolve.ts';
import { FIELD_NAMES } from '../../spec/schema.ts';
import { oneLine, printable } from '../../sys/text/phrases.ts';
import { textPrinter } from '../output.ts';
import { fitToTerminal } from '../wrapping.ts';
import { askDestination } from './destination.ts';
import { askRemedy } from './edge-cases.ts';
import { askCopy, askGuards, askIsolation, askProtect, askSetup } from './isolation.ts';
import { askHealth, askSafeToRepeat } from './operations.ts';
import { ASK } from './questions.ts';
import type { Session } from './session.ts';
import { askWorker, followUpWorker } from './worker.ts';

export type Decision = 'write' | 'replace' | 'change' | 'leave';

export interface Destination {
  out: string;
  force?: boolean;
  dryRun?: boolean;
}

const CHOICES: Record<Decision | 'compare', string> = {
  write: 'Yes',
  change: 'Change a field',
  compare: 'Show the difference',
  replace: 'Replace those files',
  leave: 'No, keep my answers for later',
};

function conflictingFiles({ spec, answers }: Resolution, { out, force }: Destination): PreparedFile[] {
  return spec && !force ? conflictsIn(prepareLoop(answers, { out })) : [];
}

function showDifferences(conflicts: PreparedFile[]): void {
  const { line, paint } = textPrinter();
  for (const file of conflicts) {
    for (const text of printable(diffOf(file, relative('.', file.path))).split('\n')) {
      line(/^[+-]/.test(text) ? paint(text.startsWith('+') ? 'green' : 'red', text) : text);
    }
  }
}

/** Shows the summary and asks whether to write. */
export async function confirmSummary(session: Session, destination: Destination): Promise<Decision> {
  const resolution = session.resolve();
  const show = foldingScriptsOf(session.preset?.answers);
  textPrinter().line(`\n${summarize(resolution, { label: labelOf, fit: fitToTerminal, show })}\n`);
  for (const { field, message } of resolution.warnings) session.say(`${field}: ${message}`, 'yellow');
  for (const { field, message } of resolution.errors) session.say(`${field}: ${message}`, 'red');

  const conflicts = conflictingFiles(resolution, destination);
  if (conflicts.length > 0) {
    const names = conflicts.map(({ path }) => relative('.', path)).join(', ');
    session.say(`These exist with other content: ${names}. Other file names would keep them.`, 'yellow');
  }
  const menu: (keyof typeof CHOICES)[] =
    conflicts.length > 0 ? ['change', 'compare', 'replace', 'leave'] : ['write', 'change', 'leave'];
  const choices = menu.map((value) => ({
    value,
    name: CHOICES[value],
    disabled: !resolution.spec && value === 'write' && '(mend the mistakes first)',
  }));
  for (;;) {
    const choice = await select({ message: 'Ready to draft?', choices });
    if (choice !== 'compare') return choice;
    showDifferences(conflicts);
  }
}

function questionsFor(session: Session): Map<string, () => Promise<void>> {
  const { valid } = session.resolve();
  const questions = new Map<string, () => Promise<void>>(FIELD_NAMES.map((name) => [name, () => ASK[name](session)]));
  const { worker, agent, workers, isolation = 'none', setup, copy, guards } = valid.runtime;
  if (valid.write_mode !== 'diagnostic_only' || worker || agent || workers) {
    questions.set(workers ? 'runtime.workers' : agent ? 'runtime.agent' : 'runtime.worker', () =>
      askWorker(session).then(() => followUpWorker(session)),
    );
    questions.set('runtime.isolation', () => askIsolation(session));
    questions.set('runtime.protect', () => askProtect(session));
    questions.set('runtime.health', () => askHealth(session));
    if (isolation !== 'worktree') questions.set('runtime.safe_to_repeat', () => askSafeToRepeat(session));
  }
  if (isolation === 'worktree' || guards) questions.set('runtime.guards', () => askGuards(session));
  if (isolation !== 'none' || copy) questions.set('runtime.copy', () => askCopy(session));
  if (isolation !== 'none' || setup) questions.set('runtime.setup', () => askSetup(session));
  if (isolation === 'worktree') questions.set('runtime.land', () => askDestination(session));
  for (const { applies, remedy } of EDGE_CASES) {
    if (!remedy) continue;
    // Guards make `verify` less urgent, but it is still how to enforce any other criterion.
    const isUseful = applies(valid) || (remedy.key === 'verify' && valid.write_mode !== 'diagnostic_only');
    if (isUseful || remedy.key in valid.runtime)
      questions.set(`runtime.${remedy.key}`, () => askRemedy(session, remedy));
  }
  return questions;
}

/** Lets the person pick a field and answer it again. Returns its name. */
export async function changeField(session: Session): Promise<string> {
  const resolution = session.resolve();
  const questions = questionsFor(session);
  const choices = [...questions.keys()].map((name) => ({
    value: name,
    short: labelOf(name),
    name: labelOf(name).padEnd(20) + oneLine(describeField(name, resolution), 56),
  }));
  const name = await select({
    message: 'Which field?',
    choices: [...choices, { value: '', name: 'None after all' }],
    pageSize: 22,
  });
  await questions.get(name)?.();
  return name;
}
