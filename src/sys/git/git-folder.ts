import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publish } from '../files/publish.ts';
import { removeTree } from '../files/remove.ts';
import type { Setting } from './config.ts';
import { formatSettings } from './config.ts';
import type { Repository } from './repository.ts';

/** Writes the least that git takes for a repository, with objects borrowed from the repositories in `lenders`. */
export function writeGitFolder(
  folder: string,
  { objectFormat, commonFolder }: Repository,
  lenders: string[],
  settings: Setting[],
): void {
  const format =
    objectFormat === 'sha1'
      ? []
      : [
          { key: 'core.repositoryformatversion', value: '1' },
          { key: 'extensions.objectformat', value: objectFormat },
        ];
  for (const name of ['objects/info', 'refs/heads', 'refs/tags']) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/main\n');
  writeFileSync(
    join(folder, 'config'),
    formatSettings([{ key: 'core.repositoryformatversion', value: '0' }, ...format, ...settings]),
  );
  writeFileSync(join(folder, 'objects/info/alternates'), lenders.map((lender) => `${lender}/objects\n`).join(''));
  if (existsSync(join(commonFolder, 'shallow'))) copyFileSync(join(commonFolder, 'shallow'), join(folder, 'shallow'));
}

/** A bare repository for the commits that create-loop makes, so that none enters the project before it lands. */
export class ChangeStore {
  readonly folder: string;
  readonly #repository: Repository;

  constructor(folder: string, repository: Repository) {
    this.folder = folder;
    this.#repository = repository;
    this.#create();
  }

  /** Makes it anew if something such as `git clean` has deleted it. */
  restore(): void {
    if (!existsSync(join(this.folder, 'objects/info/alternates'))) this.#create();
  }

  keep(name: string, commit: string): void {
    publish(join(this.folder, 'refs', name), `${commit}\n`);
  }

  remove(): void {
    removeTree(this.folder);
  }

  #create(): void {
    writeGitFolder(
      this.folder,
      this.#repository,
      [this.#repository.commonFolder],
      [{ key: 'core.bare', value: 'true' }],
    );
  }
}
