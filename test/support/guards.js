import { expect } from 'vitest';

const versionOf = (text) =>
  typeof text === 'string' ? { text, size: Buffer.byteLength(text), isLink: false } : (text ?? undefined);

/** The files of a change, from `{path: [before, after]}`. A side on which the file is absent is null. */
export const change = (files) =>
  Object.entries(files).map(([path, [before, after]]) => ({
    path,
    before: versionOf(before),
    after: versionOf(after),
  }));

/** What `guard` has against a change. It must say the same of the files as Windows tools save them. */
export function faults(guard, files) {
  const textsFor = (given) => guard(change(given)).map(({ text }) => text);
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
