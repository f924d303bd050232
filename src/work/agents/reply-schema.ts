import { messageOf, UsageError } from '../../sys/errors.ts';
import { type JsonObject, toJson } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { AgentReply } from './conversation.ts';

export function schemaInstruction(schema: JsonObject): string {
  return `\n\nYour last message must be one JSON value, with nothing around it, that matches this JSON Schema:\n${toJson(schema)}\n`;
}

/** Models often put JSON in a code block, even when asked not to. */
function jsonIn(text: string): unknown {
  const block = [...text.matchAll(/^```(?:json)?\r?\n(.*?)^```/gims)].at(-1)?.[1];
  return JSON.parse(block ?? text);
}

function invalid({ text, conversation }: AgentReply, why: string): AgentReply {
  const reason = `The reply does not match its schema: ${oneLine(why, 1000)}`;
  return { text, conversation, result: { outcome: 'failed', symptom: 'invalid reply', reason } };
}

/** Makes a function that gives a reply its parsed `data`, or fails it. A faulty schema throws before anything is spent. */
export async function replyValidator({
  $schema: _,
  ...schema
}: JsonObject): Promise<(reply: AgentReply) => AgentReply> {
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  const ajv = new Ajv2020({ strict: false, allErrors: true, validateFormats: false });
  if (!ajv.validateSchema(schema)) {
    throw new UsageError(
      `The reply schema is not valid JSON Schema: ${ajv.errorsText(ajv.errors, { dataVar: 'schema' })}`,
    );
  }
  const validate = ajv.compile(schema);
  return (reply) => {
    try {
      const data = reply.data ?? jsonIn(reply.text);
      return validate(data)
        ? { ...reply, data }
        : invalid(reply, ajv.errorsText(validate.errors, { dataVar: 'reply' }));
    } catch (error) {
      return invalid(reply, messageOf(error));
    }
  };
}
