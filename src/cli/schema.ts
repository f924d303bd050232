import { jsonSchemas } from '../report/schemas/json-schemas.ts';
import { EXIT, UsageError } from '../sys/errors.ts';
import { didYouMean } from '../sys/text/phrases.ts';
import { printJson } from './output.ts';

export default function schema(name: string): number {
  const schemas = jsonSchemas();
  const names = [...schemas.keys()];
  if (!schemas.has(name)) {
    throw new UsageError(
      `There is no schema "${name}".${didYouMean(name, names)} The schemas are ${names.join(', ')}.`,
    );
  }
  printJson(schemas.get(name));
  return EXIT.done;
}
