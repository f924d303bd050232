import type { ValidFields } from '../../spec/cross-field.ts';
import type { GuardSetting } from '../../spec/guards.ts';
import { toolOf } from './command-line.ts';

/** A success criterion, or a part of one, that no gate of the loop is known to test. */
export interface Gap {
  text: string;
  /** What to add, if a built-in gate would enforce it. */
  remedy?: string;
}

/** Something that criteria often demand, and the gate that enforces it. */
interface Demand {
  words: RegExp;
  isMet(fields: ValidFields): boolean;
  remedy: string;
  /** Whether it also holds without `isolation: worktree`. */
  worksInPlace?: boolean;
}

const lands = ({ runtime }: ValidFields): boolean => runtime.isolation === 'worktree';

/** Whether the loop has gates for `audit` to test. */
export const isAuditable = (fields: ValidFields): boolean => lands(fields) && fields.write_mode !== 'diagnostic_only';

const runsTests = ({ target_discovery_command: commands = [] }: ValidFields): boolean =>
  commands.some(({ format }) => format === 'junit');

const hasGuard = (fields: ValidFields, name: GuardSetting['name']): boolean =>
  lands(fields) && Boolean(fields.runtime.guards?.some((guard) => guard.name === name));

const byGuard = (name: GuardSetting['name'], words: RegExp): Demand => ({
  words,
  isMet: (fields) => hasGuard(fields, name),
  remedy: `the guard ${name}`,
});

const DEMANDS: Demand[] = [
  byGuard(
    'no_suppressions',
    /noqa|nolint|silenc|suppress|type: ?ignore|@ts-|-disable|allow\(|(?:ignore|disable) (?:comment|directive)|(?:allow|expect) attribute|build constraint|\bcasts?\b|\bnew any\b/,
  ),
  byGuard(
    'keep_tests',
    /\b(?:tests?|assertions?)\b.*\b(?:delet|remov|skip|weaken|drop|keep|kept)|\b(?:skipp|weaken|xfail)/,
  ),
  {
    words:
      /\bconfig|\b(?:options?|settings?) (?:\w+ )?changed|\b(?:rules?|lints?)\b.*\b(?:off|disabled|relaxed|loosened)\b/,
    isMet: ({ runtime }) => Boolean(runtime.protect?.length),
    remedy: 'those files to protect',
    worksInPlace: true,
  },
  byGuard('keep_code', /\bkeeps? its (?:other )?code|\b(?:code|files?)\b.*\b(?:deleted|emptied|gutted|renamed)\b/),
  byGuard('no_junk', /\b(?:secret|junk|stray file|build output|ci config)/),
  byGuard('only', /\b(?:no other|only)\b.*\bfiles?\b.*\b(?:change|edit|touch)/),
  {
    words: /\bno other (?:file|target)s? (?:\w+ )?gain/,
    isMet: (fields) => lands(fields) && Boolean(fields.target_discovery_command?.some(({ format }) => format)),
    remedy: 'a format to the discovery command',
  },
  {
    words: /\b(?:tests?|suite|pytest)\b.*\b(?:pass|green)/,
    isMet: (fields) => runsTests(fields) || (lands(fields) && fields.local_proxy_command !== undefined),
    remedy: 'your tests as local_proxy_command',
  },
];

const ABSENCE = /\b(?:no|not|nothing|zero|clean|passes|gone)\b/;

/** Whether a clause only asks that discovery no longer lists the target, as "ruff reports no error" does. */
function isUpToDiscovery(clause: string, { target_discovery_command: commands = [], runtime }: ValidFields): boolean {
  const tools = commands.flatMap(({ run }) => run.split(/[\n;|]|&&/).map(toolOf));
  const names = ['discovery', 'finding', 'findings', 'linter', 'listed', 'search', ...tools];
  const isNamed = (name: string): boolean =>
    name.length > 1 && ` ${clause.replace(/[,.:']/g, ' ')} `.includes(` ${name} `);
  // A tool may also be started by another, as in `xargs shellcheck` or `cargo clippy`.
  const [, reporter] = /^([\w-]+) (?:reports|finds) /.exec(clause) ?? [];
  const isRun = commands.some(({ run }) => reporter && run.split(/[^\w-]+/).includes(reporter));
  return runtime.done_when !== 'verified' && ABSENCE.test(clause) && (isRun || names.some(isNamed));
}

function gapIn(text: string, fields: ValidFields): Gap | undefined {
  const clause = text.toLowerCase();
  const demands = DEMANDS.filter(({ words }) => words.test(clause));
  if (demands.length === 0) return isUpToDiscovery(clause, fields) ? undefined : { text };
  const unmet = demands.find(({ isMet }) => !isMet(fields));
  if (!unmet) return undefined;
  // What is pushed from a scratch checkout passes no gate, and landing it instead would be another loop.
  if (fields.runtime.isolation === 'scratch') return { text };
  return { text, remedy: unmet.remedy + (lands(fields) || unmet.worksInPlace ? '' : ', with isolation: worktree') };
}

/** A list such as "deleted, skipped or weakened" is one clause, so a comma alone does not split. */
const clausesOf = (criterion: string): string[] =>
  criterion
    .split(
      /[;.]\s+|,?\s+(?:and|but)\s+(?=\S+\s+(?!with\b)\S)|,?\s+with\s+(?=no\b)|,?\s+(?=without \w+ing\b)|,\s+(?=(?:no|the|all|every|its?|tests)\b)/i,
    )
    .map((clause) => clause.trim())
    .filter(Boolean);

/** What the loop's built-in gates leave to the worker's word. It goes by word lists, so it can be wrong either way. */
export function unenforced(fields: ValidFields): Gap[] {
  if (fields.write_mode === 'diagnostic_only' || hasGuard(fields, 'review')) return [];
  return (fields.success_criteria ?? []).flatMap((criterion) => {
    const clauses = clausesOf(criterion);
    const gaps = clauses.flatMap((clause) => gapIn(clause, fields) ?? []);
    const isWhollyUnknown = gaps.length === clauses.length && gaps.every(({ remedy }) => !remedy);
    return isWhollyUnknown ? [{ text: criterion }] : gaps;
  });
}

/** The loop's own commands that judge a fix. Nothing here can tell what they test. */
export function ownGates(fields: ValidFields): string[] {
  const { verify, checks } = fields.runtime;
  return [...(verify ? ['verify'] : []), ...(lands(fields) && checks?.some(({ run }) => run) ? ['the checks'] : [])];
}
