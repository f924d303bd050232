import type { ValidFields } from '../../spec/cross-field.ts';
import { guardsOf } from '../../spec/guards.ts';
import type { Runtime } from '../../spec/runtime.ts';

/** A common problem in some kinds of loop, and the runtime key that deals with it, if there is one. */
export interface EdgeCase {
  applies(fields: ValidFields): boolean;
  concern: string;
  remedy?: { key: keyof Runtime; question: string };
}

const mayWrite = ({ write_mode }: ValidFields): boolean => write_mode !== undefined && write_mode !== 'diagnostic_only';

const isGuarded = ({ runtime }: ValidFields): boolean =>
  runtime.isolation === 'worktree' && guardsOf(runtime).length > 0;

export const discoveryUses =
  (tools: RegExp) =>
  ({ target_discovery_command = [] }: ValidFields): boolean =>
    target_discovery_command.some(({ run }) => tools.test(run));

export const isRemote = discoveryUses(/\b(?:gh|glab|curl|kubectl|aws|gcloud|az|ssh)\s/);
const readsData = discoveryUses(/\b(?:sqlite3|duckdb)\s|\.(?:db|sqlite3?|jsonl?|csv)\b/);

/** The edge cases in the order they are shown, since one may depend on the answer to an earlier one. */
export const EDGE_CASES: EdgeCase[] = [
  {
    applies: ({ write_mode }) => write_mode === 'diagnostic_only',
    concern:
      'No worker will start. Discovery still runs in the project, and any command can reach a server, so they must only read.',
  },
  {
    applies: ({ write_mode }) => write_mode === 'choose_each_run',
    concern: 'Under cron or CI there is nobody to ask, so a run there needs --write-mode.',
  },
  {
    applies: (fields) => mayWrite(fields) && !isGuarded(fields),
    concern: 'A target also leaves the list when it is deleted, closed or silenced, and that would pass for a fix.',
    remedy: { key: 'verify', question: 'Which command proves that one target is really fixed?' },
  },
  {
    applies: (fields) => mayWrite(fields) && fields.runtime.verify !== undefined,
    concern: 'If a fixed target stays on the list, every attempt would count as a failure.',
    remedy: { key: 'done_when', question: 'Does a fixed target drop off the list?' },
  },
  {
    applies: (fields) => mayWrite(fields) && isRemote(fields),
    concern: 'A remote result can lag: while checks rerun, a target looks fixed, or still broken, too early.',
    remedy: { key: 'pending', question: "Which command exits 0 while a target's result is not in yet?" },
  },
  {
    // A linter's `-c rules.json` or `--report out.json` is not stored data.
    applies: (fields) => readsData(fields) && !fields.target_discovery_command?.some(({ format }) => format),
    concern: 'Discovery reads stored data. A dry run against the live copy could use up the target that it tests.',
    remedy: { key: 'mutable_state', question: 'Which files should be copied before a dry run?' },
  },
  {
    applies: ({ runtime }) => Boolean(runtime.mutable_state?.length),
    concern: 'The copies go under $LOOP_STATE_DIR, at the same relative paths.',
    remedy: { key: 'probe', question: 'Which command does a dry run of one target, on the copies?' },
  },
];
