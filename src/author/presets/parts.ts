import { type JsonObject, valueAt } from '../../sys/text/json.ts';
import { hasFile } from '../project/files.ts';
import { settingsNamedBy } from '../project/own-commands.ts';
import { virtualenvOf } from '../project/python.ts';
import { suitesFor, suitesOf, testsAnswer } from '../project/suites.ts';
import { describeTool, type Language, type ToolName } from '../project/tools.ts';
import { overlay } from './overlay.ts';

/** What a preset takes from the project. Its file has the rest. */
export interface Parts {
  /** The tool that it is about. Its language says which tests guard a change, and they are run without it. */
  tool?: ToolName;
  /** Without such a tool: the languages of its targets. Left out, they may be in any. */
  languages?: (Language | undefined)[];
  discovery?: JsonObject[];
  /** The tool's own fixer, which gets all targets at once. */
  fixer?: string;
  verify?: string;
  allow?: string[];
  protect?: string[];
  cache?: string[];
  /** Other fields. */
  fields?: JsonObject;
}

/** The ignored files that a checkout needs for a language. */
function dependenciesOf(language: Language | undefined, root: string): string[] {
  const dependencies = {
    node: ['node_modules'],
    python: [virtualenvOf(root)],
    go: ['vendor', 'go.work{,.sum}'],
    rust: ['/target', 'Cargo.lock'],
  };
  return language ? dependencies[language] : [];
}

const listAt = (answers: JsonObject, path: string): unknown[] => [valueAt(answers, path) ?? []].flat();

const withoutEmpty = (runtime: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(runtime).filter(([, value]) => [value ?? []].flat().length > 0));

/**
 * A preset's answers for the project in `root`. Its tests become the local proxy, unless the file has decided on that. An
 * agent may run them either way.
 */
export function assemble(answers: JsonObject, parts: Parts, root: string): JsonObject {
  const { tool, discovery, fixer, verify, allow = [], cache = [], protect = [], fields } = parts;
  const languages = tool ? [describeTool(tool).language] : (parts.languages ?? []);
  const suites = suitesFor(suitesOf(root, tool && [tool]), languages);
  const used = [...languages, ...suites.map(({ language }) => language)];
  const hasCheckouts = (valueAt(answers, 'runtime.isolation') ?? 'none') !== 'none';
  return overlay(answers, {
    ...(discovery && { target_discovery_command: discovery.length === 1 ? discovery[0] : discovery }),
    local_proxy_command: answers.local_proxy_command ?? testsAnswer(suites),
    ...fields,
    runtime: withoutEmpty({
      allow: [...new Set([...listAt(answers, 'runtime.allow'), ...allow, ...suites.flatMap((suite) => suite.allow)])],
      workers: fixer && [{ worker: fixer, batch: 'all' }],
      verify,
      protect: [
        ...listAt(answers, 'runtime.protect'),
        ...protect,
        ...settingsNamedBy((discovery ?? []).map(({ run }) => String(run))),
      ],
      copy: hasCheckouts ? [...new Set(used.flatMap((each) => dependenciesOf(each, root)))] : [],
      cache: hasCheckouts
        ? [...cache, ...(used.includes('rust') && hasFile(root, /^Cargo\.toml$/) ? ['target'] : [])]
        : [],
    }),
  });
}
