import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isTestFormat } from '../../spec/formats.ts';
import type { DiscoveryCommand, Sample } from '../../spec/schema.ts';
import { valueAt } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { withoutQuoted } from '../../sys/text/shell-script.ts';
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

const LISTS_UNMATCHED = /grep\s(?:[^|]*\s)?-[a-zA-Z]*L|\s--files-without-match/;

function sourceOf(run: string, root: string): string {
  const tool = toolOf(run);
  const isPath = (word: string): boolean => /\w/.test(word) && existsSync(resolve(root, word));
  const path = READERS.test(tool) ? wordsOf(run).slice(1).find(isPath) : undefined;
  return oneLine(path ?? tool, 40);
}

function wordingFor({ run, format }: DiscoveryCommand, sample: Sample, root: string): Wording {
  const source = sourceOf(run, root);
  if (format === 'metrics') {
    const names = oneLine(sample.records.map((record) => valueAt(record, 'name')).join(', '), 50);
    return {
      loop_name: `Improve ${names}`,
      goal: 'Each number meets its goal, or gains no more.',
      target_scope: `The numbers printed by: ${oneLine(run, 80)}`,
    };
  }
  if (isTestFormat(format)) {
    return {
      loop_name: 'Fix failing tests',
      goal: 'Every test passes.',
      target_scope: `Tests that fail under ${source}`,
    };
  }
  if (isSearch(run) && LISTS_UNMATCHED.test(withoutQuoted(run))) {
    return {
      loop_name: `Add what ${source} misses`,
      goal: 'The search finds a match in every file.',
      target_scope: `The files with no match, listed by: ${oneLine(run, 80)}`,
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

/** Says each thing once, for commands that read the same source. */
function joined(wordings: Wording[]): Wording {
  const all = (field: keyof Wording): string[] => [...new Set(wordings.map((wording) => wording[field]))];
  const names = all('loop_name').map((name, index) =>
    index > 0 ? name.replace(/^./, (first) => first.toLowerCase()) : name,
  );
  return { loop_name: names.join(', and '), goal: all('goal').join(' '), target_scope: all('target_scope').join('\n') };
}

/** Undefined if the trial suggests no key, as when it listed nothing. */
export function proposeFields(commands: DiscoveryCommand[], trial: Trial): Proposal | undefined {
  const key = commands.every(({ format }) => isTestFormat(format)) ? ['test'] : keysOfTrial(trial)[0]?.key;
  const sample = key && sampleOfTrial(trial, key);
  if (!sample || (sample.count === 0 && !commands.some(({ format }) => format))) return undefined;
  return {
    ...joined(
      commands.map((command, index) => {
        const own = sampleOfTrial({ ...trial, outputs: trial.outputs.slice(index, index + 1) }, key);
        return wordingFor(command, own ?? sample, trial.root);
      }),
    ),
    motivation:
      sample.count > 0
        ? `A first trial listed ${describeCounts(sample)}, and each fix should be verified.`
        : 'Nothing is listed now, and it should stay that way.',
    target_identity_key: key.length === 1 ? key.join() : key,
  };
}
