import { type RepeatOptions, repeatPrompt } from '../engine/repeat.ts';
import { listSlugs } from '../spec/locate.ts';
import { UsageError } from '../sys/errors.ts';
import { printJson, textPrinter } from './output.ts';
import { unattended } from './unattended.ts';

type Flags = Pick<RepeatOptions, 'agent' | 'worker' | 'model'> & { name: string; timeout?: number; json?: boolean };

export default async function repeat(times: number, prompt: string, flags: Flags): Promise<number> {
  if (listSlugs().includes(flags.name))
    throw new UsageError(`A loop is already called ${flags.name}. Choose another with --name.`);
  const printer = textPrinter(flags);
  const report = await unattended(printer, (hooks) =>
    repeatPrompt({ ...flags, times, prompt, timeoutMs: flags.timeout, ...hooks }),
  );
  printer.line(report.reason + (report.cost_usd > 0 ? ` It cost $${report.cost_usd.toFixed(2)}.` : ''));
  if (flags.json) printJson(report);
  return report.exit;
}
