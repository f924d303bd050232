import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { committedLoop } from './repository.js';

export const MEND = 'echo good >"$LOOP_TARGET_ID"';
export const LIST_MARKED = 'grep -rl BAD src | sort || true';

/** A committed loop whose targets are the files in `src/` that hold BAD: at first, those in `names`. */
export async function markedLoop(names, runtime, { fields, files } = {}) {
  const marked = Object.fromEntries(names.map((name) => [`src/${name}`, 'BAD\n']));
  const project = await committedLoop([], runtime, {
    fields: { target_discovery_command: LIST_MARKED, ...fields },
    files: { ...marked, ...files },
  });
  /** The lines of a file in HOME, which is where a command in a checkout can leave word. */
  project.noted = (name) => {
    const path = join(project.home, name);
    return existsSync(path) ? readFileSync(path, 'utf8').trimEnd().split('\n') : [];
  };
  project.runOnce = (options) => project.run(['--max-rounds', '1'], options);
  return project;
}

/** A field of each target in a report, by id. */
export const eachTarget = ({ targets }, field) =>
  Object.fromEntries(Object.values(targets).map((target) => [target.id, target[field]]));

/** A worker that runs the script given for its target's name in `src/`. */
export const byTarget = (scripts) =>
  `case "\${LOOP_TARGET_ID#src/}" in\n${Object.entries(scripts)
    .map(([name, script]) => `${name}) ${script}\n;;`)
    .join('\n')}\nesac`;

/** What to expect of a run that ended well. Its stderr shows in the diff if it did not. */
export const ending = ({ exitCode, stderr }) => (exitCode === 0 ? 'done' : `exit ${exitCode}\n${stderr}`);
