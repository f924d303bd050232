import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import { agentProblem, agentShape, BUILT_IN_AGENTS, budgetProblem } from '../../../spec/agent.ts';
import { choice, strictObject, text } from '../../../spec/primitives.ts';
import { defaultWording, formatProblems, problemsOf } from '../../../spec/problems.ts';
import { messageOf } from '../../../sys/errors.ts';
import { askAgent } from '../../agents/ask.ts';
import { locateProgram } from '../../agents/installed.ts';
import { replyValidator } from '../../agents/reply-schema.ts';
import { permittedCommands, turnsWarning } from '../../agents/settings.ts';
import { builtInKind, type Compiler } from '../kind.ts';
import { EndAttempt, failure, success } from '../result.ts';
import { ifGiven, quoted, shown } from '../wording.ts';

const settingsSchema = strictObject({
  ...agentShape,
  access: choice(['read', 'write']),
  file: text,
  schema: z.record(z.string(), z.unknown()),
  continue: text,
  fork: text,
}).partial();

type Settings = z.output<typeof settingsSchema>;

const { file: _file, prompt: _prompt, ...frontMatterShape } = settingsSchema.shape;

/** `runtime.agent` takes a bare name, so people write one here too. */
const fromShortForm = (word: string): Settings => (BUILT_IN_AGENTS.includes(word) ? { name: word } : { file: word });

/** A Markdown file's front matter is the settings, and the rest is the prompt. */
function readPromptFile(name: string, compiler: Compiler): Settings {
  const content = compiler.file(['agent', 'file'], name);
  if (content === undefined) return {};
  const [, header = '', prompt = content] = /^\s*---[ \t]*\n(|.*?\n)---[ \t]*(?:\n|$)(.*)$/s.exec(content) ?? [];
  try {
    const given = strictObject(frontMatterShape).safeParse(parseYaml(header) ?? {}, { error: defaultWording });
    if (given.success) return { prompt: prompt.trim() || undefined, ...given.data };
    compiler.error(['agent', 'file'], formatProblems(name, problemsOf(given.error)));
  } catch (error) {
    compiler.error(['agent', 'file'], `${name}: its front matter is not YAML. ${messageOf(error)}`);
  }
  return {};
}

function validateEarlierStep({ name, fork, continue: earlier = fork }: Settings, compiler: Compiler): void {
  const path = ['agent', fork === undefined ? 'continue' : 'fork'];
  if (earlier === undefined) return;
  const owner = compiler.conversations.get(earlier);
  if (fork !== undefined && fork !== earlier) compiler.error(path, 'cannot stand beside continue. Keep one.');
  else if (!owner)
    compiler.error(path, `names "${earlier}", which is not the id of this agent step or an earlier one.`);
  else if (owner !== name) compiler.error(path, `names a conversation with ${owner}, which ${name} cannot take up.`);
}

export const agent = builtInKind({
  name: 'agent',
  fields: { agent: z.union([text.transform(fromShortForm), settingsSchema]) },
  example: { agent: { name: 'claude', prompt: 'Fix {{target.id}}. Last time: {{iter.previous}}' } },
  describe(step) {
    const {
      name,
      file,
      prompt,
      schema,
      fork,
      continue: earlier,
    } = typeof step.agent === 'string' ? { file: step.agent } : step.agent;
    const [what, block] = prompt === undefined ? [`the prompt in ${shown(file)}`, ''] : quoted(prompt, 'text');
    const conversation =
      ifGiven(earlier, `, continuing the conversation of ${shown(earlier)}`) +
      ifGiven(fork, `, in a fork of the conversation of ${shown(fork)}`);
    const reply = ifGiven(schema, ' Its reply must match a schema.');
    return [`Give ${name === undefined ? 'an agent' : shown(name)} ${what}${conversation}.${reply}`, block];
  },
  compile({ agent: inline }, compiler) {
    const fromFile = inline.file === undefined ? undefined : readPromptFile(inline.file, compiler);
    const given = { ...fromFile, ...inline };
    const wasUnreadable = fromFile !== undefined && Object.keys(fromFile).length === 0;
    const cli = wasUnreadable ? undefined : compiler.agent(['agent'], given.name, given.program);
    if (!given.prompt && !wasUnreadable)
      compiler.error(['agent'], 'has no prompt.\nWrite {name: claude, prompt: TEXT}, or give a Markdown file as file.');
    const prompt = compiler.template(['agent', inline.prompt ? 'prompt' : 'file'], given.prompt ?? '');
    const settings = { ...given, name: given.name ?? '' };
    const problem =
      cli &&
      (agentProblem(settings) ?? budgetProblem(settings, compiler.budgetUsd, cli.supports.budget_usd !== 'none'));
    if (problem) compiler.error(['agent'], problem);
    if (compiler.id) compiler.conversations.set(compiler.id, settings.name);
    validateEarlierStep(given, compiler);
    const { schema } = given;
    if (schema) compiler.later(['agent', inline.schema ? 'schema' : 'file'], () => replyValidator(schema));
    const warning = cli && turnsWarning(cli, settings);
    if (warning) compiler.warn(['agent'], warning);

    return async (context) => {
      const { attempt, files, loop } = context.stage;
      if (!cli) throw new Error(`The agent ${settings.name} was not loaded.`);
      // If that step has not run, as on a first try that continues itself, the conversation is a fresh one.
      const conversation = context.scope.conversations.get(given.continue ?? given.fork ?? '');
      const reply = await askAgent(cli, {
        ...attempt,
        settings: locateProgram(settings, loop.root),
        prompt: prompt(context),
        access: given.access ?? 'write',
        context: context.commandContext(),
        folder: files.folder,
        ...permittedCommands(loop),
        signal: context.signal,
        replySchema: schema,
        isReplyData: true,
        after: conversation ? { conversation, fork: given.fork !== undefined } : undefined,
      });
      const { outcome, symptom = 'the agent failed', reason } = reply.result;
      if (outcome !== 'finished' && outcome !== 'failed') throw new EndAttempt(reply.result);
      if (outcome === 'finished' && reason) context.stage.notes.add(reason);
      const result =
        outcome === 'failed' ? failure(symptom, reason, reply.text) : success(schema ? reply.data : reply.text);
      return { ...result, conversation: reply.conversation };
    };
  },
});
