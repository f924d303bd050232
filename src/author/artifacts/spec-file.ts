import { Document, Scalar, visit } from 'yaml';
import { runtimeSchema } from '../../spec/runtime.ts';
import { type Answers, FIELD_NAMES, specSchema } from '../../spec/schema.ts';
import { isObject, type JsonObject } from '../../sys/text/json.ts';

const HEADER = ' The doc and the driver are made from this file. After editing it, run `create-loop render`.';

/** Characters that YAML 1.1 reads as line breaks or rejects, and that the YAML writer would not escape. */
const UNSAFE_CHARACTERS = /[\x7f-\x9f\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;

function inOrderOf(keys: string[], given: JsonObject): JsonObject {
  return Object.fromEntries(keys.flatMap((key) => (key in given ? [[key, given[key]]] : [])));
}

/** The keys of a discovery command, a criterion, a blocker and an evidence source. */
const ITEM_KEYS = [
  'say',
  'by',
  'run',
  'select',
  'format',
  'report',
  'ok_exit_codes',
  'reason',
  'when',
  'name',
  'command',
];

function withItemsInOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withItemsInOrder);
  return isObject(value) ? { ...inOrderOf(ITEM_KEYS, value), ...value } : value;
}

function needsEscapes(text: string): boolean {
  if (text.search(UNSAFE_CHARACTERS) >= 0) return true;
  // A block scalar can lose white space at its edges. A plain scalar cannot hold a tab or these two YAML 1.1 keywords.
  return text.includes('\n') ? /^\s|\n[ \t]+\n*$/.test(text) : /\t|^(?:=|<<)$/.test(text);
}

/** The `.loop.yaml`: answers as they were typed, in field order, read alike by YAML 1.1 and 1.2. */
export function renderSpecFile(answers: Answers): string {
  // `$schema` is relative to the file that it was written in.
  const { $schema: _, ...fields } = inOrderOf(Object.keys(specSchema.shape), answers);
  for (const name of FIELD_NAMES) if (name in fields) fields[name] = withItemsInOrder(fields[name]);
  if (isObject(fields.runtime)) fields.runtime = inOrderOf(Object.keys(runtimeSchema.shape), fields.runtime);

  const document = new Document(fields, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  document.commentBefore = HEADER;
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'string' && needsEscapes(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(UNSAFE_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
