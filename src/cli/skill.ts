import { relative } from 'node:path';
import { isHandEdited } from '../author/artifacts/checksum.ts';
import { type PreparedFile, writeFiles } from '../author/artifacts/files.ts';
import { prepareSkill } from '../author/artifacts/skill.ts';
import { EXIT, UsageError } from '../sys/errors.ts';
import { textPrinter } from './output.ts';

const VERBS = { new: 'Wrote', different: 'Updated', same: 'Unchanged' };

export default function installSkill({ user, force }: { user?: boolean; force?: boolean }): number {
  const files = prepareSkill(user ? 'user' : 'project');
  const nameOf = ({ path }: PreparedFile): string => (user ? path : relative('.', path));
  const edited = files.filter(({ state, existing = '' }) => state === 'different' && isHandEdited(existing));
  if (edited.length > 0 && !force) {
    const causes = edited.map((file) => `${nameOf(file)} was written or edited by hand.`);
    throw new UsageError(`${causes.join('\n')}\nNothing was written. Save what you want to keep, then add --force.`);
  }
  writeFiles(files);

  const out = textPrinter();
  for (const file of files) out.line(`${VERBS[file.state]} ${nameOf(file)}`);
  out.line('\nStart claude, codex, opencode or pi, and ask it to make a loop with the create-loop skill.');
  if (!user) out.line("pi sees a project's skills only once you have trusted the project.");
  return EXIT.done;
}
