import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, REPOSITORY } from './project.js';

/** A scratch project that holds a copy of `examples/<name>`. */
export function copyExample(name) {
  const project = createProject();
  cpSync(join(REPOSITORY, 'examples', name), project.dir, { recursive: true });
  return project;
}
