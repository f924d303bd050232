import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { namesIn, textOf } from '../../sys/files/read.ts';
import { reportOf, type TestResult } from '../tests/results.ts';
import type { Format } from './format.ts';
import { readJsonLines } from './json.ts';

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  /** The package that a compiler's message is about, and the one whose build kept this package from running. */
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});

const STATUSES: Record<string, TestResult['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const PROGRESS = /^=== (?:RUN|PAUSE|CONT|NAME) /;

/** Finds the file that declares a test, which Go does not tell. */
function testFiles(root: string): (importPath: string, test: string) => string | undefined {
  const modules = globSync('**/go.mod', { cwd: root, deep: 4, ignore: ['**/{node_modules,vendor,testdata}/**'] })
    .map((file) => ({
      folder: posix.dirname(file),
      path: /^module\s+"?([^\s"]+)/m.exec(textOf(root, file))?.[1] ?? '',
    }))
    .sort((a, b) => b.path.length - a.path.length);
  const declaredIn = (importPath: string): [string, string][] => {
    const module = modules.find(({ path }) => `${importPath}/`.startsWith(`${path}/`));
    if (!module) return [];
    const folder = posix.join(module.folder, importPath.slice(module.path.length));
    return namesIn(join(root, folder))
      .filter((name) => name.endsWith('_test.go'))
      .map((name) => posix.join(folder, name))
      .flatMap((file) =>
        [...textOf(root, file).matchAll(/^func (\S+?)\(/gm)].map(([, test = '']): [string, string] => [test, file]),
      );
  };
  const packages = new Map<string, Map<string, string>>();
  return (importPath, test) => {
    if (!packages.has(importPath)) packages.set(importPath, new Map(declaredIn(importPath)));
    return packages.get(importPath)?.get(test.replace(/\/.*/, ''));
  };
}

/** `go test -json`. A test is named after its package. */
export const goTest: Format = {
  read(text, root) {
    const fileOf = testFiles(root);
    const cases: TestResult[] = [];
    const printed = new Map<string, string>();
    const running = new Map<string, Set<string>>();
    const failing = new Set<string>();
    const nameOf = (pkg: string, test?: string): string => (test ? `${pkg} > ${test}` : pkg);
    const end = (pkg: string, test: string, status: TestResult['status']): void => {
      const name = nameOf(pkg, test);
      cases.push({ name, file: fileOf(pkg, test), status, message: printed.get(name) });
      printed.delete(name);
      running.get(pkg)?.delete(test);
      if (status === 'failed') failing.add(pkg);
    };
    for (const event of readJsonLines(text, eventSchema, "the events of Go's tests", 'Run go test with -json.')) {
      const { Action: action, Package: pkg = event.ImportPath ?? '', Test: test, Output: output } = event;
      const name = nameOf(pkg, test);
      const status = STATUSES[action];
      if (output && !PROGRESS.test(output)) printed.set(name, (printed.get(name) ?? '') + output);
      if (test && action === 'run') running.set(pkg, (running.get(pkg) ?? new Set<string>()).add(test));
      if (test && status) end(pkg, test, status);
      if (test || status !== 'failed') continue;
      // A time-out or an exit leaves tests without an end.
      for (const unfinished of running.get(pkg) ?? []) end(pkg, unfinished, status);
      const message = printed.get(event.FailedBuild ?? pkg);
      if (!failing.has(pkg)) cases.push({ name, status, message, failsToLoad: true });
    }
    return reportOf(cases);
  },
};
