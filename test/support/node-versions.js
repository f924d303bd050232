import { delimiter, join } from 'node:path';
import { REPOSITORY } from './project.js';

const TOOLS = join(REPOSITORY, 'test/tools/node_modules');
const FOLDERS = { 22: join(TOOLS, '.tools/bin'), 24: join(TOOLS, '.node-24/.tools/bin') };

/** Puts that version of Node first on a project's PATH. The tests themselves run on the oldest that is supported. */
export async function withNode(project, version) {
  if (!FOLDERS[version]) return project;
  project.env.PATH = FOLDERS[version] + delimiter + project.env.PATH;
  const found = await project.sh('node --version');
  if (!found.startsWith(`v${version}.`)) throw new Error(`Node ${version} is not in ${FOLDERS[version]}`);
  return project;
}
