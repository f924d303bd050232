import { createProject } from './project.js';

/** A git repository with `files` and a loop made from the preset, all committed. */
export async function presetProject(name, files, overrides = {}) {
  const project = createProject(files);
  const input = JSON.stringify(overrides);
  await project.cli(['--preset', name, '--accept-criteria', '--answers', '-'], { input, reject: true });
  await project.sh('git init -q && git add -A && git commit -qm start');

  /** `run --json`, with the report parsed and its targets by id. */
  project.run = async (args = []) => {
    const { exitCode, stdout, stderr } = await project.cli(['run', '--json', ...args]);
    const report = stdout ? JSON.parse(stdout) : undefined;
    return {
      exitCode,
      stderr,
      report,
      targets: Object.fromEntries(report?.targets?.map((each) => [each.id, each]) ?? []),
    };
  };
  return project;
}
