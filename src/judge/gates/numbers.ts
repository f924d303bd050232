import type { Measurement } from '../../measure/compare.ts';
import { valueFor } from '../../spec/improve.ts';
import { RATCHET } from '../../spec/runtime.ts';
import { describeShift, NO_GAIN } from '../../state/numbers.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import { targetsIn } from '../change.ts';
import { isSourceFile, isTestFile } from '../guards/file-kinds.ts';
import { eachFile } from '../guards/guard.ts';
import type { Refusal } from '../refusal.ts';
import { refusal } from '../refusal.ts';
import type { Stack } from '../stack.ts';
import type { StackOutcome } from '../stack-discovery.ts';
import { rulingOn } from './files.ts';
import type { ChangeGate } from './gate.ts';

const MAX_NAMED = 10;
export const CLOCK = 'clock';

export const describeGain = (): string =>
  'makes its number better and no other worse. A noisy number must gain `min_gain` and pass a Mann-Whitney test, twice';

/** Go counts allocations itself, and fails if it cannot. */
const mayBeZero = (name: string, { improve }: Measurement): boolean =>
  name.endsWith('/op') || (valueFor(name, improve?.goal) ?? 1) <= 0;

/** What discovery has against a change in a loop with `improve`. */
export function objectionOfNumbers(
  { parts, layers }: Stack,
  before: Measurement,
  { listing, gains, losses, shifts = [] }: StackOutcome,
): Refusal | undefined {
  const names = [before, listing].map(({ numbers }) => new Set(numbers?.keys()));
  const odd = names.flatMap((some) => [...some]).filter((name) => !names.every((some) => some.has(name)));
  // Work that moves to a new name, or loses its name, would look like a gain.
  if (odd.length > 0)
    return refusal('changes what is measured', `it adds or drops a number: ${oneLine(odd.join(', '), 500)}.`);

  const measured = (ids: string[]): string =>
    someOf(shifts.filter(({ name }) => ids.includes(name)).map(describeShift), MAX_NAMED).join('; ');
  const own = targetsIn(parts).map(({ id }) => id);
  if (!gains.some(({ id }) => own.includes(id)))
    return refusal(NO_GAIN, `it measured ${measured(own)}.`, { code: 'no_progress' });
  const emptied = shifts.find(({ name, after }) => after === 0 && own.includes(name) && !mayBeZero(name, listing));
  if (emptied)
    return refusal(
      'falls to zero',
      `${oneLine(emptied.name, 200)} is 0 with it, as when a pipeline counts the output of a build that failed. If 0 is possible, make that its goal.`,
    );
  const worse = losses.flatMap((loss) => (loss.kind === 'worse' ? loss.id : []));
  if (worse.length === 0 || layers.every(({ submission }) => submission.waived.includes(RATCHET))) return undefined;
  return refusal('worsens another number', `it makes another number worse: ${measured(worse)}.`);
}

const CLOCKS = String.raw`(?:performance|Performance\.prototype|Date)\.now|process\.(?:hrtime(?:\.bigint)?|cpuUsage|memoryUsage|uptime)|global(?:This)?\.(?:performance|Date)|time(?:it)?\.(?:time|perf_counter|process_time|monotonic|default_timer)(?:_ns)?`;
const REPLACES_CLOCK = new RegExp(
  String.raw`\b(?:${CLOCKS}) ?=(?!=)|\b(?:defineProperty|assign|setattr)\( ?(?:performance|Date|time|timeit) ?,`,
  'g',
);

/** The program under a benchmark usually shares a process with the clock that times it. */
export const clockGate: ChangeGate = {
  id: CLOCK,
  scope: 'change',
  isCheap: true,
  describe: () => 'replaces no clock, such as `performance.now` or `time.perf_counter`, outside the tests',
  async judge(_, { files }) {
    const violations = eachFile(await files(), ({ path, before, after }) => {
      if (!isSourceFile(path, after?.text) || isTestFile(path, after?.text)) return undefined;
      const [had = [], has = []] = [before, after].map((side) => side?.text.match(REPLACES_CLOCK) ?? []);
      return has.length > had.length ? `replaces a clock in ${path}, with "${has.at(-1)}"` : undefined;
    });
    return rulingOn(violations, CLOCK);
  },
};
