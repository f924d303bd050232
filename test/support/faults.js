import { delimiter, join } from 'node:path';
import { CLI } from './project.js';

const PRELOAD = join(import.meta.dirname, 'fault-preload.cjs');

const withFault = (project, args, { env, ...options }) =>
  project.exec(process.execPath, ['--require', PRELOAD, CLI, ...args], { ...options, env });

/** Runs the command and kills it at `step`, unless it has ended by then. */
export const killedAt = (project, step, args, options) =>
  withFault(project, args, { ...options, env: { FAULT: 'kill', FAULT_STEP: String(step) } });

/** Runs the command on a disk that, from `step` on, lets no file grow past `room` bytes. */
export async function onFillingDisk(project, { step, room }, args, options) {
  // A full disk sends no signal, so git lives to remove its locks.
  project.write('../full-disk/git', `#!/bin/sh\ntrap '' XFSZ\nexec '${await project.sh('command -v git')}' "$@"\n`);
  const PATH = project.path('../full-disk') + delimiter + project.env.PATH;
  const env = { FAULT: 'fill', FAULT_STEP: String(step), FAULT_ROOM: String(room), PATH };
  const result = await withFault(project, args, { ...options, env });
  return { ...result, hasFilled: result.stderr.includes('The disk is now full.') };
}
