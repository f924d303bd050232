import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { publish } from '../files/publish.ts';
import { namesIn } from '../files/read.ts';
import type { Setting } from './config.ts';
import { lessCredentials, readSettings, settingsForClone } from './config.ts';
import type { Git } from './git.ts';
import { type ChangeStore, writeGitFolder } from './git-folder.ts';
import type { Repository } from './repository.ts';

/** Git's own entries in a git folder. What else is there belongs to a tool, such as git-crypt's keys. */
const GIT_ENTRIES =
  /^([A-Z_]+|objects|refs|reftable|packed-refs|logs|modules|worktrees|lfs|annex|hooks|info|branches|description|shallow|rr-cache|sequencer|rebase-.*|create-loop.*|(config|index|sharedindex|gc|fsmonitor).*)$/;

export interface Ref {
  name: string;
  id: string;
  /** For a symbolic ref: the name that it stands for. */
  target?: string;
}

export async function readRefs(git: Git): Promise<Ref[]> {
  const kinds = ['heads', 'tags', 'remotes', 'notes', 'replace'].map((kind) => `refs/${kind}`);
  const lines = await git.run('for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...kinds);
  return lines.split('\n').flatMap((line) => {
    const [id = '', name, target] = line.split(' ');
    return name ? { id, name, target: target || undefined } : [];
  });
}

function copyLocalFiles({ commonFolder, gitFolder }: Repository, folder: string, settings: Setting[]): void {
  const hasOwnFilter = settings.some(({ key }) => /^filter\.(?!lfs\.)/.test(key));
  const toolEntries = hasOwnFilter ? namesIn(commonFolder).filter((name) => !GIT_ENTRIES.test(name)) : [];
  const hooks = namesIn(join(commonFolder, 'hooks')).flatMap((name) =>
    name.endsWith('.sample') ? [] : `hooks/${name}`,
  );
  const copy = (from: string, name: string): void => {
    if (existsSync(join(from, name)))
      cpSync(join(from, name), join(folder, name), { recursive: true, dereference: true });
  };
  for (const name of ['hooks', 'info']) mkdirSync(join(folder, name), { recursive: true });
  for (const name of ['info/exclude', 'info/attributes', ...hooks, ...toolEntries]) copy(commonFolder, name);
  copy(gitFolder, 'info/sparse-checkout');
}

interface TemplateOptions {
  /** Keeps the project's credentials out of the clones. */
  withoutCredentials?: boolean;
}

/**
 * The git folder that each private clone starts as a copy of. No worker gets the original, so create-loop's own
 * git calls go through it, and nothing that a worker does to its `.git` can change what they see.
 */
export class CloneTemplate {
  readonly repository: Repository;
  readonly folder: string;
  /** Runs in the project. */
  readonly project: Git;
  /** Runs with the project's settings, and writes its objects to the store. */
  readonly git: Git;
  readonly isSparse: boolean;
  /** Where the project keeps its files in LFS. */
  readonly lfsStorage: string;
  refs: Ref[] = [];
  /** How often the folder has had to be made anew. */
  remakes = 0;
  readonly #write: () => void;

  private constructor(
    project: Git,
    repository: Repository,
    folder: string,
    store: ChangeStore,
    settings: Setting[],
    everywhere: Setting[],
    { withoutCredentials }: TemplateOptions,
  ) {
    const last = (wanted: string): Setting | undefined => settings.findLast(({ key }) => key === wanted);
    this.repository = repository;
    this.folder = folder;
    this.project = project;
    this.#write = () => {
      // The reflog tells a worker's own commits from those that it checked out or merged.
      const own = [
        { key: 'core.logallrefupdates', value: 'true' },
        ...settingsForClone(settings, everywhere, repository),
      ];
      writeGitFolder(
        folder,
        repository,
        [repository.commonFolder, store.folder],
        withoutCredentials ? lessCredentials(own) : own,
      );
      copyLocalFiles(repository, folder, settings);
    };
    this.#write();
    this.isSparse = /^(true|yes|on|1)$/i.test(last('core.sparsecheckout')?.value ?? '');
    this.lfsStorage = resolve(repository.commonFolder, last('lfs.storage')?.value ?? 'lfs');
    this.git = project.with({
      cwd: folder,
      env: { GIT_DIR: folder, GIT_OBJECT_DIRECTORY: join(store.folder, 'objects') },
      // LFS keeps files by their content, so the project's storage is only ever added to.
      settings: ['core.ignoreStat=false', 'core.splitIndex=false', `lfs.storage=${this.lfsStorage}`],
    });
  }

  static async create(
    git: Git,
    repository: Repository,
    folder: string,
    store: ChangeStore,
    options: TemplateOptions = {},
  ): Promise<CloneTemplate> {
    const project = git.with({ cwd: repository.top });
    // An empty repository shows which settings every repository gets.
    writeGitFolder(folder, repository, [], []);
    const [settings, everywhere] = await Promise.all([
      readSettings(project),
      readSettings(git.with({ cwd: folder, env: { GIT_DIR: folder } })),
    ]);
    const template = new CloneTemplate(project, repository, folder, store, settings, everywhere, options);
    await template.readRefs();
    return template;
  }

  /** False once something has emptied the temporary folder. */
  exists(): boolean {
    return existsSync(join(this.folder, 'config'));
  }

  /** Catches up with the project's branches and tags, and makes the folder anew if it has gone. */
  async readRefs(): Promise<void> {
    this.refs = await readRefs(this.project);
    if (!this.exists()) {
      this.remakes++;
      this.#write();
    }
    this.writeRefs(this.folder);
  }

  writeRefs(gitFolder: string, refs = this.refs): void {
    publish(
      join(gitFolder, 'packed-refs'),
      refs.map(({ id, name, target }) => (target ? '' : `${id} ${name}\n`)).join(''),
    );
    for (const { name, target } of refs) if (target) publish(join(gitFolder, name), `ref: ${target}\n`);
  }
}
