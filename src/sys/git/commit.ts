import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { indent, printable } from '../text/phrases.ts';
import { type Git, GitError } from './git.ts';
import type { Repository } from './repository.ts';

/** A signer that waits for a passphrase would otherwise hold the run for ever. */
const SIGNING_MS = 20_000;

const FALLBACK_IDENTITY = ['-c', 'user.name=create-loop', '-c', 'user.email=create-loop@localhost'];

/** Makes commits as the user would. */
export class Committer {
  readonly #identity: string[];
  readonly #signs: boolean;
  /** The signer runs here, because its key or its program may be named by a relative path. */
  readonly #top: string;

  private constructor(identity: string[], signs: boolean, top: string) {
    this.#identity = identity;
    this.#signs = signs;
    this.#top = top;
  }

  /** Makes one commit that is thrown away, so that a failing signer is found before any work is done. */
  static async open(project: Git, { top, commonFolder }: Repository): Promise<Committer> {
    const [hasIdentity, signing] = await Promise.all([
      project.succeeds('var', 'GIT_COMMITTER_IDENT'),
      project.try('config', '--type=bool', 'commit.gpgSign'),
    ]);
    const committer = new Committer(hasIdentity ? [] : FALLBACK_IDENTITY, signing.stdout === 'true', top);
    const env = {
      GIT_OBJECT_DIRECTORY: project.runner.temp.newFolder('objects-'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonFolder, 'objects')),
    };
    try {
      await committer.commit(project.with({ env }), 'HEAD^{tree}', 'HEAD', 'A trial');
      return committer;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const fix = committer.#signs
        ? 'Unlock or mend the signer, or turn signing off: git config commit.gpgSign false'
        : 'Check that "git commit" works in the project.';
      throw new UsageError(
        `Changes land as commits, and git cannot ${committer.#signs ? 'sign' : 'make'} one:\n${indent(printable(error.message))}\n${fix}`,
      );
    }
  }

  /** For commits of which none will land. */
  static unsigned({ top }: Repository): Committer {
    return new Committer(FALLBACK_IDENTITY, false, top);
  }

  /** A commit that is meant to land. */
  commit(git: Git, tree: string, parent: string | string[], message: string): Promise<string> {
    const args = [tree, ...[parent].flat().flatMap((each) => ['-p', each])];
    return this.#signs
      ? this.#make(git.with({ cwd: this.#top, timeoutMs: SIGNING_MS }), message, ...args, '-S')
      : this.#make(git, message, ...args);
  }

  /** One that only create-loop will see, and so is not signed. */
  draft(git: Git, tree: string, parent: string, message: string): Promise<string> {
    return this.#make(git, message, tree, '-p', parent);
  }

  #make(git: Git, message: string, ...args: string[]): Promise<string> {
    return git.with({ input: `${message}\n` }).run(...this.#identity, 'commit-tree', ...args);
  }
}
