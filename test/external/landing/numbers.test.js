import { expect, test } from 'vitest';
import { NOISY, numberLoop, set } from '../../support/numbers.js';
import { withTeam } from '../../support/team.js';

test('a pull request gives its gains as one fresh measurement, and the number is done only after the merge', async () => {
  const runtime = { land: { to: 'pull_requests' } };
  const project = await numberLoop(NOISY, { direction: 'lower', samples: 5 }, [set(90), set(80)], { runtime });
  const team = await withTeam(project);
  expect(await project.run()).toMatchObject({
    exitCode: 4,
    targets: [{ status: 'waiting' }],
    numbers: [{ start_to_end: { before: expect.closeTo(101, -0.5), after: expect.closeTo(81, -0.5) } }],
  });
  const [pull, ...others] = team.pulls;
  expect(others).toEqual([]);
  expect(pull.title).toMatch(/^todo: lower size from 10[\d.]+ to 8[\d.]+$/);
  expect(pull.body).toMatch(/`size`, which goes from 10\S+ to 8\S+ \(-\S+%, 95% interval .*; lower is better\)/);

  team.merge(pull);
  expect(await project.run('--worker', 'true')).toMatchObject({
    exitCode: 0,
    attempts: 2,
    targets: [{ status: 'resolved', symptom: 'no gain' }],
  });
});
