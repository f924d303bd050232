import { confirm } from '@inquirer/prompts';
import { loadSavedAnswers, type SavedAnswers } from '../../author/interview/saved-answers.ts';
import { overlay } from '../../author/presets/overlay.ts';
import { FIELD_NAMES } from '../../spec/schema.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { count, oneLine } from '../../sys/text/phrases.ts';
import { answersFrom, type Given } from '../answers.ts';
import { choosePreset } from './preset.ts';

const withoutBlanks = (answers: JsonObject = {}): JsonObject =>
  Object.fromEntries(Object.entries(answers).filter(([, value]) => value !== null));

function isSameLoop(draft: SavedAnswers, { preset, own }: Given): boolean {
  if (preset && preset.name !== draft.preset) return false;
  return (own?.loop_name ?? draft.answers.loop_name) === draft.answers.loop_name;
}

function wantsToResume({ answers }: SavedAnswers): Promise<boolean> {
  const { target_discovery_command: command } = answers;
  const name = oneLine(String(answers.loop_name ?? (typeof command === 'string' ? command : 'a loop')), 50);
  const answered = count(FIELD_NAMES.filter((field) => field in answers).length, 'answer');
  return confirm({ message: `Carry on with "${name}", from last time (${answered})?` });
}

/** The saved draft if the person wants it, else what the flags gave, else the preset that they pick. */
export async function startingPoint(root: string, given: Given): Promise<SavedAnswers> {
  const draft = loadSavedAnswers(root);
  if (draft && isSameLoop(draft, given) && (await wantsToResume(draft))) {
    return { ...draft, answers: overlay(draft.answers, withoutBlanks(given.own)) };
  }
  const preset = given.own ? given.preset : await choosePreset(root);
  return { answers: withoutBlanks(answersFrom({ ...given, preset })), preset: preset?.name, finished: [] };
}
