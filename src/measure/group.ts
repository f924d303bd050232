import { joinIdParts } from '../state/identity.ts';
import type { Finding, Target } from '../state/target.ts';
import type { JsonObject } from '../sys/text/json.ts';

/** Stands in an id for the file of a finding that is about the whole project. */
const WHOLE_PROJECT = '.';

/** A field of a finding as a part of its id. Every finding has one, so that none can fall off the list. */
function keyValue(finding: Partial<Finding>, field: string): string | number {
  const file = finding.file ?? WHOLE_PROJECT;
  switch (field) {
    case 'file':
      return file;
    case 'test':
      return finding.test || file;
    case 'line':
      return finding.line ?? 0;
    case 'message':
      return finding.message || finding.rule || file;
    default:
      return finding.rule || file;
  }
}

/** The id of the target that a finding belongs to, or that a silenced finding or a passing test would. */
function idOfFinding(finding: Partial<Finding>, key: string[]): string {
  return joinIdParts(key.map((field) => String(keyValue(finding, field))));
}

/** One target for each id, in the order of first appearance. Its record is the key's fields and its findings. */
export function groupFindings(all: Finding[], key: string[]): Map<string, Target> {
  const targets = new Map<string, Target>();
  for (const finding of all) {
    const id = idOfFinding(finding, key);
    const known = targets.get(id)?.findings;
    if (known) {
      known.push(finding);
      continue;
    }
    const fields: JsonObject = Object.fromEntries(key.map((field) => [field, keyValue(finding, field)]));
    const findings = [finding];
    targets.set(id, { id, record: { ...fields, findings }, findings });
  }
  return targets;
}
