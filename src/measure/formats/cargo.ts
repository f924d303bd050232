import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import type { Finding } from '../../state/target.ts';
import { UnreadableOutput } from '../records.ts';
import type { Format } from './format.ts';
import { readJsonLines } from './json.ts';

const spanSchema = z.object({
  file_name: z.string(),
  line_start: z.number(),
  column_start: z.number(),
  is_primary: z.boolean(),
  get expansion() {
    return z.object({ span: spanSchema }).nullish();
  },
});
type Span = z.output<typeof spanSchema>;

const lineSchema = z.object({
  reason: z.string(),
  success: z.boolean().optional(),
  message: z
    .object({
      level: z.string(),
      message: z.string(),
      code: z.object({ code: z.string() }).nullish(),
      spans: z.array(spanSchema),
    })
    .optional(),
});

/** For code that another crate's macro wrote, the place that calls the macro. Only the workspace's paths are relative. */
function ownSpan(span: Span): Span {
  const isForeign = isAbsolute(span.file_name) || span.file_name.startsWith('<');
  return isForeign && span.expansion ? ownSpan(span.expansion.span) : span;
}

/** Paths are relative to the workspace, which Cargo does not name. It is the root or a folder above it. */
function locate(file: string, root: string): string {
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, file))) return join(folder, file);
  }
  return file;
}

/** `--message-format json`, from cargo check, build or clippy. Warnings and errors are findings. */
export const cargo: Format = {
  read(text, root) {
    // A macro may print while it is expanded.
    const lines = readJsonLines(text, lineSchema, "Cargo's JSON", 'Run Cargo with --message-format json.');
    const ends = lines.filter(({ reason }) => reason === 'build-finished');
    if (ends.length === 0) throw new UnreadableOutput('ended before the build did.\nRun it by hand to see why.');
    // A file that both a library and its tests compile is reported once for each.
    const found = new Map<string, Finding>();
    for (const { message: diagnostic } of lines) {
      const primary = diagnostic?.spans.find(({ is_primary }) => is_primary);
      if (!diagnostic || !primary || !/^(warning|error)/.test(diagnostic.level)) continue;
      const { level, message, code } = diagnostic;
      const { file_name: file, line_start: line, column_start: column } = ownSpan(primary);
      const rule = code?.code ?? level;
      // An error, even a denied lint, keeps the crates that depend on its own from being checked.
      const finding = { file: locate(file, root), line, rule, message, fatal: level !== 'warning' };
      found.set(JSON.stringify([file, line, column, rule, message]), finding);
    }
    const findings = [...found.values()];
    const isCutShort = ends.some(({ success }) => !success);
    if (isCutShort && !findings.some(({ fatal }) => fatal))
      throw new UnreadableOutput('could not build, and named no error in the code.\nRun it by hand to see why.');
    return { findings, isCutShort };
  },
};
