import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import runtime from 'handlebars/runtime.js';
import template from '../../../templates/skill/SKILL.md.hbs';
import { withChecksum } from './checksum.ts';
import { type PreparedFile, prepareFile, realLocation } from './files.ts';

const SKILL_FILE = 'skills/create-loop/SKILL.md';

/** codex, opencode and pi read `.agents`. claude reads only its own folder. */
function agentFolders(scope: 'project' | 'user'): string[] {
  if (scope === 'project') return ['.agents', '.claude'];
  return [join(homedir(), '.agents'), process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude')];
}

/** Renders a copy of the skill for each agent folder, and compares them with the files on disk. Writes nothing. */
export function prepareSkill(scope: 'project' | 'user'): PreparedFile[] {
  const content = withChecksum((runtime as typeof Handlebars).template(template)({}), 'markdown');
  const paths = agentFolders(scope).map((folder) => resolve(folder, SKILL_FILE));
  // People often link one folder to the other, and then there is only one file.
  const places = paths.map(realLocation);
  return paths
    .filter((path, index) => places.indexOf(realLocation(path)) === index)
    .map((path) => prepareFile({ path, content }));
}
