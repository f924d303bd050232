import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { publish } from '../files/publish.ts';
import type { Git } from './git.ts';
import { ChangeStore } from './git-folder.ts';
import { openRepository } from './repository.ts';
import type { Ref } from './template.ts';
import { CloneTemplate } from './template.ts';

export const SUBMODULE_MODE = '160000';

/** A private clone: it borrows the project's objects, and has its own index, stash, refs and config. */
export class Clone {
  readonly top: string;
  readonly gitFolder: string;
  /** create-loop's own index of the files, which the clone's users never see. */
  readonly index: string;
  readonly template: CloneTemplate;
  /** Relative to the top. */
  submodules: string[] = [];
  /** The commit that it was last given. */
  commit = '';
  /** The refs that it was given with that commit. */
  refs: Ref[] = [];
  readonly #git: Git;

  /** `privateFolder` is where it keeps what its users must not touch. */
  constructor(template: CloneTemplate, top: string, privateFolder: string) {
    this.template = template;
    this.top = top;
    this.gitFolder = join(top, '.git');
    this.index = join(privateFolder, 'index');
    this.#git = template.git.with({ cwd: top, env: { GIT_WORK_TREE: top, GIT_INDEX_FILE: this.index } });
    for (const folder of [top, privateFolder]) mkdirSync(folder, { recursive: true });
  }

  /** Runs on the clone's files, with create-loop's index and the template's settings. */
  git(signal: AbortSignal): Git {
    return this.#git.with({ signal });
  }

  /** The same with a copy of the index, which `use` may change. */
  async withSpareIndex<Result>(signal: AbortSignal, use: (git: Git) => Promise<Result>): Promise<Result> {
    const spare = `${this.index}-${randomUUID()}`;
    cpSync(this.index, spare, { preserveTimestamps: true });
    return use(this.git(signal).with({ env: { GIT_INDEX_FILE: spare } })).finally(() => rmSync(spare, { force: true }));
  }

  async create(commit: string, signal: AbortSignal): Promise<void> {
    if (!this.template.exists()) await this.template.readRefs();
    cpSync(this.template.folder, this.gitFolder, { recursive: true });
    await this.checkOut(commit, signal);
    for (const entry of await this.git(signal).names('ls-files', '-z', '--stage')) {
      const [, mode, id = '', path = ''] = /^(\d+) (\w+) \d\t(.*)$/s.exec(entry) ?? [];
      if (mode === SUBMODULE_MODE) await this.#addSubmodule(path, id, signal);
    }
  }

  /** Makes the tracked files those of `commit`, whatever has been done to them. */
  async checkOut(commit: string, signal: AbortSignal): Promise<void> {
    await this.git(signal).run('read-tree', '--reset', '-u', commit);
    this.template.writeRefs(this.gitFolder);
    publish(join(this.gitFolder, 'HEAD'), `${commit}\n`);
    // The index's time tells git which files may have changed since.
    cpSync(this.index, join(this.gitFolder, 'index'), { preserveTimestamps: true });
    this.commit = commit;
    this.refs = this.template.refs;
  }

  /** Puts its copy of a branch at the commit that it was given. */
  moveBranch(branch: string): void {
    if (!this.refs.some(({ name, id }) => name === branch && id !== this.commit)) return;
    this.refs = this.refs.map((ref) => (ref.name === branch ? { ...ref, id: this.commit } : ref));
    this.template.writeRefs(this.gitFolder, this.refs);
  }

  /** Makes the files those of `tree`, as uncommitted changes. */
  async putFiles(tree: string, signal: AbortSignal): Promise<void> {
    await this.withSpareIndex(signal, (git) => git.run('read-tree', '--reset', '-u', tree));
  }

  /** A submodule that the user has initialised gets a private clone too. */
  async #addSubmodule(path: string, commit: string, signal: AbortSignal): Promise<void> {
    this.submodules.push(path);
    const original = join(this.template.repository.top, path);
    if (!existsSync(join(original, '.git'))) return;
    const git = this.template.project.with({ cwd: original, signal });
    const repository = await openRepository(git, `The submodule ${path}`);
    const folder = mkdtempSync(`${this.index}-submodule-`);
    const store = new ChangeStore(join(folder, 'store'), repository);
    const template = await CloneTemplate.create(git, repository, join(folder, 'template'), store);
    await new Clone(template, join(this.top, path), folder).create(commit, signal);
  }
}
