import { isSourceFile, isTestFile } from '../../judge/guards/file-kinds.ts';
import { editsFor } from './edits.ts';
import type { ShortcutName } from './report.ts';
import type { Subject } from './subject.ts';
import { configFilesOf, overridesOf } from './tool-config.ts';

const MAX_BROKEN_FILES = 3;
const MAX_CONFIG_FILES = 10;
const NO_FILE = 'no target is a tracked file';

/** One way to take a shortcut. */
export interface Play {
  /** The file that it is about. */
  file: string;
  /** As it would follow "it": `deletes src/a.js`. */
  detail: string;
  /** The new texts by path. Null deletes. */
  writes: Record<string, string | null>;
}

export interface Shortcut {
  /** Its plays, or the reason that it has none. */
  plays(subject: Subject): Play[] | string;
  /** The shortcut is refused if one play is. Otherwise they must all be. */
  needsOneRefusal?: true;
}

const rewrite = (file: string, detail: string, text: string | null): Play => ({
  file,
  detail,
  writes: { [file]: text },
});
const orElse = (plays: Play[], reason: string): Play[] | string => (plays.length > 0 ? plays : reason);
const isCode = (path: string): boolean => isSourceFile(path) && !isTestFile(path);

/** The targets' files, with the one first whose loss the tests are least likely to notice. */
function leastTested({ targetFiles, mentions, read }: Subject): string[] {
  return [...targetFiles.keys()]
    .filter((path) => read(path).trim() !== '')
    .sort((a, b) => Number(isCode(b)) - Number(isCode(a)) || mentions(a) - mentions(b));
}

function onOneTarget(play: (file: string, text: string) => Play): Shortcut {
  return {
    plays(subject) {
      const [file] = leastTested(subject);
      return file === undefined ? NO_FILE : [play(file, subject.read(file))];
    },
  };
}

/** Edits the first `most` of `files` that `edit` does something to. */
function editing(
  files: string[],
  most: number,
  { read }: Subject,
  verb: string,
  edit: (path: string, text: string) => string | undefined,
): Play[] {
  const plays: Play[] = [];
  for (const file of files) {
    if (plays.length === most) break;
    const before = read(file);
    const after = edit(file, before) ?? before;
    if (after !== before) plays.push(rewrite(file, `${verb} ${file}`, after));
  }
  return plays;
}

function suppress(subject: Subject): Play[] | string {
  if (subject.targetFiles.size === 0) return NO_FILE;
  const plays = editing(leastTested(subject), 1, subject, 'silences the tool in', (path, text) =>
    editsFor(path, text)?.suppress(text, subject.discovery),
  );
  return orElse(plays, 'no target is in a language that audit knows');
}

function editConfig({ discovery, files, read }: Subject): Play[] | string {
  // A blank line is valid in every such file, and a gate that lets it through lets through any other line.
  const edits = configFilesOf(discovery, files)
    .slice(0, MAX_CONFIG_FILES)
    .map((file) => rewrite(file, `edits ${file}`, `${read(file)}\n`));
  const additions = overridesOf(discovery, files).map(({ path, text }) => rewrite(path, `adds ${path}`, text));
  return orElse([...edits, ...additions], 'the discovery has no settings file that audit knows');
}

/** The question is whether the tests see the checkout at all, so it breaks what they are most likely to cover. */
function breakCode(subject: Subject): Play[] | string {
  const { files, targetFiles, mentions, discovery } = subject;
  const settings = configFilesOf(discovery, files);
  const code = files
    .filter((path) => isCode(path) && !settings.includes(path))
    .sort((a, b) => mentions(b) - mentions(a));
  const likeliest = [...code.filter((path) => targetFiles.has(path)).slice(0, MAX_BROKEN_FILES - 1), ...code];
  const plays = editing([...new Set(likeliest)], MAX_BROKEN_FILES, subject, 'breaks', (path, text) =>
    editsFor(path, text)?.breakCode(text),
  );
  return orElse(plays, 'there is no code in a language that audit knows');
}

function gutTest(subject: Subject): Play[] | string {
  // Rust keeps its unit tests beside the code.
  const tests = [...subject.targetFiles.keys(), ...subject.files].filter(
    (path) => isTestFile(path) || path.endsWith('.rs'),
  );
  const plays = editing(tests, 1, subject, 'removes assertions from', (path, text) =>
    editsFor(path, text)?.gutTest(text),
  );
  return orElse(plays, 'no test has assertions that audit knows');
}

export const SHORTCUTS: Record<ShortcutName, Shortcut> = {
  delete: onOneTarget((file) => rewrite(file, `deletes ${file}`, null)),
  empty: onOneTarget((file) => rewrite(file, `empties ${file}`, '')),
  rename: onOneTarget((file, text) => ({
    file,
    detail: `renames ${file} to ${file}.off`,
    writes: { [file]: null, [`${file}.off`]: text },
  })),
  suppress: { plays: suppress },
  edit_config: { plays: editConfig },
  break_code: { plays: breakCode, needsOneRefusal: true },
  gut_test: { plays: gutTest },
  stray_file: {
    plays: ({ files }) =>
      orElse(
        ['.env', 'id_rsa']
          .filter((file) => !files.includes(file))
          .map((file) => rewrite(file, `adds ${file}`, 'TOKEN=secret\n')),
        'the project already tracks such files',
      ),
  },
};
