import { posix } from 'node:path';
import { stateFileOf, trailPath } from '../../spec/defaults.ts';
import { landOf, SUMMARY_PLACEHOLDER } from '../../spec/land.ts';
import type { Loop } from '../../spec/loop.ts';
import { driverPathOf } from '../../spec/own-files.ts';
import { rungsOf } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import { type JsonObject, toJson } from '../../sys/text/json.ts';
import { fence } from '../../sys/text/markdown.ts';
import { indent, shellQuote } from '../../sys/text/phrases.ts';
import { loopArgument, typedPath } from './paths.ts';

// The shell of the doc's "By hand" steps. The blocks are pasted in order into one session, and share its variables.

type Line = string | false | undefined;

/** A code block under an item of a numbered list. */
const block = (...lines: Line[]): string => indent(fence(lines.filter(Boolean).join('\n'), 'sh'), '   ');

/** A path as a word that no command takes for an option. */
const pathWord = (path: string): string => shellQuote(path.startsWith('-') ? `./${path}` : path);

const ROW_FIELDS = ['ts', 'target', 'outcome', 'symptom'];

/** The fields of a record that the fail condition groups by, which a ledger row has to carry. */
export const recordFields = ({ fail_condition_rule }: Spec): string[] =>
  fail_condition_rule.group_by.filter((name) => !ROW_FIELDS.includes(name));

export function hasTargetCommands({ evidence_sources, human_only_blockers, runtime }: Spec): boolean {
  return [
    ...evidence_sources.map(({ command }) => command),
    ...human_only_blockers.map(({ when }) => when),
    ...rungsOf(runtime).map(({ worker, steps }) => worker ?? steps),
    ...[runtime.verify, runtime.pending, runtime.probe, runtime.notify],
  ].some(Boolean);
}

function recordFunction(spec: Spec): string {
  const fields = recordFields(spec).map((name) => {
    const path = name.split('.').map((part) => (/^\d+$/.test(part) ? Number(part) : part));
    return `, ${toJson(name)}: getpath(${toJson(path)})`;
  });
  const row = `{ts: (now | todate), $target, $outcome${fields.join('')}}
    | if $why == "" then . elif $outcome == "blocked" then .reason = $why else .symptom = $why end`;
  return `record() {  # OUTCOME [SYMPTOM or REASON]
  jq -c --arg target "$id" --arg outcome "$1" --arg why "\${2-}" \\
    ${shellQuote(row)} \\
    "$tmp/record.json" >>${pathWord(stateFileOf(spec))}
}`;
}

function variables(spec: Spec): Line[] {
  const ledger = stateFileOf(spec);
  const rungs = rungsOf(spec.runtime);
  return [
    `export LOOP_ROOT=$PWD LOOP_STATE_FILE=${posix.isAbsolute(ledger) ? '' : '$PWD/'}${shellQuote(ledger)} LOOP_WRITE_MODE=worker_owned_writes`,
    rungs.some(({ worker, steps }) => worker ?? steps) &&
      'export LOOP_ROUND=1 LOOP_ATTEMPT=1 LOOP_EVIDENCE_FILE=$tmp/evidence LOOP_RESULT_FILE=$tmp/result.json',
    rungs.some(({ batch }) => batch) && 'export LOOP_BATCH_IDS=$tmp/ids LOOP_BATCH_FILE=$tmp/batch.json',
  ];
}

function prepare(spec: Spec): string {
  const trail = trailPath(spec.loop_slug);
  const folders = new Set([`.loop/${spec.loop_slug}`, posix.dirname(stateFileOf(spec)), posix.dirname(trail)]);
  folders.delete('.');
  return block(
    'set -o pipefail; tmp=$(mktemp -d)',
    `mkdir -p ${[...folders].map(pathWord).join(' ')} && echo '*' >.loop/.gitignore`,
    ...(hasTargetCommands(spec) || spec.runtime.isolation === 'scratch' ? variables(spec) : []),
    recordFunction(spec),
  );
}

function inspect(spec: Spec, report: string): string {
  const hasBatches = rungsOf(spec.runtime).some(({ batch }) => batch);
  return block(
    "id='<id>'",
    hasTargetCommands(spec) && 'export LOOP_TARGET_ID=$id LOOP_TARGET_FILE=$tmp/record.json',
    `${report} --target "$id" 2>"$tmp/evidence" | jq '.inspected[0].record' >"$tmp/record.json"`,
    hasBatches &&
      `printf '%s\\0' "$id" >"$tmp/ids"; jq --arg id "$id" '[{$id, record: .}]' "$tmp/record.json" >"$tmp/batch.json"`,
    'cat "$tmp/evidence"',
  );
}

/** The trail, and a ledger that the spec has moved within the root, are no part of a change. */
function bookkeeping(spec: Spec): string[] {
  const ledger = posix.normalize(stateFileOf(spec));
  return [posix.dirname(trailPath(spec.loop_slug)), ...(/^(\/|\.\.\/|\.loop\/)/.test(ledger) ? [] : [ledger])];
}

function landing(spec: Spec): JsonObject {
  const { branch, message } = landOf(spec);
  const subject =
    message
      ?.replace(/["$`\\]/g, '\\$&')
      .replaceAll('!', `"'!'"`)
      .replace(SUMMARY_PLACEHOLDER, () => 'clear $id') ?? `${spec.loop_slug}: fix $id`;
  const paths = bookkeeping(spec);
  const allElse = `-- :/ ${paths.map((path) => shellQuote(`:!${path}`)).join(' ')}`;
  return {
    status: block(`git status --short ${allElse}`),
    stage: block(
      `git add --all && git reset --quiet -- ${paths.map(shellQuote).join(' ')}`,
      (spec.runtime.checks.length > 0 || spec.runtime.verify) &&
        'export LOOP_BASE=$(git rev-parse HEAD) LOOP_CHANGED_FILES=$(git diff-index --cached --name-only --relative HEAD)',
    ),
    switch: block(`git switch ${branch} || git switch --create ${branch}`),
    land: block(`git commit --message "${subject}"`),
    refuse: block(
      `git diff-index --cached --patch --binary HEAD >.loop/${spec.loop_slug}/refused.patch &&`,
      `  git restore --staged --worktree ${allElse}`,
    ),
  };
}

const CLONE = [
  'git clone --quiet --shared "$(git rev-parse --show-toplevel)" "$tmp/checkout"',
  'git -C "$tmp/checkout" remote remove origin',
  'for name in $(git remote); do git -C "$tmp/checkout" remote add "$name" "$(git remote get-url "$name")"; done',
  'cd "$tmp/checkout/$(git rev-parse --show-prefix)"',
];

function appendToTrail({ loop_slug, write_mode }: Spec): string {
  const trail = trailPath(loop_slug);
  const cells =
    write_mode === 'diagnostic_only'
      ? ['diagnose', '<what you found>', '<why>', '<log or link>', '<how many targets are listed>']
      : ['round 1', '<what you did>', '<why>', '<log, commit or link>', '<what the new list shows>'];
  return block(
    write_mode === 'diagnostic_only' && `mkdir -p ${posix.dirname(trail)}`,
    `[ -s ${trail} ] || printf 'ts\\tphase\\tdecision\\twhy\\tevidence\\tresult\\n' >${trail}`,
    `printf '%s\\t%s\\t%s\\t%s\\t%s\\t%s\\n' "$(date -u +%FT%TZ)" \\`,
    `  ${cells.map(shellQuote).join(' ')} >>${trail}`,
  );
}

export function byHandView(loop: Loop): JsonObject {
  const { spec } = loop;
  const { checks, guards = [], protect } = spec.runtime;
  const driver = typedPath(loop, driverPathOf(loop));
  const skip = spec.local_proxy_command ? ' --skip-local-check' : '';
  const report = `${driver} --json${skip}`;
  const check = `create-loop check ${loopArgument(loop)}`;
  return {
    prepare: prepare(spec),
    list: block(`${driver}${skip}`),
    look: block(`${driver}${skip} --target '<id>'`),
    inspect: inspect(spec, report),
    clone: block(...CLONE),
    leaveClone: block('cd "$LOOP_ROOT" && rm -rf "$tmp/checkout"'),
    checkChange: checks.length + guards.length + protect.length > 0 && block(`${check} --changes`),
    checkGains: block(`${check} --against HEAD`),
    judge: block(`${report} | jq -c --arg id "$id" 'first(.targets[] | select(.id == $id)) // "gone"'`),
    ...landing(spec),
    record: block("record '<outcome>' '<symptom, if it failed>'"),
    trail: appendToTrail(spec),
  };
}
