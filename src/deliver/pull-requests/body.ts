import { guardsOf } from '../../spec/guards.ts';
import type { Spec } from '../../spec/schema.ts';
import { code } from '../../sys/text/markdown.ts';
import { count, grouped, oneLine, someOf } from '../../sys/text/phrases.ts';
import type { Helped, RuleChange } from '../messages/message.ts';
import { describeGain } from '../messages/message.ts';
import { REVISE } from './feedback.ts';

const MAX_ROWS = 50;

/** A target that discovery still lists on the branch. It needs a `person`, is proposed `elsewhere`, or comes `later`. */
export interface Leftover {
  id: string;
  fate: 'person' | 'elsewhere' | 'later';
}

export interface Description {
  helped: Helped[];
  /** Over every target whose findings differ, so that one which it brings in is shown too. */
  rules: RuleChange[];
  files: string[];
  /** The checks and guards that a person let one of its commits skip. */
  waived: string[];
  /** Whether the local proxy passes on it. Undefined if the loop has none. */
  doTestsPass?: boolean;
  /** The names of those that fail and do not count. */
  excusedTests?: string;
  /** For a loop over several repositories, whose reviewers may never see its report. */
  left?: Leftover[];
}

/** In a code span a forge finds no mention, no reference and no markup. */
const literal = (text: string): string => code(oneLine(text, 200));
const list = (items: string[]): string =>
  someOf(items, MAX_ROWS)
    .map((item) => `- ${item}`)
    .join('\n');

function ruleTable(rules: RuleChange[]): string {
  const rows = rules
    .slice(0, MAX_ROWS)
    .map(
      ({ rule, before, after }) =>
        `| ${literal(rule).replaceAll('|', '\\|')} | ${grouped(before)} | ${grouped(after)} |`,
    );
  return rows.length > 0 ? ['| rule | before | after |', '|---|--:|--:|', ...rows].join('\n') : '';
}

function gateLines(
  { runtime, local_proxy_command: tests = '' }: Spec,
  { waived, doTestsPass, excusedTests }: Description,
): string[] {
  const named = (names: string[]): string =>
    names.map((name) => literal(name) + (waived.includes(name) ? ' (waived)' : '')).join(', ');
  const [guards, checks] = [guardsOf(runtime), runtime.checks].map((each) => named(each.map(({ name }) => name)));
  return [
    runtime.done_when === 'gone' && 'Discovery, run again on this branch, confirms the targets above.',
    doTestsPass && `The tests pass${excusedTests ? `, apart from ${literal(excusedTests)}` : ''}: ${literal(tests)}`,
    guards && `Guards: ${guards}`,
    checks && `Checks: ${checks}`,
    runtime.verify &&
      `For each target${runtime.done_when === 'gone' ? ' that has gone' : ''}: ${literal(runtime.verify)}`,
    runtime.land?.hooks && 'The pre-commit and commit-msg hooks',
  ].flatMap((line) => line || []);
}

export function revertBodyOf({ loop_slug }: Spec, ids: string[]): string {
  return [
    `A person has asked the loop ${literal(loop_slug)} to undo its changes to:`,
    list(ids.map(literal)),
    'It has been through no gate. These targets are not proposed again unless somebody resets them.',
  ].join('\n\n');
}

function whatIsLeft(left: Leftover[]): string[] {
  const unproposed = left.filter(({ fate }) => fate !== 'elsewhere');
  const elsewhere = left.length - unproposed.length;
  const named = unproposed.map(({ id, fate }) => literal(id) + (fate === 'person' ? ', which needs a person' : ''));
  return [
    '## What is left',
    left.length === 0 && 'Nothing in this repository.',
    named.length > 0 &&
      `**This leaves the repository half migrated,** with ${count(named.length, 'target')} still to do:\n\n${list(named)}`,
    elsewhere > 0 && `The loop's other pull requests have ${count(elsewhere, 'more target')}.`,
  ].flatMap((line) => line || []);
}

export function bodyOf(spec: Spec, description: Description): string {
  const { helped, files, doTestsPass, left } = description;
  const targets = helped.map(({ before, after, shift }) => {
    if (shift) return `${literal(before.id)}, which goes from ${describeGain(before, shift)}`;
    return literal(before.id) + (after ? `, which has ${count(after.findings?.length ?? 0, 'finding')} left` : '');
  });
  const others = files.filter((file) => !helped.some(({ before }) => before.id === file));
  const untested = doTestsPass === undefined ? 'The loop runs no tests.' : 'The tests fail.';
  return [
    `The loop ${literal(spec.loop_slug)} works toward this goal: ${literal(spec.goal)}`,
    '## What changed',
    ruleTable(description.rules),
    `It changes ${count(files.length, 'file')}, for ${count(helped.length, 'target')}:`,
    list(targets),
    others.length > 0 &&
      `${spec.runtime.improve ? 'The files' : 'Files that are not among those'}:\n\n${list(others.map(literal))}`,
    ...(left ? whatIsLeft(left) : []),
    '## What it passed',
    'Each commit was checked in a clean checkout, with no other pull request in it.',
    list(gateLines(spec, description)),
    !doTestsPass && `**No test has vouched for it.** ${untested}`,
    '## How to answer',
    list([
      '**To say no,** close it. These targets are not proposed again unless you reopen it.',
      `**To have it changed,** request changes in a review, or start a comment with ${code(REVISE)}. If you have write access, the next run works on that.`,
      '**To finish it yourself,** push a commit. The loop then leaves the branch alone.',
    ]),
  ]
    .filter(Boolean)
    .join('\n\n');
}
