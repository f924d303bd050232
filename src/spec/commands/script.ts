import { forEachChild, parse, type Statement, type SyntaxNode } from 'unbash';
import { oneLine, shellQuote } from '../../sys/text/phrases.ts';

// A script is a command of several lines. It runs under `set -e`.

export const isScript = (command: string): boolean => command.trimEnd().includes('\n');

/**
 * Stops a script at its first failure, and names that line of `$loop_script` unless it is among `$loop_answers`. It
 * goes on the script's first line, so that bash counts lines as their author does.
 */
export const STOP_AT_FAILURE = `set -eE; trap 'loop_status=$? loop_line=$LINENO; [[ $- != *e* || " $loop_answers " = *" $loop_line "* ]] || printf "Line %s exited %s: %s\\n" "$loop_line" "$loop_status" "$(sed -n "\${loop_line}s/^ *//p" <<<"$loop_script")" >&2' ERR; `;

/** What `STOP_AT_FAILURE` prints. */
export const FAILED_LINE = /Line \d+ exited \d+: .*\n?/g;

/** What bash runs for a command. With `exitIsAnswer`, a script's last command may fail without a word. */
export function bashFor(command: string, { exitIsAnswer = false } = {}): string {
  if (!isScript(command)) return command;
  const onOneLine = `$'${command.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`;
  const answers = shellQuote(exitIsAnswer ? answerLines(command).join(' ') : '');
  return `loop_script=${onOneLine} loop_answers=${answers}; ${STOP_AT_FAILURE}${command}`;
}

/** The statements that `set -e` applies to, and whether each is last: its status is then that of all around it. */
function* statementsOf(node: SyntaxNode, isLast = true): Generator<{ statement: Statement; isLast: boolean }> {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      for (const statement of node.commands.filter(({ background }) => !background)) {
        const ends = isLast && statement === node.commands.at(-1);
        yield { statement, isLast: ends };
        yield* statementsOf(statement.command, ends);
      }
      return;
    case 'AndOr':
      for (const command of node.commands.slice(-1)) yield* statementsOf(command, isLast);
      return;
    case 'For':
    case 'ArithmeticFor':
    case 'While':
      return yield* statementsOf(node.body, false);
    case 'Command':
    case 'Word':
      return;
  }
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  for (const child of children)
    if (!('clause' in node && child === node.clause)) yield* statementsOf(child, isLast || OWN_STATUS.has(node.type));
}

/** What fails under `set -e` with its last statement, wherever it stands. */
const OWN_STATUS = new Set(['Function', 'Subshell', 'Pipeline']);

const lineAt = (script: string, offset: number): number => script.slice(0, offset).split('\n').length;

function linesOf(script: string, { pos, end }: Statement): number[] {
  const first = lineAt(script, pos);
  return Array.from(script.slice(pos, end).trimEnd().split('\n').keys(), (index) => first + index);
}

/** The lines after whose failure nothing more would have run. */
export function answerLines(script: string): number[] {
  const last = parse(script).commands.at(-1);
  if (!last) return [];
  const early = [...statementsOf(last.command)].filter(({ isLast }) => !isLast);
  const earlyLines = new Set(early.flatMap(({ statement }) => linesOf(script, statement)));
  return linesOf(script, last).filter((line) => !earlyLines.has(line));
}

/** Whether it ends by leaving, as in `grep -q x && exit 1`, where the first command is plainly a condition. */
function leaves(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'BraceGroup') return leaves(node.body.commands.at(-1)?.command);
  return node?.type === 'Command' && ['exit', 'return', 'break', 'continue'].includes(node.name?.value ?? '');
}

function ignoredForm({ command }: Statement): '!' | '&&' | undefined {
  const last = command.type === 'AndOr' ? command.commands.at(-1) : command;
  if (last?.type === 'Pipeline' && last.prefixes.some(({ type }) => type === 'Negation')) return '!';
  return command.type === 'AndOr' && command.operators.at(-1) === '&&' && !leaves(last) ? '&&' : undefined;
}

const FIXES = {
  '!': 'End it with "|| exit 1".',
  '&&': 'Give each command a line of its own, or write "if a; then b; fi".',
};

/** Why a command cannot be trusted to fail, if it cannot. A script with `set +e` looks after its own failures. */
export function ignoredFailure(command: string): string | undefined {
  if (!isScript(command) || /^set \+e\b/m.test(command)) return undefined;
  for (const { statement, isLast } of statementsOf(parse(command))) {
    const form = isLast ? undefined : ignoredForm(statement);
    if (!form) continue;
    const text = oneLine(command.slice(statement.pos, statement.end), 80);
    return `would carry on if its line ${lineAt(command, statement.pos)} failed, since set -e passes over "${form}": ${text}\n${FIXES[form]}`;
  }
  return undefined;
}
