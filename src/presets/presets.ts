import { fileURLToPath } from 'node:url';
import { UsageError } from '../errors.ts';
import { readAnswersFile } from '../spec/read.ts';
import type { JsonObject } from '../text/json.ts';
import { didYouMean, oneLine } from '../text/phrases.ts';
import { CATALOGUE } from './catalogue.ts';

export interface Preset {
  name: string;
  /** The file's answers, without its success criteria. */
  answers: JsonObject;
  /** Proposed success criteria, which the user has to accept. */
  criteria: string[];
}

export interface PresetListing {
  name: string;
  goal: string;
  needs: string;
  fits: boolean;
  file: string;
}

// Both bundles are in dist/, beside presets/.
const fileOf = (name: string): string => fileURLToPath(new URL(`../presets/${name}.yaml`, import.meta.url));

/** A preset, as it suits the project in `root`. */
export function loadPreset(typed: string, root = '.'): Preset {
  const name = typed.trim().toLowerCase();
  const names = Object.keys(CATALOGUE);
  if (!names.includes(name)) {
    throw new UsageError(
      `There is no preset "${oneLine(typed)}".${didYouMean(name, names)} The presets are ${names.join(', ')}.`,
    );
  }
  const { success_criteria, ...answers } = readAnswersFile(fileOf(name));
  return {
    name,
    answers: { ...answers, ...CATALOGUE[name]?.adapt?.(root) },
    criteria: [success_criteria].flat().map(String),
  };
}

/** Every preset, those that fit the project in `root` first. */
export function listPresets(root: string): PresetListing[] {
  return Object.entries(CATALOGUE)
    .map(([name, { needs, fits }]) => ({
      name,
      goal: String(loadPreset(name, root).answers.goal),
      needs,
      fits: fits(root),
      file: fileOf(name),
    }))
    .sort((first, second) => Number(second.fits) - Number(first.fits));
}
