import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { REPOSITORY } from './project.js';

const FILE = join(REPOSITORY, 'test/tools/node_modules/@octokit/openapi/generated/api.github.com.json');
const description = JSON.parse(readFileSync(FILE, 'utf8'));
const ajv = new Ajv({ strict: false, validateFormats: false });

/** GitHub's guides say that any request may get these, so its description does not list them for each. */
const ANYWHERE = [301, 304, 307];

const resolved = (node) =>
  node?.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], description)
    : node;

/** The schema with only what `value` has. A mock may leave a field out, but not make one up. */
function narrowedTo(value, node) {
  const { properties, items, required, nullable, oneOf, anyOf, allOf, example, ...schema } = resolved(node);
  if (value === null && nullable) return {};
  const choices = oneOf ?? anyOf ?? allOf;
  if (choices && !properties) return { anyOf: choices.map((choice) => narrowedTo(value, choice)) };
  if (items && Array.isArray(value) && value.length > 0)
    return { type: 'array', items: value.map((item) => narrowedTo(item, items)) };
  if (!properties) return schema;
  const known = Object.entries(value ?? {}).filter(([key]) => properties[key]);
  const narrowed = known.map(([key, inner]) => [key, narrowedTo(inner, properties[key])]);
  return { type: 'object', properties: Object.fromEntries(narrowed), additionalProperties: false };
}

function* problemsIn(what, value, { content } = {}) {
  const schema = content?.['application/json']?.schema;
  if (schema && !ajv.validate(narrowedTo(value, schema), value)) yield `${what}: ${JSON.stringify(ajv.errors)}`;
}

/** How a request to the mock, or its reply, departs from GitHub's published description of its API. */
export function* departuresOf({ method, url, input, status, body }) {
  const path = url.pathname.replace('/repositories/1', '/repos/acme/shop');
  const what = `${method} ${path}`;
  const templates = Object.keys(description.paths).filter((each) =>
    new RegExp(`^${each.replace(/\{.*?\}/g, '[^/]+')}$`).test(path),
  );
  const operation = templates.map((each) => description.paths[each][method.toLowerCase()]).find(Boolean);
  if (!operation) return yield `${what} is not described`;
  for (const [name, value] of url.searchParams) {
    const parameter = operation.parameters.map(resolved).find((each) => each.name === name);
    if (!parameter || parameter.schema.enum?.includes(value) === false) yield `${what} takes no ${name}=${value}`;
  }
  const lacking = operation.requestBody?.content['application/json'].schema.required?.filter((key) => !(key in input));
  if (lacking?.length) yield `${what} lacks ${lacking}`;
  yield* problemsIn(what, input, operation.requestBody);
  if (ANYWHERE.includes(status)) return;
  if (!operation.responses[status]) yield `${what} never answers ${status}`;
  yield* problemsIn(`The reply to ${what}`, body, resolved(operation.responses[status]));
}
