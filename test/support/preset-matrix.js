import { expect } from 'vitest';
import { parse } from 'yaml';
import { generatePreset, runPreset } from './node-project.js';
import { PRESET_JOBS } from './preset-jobs.js';
import { agentRunning } from './real-agents.js';

/** The spec's commands that an agent is shown, and may copy as they are. */
function ownCommands({ target_discovery_command, evidence_sources, local_proxy_command, runtime }) {
  return [
    ...[target_discovery_command].flat().map((discovery) => discovery.run ?? discovery),
    ...evidence_sources.map(({ command }) => command),
    ...[local_proxy_command].flat().map((tests) => tests.run ?? tests),
    runtime.verify,
    ...(runtime.checks ?? []).map(({ run }) => run),
  ].flatMap((command) => (command && command !== 'none' ? command.trim() : []));
}

/** Has a real CLI do a preset's job, then run the spec's own commands. Each must pass, and the target be resolved. */
export async function expectJobDone(name, agentName) {
  const { preset = name, project: makeProject, commands: work, shown, runtime } = PRESET_JOBS[name];
  const project = await makeProject();
  await project.sh('git init -q && git add -A && git commit -qm start --allow-empty');
  const commands = [...work];
  const { agent, results } = await agentRunning(project, agentName, commands);
  await generatePreset(project, preset, { agent, interval: '0s', max_rounds: 1, ...runtime });
  commands.push(...ownCommands(parse(project.read(`loops/${name}.loop.yaml`))));

  const { exitCode, stderr, outcomes } = await runPreset(project);
  // The search of `pattern` exits 1 once it finds nothing.
  const isEmptySearch = ({ command, output }) => command.startsWith('git grep -noI') && /code 1\b/.test(output);
  expect(results.filter((result) => !result.ok && !isEmptySearch(result))).toEqual([]);
  expect(
    results.map(({ command }) => command),
    stderr,
  ).toEqual(commands);
  expect([exitCode, Object.values(outcomes)], stderr).toEqual([0, ['resolved']]);
  expect(await project.sh(shown[0])).toMatch(shown[1]);
}
