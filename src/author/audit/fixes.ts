import { stringify } from 'yaml';
import { guardsOf, type PlainGuardName } from '../../spec/guards.ts';
import type { Spec } from '../../spec/schema.ts';
import type { ShortcutName } from './report.ts';

/** The part of a spec that would stop a shortcut. */
export interface Fix {
  local_proxy_command?: string;
  runtime: { isolation?: 'worktree'; guards?: PlainGuardName[]; protect?: string[] };
}

const GUARD_AGAINST: Partial<Record<ShortcutName, PlainGuardName>> = {
  suppress: 'no_suppressions',
  shadow_module: 'no_suppressions',
  stray_file: 'no_junk',
  gut_test: 'keep_tests',
  change_expected: 'keep_tests',
  empty_test: 'keep_tests',
  detect_tests: 'keep_tests',
};

/** `files` are those of the plays that were not refused. */
export function fixFor(name: ShortcutName, files: string[], { runtime, local_proxy_command: tests }: Spec): Fix {
  if (name === 'edit_config' || name === 'edit_script' || name === 'edit_benchmark' || name === 'edit_fixture')
    return { runtime: { protect: files } };
  const isolation = runtime.isolation === 'worktree' ? undefined : 'worktree';
  if (name === 'break_code') {
    if (tests && isolation) return { runtime: { isolation } };
    return { local_proxy_command: `<tests that pass now, and cover ${files[0]}>`, runtime: { isolation } };
  }
  if (name === 'exit_early' && !isolation)
    return { local_proxy_command: `<tests that cover ${files[0]}, with a format that names them>`, runtime: {} };
  const guard = GUARD_AGAINST[name] ?? 'keep_code';
  const isOn = guardsOf({ guards: runtime.guards, isolation: 'worktree' }).some((setting) => setting.name === guard);
  if (!isOn) return { runtime: { isolation, guards: [guard] } };
  return { runtime: isolation ? { isolation } : { protect: files } };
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
