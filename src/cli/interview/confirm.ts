import { relative } from 'node:path';
import { select } from '@inquirer/prompts';
import { diffOf } from '../../author/artifacts/diff.ts';
import type { PreparedFile } from '../../author/artifacts/files.ts';
import { conflictsIn, prepareLoop } from '../../author/artifacts/loop-files.ts';
import { EDGE_CASES } from '../../author/interview/edge-cases.ts';
import { isAuditable } from '../../author/interview/enforcement.ts';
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
import { ASK } from './questions.ts';
import type { Session } from './session.ts';
import { askWorker, followUpWorker } from './worker.ts';

export type Decision = 'write' | 'audit' | 'replace' | 'replaceAndAudit' | 'change' | 'leave';

export interface Destination {
  out: string;
  force?: boolean;
  dryRun?: boolean;
}

const CHOICES: Record<Decision | 'compare', string> = {
  write: 'Yes',
  audit: 'Yes, and audit it: see which shortcuts would get past its guards',
  change: 'Change a field',
  compare: 'Show the difference',
  replace: 'Replace those files',
  replaceAndAudit: 'Replace those files, and audit the loop',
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

function menuFor({ valid }: Resolution, { dryRun }: Destination, hasConflicts: boolean): (keyof typeof CHOICES)[] {
  const canAudit = !dryRun && isAuditable(valid);
  if (hasConflicts) return ['change', 'compare', 'replace', ...(canAudit ? ['replaceAndAudit' as const] : []), 'leave'];
  return ['write', ...(canAudit ? ['audit' as const] : []), 'change', 'leave'];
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
  const choices = menuFor(resolution, destination, conflicts.length > 0).map((value) => ({
    value,
    name: CHOICES[value],
    short: CHOICES[value].replace(/:.*/, ''),
    disabled: !resolution.spec && (value === 'write' || value === 'audit') && '(mend the mistakes first)',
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
