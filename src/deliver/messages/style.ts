import { landOf } from '../../spec/land.ts';
import type { Spec } from '../../spec/schema.ts';
import type { Git } from '../../sys/git/git.ts';
import type { MessageStyle } from './message.ts';

const SAMPLE_SIZE = 30;
const CONVENTIONAL = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^)]+\))?!?: \S/;

export const isConventional = (subjects: string[]): boolean =>
  subjects.filter((subject) => CONVENTIONAL.test(subject)).length * 2 > subjects.length;

/** Whether most of the latest commits by people follow Conventional Commits. */
export async function hasConventionalHistory(git: Git): Promise<boolean> {
  const byPeople = ['--no-merges', '--invert-grep', '--grep=^Loop: '];
  return isConventional(
    await git.names('log', '-z', `-${SAMPLE_SIZE}`, '--no-show-signature', '--format=%s', ...byPeople),
  );
}

/** The conventional default has no scope, since a project may allow only its own. */
export function styleOf(spec: Spec, isHistoryConventional: boolean): MessageStyle {
  return {
    slug: spec.loop_slug,
    template: landOf(spec).message ?? (isHistoryConventional ? 'fix: {{summary}}' : undefined),
  };
}
