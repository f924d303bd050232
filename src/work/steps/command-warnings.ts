import { didYouMean } from '../../sys/text/phrases.ts';
import { shellName } from './scope.ts';

/** Warns of `{{…}}` in a command. Prompts are templates, but commands are not. */
function templateWarnings(command: string): string[] {
  const [template, owner, member = ''] = /\{\{\s*(vars|target|iter|last)\.(\w+)[^}]*\}\}/.exec(command) ?? [];
  if (!template) return [];
  const fix = owner === 'vars' ? `Write "$${shellName(member)}".` : 'Use the LOOP_ variables.';
  return [`has ${template}, which a command gets as it is written. ${fix}`];
}

/**
 * Warns of unknown LOOP_VAR_ variables, which bash reads as empty. One with a default, as in `${LOOP_VAR_X:-}`, is
 * allowed.
 */
function variableWarnings(command: string, variables: string[]): string[] {
  const known = variables.map(shellName).flatMap((name) => [name, `${name}_FILE`]);
  const named = [...command.matchAll(/\$(LOOP_VAR_\w+)|\$\{(LOOP_VAR_\w+)\}/g)].map(
    ([, bare, braced]) => bare ?? braced ?? '',
  );
  return [...new Set(named)]
    .filter((name) => !known.includes(name))
    .map((name) => {
      const guess = didYouMean(
        name.slice('LOOP_VAR_'.length),
        variables.map((variable) => variable.toLowerCase()),
        shellName,
      );
      return `has $${name}, which no earlier step or loop sets here.${guess || ` If that is meant, write \${${name}:-}.`}`;
    });
}

/** Warnings for likely mistakes in a step's command, given the variables that are in scope. */
export function commandWarnings(command: string, variables: string[]): string[] {
  return [...templateWarnings(command), ...variableWarnings(command, variables)];
}
