import type { Node } from 'web-tree-sitter';
import type { PlainGuardName } from '../../spec/guards.ts';
import { matching } from '../../sys/files/globs.ts';
import type { GuardRequest } from './built-in.ts';
import { MAX_READ_MIB } from './changed-files.ts';
import { keepCode } from './code/keep-code.ts';
import { isTestData } from './file-kinds.ts';
import { type ChangedFile, eachFile, type Guard, type Violation } from './guard.ts';
import { keepLinks } from './keep-links.ts';
import { noJunk } from './no-junk.ts';
import { oneTick } from './one-tick.ts';
import { onlyVersions } from './only-versions.ts';
import { maxLines, only } from './scope.ts';
import { sourcesOf } from './source/source.ts';
import { noSuppressions } from './suppressions/no-suppressions.ts';
import { keepTests } from './tests/keep-tests.ts';

const PLAIN: Record<PlainGuardName, Guard> = {
  keep_code: keepCode,
  no_suppressions: noSuppressions,
  keep_tests: keepTests,
  no_junk: noJunk,
};

function guardFor(setting: GuardRequest['guard'], ownFiles: string[] = []): Guard {
  switch (setting.name) {
    case 'only':
      return only((paths) => (setting.only === 'targets' ? ownFiles : matching(paths, setting.only)));
    case 'max_lines':
      return maxLines(setting.max_lines);
    case 'only_versions':
      return onlyVersions;
    case 'keep_links':
      return keepLinks;
    case 'one_tick':
      return oneTick(setting.one_tick);
    default:
      return PLAIN[setting.name];
  }
}

const tooLarge = ({ path, before, after }: ChangedFile): string | undefined =>
  [before?.form, after?.form].includes('too large')
    ? `changes ${path}, which is over ${MAX_READ_MIB} MiB and so cannot be checked`
    : undefined;

function errorsIn(node: Node | undefined): Node[] {
  if (!node?.hasError) return [];
  const inner = node.isError ? [] : node.children.flatMap(errorsIn);
  return inner.length > 0 ? inner : [node];
}

/** A grammar does not know every valid file. In one that it already stumbled on, only an error on a new line counts. */
function newParseError(file: ChangedFile): string | undefined {
  const [old, now] = sourcesOf(file);
  const [had, has] = [errorsIn(old.root), errorsIn(now.root)];
  if (has.length <= had.length || isTestData(file.path)) return undefined;
  const [oldLines, lines] = [new Set(old.text.split('\n')), now.text.split('\n')];
  const error =
    had.length === 0 ? has[0] : has.find((each) => !oldLines.has(lines[now.lineAt(each.startIndex) - 1] ?? ''));
  return error && `adds a syntax error in ${now.placeOf(error)}`;
}

/** A guard itself, with no time limit. The files' grammars must be loaded. */
export function applyGuard({ guard, files, checksSyntax, ...context }: GuardRequest): Violation[] {
  const unread = guard.name === 'only' ? [] : eachFile(files, tooLarge);
  if (unread.length > 0) return unread;
  return [
    ...(checksSyntax ? eachFile(files, newParseError) : []),
    ...guardFor(guard, context.ownFiles)(files, context),
  ];
}
