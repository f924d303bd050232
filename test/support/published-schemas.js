import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { REPOSITORY } from './project.js';

const ajv = new Ajv({ strict: false, validateFormats: false });

export const published = (name) => JSON.parse(readFileSync(join(REPOSITORY, 'schemas', `${name}.schema.json`), 'utf8'));

export const accepts = (name, value) =>
  (ajv.getSchema(name) ?? ajv.addSchema(published(name), name).getSchema(name))(value);
