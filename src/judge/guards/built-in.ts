import type { GuardSetting, PlainGuardName } from '../../spec/guards.ts';
import { matching } from '../../sys/files/globs.ts';
import type { ChangedFile, Guard, Violation } from './guard.ts';
import { keepCode } from './keep-code.ts';
import { keepTests } from './keep-tests.ts';
import { noJunk } from './no-junk.ts';
import { noSuppressions } from './no-suppressions.ts';
import { oneTick } from './one-tick.ts';
import { onlyVersions } from './only-versions.ts';
import { maxLines, only } from './scope.ts';

const PLAIN: Record<PlainGuardName, Guard> = {
  keep_code: keepCode,
  no_suppressions: noSuppressions,
  keep_tests: keepTests,
  no_junk: noJunk,
};

export interface NamedViolation extends Violation {
  /** The guard's name. */
  by: string;
}

/** `ownFiles` are those of the change's targets. Without them, as in `check --changes`, `only: targets` has nothing to go by. */
export function guardFor(setting: GuardSetting, ownFiles?: string[]): Guard | undefined {
  switch (setting.name) {
    case 'only': {
      const { only: globs } = setting;
      return globs === 'targets' ? ownFiles && only(() => ownFiles) : only((paths) => matching(paths, globs));
    }
    case 'max_lines':
      return maxLines(setting.max_lines);
    case 'only_versions':
      return onlyVersions;
    case 'one_tick':
      return oneTick(setting.one_tick);
    case 'review':
      return undefined;
    default:
      return PLAIN[setting.name];
  }
}

/** What all the guards but `review` have against a change. */
export function violationsOf(settings: GuardSetting[], files: ChangedFile[], ownFiles?: string[]): NamedViolation[] {
  return settings.flatMap((setting) =>
    (guardFor(setting, ownFiles)?.(files) ?? []).map((violation) => ({ ...violation, by: setting.name })),
  );
}
