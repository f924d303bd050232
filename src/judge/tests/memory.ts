import { join } from 'node:path';
import { nameOf } from '../../measure/tests/describe.ts';
import { idOfTest, type TestId, type TestResult } from '../../measure/tests/results.ts';
import { publish } from '../../sys/files/publish.ts';
import { readJsonFile, textOf } from '../../sys/files/read.ts';
import { hashOf } from '../../sys/text/hash.ts';
import { toJson } from '../../sys/text/json.ts';

const VERSION = 1;
const WEEK_MS = 7 * 24 * 60 * 60_000;

interface Flake extends Pick<TestResult, 'file' | 'name'> {
  since: number;
  /** Of its file, as the project then had it. */
  hash: string;
}

/** A tree on which no test failed. */
export interface Passes {
  /** Stands for the tree, the commands and how a checkout is prepared. */
  key: string;
  durationMs: number;
  tests: TestResult[];
}

/** What is known of the tests from run to run. All of it can be found out again, so a file that cannot be read is passed over. */
export class TestMemory {
  passes?: Passes;
  readonly #root: string;
  readonly #warn: (text: string) => void;
  readonly #path?: string;
  readonly #flakes = new Map<TestId, Flake>();
  readonly #reported = new Set<TestId>();
  /** For each test that discovery lists: how many runs in a row it has failed. */
  #failures = new Map<TestId, number>();

  /** Without a `folder`, nothing outlasts the process. */
  constructor(root: string, warn: (text: string) => void, folder?: string) {
    this.#root = root;
    this.#warn = warn;
    this.#path = folder && join(folder, 'tests.json');
    const saved =
      this.#path === undefined
        ? undefined
        : readJsonFile<{ version: number; passes?: Passes; flakes: Flake[] }>(this.#path);
    if (saved?.version !== VERSION) return;
    this.passes = saved.passes;
    for (const flake of saved.flakes) this.#flakes.set(idOfTest(flake), flake);
  }

  /** Whether the base has shown it to be flaky, within a week and since its file last changed. The run says so once. */
  isFlaky(test: Pick<TestResult, 'file' | 'name'>): boolean {
    const id = idOfTest(test);
    const flake = this.#flakes.get(id);
    if (!flake) return false;
    if (Date.now() - flake.since > WEEK_MS || flake.hash !== this.#hashOf(flake.file)) return !this.#flakes.delete(id);
    if (!this.#reported.has(id)) this.#warn(flakyNotice(flake));
    this.#reported.add(id);
    return true;
  }

  noteFlaky(tests: TestResult[]): void {
    for (const { file, name, isWhole } of tests) {
      if (isWhole) {
        this.#warn(`A test is flaky: on the same files, this both failed and passed: ${nameOf({ name })}`);
        continue;
      }
      this.#flakes.set(idOfTest({ file, name }), { file, name, since: Date.now(), hash: this.#hashOf(file) });
      this.isFlaky({ file, name });
    }
    if (tests.length > 0) this.#save();
  }

  noteListed(failing: TestResult[]): void {
    this.#failures = new Map(failing.map((test) => [idOfTest(test), this.timesFailed(test) + 1]));
  }

  /** For tests that have failed often enough to be taken as steady. */
  noteSteady(failing: TestResult[]): void {
    for (const test of failing) this.#failures.set(idOfTest(test), Number.POSITIVE_INFINITY);
  }

  timesFailed(test: TestResult): number {
    return this.#failures.get(idOfTest(test)) ?? 0;
  }

  notePasses(passes: Passes): void {
    if (this.passes?.key === passes.key) return;
    this.passes = passes;
    this.#save();
  }

  #hashOf(file?: string): string {
    return file ? hashOf(textOf(this.#root, file)) : '';
  }

  #save(): void {
    if (this.#path)
      publish(this.#path, toJson({ version: VERSION, passes: this.passes, flakes: [...this.#flakes.values()] }));
  }
}

export const flakyNotice = (test: Pick<TestResult, 'file' | 'name'>): string =>
  `A test is flaky: ${nameOf(test)} both passes and fails with no change. It is set aside until its file changes, or for a week.`;
