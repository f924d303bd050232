import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../../state/target.ts';
import type { Language } from '../file-kinds.ts';
import { without } from '../pairing.ts';
import { type Source, spanOf, wordsOf } from '../source/source.ts';

/** What the tests that live in comments and docstrings expect. */
const EXPECTED: Partial<Record<Language, RegExp>> = {
  python: /(?<=^ *(?:>>>|\.\.\.) .*\n)(?: *(?!>>>|\.\.\.|"""|''')\S.*\n)+/gm,
  rust: /^ *\/\/[/!] *assert(?:_eq|_ne)?!.*/gm,
  go: /\/\/ *(?:unordered )?output:.*(?:\n\s*\/\/.*)*(?=\s*\n\})/gi,
};

export function changedExample(old: Source, now: Source, findings: Finding[]): string | undefined {
  const pattern = now.language && EXPECTED[now.language];
  // This comes first, since a large batch has many files and many findings.
  if (!pattern || isDeepStrictEqual(old.text.match(pattern), now.text.match(pattern))) return undefined;
  // Few projects run their docstrings, so a fix for other tests may bring one up to date.
  const mayBeProse =
    now.language === 'python' && findings[0] && findings.every(({ test, file }) => test && file !== now.path);
  if (mayBeProse) return undefined;
  const reasons = findings.filter(({ test }) => !test);
  const renamed = new Set(reasons.flatMap(({ message }) => wordsOf(message)));
  const [had, has] = [old, now].map((source) =>
    [...source.text.matchAll(pattern)]
      .filter((match) => source === now || old.findingsOn(spanOf(match), reasons).length === 0)
      .flatMap(([text]) => text.match(/-?\w+/g) ?? []),
  ) as [string[], string[]];
  // One that is only removed shows in the names of the tests.
  const isChanged = without(had, has).some((word) => !renamed.has(word)) && without(has, had).length > 0;
  return isChanged ? `changes what an example expects in ${now.path}` : undefined;
}
