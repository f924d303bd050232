import { median } from 'simple-statistics';
import * as z from 'zod';
import { groupBy } from '../../sys/group-by.ts';
import type { Format, Metric } from './format.ts';
import { notA } from './format.ts';
import { readDocuments } from './json.ts';

const EXPECTED = 'a list of numbers';
const FIX = 'Print lines of "name value", or JSON such as {"name": "bytes", "value": 1300}. Send log lines to stderr.';

const NAME_AND_VALUE = /^(\S.*?):?[ \t]+([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)$/i;
/** The suffix is GOMAXPROCS, which differs from machine to machine. */
const GO_BENCHMARK = /^(Benchmark\S*?)(?:-\d+)?\s+\d+\s+((?:[-+\d.e]+ \S+\s*)+)$/;

const pair = z.object({ name: z.string().min(1), value: z.number() });
const hyperfine = z.object({
  results: z.array(z.object({ command: z.string(), median: z.number(), user: z.number(), system: z.number() })),
});

function readJson(text: string): Metric[] {
  return readDocuments(text, z.union([pair, z.array(pair), hyperfine]), EXPECTED, FIX).flatMap((document) =>
    'results' in document
      ? document.results.map(({ command, median, user, system }) => ({
          name: command,
          value: median,
          cpu: user + system,
        }))
      : document,
  );
}

/** Time keeps the benchmark's name, and any other unit is added to it. With -count, a name repeats. */
function readGo(lines: string[]): Metric[] {
  const hasSeveralPackages = new Set(lines.filter((line) => line.startsWith('pkg: '))).size > 1;
  let prefix = '';
  const runs = lines.flatMap((line) => {
    if (hasSeveralPackages && line.startsWith('pkg: ')) prefix = `${line.slice('pkg: '.length)}.`;
    const [, benchmark, results = ''] = GO_BENCHMARK.exec(line) ?? [];
    // Throughput only restates the time, in the other direction.
    const measures = [...results.matchAll(/(\S+) (\S+)/g)].filter(([, , unit]) => unit !== 'MB/s');
    return measures.map(([, value, unit]) => ({
      name: prefix + benchmark + (unit === 'ns/op' ? '' : ` ${unit}`),
      value: Number(value),
    }));
  });
  return [...groupBy(runs, ({ name }) => name)].map(([name, all]) => ({
    name,
    value: median(all.map(({ value }) => value)),
  }));
}

function readLine(line: string): Metric {
  const [, name, value] = NAME_AND_VALUE.exec(line) ?? [];
  if (!name || !Number.isFinite(Number(value))) throw notA(EXPECTED, line, FIX);
  return { name, value: Number(value) };
}

/** Lines of "name value", JSON with a name and a value, hyperfine's JSON, or the output of `go test -bench`. */
export const metrics: Format = {
  read(text) {
    const lines = text.split('\n').flatMap((line) => line.trim() || []);
    const isGo = lines.some((line) => GO_BENCHMARK.test(line));
    const numbers = /^\s*[[{]/.test(text) ? readJson(text) : isGo ? readGo(lines) : lines.map(readLine);
    if (numbers.length === 0) throw notA(EXPECTED, text, FIX);
    return { findings: [], numbers };
  },
};
