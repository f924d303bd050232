import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';

export const HAS_SANDBOX = spawnSync('bwrap', ['--ro-bind', '/', '/', 'true']).status === 0;

function replaceBubblewrap(project, script) {
  project.write('../bubblewrap/bwrap', `#!/bin/bash\n${script}\n`);
  project.env.PATH = project.path('../bubblewrap') + delimiter + project.env.PATH;
}

/** As before 0.10. */
async function withoutOverlays(project) {
  const refuse = '[[ " $* " != *" --overlay-src "* ]] || { echo "bwrap: Unknown option --overlay-src" >&2; exit 1; }';
  replaceBubblewrap(project, `${refuse}\nexec '${await project.sh('command -v bwrap')}' "$@"`);
}

export const withoutBubblewrap = (project) =>
  replaceBubblewrap(project, 'echo "bwrap: No permissions to create new namespace" >&2; exit 1');

/** Each with what gives it to a project. */
export const BUBBLEWRAPS = [
  ['the installed bubblewrap', () => {}],
  ['a bubblewrap without overlays', withoutOverlays],
];
