import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { ANSWERS, createProject } from '../../support/project.js';

const HEAD = `${stringify({ version: 1, root: '..', ...ANSWERS })}runtime:\n  steps:\n`;
const SPEC = 'loops/todo.loop.yaml';

/** Each `#!` comment is what must be reported for its line. */
const MISTAKES = `
    - run: touch ran
      save: tests
    - while:
        max: 3
        if: last.value = 1          #! is not valid CEL
        do: [{ run: a }]
    - for_each:
        in:
          expr: vars.test           #! names "test", which is unknown here. Did you mean "tests"?
        do:
          - run: b
            on_fail: nowhere        #! jumps to "nowhere", and no step in the same list has that id
    - repeat_until:                 #! max: is missing
        if: last.ok
        do: [{ run: c }]
    - repeat:
        do: [{ run: d }]
        count: 10001                #! must be at most 10000
    - repeat:
        count: 2
        do: [{ run: e }]
        paralel: 2                  #! Did you mean "parallel"?
`;

const MORE_MISTAKES = `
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

const DOUBTS = `
    - { while: { if: true, max: 1, do: [{ run: a }] } }                #! is always true
    - { while: { if: last.ok || 1 < 2, max: 1, do: [{ run: a }] } }    #! is always true
    - { repeat_until: { if: 1 > 2, max: 1, do: [{ run: a }] } }        #! is always false
    - { while: { if: last.ok, max: 1, do: [{ run: a }] } }
    - { for_each: { in: { range: [3, 0] }, do: [{ run: a }] } }        #! is empty
    - { run: "echo {{vars.name}}" }                                    #! Write "$LOOP_VAR_NAME"
    - { run: "echo a", save: myFile }
    - { run: "echo $LOOP_VAR_MYFIEL" }                                 #! Did you mean "LOOP_VAR_MYFILE"?
    - { check: "echo \${LOOP_VAR_myFile}" }                            #! Did you mean "LOOP_VAR_MYFILE"?
    - { for_each: { in: { run: ls $LOOP_VAR_ITEM }, do: [{ run: echo $LOOP_VAR_ITEM }] } }  #! no earlier step or loop sets
    - { run: "echo $LOOP_VAR_MYFILE $LOOP_VAR_MYFILE_FILE \${LOOP_VAR_LATER:-}" }
    - { run: "docker inspect --format '{{.Id}}' a" }
`;

const marked = (text) =>
  text.split('\n').flatMap((line, index) => {
    const [, message] = line.split('#! ');
    return message ? [[index + 1, expect.stringContaining(message)]] : [];
  });

const reported = (stderr) =>
  [...stderr.matchAll(/(?:\.yaml:|\.json:|line )(\d+): (runtime\.steps.*)/g)]
    .map(([, line, message]) => [Number(line), message])
    .sort(([a], [b]) => a - b);

describe.each([
  ['validate', (file) => ['validate', file]],
  ['generating', (file) => ['--answers', file, '--out', 'made']],
  ['run', (file) => ['run', file]],
])('%s', (_, commandFor) => {
  async function refusalOf(file, text) {
    const project = createProject({ [file]: text, 'todo/a': '' });
    const { exitCode, stderr } = await project.cli(commandFor(file));
    expect(exitCode).toBe(2);
    expect(['ran', 'made', '.loop'].filter(project.exists)).toEqual([]);
    return reported(stderr);
  }

  it('reports every mistake in YAML at its line, with a BOM and CRLF too', async () => {
    const text = HEAD + MISTAKES;
    expect(await refusalOf(SPEC, `\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(marked(text));
  });

  it('reports every mistake in JSON at its line', async () => {
    const text = JSON.stringify(parse(HEAD + MISTAKES), null, '\t');
    const lineOf = (words) => text.split('\n').findIndex((line) => line.includes(words)) + 1;
    const lines = ['last.value = 1', '"expr"', '"on_fail"', '"repeat_until"', '10001', '"paralel"'].map(lineOf);
    const expected = marked(MISTAKES).map(([, message], index) => [lines[index], message]);
    expect(await refusalOf('loops/todo.json', text)).toEqual(expected);
  });

  it('warns, with lines, and goes on', async () => {
    const { exitCode, stderr } = await createProject({ [SPEC]: HEAD + DOUBTS, 'todo/.keep': '' }).cli(commandFor(SPEC));
    expect(reported(stderr)).toEqual(marked(HEAD + DOUBTS));
    expect(exitCode).toBe(0);
  });
});

it('reports each other kind of mistake once', async () => {
  const text = HEAD + MORE_MISTAKES;
  const project = createProject({ [SPEC]: text, 'typo.md': '---\nname: claude\nmodle: opus\n---\nFix it.\n' });
  expect(reported((await project.cli(['validate', SPEC])).stderr)).toEqual(marked(text));
});
