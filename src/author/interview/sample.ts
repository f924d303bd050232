import { type DiscoveryOptions, discover, type Listing } from '../../measure/discover.ts';
import { countByRule } from '../../measure/findings.ts';
import { withRunner } from '../../spec/commands/runner.ts';
import type { Sample, Spec } from '../../spec/schema.ts';
import { isObject } from '../../sys/text/json.ts';
import { count } from '../../sys/text/phrases.ts';
import { totalOf } from '../../sys/text/rule-counts.ts';
import { Secrets } from '../../sys/text/secrets.ts';
import { watchTrackedFiles } from '../../workspace/tracked-files.ts';

const SHOWN = { records: 3, items: 3, keys: 20, characters: 160, depth: 4 };

/** Shortens a record and removes this checkout's path from it, since the sample is committed. */
export function abridge(value: unknown, root: string, depth = 0): unknown {
  if (typeof value === 'string') {
    const text = value.replaceAll(`${root}/`, '');
    return text.length > SHOWN.characters ? `${text.slice(0, SHOWN.characters).replace(/\p{Cs}$/u, '')}…` : text;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (depth === SHOWN.depth) return '…';
  const inner = (member: unknown): unknown => abridge(member, root, depth + 1);
  if (isObject(value)) {
    const members = Object.entries(value).slice(0, SHOWN.keys);
    return Object.fromEntries(members.map(([key, member]) => [key, inner(member)]));
  }
  const items = value as unknown[];
  return [...items.slice(0, SHOWN.items).map(inner), ...(items.length > SHOWN.items ? ['…'] : [])];
}

export function sampleOf({ targets }: Pick<Listing, 'targets'>, root: string, declared: string[] = []): Sample {
  const secrets = new Secrets();
  secrets.declare(declared);
  const rules = countByRule(targets.values());
  return {
    taken_at: new Date().toISOString().replace(/\.\d+Z$/, 'Z'),
    count: targets.size,
    ...(rules.length > 0 && { findings_by_rule: rules }),
    records: [...targets.values()].slice(0, SHOWN.records).map(({ record }) => abridge(secrets.mask(record), root)),
  };
}

/** Runs the loop's discovery once. */
export async function takeSample(
  spec: Spec,
  options: DiscoveryOptions,
  warn: (message: string) => void,
): Promise<Sample> {
  const listing = await withRunner((runner) =>
    watchTrackedFiles(runner, options, warn, (root) => discover(runner, spec, { ...options, root })),
  );
  for (const warning of listing.warnings) warn(warning);
  return sampleOf(listing, options.root, spec.workflow?.secrets);
}

/** Such as "12 targets with 37 findings". */
export function describeCounts(sample: Sample): string {
  const findings = sample.findings_by_rule && totalOf(sample.findings_by_rule);
  return count(sample.count, 'target') + (findings ? ` with ${count(findings, 'finding')}` : '');
}
