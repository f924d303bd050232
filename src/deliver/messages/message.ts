import { countByRule } from '../../measure/findings.ts';
import { SUMMARY_PLACEHOLDER } from '../../spec/land.ts';
import type { Reading, Shift } from '../../state/numbers.ts';
import { describeChange, describeGoal, figure } from '../../state/numbers.ts';
import type { Target } from '../../state/target.ts';
import { sumOf } from '../../sys/sum.ts';
import { count, oneLine, someOf } from '../../sys/text/phrases.ts';
import { NO_RULE } from '../../sys/text/rule-counts.ts';
import { formatTrailer, isInert, MAX_LINE, TRAILER, type Trailer } from './trailers.ts';

const MAX_SUBJECT = 72;
const MAX_RULES = 20;
const UNNAMED = 'the number of findings with no rule';

/** A target that a change helps. */
export interface Helped {
  before: Target;
  /** Absent if the change removes it. */
  after?: Target;
  /** For a number. */
  shift?: Shift;
}

export interface RuleChange {
  rule: string;
  before: number;
  after: number;
}

/** The rules whose count differs, the commonest first. */
export function ruleChanges(helped: Helped[]): RuleChange[] {
  const changes = new Map<string, RuleChange>();
  for (const side of ['before', 'after'] as const)
    for (const { rule, count: amount } of countByRule(helped.flatMap((each) => each[side] ?? [])))
      changes.set(rule, { rule, before: 0, after: 0, ...changes.get(rule), [side]: amount });
  return [...changes.values()].filter(({ before, after }) => before !== after);
}

/** What a change does, as the object of a verb: "3 findings in src/a.js". */
function objectOf(helped: Helped[], mayNameTarget: boolean): string {
  const [only, second] = helped;
  const id = only && !second && mayNameTarget ? oneLine(only.before.id, 200) : undefined;
  const what = id && isInert(`fix ${id}`) ? id : count(helped.length, 'target');
  const isWhole = second ? !helped.some(({ before }) => before.findings) : !only?.after;
  // Mending a fatal finding can bring out more than there were.
  const fixed = ({ before, after }: Helped): number =>
    Math.max(1, (before.findings?.length ?? 0) - (after?.findings?.length ?? 0));
  return isWhole ? what : `${count(sumOf(helped, fixed), 'finding')} in ${what}`;
}

/** What a change does to numbers, as in "lower bytes from 1400 to 1300". Undefined if its targets are not numbers. */
function gainOf(helped: Helped[], mayNameTarget: boolean): string | undefined {
  const [{ shift } = {}, second] = helped;
  if (!shift) return undefined;
  const name = oneLine(shift.name, 200);
  if (second || !mayNameTarget || !isInert(`lower ${name} from`)) return `improve ${count(helped.length, 'number')}`;
  return `${shift.after < shift.before ? 'lower' : 'raise'} ${name} from ${figure(shift.before)} to ${figure(shift.after)}`;
}

/** What a helped number does, and its goal, as that would follow its name. */
export function describeGain({ record }: Target, shift: Shift): string {
  const goal = describeGoal({ ...(record as Reading), value: shift.after });
  return `${figure(shift.before)} to ${figure(shift.after)} (${describeChange(shift)}; ${goal})`;
}

/** How one loop words its commits in one repository. */
export interface MessageStyle {
  slug: string;
  /** A subject with `{{summary}}` in it. Without one, the subject starts with the slug. */
  template?: string;
}

/** `verb` says what is done to the targets, if it is not to fix them. */
export function subjectOf({ slug, template }: MessageStyle, helped: Helped[], verb?: string): string {
  const summary = (usual: string, mayNameTarget: boolean): string =>
    (!verb && gainOf(helped, mayNameTarget)) || `${verb ?? usual} ${objectOf(helped, mayNameTarget)}`;
  if (!template) return `${slug}: ${summary('fix', true)}`;
  const fill = (mayNameTarget: boolean): string =>
    template.replace(SUMMARY_PLACEHOLDER, () => summary('clear', mayNameTarget));
  const named = fill(true);
  return named.length <= MAX_SUBJECT && !named.endsWith('.') ? named : fill(false);
}

/** `others` are targets that the change touches without helping, as by trading one finding for another. */
export function composeMessage(
  style: MessageStyle,
  helped: Helped[],
  trailers: Trailer[],
  verb?: string,
  others: Helped[] = [],
): string {
  const rules = ruleChanges([...helped, ...others]).map(
    ({ rule, before, after }) =>
      `- ${rule === NO_RULE ? UNNAMED : oneLine(rule, MAX_LINE - 40)} goes from ${before} to ${after}`,
  );
  const numbers = helped.flatMap((each) => {
    const name = oneLine(each.before.id, MAX_LINE - 50);
    if (!each.shift) return [];
    // On two lines, since commit linters limit their length.
    return `- ${isInert(name) ? name : 'a number'} goes from ${describeGain(each.before, each.shift).replace(' (', '\n  (')}`;
  });
  const named: Trailer[] = [[TRAILER.loop, style.slug], ...trailers];
  const targets = helped.map(({ before }): Trailer => [TRAILER.target, before.id]);
  return [
    subjectOf(style, helped, verb),
    someOf([...rules, ...numbers], MAX_RULES).join('\n'),
    [...named, ...targets].map(formatTrailer).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The rules of which a message's commit left fewer findings. */
export function rulesLoweredIn(message: string): string[] {
  const lines = [...message.matchAll(/^- (.+) goes from (\d+) to (\d+)$/gm)];
  return lines.flatMap(([, rule = '', before, after]) =>
    Number(after) < Number(before) ? rule.replace(UNNAMED, NO_RULE) : [],
  );
}
