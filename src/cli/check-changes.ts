import { type CheckResult, checkChanges } from '../engine/check/changes.ts';
import { guardsOf, needsAttempt } from '../spec/guards.ts';
import type { Loop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { count, oneLine } from '../sys/text/phrases.ts';
import { printJson, textPrinter, warn } from './output.ts';

export async function previewChecks(loop: Loop, flags: { json?: boolean }, signal: AbortSignal): Promise<number> {
  const out = textPrinter(flags);
  const onResult = ({ name, status, files }: CheckResult): void => {
    const result = status === 'not_applicable' ? 'not applicable' : `${status} on ${count(files.length, 'file')}`;
    out.line(`${oneLine(name)}: ${out.paint(status === 'failed' ? 'red' : 'green', result)}`);
  };
  const report = await checkChanges(loop, { signal, onResult, onOutput: (chunk) => out.stream.write(chunk) });
  const { violations = [] } = report;
  for (const { by, text } of violations) out.line(`${by}: ${out.paint('red', `it ${oneLine(text)}`)}`);
  const guards = guardsOf(loop.spec.runtime);
  const leftOut = guards.filter(needsAttempt);
  if (violations.length === 0 && guards.length > leftOut.length) out.line(`guards: ${out.paint('green', 'passed')}`);
  for (const { name } of leftOut) out.line(`${name}: not run, since it needs an attempt`);
  for (const { name, run } of loop.spec.runtime.checks)
    if (!run) out.line(`${oneLine(name)}: not run, since it has no command`);
  out.line(`${count(report.changed_files.length, 'changed file')}, ${count(report.checks.length, 'check')}.`);
  if (report.protected_files.length > 0)
    warn(`an attempt may not change ${oneLine(report.protected_files.join(', '))}.`);
  if (flags.json) printJson(report);
  return violations.length > 0 || report.checks.some(({ status }) => status === 'failed') ? EXIT.failed : EXIT.done;
}
