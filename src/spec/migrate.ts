import { isObject, type JsonObject, toJson } from '../sys/text/json.ts';
import { landingKeyIn } from './land.ts';

export const SPEC_VERSION = 2;

/** Rewrites every value in a tree. A part with no change stays the same object. */
function rewritten(value: unknown, rewrite: (value: unknown, key: string) => unknown, key = ''): unknown {
  if (typeof value !== 'object' || value === null) return rewrite(value, key);
  const before = Object.entries(value);
  const after = before.map(([name, inner]) => [name, rewritten(inner, rewrite, name)] as const);
  if (after.every(([, inner], index) => inner === before[index]?.[1])) return rewrite(value, key);
  return rewrite(Array.isArray(value) ? after.map(([, inner]) => inner) : Object.fromEntries(after), key);
}

/** A line from each script of a released preset that counts on carrying on after a failure. */
const CARRIES_ON = [
  'unpruned=$(test -f eslint-suppressions.json && eslint --help | grep -o -- --pass-on-unpruned-suppressions)',
  'report=$(npm audit --json --no-offline --package-lock --include=dev --include=optional --include=peer)',
  '--log-failed | tail -n 150',
  `report=$(mktemp) && trap 'rm -f "$report"' EXIT`,
  'lost=$(comm -23 <(echo "$before") <(echo "$after"))',
  'before=$(git show "$LOOP_BASE:./$file" 2>/dev/null | size)',
  '<(found <"$file"))',
  'after=$(failing)',
];

const carriesOn = (text: string): boolean =>
  !text.startsWith('set +e\n') && CARRIES_ON.some((line) => text.includes(`${line}\n`));

/** A released preset's blocker, for which a target that is no file must stay a "no". */
const LOOKS_FOR_MARK = /(?<=\bgrep -q)(?=E? -- '?@generated)/;

function withScriptKept(value: unknown, key: string): unknown {
  if (typeof value !== 'string') return value;
  if (key === 'when') return value.replace(LOOKS_FOR_MARK, 's');
  return carriesOn(value) ? `set +e\n${value}` : value;
}

/** Whether a loop step's condition names `last.ok`. In version 1, that made it carry on after a failure. */
export const asksAboutFailure = (loop: { if?: unknown; break_if?: unknown }): boolean =>
  /\blast\.ok\b/.test(`${loop.if} ${loop.break_if}`);

const LOOP_STEPS = ['for_each', 'repeat', 'while', 'repeat_until'];

function withErrorPolicy(value: unknown, key: string): unknown {
  const isImplied = LOOP_STEPS.includes(key) && isObject(value) && !value.on_error && asksAboutFailure(value);
  return isImplied ? { ...value, on_error: 'continue' } : value;
}

/** What npm-audit and todo-checklist need for their jobs, which today's defaults would refuse, by a part of their discovery. */
const NEEDED_BY_PRESETS: [discovery: string, runtime: JsonObject][] = [
  ['npm audit --json --no-offline', { may_edit: ['package.json', 'package-lock.json'] }],
  // An item may ask for any change.
  ['if (unticked) { held = id;', { may_edit: ['**'], guards: [] }],
];

function runtimeFromVersion1(runtime: JsonObject, discovery: string): JsonObject {
  const needed = NEEDED_BY_PRESETS.find(([part]) => discovery.includes(part))?.[1];
  if (needed && runtime.isolation === 'worktree') return { ...needed, ...runtime };
  return runtime.isolation == null && !landingKeyIn(runtime) ? { ...runtime, isolation: 'none' } : runtime;
}

/**
 * Answers in today's format. Those that give no version are today's already, but may be a copy of a released preset.
 * Mistakes are left for validation to report.
 */
export function migrate<Given extends JsonObject>(given: Given): Given {
  if ((given.version ?? 1) !== 1) return given;
  const answers = rewritten(given, withScriptKept) as Given;
  if (given.version !== 1) return answers;
  const runtime = rewritten(answers.runtime ?? {}, withErrorPolicy);
  return {
    ...answers,
    version: SPEC_VERSION,
    runtime: isObject(runtime) ? runtimeFromVersion1(runtime, toJson(answers.target_discovery_command)) : runtime,
  };
}
