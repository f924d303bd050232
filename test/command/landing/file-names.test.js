import { expect, test } from 'vitest';
import { idsOf, inspectWithAll, loopWith } from '../../support/inspectors.js';

const ODD_NAMES = ['back\\slash', 'café.txt', 'say "hi"'];

test.each([
  ['git grep -l BAD src', ['src/café.txt'], ['café.txt']],
  ["git grep -lz BAD src | tr '\\0' '\\n'", ODD_NAMES.map((name) => `src/${name}`), ODD_NAMES],
])('check and the driver list files by their names: %s', async (target_discovery_command, ids, names) => {
  const files = Object.fromEntries(names.map((name) => [`src/${name}`, 'BAD']));
  const project = await loopWith({ target_discovery_command }, files);
  await project.sh('git init -q && git add -A');
  const env = { GIT_CONFIG_PARAMETERS: "'core.quotePath=true'" };
  expect((await inspectWithAll(project, [], { env })).map(({ report }) => idsOf(report))).toEqual([ids, ids]);
});
