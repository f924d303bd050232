import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isSeq, parseDocument } from 'yaml';
import { withDefaultIsolation } from '../../spec/isolation.ts';
import { blockingProblems, type Loop } from '../../spec/loop.ts';
import { formatProblems } from '../../spec/problems.ts';
import { parseAnswers } from '../../spec/read.ts';
import { resolveAnswers } from '../../spec/resolve.ts';
import type { Check } from '../../spec/runtime.ts';
import { UsageError } from '../../sys/errors.ts';
import { toJson } from '../../sys/text/json.ts';
import { prepareFile } from '../artifacts/files.ts';
import { type LoopFiles, prepareRender } from '../artifacts/loop-files.ts';

const CHECKS = ['runtime', 'checks'];

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A spec's text with one more check. Comments, line endings and a BOM stay, and JSON stays JSON. */
export function withCheck(original: string, check: Check): string {
  const [, bom = '', body = ''] = /^(\uFEFF?)(.*)$/s.exec(original) ?? [];
  const text = body.replace(/\r\n?/g, '\n');
  const document = parseDocument(text, { compat: 'yaml-1.1', intAsBigInt: true });
  const checks = document.getIn(CHECKS);
  if (isSeq(checks)) {
    checks.flow &&= checks.items.length > 0;
    checks.add(document.createNode(check));
  } else document.setIn(CHECKS, document.createNode([check]));
  const edited = isJson(text)
    ? `${toJson(document.toJS(), 2)}\n`
    : document.toString({ lineWidth: 0, flowCollectionPadding: /: [[{] /.test(text) });
  return bom + (body.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited);
}

/** The spec with one more check, and the doc and driver that follow from it. It writes nothing. */
export function prepareCheck(before: Loop, check: Check): LoopFiles {
  const source = relative('.', before.specPath);
  const content = withCheck(readFileSync(before.specPath, 'utf8'), check);
  const resolution = resolveAnswers(parseAnswers(Buffer.from(content), source));
  const { spec, answers } = resolution;
  if (!spec) throw new UsageError(formatProblems(source, blockingProblems(resolution)));
  // An alias, for one, could make the edit mean something else.
  if (!isDeepStrictEqual(spec.runtime.checks, [...before.spec.runtime.checks, check]))
    throw new UsageError(
      `${source}: runtime.checks cannot be edited safely. Add the check by hand, then run create-loop render.`,
    );
  const loop = withDefaultIsolation({ ...before, spec, answers });
  return { loop, files: [...prepareRender(loop, content).files, prepareFile({ path: loop.specPath, content })] };
}
