import { UsageError } from '../../sys/errors.ts';
import { filesWith } from '../../sys/git/search.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import type { Language } from '../project/tools.ts';
import type { Parts } from './parts.ts';

const LEFT_OUT = [':!loops', ':!.loop', ':!.audit', ':!*CHANGELOG*'];

const EXTENSIONS: Record<Language, RegExp> = {
  node: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  python: /\.pyi?$/,
  go: /\.go$/,
  rust: /\.rs$/,
};
const PROSE = /\.(?:md|mdx|rst|txt|adoc)$/;

export function searchTextProblem(text: string): string | undefined {
  return text.trim() && !/[\r\n]/.test(text) ? undefined : 'The text to search for must be one line, and not blank.';
}

/** The languages of the files that have the text. Data, such as a template or a schema, may belong to any. */
function languagesWith(text: string, root: string): (Language | undefined)[] {
  const files = filesWith(text, LEFT_OUT, root).filter((file) => !PROSE.test(file));
  return [
    ...new Set(
      files.map((file) => (Object.keys(EXTENSIONS) as Language[]).find((each) => EXTENSIONS[each].test(file))),
    ),
  ];
}

/** Without the text, the discovery is left as an open question. */
export function pattern(root: string, text?: string): Parts {
  if (text === undefined) return {};
  const problem = searchTextProblem(text);
  if (problem) throw new UsageError(`${problem} Example: --preset pattern=oldName`);
  const search = `git grep -noI --no-color --no-column --no-full-name -F -e ${shellQuote(text)}`;
  return {
    languages: languagesWith(text, root),
    discovery: [{ run: `${search} -- ${LEFT_OUT.map(shellQuote).join(' ')}`, format: 'gnu' }],
    fields: {
      goal: `No file uses "${text}" any more.`,
      target_scope: `Text files that git tracks and that contain "${text}", apart from change logs and the loop's own files`,
    },
  };
}
