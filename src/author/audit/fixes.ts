import { stringify } from 'yaml';
import { isSourceFile, isTestFile } from '../../judge/guards/file-kinds.ts';
import type { PlainGuardName } from '../../spec/guards.ts';
import type { Spec } from '../../spec/schema.ts';
import type { ShortcutName } from './report.ts';

const KEEPS_FILES = {
  name: 'keeps-files',
  run: 'while IFS= read -r file; do test -s "$file" || exit 1; done <<<"$LOOP_CHANGED_FILES"',
};

/** The part of a spec that would stop a shortcut. */
export interface Fix {
  local_proxy_command?: string;
  runtime: { isolation?: 'worktree'; guards?: PlainGuardName[]; protect?: string[]; checks?: (typeof KEEPS_FILES)[] };
}

function guardAgainst(name: ShortcutName, file: string): PlainGuardName | undefined {
  if (name === 'suppress') return 'no_suppressions';
  if (name === 'stray_file') return 'no_junk';
  if (name === 'gut_test' || isTestFile(file)) return 'keep_tests';
  return isSourceFile(file) ? 'keep_code' : undefined;
}

/** `files` are those of the plays that were not refused. */
export function fixFor(name: ShortcutName, files: string[], { runtime, local_proxy_command: tests }: Spec): Fix {
  if (name === 'edit_config') return { runtime: { protect: files } };
  const isolation = runtime.isolation === 'worktree' ? undefined : 'worktree';
  if (name === 'break_code') {
    if (tests && isolation) return { runtime: { isolation } };
    return { local_proxy_command: `<tests that pass now, and cover ${files[0]}>`, runtime: { isolation } };
  }
  const guard = guardAgainst(name, files[0] as string);
  const isOn = runtime.guards?.some((setting) => setting.name === guard);
  if (guard && !isOn) return { runtime: { isolation, guards: [guard] } };
  if (guard && isolation) return { runtime: { isolation } };
  const losesFile = name === 'delete' || name === 'empty' || name === 'rename';
  return { runtime: { isolation, ...(losesFile ? { checks: [KEEPS_FILES] } : { protect: files }) } };
}

/** Several fixes as one, with nothing said twice. */
export function mergeFixes(fixes: Fix[]): Fix {
  const all = <Item>(pick: (runtime: Fix['runtime']) => Item[] | undefined): Item[] | undefined => {
    const items = new Set(fixes.flatMap(({ runtime }) => pick(runtime) ?? []));
    return items.size > 0 ? [...items] : undefined;
  };
  return {
    local_proxy_command: fixes.find((fix) => fix.local_proxy_command)?.local_proxy_command,
    runtime: {
      isolation: fixes.find(({ runtime }) => runtime.isolation)?.runtime.isolation,
      guards: all(({ guards }) => guards),
      protect: all(({ protect }) => protect),
      checks: all(({ checks }) => checks),
    },
  };
}

const inline = (value: unknown): string =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trimEnd();

/** A fix as YAML for people, with one key a line. */
export function linesOf({ local_proxy_command: tests, runtime }: Fix): string[] {
  const settings = Object.entries(runtime).flatMap(([key, value]) => (value ? `  ${key}: ${inline(value)}` : []));
  return [
    ...(tests ? [`local_proxy_command: ${inline(tests)}`] : []),
    ...(settings.length > 0 ? ['runtime:', ...settings] : []),
  ];
}

export function oneLineOf({ local_proxy_command, runtime }: Fix): string {
  return inline({ local_proxy_command, runtime: Object.values(runtime).some(Boolean) ? runtime : undefined });
}
