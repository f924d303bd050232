import { resolve } from 'node:path';
import { describeIsolation, withDefaultIsolation } from '../../spec/isolation.ts';
import type { Resolution } from '../../spec/resolve.ts';
import { FIELD_NAMES, type Spec } from '../../spec/schema.ts';
import { isObject, valueAt } from '../../sys/text/json.ts';
import { count, indent, printable } from '../../sys/text/phrases.ts';
import { enforcementOf, gatesInForce } from './enforcement.ts';
import { describeField, type ShowCommand } from './plain-words.ts';

export interface SummaryStyle {
  /** Names a field. Without it, a field goes by its key in the spec. */
  label?(field: string): string;
  /** Wraps text that will start `margin` columns from the left. */
  fit?(text: string, margin: number): string;
  show?: ShowCommand;
}

const MARGIN = 2;

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value.trim()];
  return typeof value === 'object' && value ? Object.values(value).flatMap(stringsIn) : [];
}

/** Shows each unchanged multi-line script of a preset as a note, so that the summary fits on a screen. */
export function foldingScriptsOf(preset: unknown): ShowCommand {
  const scripts = new Set(stringsIn(preset));
  return (command) => {
    const run = command.trim();
    const lines = run.split('\n').length;
    return lines > 1 && scripts.has(run) ? `(the preset's script, ${lines} lines)` : run;
  };
}

/** Fields and their values, in two columns. */
export function fieldTable(fields: string[], resolution: Resolution, style: SummaryStyle = {}): string[] {
  const { label = (field) => field, fit = (text) => text, show } = style;
  const width = Math.max(...fields.map((field) => label(field).length)) + 2;
  return fields.map((field) => {
    const value = fit(describeField(field, resolution, show), MARGIN + width);
    return label(field).padEnd(width) + indent(value, ' '.repeat(width)).trimStart();
  });
}

/** What the loop states and cannot hold a worker to, and the cure for each. */
function describeGaps(spec: Spec | undefined): string[] {
  if (!spec || spec.write_mode === 'diagnostic_only') return [];
  const unchecked = enforcementOf(spec).filter(({ checkedBy }) => checkedBy.length === 0).length;
  const undetected = spec.human_only_blockers.filter(({ when }) => !when).length;
  const gates = gatesInForce(spec).map(({ id }) => id);
  return [
    unchecked > 0 &&
      `Nothing checks ${count(unchecked, 'criterion', 'criteria')}. Where a gate does, give the criterion as "say" and the gate as "by". This loop has ${gates.join(', ')}.`,
    undetected > 0 &&
      `Nothing detects ${count(undetected, 'blocker')}, so nothing stops the worker there. Give a blocker a "when" command.`,
  ].flatMap((line) => line || []);
}

/** A summary of the valid fields, what nothing enforces, the defaults taken and the open questions. */
export function summarize(resolution: Resolution, style: SummaryStyle = {}, root = '.'): string {
  const { answers, errors, openQuestions } = resolution;
  const { spec, isolationDefault } = resolution.spec
    ? withDefaultIsolation({ spec: resolution.spec, answers, root: resolve(root) })
    : {};
  const mayWrite = spec?.write_mode !== 'diagnostic_only';
  const assumptions = [
    ...resolution.assumptions,
    ...(isolationDefault && mayWrite ? [`${describeIsolation(isolationDefault)}.`] : []),
  ];
  const { label = (field) => field, fit = (text) => text } = style;
  const isMistaken = (name: string): boolean =>
    errors.some(({ field }) => `${field}.`.replace('[', '.').startsWith(`${name}.`));
  const settings = Object.keys(isObject(answers.runtime) ? answers.runtime : {}).map((key) => `runtime.${key}`);
  const fields = [...FIELD_NAMES, ...settings, 'sample'].filter(
    (name) => valueAt(answers, name) !== undefined && !isMistaken(name),
  );

  const section = (title: string, lines: string[]): string =>
    lines.length > 0 ? `${title}\n${indent(lines.join('\n'))}` : `${title}: none`;
  const prose = (title: string, lines: string[]): string =>
    section(
      title,
      lines.map((line) => fit(printable(line), MARGIN)),
    );
  const gaps = describeGaps(spec);
  return [
    section('Summary', fieldTable(fields, resolution, style)),
    ...(gaps.length > 0 ? [prose('Not enforced', gaps)] : []),
    prose(
      'Defaults taken',
      assumptions.map((assumption) => assumption.replace(/^[a-z]+_\w+(?=: )/, label)),
    ),
    prose(
      'Open questions',
      openQuestions.map(({ field, question }) => `${label(field)}: ${question}`),
    ),
  ].join('\n\n');
}
