import { existsSync } from 'node:fs';
import { type LoopError, OutageError, UsageError } from '../../sys/errors.ts';
import type { Git } from '../../sys/git/git.ts';
import { branchName, revisionOf } from '../../sys/git/refs.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { indent, printable } from '../../sys/text/phrases.ts';
import { ForgeRefusal } from '../forges/forge.ts';
import type { Upstream } from './upstream.ts';

/** Git's side of a loop's pull requests. Its refs are under `refs/loop/`, so none of the user's is touched. */
export class Remote {
  readonly #git: Git;
  readonly #upstream: Upstream;
  readonly #prefix: string;
  readonly #refs: string;
  readonly #lfsStorage?: string;

  constructor(git: Git, upstream: Upstream, names: { slug: string; prefix: string; lfsStorage?: string }) {
    this.#git = git;
    this.#upstream = upstream;
    this.#prefix = names.prefix;
    this.#refs = `refs/loop/${names.slug}`;
    this.#lfsStorage = names.lfsStorage;
  }

  branchOf(name: string): string {
    return `${this.#prefix}/${name}`;
  }

  /** Holds a group's verified commits until they have been pushed. */
  unsentRef(name: string): string {
    return `${this.#refs}/unsent/${name}`;
  }

  /** Git cannot have `loop/lint/all-1` beside a `loop/lint`, which `to: branch` may have left. */
  async requireFreePrefix(signal: AbortSignal): Promise<void> {
    const { remote } = this.#upstream;
    const above = this.#prefix.split('/').map((_, at, parts) => `refs/heads/${parts.slice(0, at + 1).join('/')}`);
    const { stdout } = await this.#git.with({ signal }).try('ls-remote', '--heads', remote, ...above);
    const clash = above.find((ref) => stdout.split(/\s/).includes(ref));
    if (clash)
      throw new UsageError(
        `${remote} has a branch ${branchName(clash)}, so git cannot make any under ${this.#prefix}/.\n  Delete it there, or give another prefix in runtime.land.branch.`,
      );
  }

  /** Fetches the base and the loop's branches, and returns the base. */
  async fetch(base: string, signal: AbortSignal): Promise<Revision> {
    const refspecs = [`+refs/heads/${base}:${this.#refs}/base`, `+refs/heads/${this.#prefix}/*:${this.#refs}/pushed/*`];
    await this.#fetch(base, refspecs, signal);
    return (await revisionOf(this.#git.with({ signal }), `${this.#refs}/base`)) as Revision;
  }

  /** The last commit of each of these pull requests. A forge keeps it, even after a squash and with the branch deleted. */
  async fetchPulls(numbers: number[], signal: AbortSignal): Promise<Map<string, Revision>> {
    const refspecs = numbers.map((number) => `+refs/pull/${number}/head:${this.#refs}/pulls/${number}`);
    if (refspecs.length > 0) await this.#fetch('its pull requests', refspecs, signal);
    const heads = await this.heads('pulls', signal);
    const input = [...heads.keys()].map((number) => `delete ${this.#refs}/pulls/${number}\n`).join('');
    await this.#git.with({ input }).run('update-ref', '--stdin');
    return heads;
  }

  /** By name: the loop's branches as they were last fetched, or its commits that wait to be pushed. */
  async heads(kind: 'pushed' | 'unsent' | 'pulls', signal: AbortSignal): Promise<Map<string, Revision>> {
    const format = '--format=%(refname:lstrip=4) %(objectname) %(tree)';
    const lines = await this.#git.with({ signal }).run('for-each-ref', format, `${this.#refs}/${kind}`);
    return new Map(
      [...lines.matchAll(/^(\S+) (\w+) (\w+)$/gm)].map(([, name = '', commit = '', tree = '']) => [
        name,
        { commit, tree },
      ]),
    );
  }

  async keepUnsent(name: string, commit: string): Promise<void> {
    await this.#git.run('update-ref', this.unsentRef(name), commit);
  }

  async dropUnsent(name: string): Promise<void> {
    await this.#git.run('update-ref', '-d', this.unsentRef(name));
  }

  /** Sets a branch to `commit`, or deletes it without one. False if it is no longer at `expected`, as after a person's push. */
  async push(
    name: string,
    expected: string | undefined,
    commit: string | undefined,
    signal: AbortSignal,
  ): Promise<boolean> {
    const git = this.#git.with({ signal });
    const { remote } = this.#upstream;
    const ref = `refs/heads/${this.branchOf(name)}`;
    // No hook runs, and it is a hook that uploads large files.
    if (commit && this.#lfsStorage && existsSync(`${this.#lfsStorage}/objects`)) {
      const { failure } = await git.try('lfs', 'push', remote, commit);
      if (failure) throw this.#problem('upload its large files', failure);
    }
    const flags = [
      '--quiet',
      '--no-follow-tags',
      '--recurse-submodules=no',
      `--force-with-lease=${ref}:${expected ?? ''}`,
    ];
    const { failure } = await git
      .with({ env: { LC_ALL: 'C' } })
      .try('push', ...flags, remote, `${commit ?? ''}:${ref}`);
    if (failure && !failure.includes('stale info')) throw this.#problem(`push ${this.branchOf(name)}`, failure);
    return !failure;
  }

  async #fetch(what: string, refspecs: string[], signal: AbortSignal): Promise<void> {
    const flags = ['--quiet', '--prune', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
    const { failure } = await this.#git.with({ signal }).try('fetch', ...flags, this.#upstream.remote, ...refspecs);
    if (failure) throw this.#problem(`fetch ${what}`, failure);
  }

  #problem(what: string, failure: string): LoopError {
    const message = `Git cannot ${what}:\n${indent(printable(failure))}`;
    const isLasting =
      /remote rejected|denied|archived|read.only|\b40[134]\b|authentication|could not read Username|couldn't find remote ref/i.test(
        failure,
      );
    return isLasting
      ? new ForgeRefusal(`${message}\nCheck the access to ${this.#upstream.remote}.`)
      : new OutageError(message);
  }
}
