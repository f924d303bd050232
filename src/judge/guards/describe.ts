import type { GuardSetting, PlainGuardName } from '../../spec/guards.ts';
import { code } from '../../sys/text/markdown.ts';
import { count } from '../../sys/text/phrases.ts';

const PLAIN: Record<PlainGuardName, string> = {
  keep_code:
    'keeps every text file, with its name, encoding, line endings and most of its content, and leaves no code stubbed, commented out, unreachable or unable to parse',
  no_suppressions:
    'adds nothing that silences a tool: no comment such as `eslint-disable`, `noqa` or `type: ignore`, no `#[allow]`, `#[cfg]` around a finding or `@SuppressWarnings`, no `any`, bare `Any` or alias of it, no `cast()`, `as unknown as` or non-null `!`, and no `.pyi` stub',
  keep_tests:
    'keeps every test with its assertions and cases, skips none, adds none that asserts nothing, and keeps the product from detecting, patching or ending the test runner',
  no_junk: 'adds no secret, cache, build output or file over 1 MiB, and leaves CI configuration alone',
};

const WITH_FINDINGS: Partial<Record<PlainGuardName, string>> = {
  keep_code:
    '; it may move or rename code, and a file of code that has no finding, but remove only a function, class or export that a finding names, or whose last use it removes: a private one or, to fix a test, any',
  keep_tests: '; it changes what a test expects only on the line of a finding, and never to make the test pass',
};

/** What a guard asks of a change, as it would follow "it". */
export function describeGuard(guard: GuardSetting, hasFindings = false): string {
  switch (guard.name) {
    case 'only':
      return `changes only ${guard.only === 'targets' ? "its targets' own files" : guard.only.map(code).join(', ')}`;
    case 'max_lines':
      return `adds and removes at most ${count(guard.max_lines, 'line')} in all`;
    case 'only_versions':
      return 'changes nothing in a `package.json` but versions, of dependencies or in `overrides`';
    case 'keep_links':
      return 'mends a link, and does not remove it';
    case 'one_tick':
      return `ticks one item in ${code(guard.one_tick)}, leaves the rest of that file alone, and does the item's work in other files`;
    case 'review':
      return `draws no objection from ${code(guard.review.name)}, which reads the diff and the success criteria`;
    default:
      return PLAIN[guard.name] + ((hasFindings && WITH_FINDINGS[guard.name]) || '');
  }
}
