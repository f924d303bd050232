import { relative } from 'node:path';
import { protectedAmong } from '../../spec/own-files.ts';
import type { Target } from '../../state/target.ts';
import { namesFile } from '../../state/target-files.ts';
import { matching } from '../../sys/files/globs.ts';
import { toJson } from '../../sys/text/json.ts';
import { code } from '../../sys/text/markdown.ts';
import type { ChangedFile, Violation } from '../guards/guard.ts';
import { changedOutside, DISCOVERY_SCRIPT, settingsIn } from '../settings/settings.ts';
import { treeOf } from '../settings/tree.ts';
import { rulingOn, SETTINGS } from './files.ts';
import type { ChangeGate } from './gate.ts';

/** What is wrong with an edit to a setting, as it would follow the file's name. A target's own file may be mended. */
export function faultOf({ path, before, after }: ChangedFile, kind: string, targets: Target[]): string | undefined {
  const findings = targets.flatMap(({ findings = [] }) => findings).filter(({ file, test }) => file === path && !test);
  const lines = findings.flatMap(({ line }) => line ?? []);
  if (lines.length > 0 && lines.length === findings.length) {
    const line = changedOutside(before?.text ?? '', after?.text ?? '', lines);
    if (line === undefined && before?.text && after?.text) return undefined;
    return `, ${kind}, on line ${line ?? 1}, which has no finding`;
  }
  return (findings.length > 0 || targets.some((target) => !target.findings && namesFile(target, path))) &&
    kind !== DISCOVERY_SCRIPT
    ? undefined
    : `, ${kind}`;
}

/** A worker does not change what measures it. */
export const settingsGate = (mayEdit: string[]): ChangeGate => ({
  id: SETTINGS,
  scope: 'change',
  isCheap: true,
  describe: () =>
    'leaves settings alone: JSON, YAML, TOML, INI and XML, dotfiles, manifests, lock and build files, configuration ' +
    'code, the scripts that discovery and the gates run, and existing fixtures and snapshots' +
    (mayEdit.length > 0 ? `. It may edit ${mayEdit.map(code).join(', ')}` : ''),
  async judge({ submission: { targets }, parent, revision, files }, env) {
    const { loop, workspace, once, signal } = env;
    const { kindOf, wasRead } = await once([SETTINGS, parent.tree], async () => {
      const tree = await treeOf(workspace.template.git.with({ signal }), parent.tree);
      const root = relative(workspace.repository.top, loop.root) || '.';
      return { kindOf: await settingsIn(tree, loop.spec, root), wasRead: tree.wasRead };
    });
    // Listing a large tree is slow, and the same answer holds after edits to files that had no say in it.
    if (files.every(({ path, mode, modeBefore }) => mode === modeBefore && !wasRead(path)))
      await once([SETTINGS, revision.tree], async () => ({ kindOf, wasRead }));
    const paths = files.map(({ path }) => workspace.fromRoot(path));
    // What is protected is refused for that, and `may_edit` would be no cure.
    const others = new Set([...matching(paths, mayEdit), ...protectedAmong(paths, loop)]);
    const violations: Violation[] = [];
    for (const [index, { path, status }] of files.entries()) {
      const file = paths[index] as string;
      const kind = others.has(file) ? undefined : kindOf(path);
      const fault = kind && faultOf((await env.files())[index] as ChangedFile, kind, targets);
      if (!fault) continue;
      const cure = `may_edit: [${[...mayEdit, file].map((glob) => (/^[\w./-]+$/.test(glob) ? glob : toJson(glob))).join(', ')}]`;
      const verb = { A: 'adds', D: 'deletes' }[status] ?? 'changes';
      violations.push({
        file,
        text: `${verb} ${file}${fault}, and only a person can allow that, under runtime, with ${cure}`,
      });
    }
    return rulingOn(violations, SETTINGS);
  },
});
