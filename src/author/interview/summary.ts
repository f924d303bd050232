import type { ValidFields } from '../../spec/cross-field.ts';
import type { Resolution } from '../../spec/resolve.ts';
import { FIELD_NAMES } from '../../spec/schema.ts';
import { isObject, valueAt } from '../../sys/text/json.ts';
import { indent, printable } from '../../sys/text/phrases.ts';
import { ownGates, unenforced } from './enforcement.ts';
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

function describeGaps(valid: ValidFields): string[] {
  const gaps = unenforced(valid);
  if (gaps.length === 0) return [];
  const own = ownGates(valid).join(' or ');
  const lines = gaps.map(({ text, remedy }) => `"${text}"${remedy ? `\n  Add ${remedy}.` : ''}`);
  if (own) return [...lines, `Only ${own} could enforce ${gaps.length > 1 ? 'these' : 'this'}.`];
  const advice = 'A command in runtime.verify can test what no guard does, or the review guard can judge it.';
  return gaps.every(({ remedy }) => remedy) ? lines : [...lines, advice];
}

/** A summary of the valid fields, the criteria that nothing enforces, the defaults taken and the open questions. */
export function summarize(resolution: Resolution, style: SummaryStyle = {}): string {
  const { answers, assumptions, errors, openQuestions, valid } = resolution;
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
  const gaps = describeGaps(valid);
  const gapsTitle =
    ownGates(valid).length > 0 ? 'Criteria left to your own commands' : 'Criteria that nothing enforces';
  return [
    section('Summary', fieldTable(fields, resolution, style)),
    ...(gaps.length > 0 ? [prose(gapsTitle, gaps)] : []),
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
