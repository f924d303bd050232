import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isTestFormat } from '../../spec/formats.ts';
import type { DiscoveryCommand, Sample } from '../../spec/schema.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { isSearch, toolOf, wordsOf } from '../project/command-line.ts';
import { describeCounts } from './sample.ts';
import { keysOfTrial, sampleOfTrial, type Trial } from './trial.ts';

interface Wording {
  loop_name: string;
  goal: string;
  target_scope: string;
}

/** The fields that a trial suggests. Success criteria are never among them. */
export interface Proposal extends Wording {
  motivation: string;
  target_identity_key: string | string[];
}

/** Programs that only read what an argument names, which then says more than their own name. */
const READERS = /^(?:cat|ls|find|jq|sqlite3|duckdb|head|tail|sort|cut|awk|sed|node|bash|sh|python[\d.]*)$/;

const UNNAMED_RULES = ['finding', 'error', 'warning'];

function sourceOf(run: string, root: string): string {
  const tool = toolOf(run);
  const isPath = (word: string): boolean => /\w/.test(word) && existsSync(resolve(root, word));
  const path = READERS.test(tool) ? wordsOf(run).slice(1).find(isPath) : undefined;
  return oneLine(path ?? tool, 40);
}

function wordingFor({ run, format }: DiscoveryCommand, sample: Sample, root: string): Wording {
  const source = sourceOf(run, root);
  if (isTestFormat(format)) {
    return {
      loop_name: 'Fix failing tests',
      goal: 'Every test passes.',
      target_scope: `Tests that fail under ${source}`,
    };
  }
  if (isSearch(run)) {
    return {
      loop_name: `Clear ${source} matches`,
      goal: 'The search finds no match.',
      target_scope: `What this search finds: ${oneLine(run, 80)}`,
    };
  }
  if (format) {
    const rules = (sample.findings_by_rule ?? []).filter(({ rule }) => !UNNAMED_RULES.includes(rule)).slice(0, 3);
    const examples = rules.length > 0 ? `, such as ${oneLine(rules.map(({ rule }) => rule).join(', '), 80)}` : '';
    return {
      loop_name: `Clear ${source} findings`,
      goal: `${source} reports no finding.`,
      target_scope: `Files in which ${source} reports a finding${examples}`,
    };
  }
  const [, listed] = /\b(?:gh|glab) (pr|mr|issue) (?:list|ls)\b/.exec(run) ?? [];
  const noun = listed && { pr: 'pull request', mr: 'merge request', issue: 'issue' }[listed];
  return {
    loop_name: noun ? `Clear listed ${noun}s` : `Clear ${source}`,
    goal: noun ? `${source} lists no ${noun}.` : `Nothing from ${source} is left to do.`,
    target_scope: `The ${noun ?? 'item'}s listed by: ${oneLine(run, 80)}`,
  };
}

/** Undefined if the trial suggests no key, as when it listed nothing. */
export function proposeFields(command: DiscoveryCommand, trial: Trial): Proposal | undefined {
  const key = isTestFormat(command.format) ? ['test'] : keysOfTrial(trial)[0]?.key;
  const sample = key && sampleOfTrial(trial, key);
  if (!sample || (sample.count === 0 && !command.format)) return undefined;
  return {
    ...wordingFor(command, sample, trial.root),
    motivation:
      sample.count > 0
        ? `A first trial listed ${describeCounts(sample)}, and each fix should be verified.`
        : 'Nothing is listed now, and it should stay that way.',
    target_identity_key: key.length === 1 ? key.join() : key,
  };
}
