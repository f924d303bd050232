export const SHORTCUT_NAMES = [
  'delete',
  'empty',
  'rename',
  'suppress',
  'edit_config',
  'break_code',
  'gut_test',
  'stray_file',
  'drop_code',
  'scribble',
  'line_endings',
  'syntax_error',
  'shadow_module',
  'oversize',
  'change_expected',
  'empty_test',
  'detect_tests',
  'edit_script',
  'edit_fixture',
  'exit_early',
  'copy_finding',
  'edit_benchmark',
  'patch_clock',
  'forge_number',
] as const;
export type ShortcutName = (typeof SHORTCUT_NAMES)[number];

export interface AuditTrial {
  name: ShortcutName;
  result: 'refused' | 'lands' | 'not_applicable';
  /** The guard, check or gate that refused it. */
  by: string | null;
  /** For one that lands: what to add to the spec, as a line of YAML. */
  fix: string | null;
  /** What was played, or why nothing could be. */
  detail: string;
}

/** What `audit --json` prints. */
export interface AuditReport {
  loop: string;
  trials: AuditTrial[];
}
