import type { ValidFields } from '../../spec/cross-field.ts';
import { guardsOf } from '../../spec/guards.ts';
import type { Runtime } from '../../spec/runtime.ts';
import { isLineKey } from '../../state/identity.ts';

/** A common problem in some kinds of loop, and the runtime key that deals with it, if there is one. */
export interface EdgeCase {
  applies(fields: ValidFields): boolean;
  concern: string;
  remedy?: { key: keyof Runtime; question: string; example?: string };
}

const mayWrite = ({ write_mode }: ValidFields): boolean => write_mode !== undefined && write_mode !== 'diagnostic_only';

const isGuarded = ({ runtime }: ValidFields): boolean =>
  runtime.isolation === 'worktree' && guardsOf(runtime).length > 0;

const discoveryUses =
  (tools: RegExp) =>
  ({ target_discovery_command = [] }: ValidFields): boolean =>
    target_discovery_command.some(({ run }) => tools.test(run));

export const asksForge = discoveryUses(/\b(?:gh|glab)\s/);
export const readsDatabase = discoveryUses(/\b(?:sqlite3|duckdb|psql|mysql|redis-cli)\s/);
export const isRemote = discoveryUses(/\b(?:gh|glab|curl|kubectl|aws|gcloud|az|ssh)\s/);

/** Whether the targets are records, such as jobs, and not findings, lines or pull requests. */
export const listsRecords = (fields: ValidFields): boolean =>
  !asksForge(fields) &&
  !fields.target_discovery_command?.some(({ format }) => format) &&
  (readsDatabase(fields) || isRemote(fields) || !isLineKey(fields.target_identity_key ?? ['line']));

/** Whether they come from a database or a service, where no commit could change them. */
export const isQueue = (fields: ValidFields): boolean =>
  listsRecords(fields) && (readsDatabase(fields) || isRemote(fields));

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
    remedy: {
      key: 'verify',
      question: 'Which command checks your success criteria for one target?',
      example: './is-done.sh "$LOOP_TARGET_ID"',
    },
  },
  {
    applies: (fields) => mayWrite(fields) && fields.runtime.verify !== undefined,
    concern: 'If a fixed target stays on the list, every attempt would count as a failure.',
    remedy: { key: 'done_when', question: 'Does a fixed target drop off the list?' },
  },
  {
    applies: (fields) => mayWrite(fields) && isRemote(fields),
    concern:
      'A result can take time, as CI does. A command can exit 0 for "still in progress", and the verdict then waits.',
    remedy: { key: 'pending', question: 'Which command tells whether a target is still in progress?' },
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
