import { readCommits, trailersOf } from '../../deliver/messages/history.ts';
import { rulesLoweredIn } from '../../deliver/messages/message.ts';
import { TRAILER } from '../../deliver/messages/trailers.ts';
import { countByRule } from '../../measure/findings.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import { diffTrees } from '../../sys/git/trees.ts';
import { code, fence } from '../../sys/text/markdown.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const COMMITS_SEARCHED = 500;
const MAX_LINES = 80;

/** A change of this loop that landed for the same rule, as a section of evidence. Without a format, any of its changes is alike. */
export async function landedExample(
  { template, current }: Workspace,
  tip: string,
  attempt: Attempt,
): Promise<string | undefined> {
  // A person is shown the end of the evidence, which should be their target's failure.
  if (attempt.person) return undefined;
  const git = template.git.with({ signal: attempt.signal });
  const rules = countByRule(targetsOf(attempt)).map(({ rule }) => rule);
  const examples = (await readCommits(git, `-${COMMITS_SEARCHED}`, '--no-merges', tip)).filter((commit) => {
    const isFix =
      trailersOf([commit], TRAILER.loop).includes(current.loop.spec.loop_slug) &&
      trailersOf([commit], TRAILER.reverts).length === 0;
    // Of a batch with several rules, there is no telling which file shows which.
    return isFix && (trailersOf([commit], TRAILER.target).length === 1 || rulesLoweredIn(commit.message).length <= 1);
  });
  const latestFor = (rule: string) =>
    examples.findLast(({ message }) => rulesLoweredIn(message).includes(oneLine(rule)));
  const rule = rules.find(latestFor);
  const example = rules.length === 0 ? examples.at(-1) : rule && latestFor(rule);
  const [parent] = example ? example.parents : [];
  if (!example || !parent) return undefined;

  const paths = (await diffTrees(git, parent, example.commit)).slice(0, 3).map(({ path }) => path);
  const lines = (await git.run('--literal-pathspecs', 'diff-tree', '-p', parent, example.commit, '--', ...paths)).split(
    '\n',
  );
  const shown = [
    ...lines.slice(0, MAX_LINES).map((line) => line.slice(0, 300)),
    ...(lines.length > MAX_LINES ? ['[cut]'] : []),
  ];
  return `## An example: a change that landed${rule ? ` for ${code(rule)}` : ''}\n\n${fence(shown.join('\n'), 'diff')}\n`;
}
