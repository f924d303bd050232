import { describe, expect, it } from 'vitest';
import { claudeReply, fakeCli, printing, scriptedClaude } from '../../support/fake-agent.js';
import { caught, say, stepsLoop } from '../../support/steps.js';

const ask = (prompt, settings = {}) => ({ agent: { name: 'claude', prompt, ...settings } });

/** A claude that notes its prompt and chosen flags in `out`, and names each conversation after the prompt. */
function notingClaude(project) {
  const flags = `$(echo " $*" | grep -oE ' --(resume [^ ]+|fork-session|model [^ ]+|max-turns [^ ]+)' | tr -d '\\n')`;
  const events = claudeReply().map((event) => JSON.stringify(event));
  fakeCli(
    project,
    'claude',
    `echo "$prompt${flags}" >>out; echo '${events.join('\n')}' | sed "s/scripted/\${prompt%% *}/"`,
  );
}

describe('an agent step', () => {
  it('gets its prompt filled in as text, and gives its reply and cost', async () => {
    const hostile = '$(touch hacked) {{target.id}} <a> & "b"';
    const project = stepsLoop(
      [
        { run: 'cat hostile', save: 'note' },
        { ...ask('Fix {{target.id}}: {{vars.note}}'), save: 'reply' },
        say('$LOOP_VAR_REPLY'),
      ],
      { hostile },
    );
    scriptedClaude(project, 'printf "%s\\n" "$prompt" "$LOOP_VAR_NOTE" >>out', { text: 'Fixed.', cost: 0.25 });
    const { out, report } = await project.attempt();
    expect(out).toEqual([`Fix a: ${hostile}`, hostile, 'Fixed.']);
    expect(report.cost_usd).toBe(0.25);
    expect(project.exists('hacked')).toBe(false);
  });

  it('with a schema, gives the parsed reply, or fails and says what does not match', async () => {
    const verdict = (...allowed) => ({
      type: 'object',
      properties: { verdict: { enum: allowed } },
      required: ['verdict'],
    });
    const project = stepsLoop([
      { ...ask('Judge.', { schema: verdict('flaky', 'real') }), save: 'triage' },
      { switch: { cases: [{ if: 'vars.triage.verdict == "flaky"', do: [say('$LOOP_VAR_TRIAGE')] }] } },
      caught(ask('Judge.', { schema: verdict('real') })),
    ]);
    scriptedClaude(project, '', { structured_output: { verdict: 'flaky' } });
    expect((await project.attempt()).out).toEqual([
      '{"verdict":"flaky"}',
      expect.stringContaining('reply/verdict must be equal to one of the allowed values'),
    ]);
  });

  it('refuses a faulty schema before any step runs', async () => {
    const project = stepsLoop([{ run: 'touch started' }, ask('Judge.', { schema: { type: 'objekt' } })]);
    scriptedClaude(project, 'touch started');
    expect(await project.run()).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('not valid JSON Schema'),
    });
    expect(project.exists('started')).toBe(false);
  });

  it('continues or forks a conversation, its own too', async () => {
    const project = stepsLoop([
      { id: 'plan', ...ask('one') },
      ask('two', { fork: 'plan' }),
      ask('three', { continue: 'plan' }),
      {
        retry: {
          max: 2,
          do: [{ id: 'fix', ...ask('try{{iter.index}}', { continue: 'fix' }) }, { run: '((LOOP_ITERATION == 2))' }],
        },
      },
    ]);
    notingClaude(project);
    expect((await project.attempt()).out).toEqual([
      'one',
      'two --resume one --fork-session',
      'three --resume one',
      'try1',
      'try2 --resume try1',
    ]);
  });

  it('reads settings and a prompt from Markdown, however it was saved', async () => {
    const clean = '---\nname: claude\nmodel: opus\n---\nFix {{target.id}}\n---\nnow\n';
    const files = {
      'clean.md': clean,
      'windows.md': `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
      'loose.md': `\n${clean.replaceAll('---\nFix', '--- \n\nFix').replace('claude', 'Claude')}\n\n`,
    };
    const steps = [
      ...Object.keys(files).map((agent) => ({ agent })),
      { agent: { file: 'clean.md', model: 'haiku' } },
      { agent: { file: 'bare.md', name: 'claude', max_turns: 3 } },
    ];
    const project = stepsLoop(steps, { ...files, 'bare.md': 'Bare\n' });
    notingClaude(project);
    const prompts = ['opus', 'opus', 'opus', 'haiku'].flatMap((model) => ['Fix a', '---', `now --model ${model}`]);
    expect((await project.attempt()).out).toEqual([...prompts, 'Bare --max-turns 3']);
  });

  it('may run what is allowed, unless its access is read, and takes a program', async () => {
    const program = './my-claude';
    const steps = [ask('Look.', { program, access: 'read' }), ask('Fix it.', { program })];
    const project = stepsLoop(steps, { [program]: `#!/bin/sh\necho "$*" >>out\n${printing(claudeReply())}` });
    project.configure({ allow: 'npm test' });
    const [reader, writer] = (await project.attempt()).out;
    expect(reader).toContain('--tools Read,Grep,Glob');
    expect(reader).not.toContain('Bash');
    expect(writer).toContain('Bash(create-loop verify *) --allowedTools Bash(npm test *)');
  });

  it('fails in a way that can be caught when the CLI dies midway', async () => {
    const project = stepsLoop([caught(ask('Fix it.'))]);
    fakeCli(project, 'claude', `${printing(claudeReply().slice(0, 2))}\necho out of memory >&2; exit 1`);
    expect(await project.attempt()).toMatchObject({
      status: 'resolved',
      out: [expect.stringContaining('out of memory')],
    });
  });
});
