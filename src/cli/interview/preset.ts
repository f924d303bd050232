import { select } from '@inquirer/prompts';
import { hasCommit } from '../../author/interview/isolation.ts';
import { hasGoBenchmarks } from '../../author/presets/numbers.ts';
import { searchTextProblem } from '../../author/presets/pattern.ts';
import type { Preset } from '../../author/presets/preset.ts';
import { listPresets, loadPreset } from '../../author/presets/presets.ts';
import { QUESTIONS } from '../../spec/resolve.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { textPrinter } from '../output.ts';
import { NEEDS_ANSWER } from './field-prompt.ts';
import { askCriteria } from './lists.ts';
import type { Session } from './session.ts';
import { askText } from './text-prompt.ts';

const POINTER_WIDTH = 2;

/** The first screen. Undefined for "Start from nothing". */
export async function choosePreset(root: string): Promise<Preset | undefined> {
  const listed = listPresets(root);
  const width = Math.max(...listed.map(({ name }) => name.length)) + 2;
  const columns = textPrinter().stream.columns || Number.POSITIVE_INFINITY;
  const choices = (fitting: boolean) =>
    listed
      .filter(({ fits }) => fits === fitting)
      .map(({ name, goal, needs }) => ({
        value: name,
        short: name,
        name: oneLine(name.padEnd(width) + goal, columns - POINTER_WIDTH),
        description: fitting ? 'It fits this folder.' : `It needs ${needs}.`,
      }));
  const nothing = {
    value: '',
    name: 'Start from nothing',
    description: 'Give a command that lists what is left to do.',
  };
  const name = await select({
    message: 'Start from a preset?',
    choices: [...choices(true), nothing, ...choices(false)],
    pageSize: listed.length + 1,
  });
  if (name === 'benchmark' && !hasGoBenchmarks(root)) {
    const validate = (answer: string): string | undefined => (answer ? undefined : NEEDS_ANSWER);
    const command = await askText({
      message: 'Which command should get faster?',
      hint: 'e.g. node bench.js',
      validate,
    });
    return loadPreset(`${name}=${command}`, root);
  }
  if (name !== 'pattern') return name ? loadPreset(name, root) : undefined;
  const text = await askText({
    message: 'Which text should no file have any more?',
    hint: 'It is taken literally, e.g. moment(',
    validate: searchTextProblem,
  });
  return loadPreset(`${name}=${text}`, root);
}

export async function confirmCriteria(session: Session, { criteria, acceptedCriteria }: Preset): Promise<void> {
  session.say(`The preset proposes these success criteria:\n${criteria.map((each) => `- ${each}`).join('\n')}`);
  const choice = await select({
    message: QUESTIONS.success_criteria,
    choices: [
      { value: 'accept', name: 'Those criteria' },
      { value: 'edit', name: 'Those, once I have edited them' },
      { value: 'own', name: 'I will type my own' },
    ],
  });
  if (choice !== 'own') session.set('success_criteria', acceptedCriteria);
  if (choice !== 'accept') await askCriteria(session);
}

/** Turns off a preset's worktree isolation, unless this is a git repository with a commit. */
export async function workInPlaceWithoutGit(session: Session): Promise<void> {
  const { isolation, improve } = session.resolve().valid.runtime;
  if (isolation !== 'worktree' || improve || (await hasCommit(session.root))) return;
  session.say(
    "This is not a git repository with a commit, so the work is done in place: a bad edit stays, and the preset's " +
      'guards are left out. To keep them, say no below, commit the project and start afresh.',
    'yellow',
  );
  session.set('runtime.isolation', 'none');
  for (const key of ['copy', 'setup', 'cache', 'sandbox', 'guards', 'checks', 'land'])
    session.set(`runtime.${key}`, undefined);
}
