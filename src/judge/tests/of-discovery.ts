import { type Listing, testCommandsOfDiscovery } from '../../measure/discover.ts';
import { groupFindings } from '../../measure/group.ts';
import { listedIn } from '../../measure/same-findings.ts';
import { idOfTest, reportOf, type TestResult, testsIn } from '../../measure/tests/results.ts';
import { allIn } from '../../measure/tests/suite.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { describeExit } from '../../spec/commands/roles.ts';
import type { Finding } from '../../state/target.ts';
import { OutageError } from '../../sys/errors.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { CleanCheckout } from '../../workspace/clean-checkout.ts';
import type { Rerun } from './attribute.ts';
import { flakyNotice, type TestMemory } from './memory.ts';

// A discovery that runs tests.

export function rerunOn(
  { commit }: Revision,
  clean: CleanCheckout,
  context: CommandContext,
  signal: AbortSignal,
): Rerun {
  const { spec } = clean.workspace.current.loop;
  const options = { context, signal, timeoutMs: spec.runtime.discovery_timeout };
  return async (only) => {
    const run = await clean.test(commit, testCommandsOfDiscovery(spec), only ?? 'fresh', options);
    if (run.answer === 'unknown') throw new OutageError(`Discovery's tests ${describeExit(run)}, so nothing can land.`);
    return run.tests;
  };
}

const idOf = ({ file, test }: Pick<Finding, 'file' | 'test'>): string => idOfTest({ file, name: test ?? file ?? '' });

/** A listing in which these tests have these results. `key` is the loop's identity key. */
export function withResults(listing: Listing, results: TestResult[], key: string[]): Listing {
  if (results.length === 0 || !listing.coverage) return listing;
  const ids = new Set(results.map(idOfTest));
  const isOther = (entry: Pick<Finding, 'file' | 'test'>): boolean => !ids.has(idOf(entry));
  const report = reportOf(results);
  const findings = [
    ...listedIn(listing.targets)
      .map(({ finding }) => finding)
      .filter(isOther),
    ...report.findings,
  ];
  const coverage = { ...listing.coverage, passed: [...listing.coverage.passed.filter(isOther), ...report.passed] };
  return {
    ...listing,
    targets: groupFindings(findings, key),
    discovered: findings.length,
    coverage,
    tests: testsIn({ findings, ...coverage }),
  };
}

/**
 * A listing that is the same however its flaky tests went. They are no findings, and a target that has no other is
 * listed, with an obstacle: it is neither fixed nor given to a worker.
 */
export function withoutFlakes(listing: Listing, memory: TestMemory, key: string[]): Listing {
  const flaky = allIn(listing.tests ?? new Map()).filter((test) => test.status !== 'skipped' && memory.isFlaky(test));
  if (flaky.length === 0) return listing;
  const standIns = groupFindings(reportOf(flaky.map((test) => ({ ...test, status: 'failed' }))).findings, key);
  if (flaky.every(({ status }) => status === 'passed') && [...standIns.keys()].every((id) => listing.targets.has(id)))
    return listing;
  const steady = withResults(
    listing,
    flaky.map((test) => ({ ...test, status: 'passed' })),
    key,
  );
  for (const { id, record, findings: [first] = [] } of standIns.values()) {
    const obstacle = flakyNotice({ file: first?.file, name: first?.test ?? id });
    if (!steady.targets.has(id))
      steady.targets.set(id, { id, record: { ...(record as object), findings: [] }, findings: [], obstacle });
  }
  return steady;
}
