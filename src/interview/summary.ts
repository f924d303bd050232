import { stringify as toYaml } from 'yaml';
import type { FailRule } from '../spec/fail-rule.ts';
import type { Resolution } from '../spec/resolve.ts';
import { FIELD_NAMES } from '../spec/schema.ts';
import { describeRules } from '../targets/describe-rules.ts';
import { isObject, type JsonObject, toJson, valueAt } from '../text/json.ts';
import { count, indent, printable } from '../text/phrases.ts';

export function describeRule({ threshold, group_by }: FailRule): string {
  return `${count(threshold, 'failure')} on the same (${group_by.join(', ')})`;
}

const isNested = (value: unknown): boolean => isObject(value) || (Array.isArray(value) && value.some(isObject));

function describeItem(item: unknown): string {
  if (!isObject(item)) return typeof item === 'string' ? item.trim() : toJson(item);
  return Object.entries(item)
    .map(([key, value], index) => `${index ? '  ' : ''}${key}: ${indent(describeItem(value), '    ').trimStart()}`)
    .join('\n');
}

/** An answer as it was given, one item a line. */
export function describeAnswer(value: unknown): string {
  // Deeply nested values, such as steps, are readable only as YAML.
  if (Array.isArray(value) && value.some((item) => isObject(item) && Object.values(item).some(isNested)))
    return printable(toYaml(value, { lineWidth: 0 })).trimEnd();
  if (isObject(value) && Array.isArray(value.group_by)) return describeRule(value as unknown as FailRule);
  return printable([value].flat().map(describeItem).join('\n')) || 'none';
}

/** Replaces each unchanged multi-line script of the preset with a note, so that the summary fits on a screen. */
export function foldScripts(value: unknown, preset: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => foldScripts(item, valueAt(preset, String(index))));
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, foldScripts(item, valueAt(preset, key))]),
    );
  }
  const lines = typeof value === 'string' && value === preset ? value.trim().split('\n').length : 1;
  return lines > 1 ? `(the preset's script, ${lines} lines)` : value;
}

function section(title: string, lines: string[]): string {
  return lines.length > 0 ? `${title}\n${indent(lines.join('\n'))}` : `${title}: none`;
}

/** A summary of the valid fields, the defaults taken and the open questions. */
export function summarize({ answers, assumptions, errors, openQuestions, valid }: Resolution): string {
  const given: JsonObject = answers;
  const mistaken = (name: string): boolean =>
    errors.some(({ field }) => `${field}.`.replace('[', '.').startsWith(`${name}.`));
  const rows = [
    ...FIELD_NAMES.map((name) => [name, given[name]] as const),
    ...Object.entries(isObject(given.runtime) ? given.runtime : {}).map(
      ([key, value]) => [`runtime.${key}`, value] as const,
    ),
    [
      'sample',
      answers.sample && `${count(answers.sample.count ?? 0, 'target')} at ${answers.sample.taken_at}`,
    ] as const,
    ['sample.findings', valid.sample?.findings_by_rule && describeRules(valid.sample.findings_by_rule)] as const,
  ].filter(([name, value]) => value !== undefined && !mistaken(name));

  const width = Math.max(...rows.map(([name]) => name.length)) + 2;
  const fields = rows.map(
    ([name, value]) => name.padEnd(width) + indent(describeAnswer(value), ' '.repeat(width)).trimStart(),
  );
  const questions = openQuestions.map(({ field, question }) => `${field}: ${question}`);
  return [
    section('Summary', fields),
    section('Defaults taken', assumptions.map(printable)),
    section('Open questions', questions),
  ].join('\n\n');
}
