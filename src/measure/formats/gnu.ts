import type { Finding } from '../../state/target.ts';
import type { Format } from './format.ts';

/** `file:line[:column]:rest`. The file has no ": " in it, which rules out `make: *** [Makefile:3: all]`. */
const LOCATED = /^(vet: )?([^\s:](?:[^:]|:(?! )){0,4096}?):(\d+)((?::\d+){0,3}):(.*)$/s;
const TIMESTAMP = /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d/;
const INCLUDED_FROM = 'In file included from ';
const SEVERITY = /^ (fatal error|error|warning|note|remark): /;
/** The lines on which g++ traces a template are indented, and have no severity. */
const TRACE = /^ {3}(?:required |recursively |in )/;

const TRAILING_CODE = / \[([\w+-][\w+=.,/-]*)\]$/;
/** As golangci-lint names its linter, after a column. */
const TRAILING_LINTER = / \(([a-z][a-z\d_]+)\)$/;
/** After a line alone, the rest may be source from grep, where `[i]` is no rule. Names such as these seldom are source. */
const UNMISTAKABLE_CODE = / \[([a-zA-Z]+(?:[-/][a-zA-Z]+)+|[A-Z]+\d+)\]$/;
/** As flake8 and ruff print it. */
const LEADING_CODE = /^(?:([A-Z]+\d+):?|(invalid-syntax|SyntaxError):) (?:\[\*\] )?/;

/** The rules under which mypy, ruff, flake8 and ShellCheck report a file that they cannot parse. */
const SYNTAX_RULES = new Set(['syntax', 'invalid-syntax', 'SyntaxError', 'E999', 'SC1072', 'SC1073']);
/** gcc and clang have no rule for a syntax error. */
const COMPILER_SYNTAX_ERROR = /^expected /;
const MYPY_STOPPED = '(errors prevented further checking)';

function splitRule(text: string, isDiagnostic: boolean): { rule?: string; message: string } {
  const trailing = isDiagnostic
    ? (TRAILING_CODE.exec(text) ?? TRAILING_LINTER.exec(text))
    : UNMISTAKABLE_CODE.exec(text);
  if (trailing) return { rule: trailing[1], message: text.slice(0, trailing.index).trimEnd() };
  const leading = isDiagnostic && LEADING_CODE.exec(text);
  return leading ? { rule: leading[1] ?? leading[2], message: text.slice(leading[0].length) } : { message: text };
}

function findingOn(text: string): Finding | undefined {
  if (TIMESTAMP.test(text) || text.startsWith(INCLUDED_FROM)) return undefined;
  const [, vetCannotCompile, file, line, column, rest = ''] = LOCATED.exec(text) ?? [];
  if (!file || (column && TRACE.test(rest))) return undefined;
  const [label = '', severity] = SEVERITY.exec(rest) ?? [];
  const said = rest.slice(label.length).trim();
  const { rule, message } = splitRule(said, Boolean(severity || column));
  // A note adds to the finding before it, except that ShellCheck prints its milder rules as notes.
  if ((severity === 'note' || severity === 'remark') && !/^SC\d+$/.test(rule ?? '')) return undefined;
  const fatal =
    Boolean(vetCannotCompile) ||
    severity === 'fatal error' ||
    (rule ? SYNTAX_RULES.has(rule) : severity === 'error' && COMPILER_SYNTAX_ERROR.test(message));
  return {
    file,
    line: Number(line),
    rule: rule ?? (vetCannotCompile ? 'error' : (severity ?? 'finding')),
    message,
    fatal,
  };
}

/** `file:line[:column]: message`, as from gcc, go vet, mypy, ShellCheck and `grep -n`. Other lines are passed over. */
export const gnu: Format = {
  readsStderr: true,
  exitsOneWhenEmpty: true,
  // mypy's, for a syntax error.
  fatalExitCode: 2,
  read(text) {
    const findings = text.split('\n').flatMap((line) => findingOn(line) ?? []);
    if (text.includes(MYPY_STOPPED))
      return { findings: findings.map((finding) => ({ ...finding, fatal: true })), isCutShort: true };
    return { findings, isCutShort: findings.some(({ rule }) => rule === 'syntax') };
  },
};
