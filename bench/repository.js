import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { time } from './measure.js';

export function write(cwd, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
}

export const sh = (script, cwd, exitCode) => time(['bash', '-c', script], { cwd, exitCode });

export function commitAll(cwd) {
  sh(
    'git init -q && git config user.name Bench && git config user.email bench@example.com && git config commit.gpgSign false',
    cwd,
  );
  sh('git add -A && git commit -qm Start && git tag -f start', cwd);
}
