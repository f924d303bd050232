import pMap from 'p-map';
import { withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { inRepository, requireOneRepository } from '../../spec/repositories.ts';
import { sumOf } from '../../sys/sum.ts';
import type { InspectOptions } from '../check/inspect.ts';
import type { CheckedRepository, CheckReport } from '../check/report.ts';
import { type Listed, listRepositories } from './list.ts';
import { maxProcesses, startVisit } from './visit.ts';

/** The worst comes first. */
const LOCAL_CHECKS = ['failed', 'passed', 'skipped'] as const;

/** `check` in each repository of a loop. One that cannot be checked has a `failure`, and adds nothing to the totals. */
export async function checkInRepositories(
  given: Loop,
  options: InspectOptions & { repo?: string } = {},
): Promise<CheckReport> {
  const { signal, onEvent, skipLocalCheck, targets } = options;
  const repo = given.repository?.source ?? options.repo;
  const loop = inRepository(given);
  const { loop_slug, write_mode, runtime } = loop.spec;
  if (options.stateFile || (targets?.length && !repo)) requireOneRepository(loop);

  return withRunner(async (runner) => {
    async function check(listed: Listed): Promise<CheckedRepository> {
      signal?.throwIfAborted();
      const { name } = listed.repository;
      const warn = (message: string): void => onEvent?.({ type: 'warning', message: `${name}: ${message}` });
      const task = { kind: 'check', flags: { skipLocalCheck, targets } } as const;
      const visit = startVisit(runner, loop, listed, task, { onNews: (news) => 'text' in news && warn(news.text) });
      const interrupt = (): void => visit.send({ type: 'suspend' });
      signal?.addEventListener('abort', interrupt);
      const outcome = await visit.outcome;
      signal?.removeEventListener('abort', interrupt);
      signal?.throwIfAborted();
      const checked =
        'failure' in outcome ? { name, failure: outcome.failure.reason } : { name, report: outcome.report };
      onEvent?.({ type: 'checked', ...checked });
      return checked;
    }

    const listed = await listRepositories(loop, runner, { signal, repo });
    const repositories = await pMap(listed, check, { concurrency: Math.min(runtime.parallel, maxProcesses(loop)) });
    const reports = repositories.flatMap(({ name, report }) => (report ? { ...report, name } : []));
    const merged = <Key extends 'targets' | 'unlisted' | 'repeated_failures' | 'inspected'>(key: Key) =>
      reports.flatMap((report) =>
        report[key].map((item) => ({ repository: report.name, ...item })),
      ) as CheckReport[Key];
    return {
      ...{ loop: loop_slug, write_mode, cwd: loop.root, branch: null, state_file: '' },
      discovered: sumOf(reports, ({ discovered }) => discovered),
      targets: merged('targets'),
      unlisted: merged('unlisted'),
      repeated_failures: merged('repeated_failures'),
      inspected: merged('inspected'),
      local_check: LOCAL_CHECKS.find((result) => reports.some((each) => each.local_check === result)) ?? 'none',
      repositories,
    };
  });
}
