import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Finding } from '../../state/target.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { UnreadableOutput } from '../records.ts';
import type { Format } from './format.ts';

/** What the scanner and the parser report. Other TS1nnn codes come from the type checker, and hide nothing. */
const SYNTAX_ERRORS = new Set([
  1002, 1003, 1005, 1007, 1010, 1011, 1012, 1034, 1068, 1069, 1084, 1109, 1110, 1121, 1124, 1125, 1126, 1127, 1128,
  1129, 1130, 1131, 1132, 1134, 1135, 1136, 1137, 1138, 1139, 1140, 1142, 1144, 1145, 1146, 1160, 1161, 1177, 1178,
  1179, 1180, 1181, 1185, 1198, 1199, 1209, 1260, 1351, 1352, 1353, 1357, 1359, 1381, 1382, 1385, 1386, 1387, 1388,
  1389, 1390, 1433, 1434, 1435, 1436, 1437, 1438, 1439, 1440, 1441, 1442, 1443, 1472, 1477, 1478, 1487, 1488, 1489,
  1490, 2458, 2657, 2754, 2809, 2819, 6188, 6189, 17002, 17006, 17007, 17008, 17014, 17015, 17021, 18009, 18026, 18029,
  18030,
]);

/** TypeScript's syntax in a JavaScript file, which stops tsc in the same way. */
const isTypeScriptOnly = (code: number): boolean => (code >= 8002 && code <= 8017) || code === 8037;

/** Without a file, these are about the command line: an unknown option, or a project that is not there. */
const USAGE_ERRORS = new Set([5023, 5025, 5042, 5057, 5058, 5081, 5093, 5112, 6044, 6046]);

const CONFIG_FILE = /(^|\/)[tj]sconfig[^/]*\.json$/;
const isOptionError = (code: number): boolean => code >= 5000 && code < 7000;

/** `a.ts(1,2): error TS1: …`, the `a.ts:1:2 - error TS1: …` of --pretty, or neither place. */
const DIAGNOSTIC = /^\s*(?:(\S.*?)(?:\((\d+),\s?\d+\):|:(\d+):\d+\s-)\s)?error\sTS(\d+):\s(.*)$/s;

/** How pnpm announces a script whose lines it will start with `FOLDER SCRIPT: `. */
const PREFIXED_SCRIPT = /^(\S+) (\S+)\$ /;
/** How npm announces any script, and pnpm one that runs alone. Only pnpm gives its folder. */
const SCRIPT = /^> \S*@\S* \S+(?: (\/.*))?$/;

/** Each line without pnpm's prefix, and the folder that its paths start from, if a package manager ran tsc and told that. */
function* linesOf(text: string): Generator<{ line: string; folder?: string; isScript: boolean }> {
  const prefixes = new Map<string, string>();
  let script: RegExpExecArray | undefined;
  for (const line of text.split('\n')) {
    const [, folder, name] = PREFIXED_SCRIPT.exec(line) ?? [];
    if (folder) prefixes.set(`${folder} ${name}: `, folder);
    script = SCRIPT.exec(line) ?? script;
    const [prefix = ''] = /^\S+ \S+?: /.exec(line) ?? [];
    if (prefixes.has(prefix)) yield { line: line.slice(prefix.length), folder: prefixes.get(prefix), isScript: true };
    else yield { line, folder: script?.[1], isScript: script !== undefined };
  }
}

const indentOf = (line: string): number => line.search(/\S/);

const fromElsewhere = (file: string): UnreadableOutput =>
  new UnreadableOutput(
    `named "${oneLine(file, 200)}", which is no file under the root, as when it runs tsc in several folders.\nGive each project a command of its own, from the root: tsc --noEmit -p FOLDER`,
  );

/** tsc's text, with or without --pretty. */
export const tsc: Format = {
  read(text, root) {
    const findings: Finding[] = [];
    let hasSyntaxError = false;
    let continued: Finding | undefined;
    let indent = 0;
    for (const { line, folder, isScript } of linesOf(text)) {
      const [, named, plainLine, prettyLine, digits, message = ''] = DIAGNOSTIC.exec(line) ?? [];
      if (!digits) {
        if (continued && indentOf(line) > indent) continued.message += `\n${line.slice(indent)}`;
        else continued = undefined;
        continue;
      }
      indent = indentOf(line);
      const file = named && folder ? join(folder, named) : named;
      const isInDoubt = !folder && (isScript || /:\s/.test(file ?? ''));
      if (file && isInDoubt && !existsSync(resolve(root, file))) throw fromElsewhere(file);
      const code = Number(digits);
      if (!file && USAGE_ERRORS.has(code))
        throw new UnreadableOutput(`checked nothing: ${oneLine(line, 200)}\nCorrect tsc's arguments.`);
      const isSyntaxError = SYNTAX_ERRORS.has(code) || isTypeScriptOnly(code);
      const isConfigError = !file || CONFIG_FILE.test(file) || (file.endsWith('.json') && isOptionError(code));
      hasSyntaxError ||= isSyntaxError;
      continued = {
        file,
        line: file ? Number(plainLine ?? prettyLine) : undefined,
        rule: `TS${code}`,
        message,
        fatal: isSyntaxError || isConfigError,
      };
      findings.push(continued);
    }
    // tsc goes on after some config errors, and it has if it reports anything else.
    const onlyFatal = findings.length > 0 && findings.every(({ fatal }) => fatal);
    return { findings, isCutShort: hasSyntaxError || onlyFatal };
  },
};
