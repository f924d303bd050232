import { expect, test } from 'vitest';
import { parseAnswers } from '../../../../src/spec/read.ts';
import { resolveAnswers } from '../../../../src/spec/resolve.ts';
import { loadSteps } from '../../../../src/work/steps/load.ts';
import { HEAD, marked } from '../../../support/marked-steps.js';
import { createProject } from '../../../support/project.js';

const MISTAKES = `
    - echo hi                                                          #! is not a step
    - { rnu: a }                                                       #! Did you mean "run"?
    - { run: a, blocked: b }                                           #! is both run and blocked
    - { run: a, timeout: 5 }                                           #! needs a unit
    - { run: a, id: twice, save: name }
    - { run: a, id: twice }                                            #! repeats "twice"
    - { run: a, save: NAME }                                           #! would both be LOOP_VAR_NAME
    - { sequence: [{ run: a, on_fail: twice }] }                       #! no step in the same list
    - { for_each: { in: [a], do: [{ run: a, save: inner }] } }
    - { blocked: "{{vars.inner}}" }                                    #! names "inner"
    - { blocked: "{{#each target.list}}{{vars.item}}{{/each}}" }       #! names "item"
    - { blocked: "{{env.TOKEN}}" }                                     #! names "env"
    - { blocked: "{{#if last.ok}}" }                                   #! is not a valid template
    - { blocked: "{{> other}}" }                                       #! has a partial
    - { parallel: [{ run: a, save: left }, { blocked: "{{vars.left}}" }] }  #! names "left"
    - { while: { if: vars.n > 0, max: 2, do: [{ run: a, save: n }] } } #! names "n"
    - { check: { run: a, assert: name == "x" } }                       #! Write it as vars.name
    - { check: { run: a, assert: 1 + 1 } }                             #! must be true or false
    - { check: { run: a, assert: last.okay } }                         #! names "okay"
    - { retry: { do: [{ run: a }] } }                                  #! max: is missing
    - { repeat_until: { if: last.ok, min: 3, max: 2, do: [{ run: a }] } }  #! is more than max
    - { repeat: { count: 1, parallel: 101, do: [{ run: a }] } }        #! must be at most 100
    - { tap: [{ tap: [{ tap: [{ tap: [{ tap: [{ tap: [{ run: a }] }] }] }] }] }] }  #! nested more than 5 deep
    - { for_each: { in: { range: [0, 100001] }, do: [{ run: a }] } }   #! more than 100,000 items
    - { for_each: { in: { range: [0, 1, 0] }, do: [{ run: a }] } }     #! would never end
    - { for_each: { in: { run: a, file: b }, do: [{ run: a }] } }      #! exactly one of
    - { for_each: { in: { expr: target.a, select: b }, do: [{ run: a }] } }  #! only with run, file or http
    - { for_each: { in: { run: a, format: csv, select: b }, do: [{ run: a }] } }  #! is for JSON only
    - { for_each: { in: { run: a, format: json, delimiter: b }, do: [{ run: a }] } }  #! is for CSV only
    - { for_each: { in: { http: jobs }, do: [{ run: a }] } }           #! must start with http
    - { agent: claude }                                                #! has no prompt
    - { agent: { name: cluade, prompt: a } }                           #! Did you mean "claude"?
    - { agent: { name: claude, prompt: a, schema: { type: objekt } } } #! not valid JSON Schema
    - { agent: { name: claude, prompt: a, schema: { $ref: "#/nowhere" } } }  #! can't resolve reference
    - { agent: missing.md }                                            #! missing.md does not exist
    - { agent: typo.md }                                               #! Did you mean "model"?
    - { agent: { name: claude, prompt: a, continue: first } }          #! names "first"
    - { id: first, agent: { name: claude, prompt: a } }
    - { agent: { name: codex, prompt: a, fork: first } }               #! which codex cannot take up
`;

test('a loop that asks about last.ok has to say what a failure does', async () => {
  const steps = [{ repeat_until: { if: 'last.ok', max: 2, do: [{ run: 'a' }] } }];
  const { errors } = await loadSteps({}, { steps }, { root: '.' });
  expect(errors).toMatchObject([{ message: expect.stringContaining('Add on_error: continue') }]);
});

test('each kind of mistake is reported once, at its line', async () => {
  const text = HEAD + MISTAKES;
  const project = createProject({ 'typo.md': '---\nname: claude\nmodle: opus\n---\nFix it.\n' });
  const { answers, valid } = resolveAnswers(parseAnswers(Buffer.from(text), 'spec'));
  const { errors, warnings } = await loadSteps(answers, valid.runtime, { root: project.dir, loadPlugins: true });
  const reported = [...errors, ...warnings].map(({ line, field, message }) => [line, `${field}: ${message}`]);
  expect(reported.sort(([a], [b]) => a - b)).toEqual(marked(text));
});
