import { fileURLToPath } from 'node:url';
import { readAnswersFile } from '../../spec/read.ts';
import { UsageError } from '../../sys/errors.ts';
import { isObject } from '../../sys/text/json.ts';
import { didYouMean, oneLine } from '../../sys/text/phrases.ts';
import { CATALOGUE } from './catalogue.ts';
import { assemble } from './parts.ts';
import type { Preset } from './preset.ts';

export interface PresetListing {
  name: string;
  goal: string;
  needs: string;
  fits: boolean;
  file: string;
}

// Every chunk of the bundle is in dist/, beside presets/.
const fileOf = (name: string): string => fileURLToPath(new URL(`../presets/${name}.yaml`, import.meta.url));

/** A preset, as it suits the project in `root`. `typed` is its name, or NAME=VALUE for one that takes a value. */
export function loadPreset(typed: string, root = '.'): Preset {
  const [spelled = '', value] = typed.split(/=(.*)/s);
  const name = spelled.trim().toLowerCase();
  const names = Object.keys(CATALOGUE);
  if (!names.includes(name)) {
    throw new UsageError(
      `There is no preset "${oneLine(spelled)}".${didYouMean(name, names)} The presets are ${names.join(', ')}.`,
    );
  }
  if (value !== undefined && !['pattern', 'bundle-size', 'benchmark'].includes(name))
    throw new UsageError(`The preset ${name} takes no value. Write --preset ${name}.`);
  const { success_criteria, ...answers } = readAnswersFile(fileOf(name));
  const parts = CATALOGUE[name]?.parts?.(root, value);
  const acceptedCriteria = [success_criteria].flat();
  return {
    name: value === undefined ? name : `${name}=${value}`,
    answers: parts ? assemble(answers, parts, root) : answers,
    criteria: acceptedCriteria.map((each) => String(isObject(each) ? each.say : each)),
    acceptedCriteria,
  };
}

/** A manifest that cannot be read is an error only for the preset that is chosen. */
function unlessUnreadable(fits: () => boolean): boolean {
  try {
    return fits();
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/** Every preset, those that fit the project in `root` first. */
export function listPresets(root: string): PresetListing[] {
  return Object.entries(CATALOGUE)
    .map(([name, { needs, fits }]) => ({
      name,
      goal: String(readAnswersFile(fileOf(name)).goal),
      needs,
      fits: unlessUnreadable(() => fits(root)),
      file: fileOf(name),
    }))
    .sort((first, second) => Number(second.fits) - Number(first.fits));
}
