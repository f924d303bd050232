import { join } from 'node:path';
import type { AgentSettings } from '../../spec/agent.ts';
import { type GuardSetting, needsAttempt } from '../../spec/guards.ts';
import { protectedAmong } from '../../spec/own-files.ts';
import { pathsOf } from '../../state/target-files.ts';
import { isPresent } from '../../sys/files/walk.ts';
import { code } from '../../sys/text/markdown.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import type { GuardRequest, NamedViolation } from '../guards/built-in.ts';
import { describeGuard } from '../guards/describe.ts';
import type { Violation } from '../guards/guard.ts';
import type { Refusal } from '../refusal.ts';
import { refusal } from '../refusal.ts';
import type { ChangeGate, Ruling } from './gate.ts';

// The gates that go by the changed files alone.

const MAX_NAMED = 10;
const PROTECT = 'protect';
export const SETTINGS = 'settings';

/** One refusal for the faults that any of these gates have found. */
export function refusalFor(violations: NamedViolation[]): Refusal {
  const [{ by, file }] = violations as [NamedViolation];
  const protectSymptom = file?.includes('\n') ? 'line break in a file name' : 'protected file changed';
  const reasons = violations.map(
    (each) => `it ${oneLine(each.text, 700)}${each.by === PROTECT ? '' : ` (${each.by})`}`,
  );
  return refusal(
    { [PROTECT]: protectSymptom, [SETTINGS]: 'setting changed' }[by] ?? `guard "${by}" failed`,
    `${someOf(reasons, MAX_NAMED).join('; ')}.`,
    {
      output: reasons.map((reason) => `[refused] ${reason}\n`).join(''),
      violations,
    },
  );
}

export function rulingOn(violations: Violation[], by: string): Ruling<Refusal> {
  return violations.length === 0 ? 'passed' : refusalFor(violations.map((violation) => ({ ...violation, by })));
}

export const protectGate = (globs: string[]): ChangeGate => ({
  id: PROTECT,
  scope: 'change',
  isCheap: true,
  describe: () =>
    `leaves ${globs.length > 0 ? `${globs.map(code).join(', ')} and ` : ''}the loop's own spec, doc and driver untouched`,
  async judge({ files }, { loop, workspace }) {
    const paths = files.map(({ path }) => workspace.fromRoot(path));
    const touched = protectedAmong(paths, loop).map((file) => ({
      file,
      text: `changes ${file}, which must stay as it is`,
    }));
    // A check reads names one a line, so such a one would slip past it.
    const unlistable = paths
      .filter((path) => path.includes('\n'))
      .map((file) => ({ file, text: `has a line break in the name "${oneLine(file)}"` }));
    const ruling = rulingOn([...touched, ...unlistable], PROTECT);
    return ruling === 'passed' && globs.length === 0 ? 'skipped' : ruling;
  },
});

/** All the guards but `review`. */
export function guardGates(guards: GuardSetting[], hasFindings: boolean): ChangeGate[] {
  // One guard answers for syntax errors, so that one waiver gets past a gap in a grammar.
  const parser = guards.find(({ name }) => ['keep_code', 'no_suppressions', 'keep_tests'].includes(name));
  const gateOf = (guard: GuardRequest['guard']): ChangeGate => ({
    id: guard.name,
    scope: 'change',
    isCheap: true,
    describe: () => describeGuard(guard, hasFindings),
    async judge({ submission: { targets, alsoAllowed = [] } }, { loop, files, signal }) {
      if (targets.length === 0 && needsAttempt(guard)) return 'skipped';
      const context = targets.length > 0 && {
        ownFiles: [...targets.flatMap((target) => pathsOf(target, loop.root)), ...alsoAllowed],
        improvesNumber: loop.spec.runtime.improve !== undefined,
        findings: hasFindings ? targets.flatMap(({ findings = [] }) => findings) : undefined,
      };
      const request = { guard, files: await files(), checksSyntax: guard === parser, ...context };
      // Loaded here, as the reviewer is, since making a doc needs only the descriptions.
      const { violationsOf } = await import('../guards/built-in.ts');
      return rulingOn(await violationsOf(request, signal), guard.name);
    },
  });
  return guards.flatMap((guard) => (guard.name === 'review' ? [] : gateOf(guard)));
}

export const reviewGate = (settings: AgentSettings): ChangeGate => ({
  id: 'review',
  scope: 'change',
  describe: () => describeGuard({ name: 'review', review: settings }),
  async judge(layer, { clean, once, signal }) {
    // An agent costs money, so it is asked once about the same edits, whatever they are stacked on.
    const question = [settings, layer.submission.key, layer.parts.flatMap(({ files }) => files)];
    const { review } = await import('../guards/review.ts');
    return rulingOn(await once(question, () => review(clean, settings, layer, signal)), 'review');
  },
});

/** For a project that has a sparse checkout. */
export const sparseGate: ChangeGate = {
  id: 'sparse',
  scope: 'change',
  describe: () => "stays inside the project's sparse checkout",
  async judge({ files }, { visit }) {
    const { move } = (await visit()).checkout;
    const hidden = files.find(({ path, status }) => status !== 'D' && !isPresent(join(move.to, path)));
    if (!hidden) return 'skipped';
    return refusal(
      'outside the sparse checkout',
      `${oneLine(hidden.path)} is outside the project's sparse checkout, where no gate would see it. Widen that with "git sparse-checkout add".`,
    );
  },
};
