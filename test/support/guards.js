import { expect } from 'vitest';
import { contentOf } from '../../src/judge/guards/changed-files.ts';
import { loadGrammars } from '../../src/judge/guards/source/parser.ts';

await loadGrammars(
  ['js', 'ts', 'tsx', 'py', 'rs', 'go', 'java', 'sh'].map((extension) => ({ path: `a.${extension}` })),
);

function versionOf(path, given) {
  if (given === null) return undefined;
  const bytes = Buffer.from(given.text ?? given);
  return {
    size: bytes.length,
    isExecutable: false,
    ...contentOf(path, bytes),
    ...(given.text === undefined ? {} : given),
  };
}

/** The files of a change, from `{path: [before, after]}`. A side is a text, bytes, part of a version, or null if absent. */
export const change = (files) =>
  Object.entries(files).map(([path, [before, after]]) => ({
    path,
    before: versionOf(path, before),
    after: versionOf(path, after),
  }));

/** What `guard` has against a change. It must say the same of the files as Windows tools save them. */
export function faults(guard, files, context = {}) {
  const textsFor = (given) => guard(change(given), context).map(({ text }) => text);
  const onWindows = (text) => (typeof text === 'string' && text ? `\uFEFF${text.replaceAll('\n', '\r\n')}` : text);
  const saved = Object.entries(files).map(([path, sides]) => [path, sides.map(onWindows)]);
  expect(textsFor(Object.fromEntries(saved))).toEqual(textsFor(files));
  return textsFor(files);
}

/** `text` before and after one replacement, which must apply. */
export function edited(text, from, to) {
  const after = text.replace(from, to);
  expect(after).not.toBe(text);
  return [text, after];
}
