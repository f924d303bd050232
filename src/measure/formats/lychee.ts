import * as z from 'zod';
import type { Format } from './format.ts';
import { readDocuments } from './json.ts';

const linkSchema = z.object({
  url: z.string(),
  status: z.object({ code: z.number().optional() }),
  span: z.object({ line: z.number() }).nullish(),
});
type Link = z.output<typeof linkSchema>;

const byFile = z.record(z.string(), z.array(linkSchema));
const reportSchema = z.object({ error_map: byFile, timeout_map: byFile.optional(), excluded_map: byFile.optional() });

const BROKEN = 'broken-link';

/** Only a missing file or a server's own word shows that a link is broken. Any other failure may pass, or be ours. */
function ruleOf({ url, status }: Link): string {
  return url.startsWith('file:') || status.code === 404 || status.code === 410 ? BROKEN : 'unconfirmed-link';
}

/** lychee words a failure in another way if it has seen the link before, which depends on timing. */
function messageOf({ url, status }: Link): string {
  if (url.startsWith('file:')) return `${url} is not there`;
  return `${url} ${status.code ? `answered ${status.code}` : 'could not be reached or checked'}`;
}

const linksIn = (links: Record<string, Link[]> = {}): (Link & { file: string })[] =>
  Object.entries(links).flatMap(([file, inFile]) => inFile.map((link) => ({ ...link, file })));

/** `lychee --format json`. With --verbose, it also tells which links it was told to pass over. */
export const lychee: Format = {
  read(text) {
    const reports = readDocuments(text, reportSchema, "lychee's JSON", 'Run lychee with --format json.');
    const failed = reports.flatMap((report) => [...linksIn(report.error_map), ...linksIn(report.timeout_map)]);
    return {
      findings: failed
        // They come in the order in which servers answered.
        .sort((a, b) => (`${a.file} ${a.url}` < `${b.file} ${b.url}` ? -1 : 1))
        .map((link) => ({
          file: link.file,
          line: link.span?.line,
          rule: ruleOf(link),
          message: messageOf(link),
          fatal: false,
        })),
      silenced: reports.flatMap((report) => linksIn(report.excluded_map)).map(({ file }) => ({ file, rule: BROKEN })),
    };
  },
};
