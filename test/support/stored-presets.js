import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { REPOSITORY } from './project.js';

// Each folder has what one release made from each of its presets, in the projects of PRESET_JOBS, and is never edited.
const FOLDER = join(REPOSITORY, 'test/fixtures/stored/presets');

export const STORED_PRESETS = readdirSync(FOLDER).flatMap((release) =>
  readdirSync(join(FOLDER, release)).map((file) => ({
    release,
    name: basename(file, '.loop.yaml'),
    path: join(FOLDER, release, file),
  })),
);
