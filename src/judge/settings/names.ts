import picomatch from 'picomatch';
import { isSourceFile } from '../guards/file-kinds.ts';

const JS = '{js,cjs,mjs,jsx,ts,cts,mts,tsx}';

/** Matches these names at any depth, in any letter case. */
function named(globs: string): (path: string) => boolean {
  const patterns = globs
    .trim()
    .split(/\s+/)
    .map((glob) => `**/${glob}`);
  let matches: picomatch.Matcher | undefined;
  return (path) => {
    matches ??= picomatch(patterns, { dot: true, flags: 'is' });
    return matches(path);
  };
}

export const isConfigurationCode = named(`
  *.{config,conf,workspace}.${JS} *.{config,conf}.*.${JS} .*rc.${JS} .pnpmfile.cjs
  *.setup.${JS} {jest,vitest,mocha,test,tests}-setup.${JS} setup{Tests,Jest,-tests,-jest}.${JS} global{,-}{setup,teardown}.${JS}
  {test,tests,spec,__tests__}/{setup,teardown}.${JS} {gulp,grunt,danger}file.${JS}
  {conftest,noxfile,sitecustomize,usercustomize,hatch_build}.py {doc,docs}/{,source/}conf.py
  build.{rs,zig} magefile.go {spec,rails,test}_helper.rb`);

/** What a file is, as that would follow its name. The first that matches counts. */
const KINDS: [kind: string, matches: (path: string) => boolean][] = [
  ['configuration', isConfigurationCode],
  [
    'a manifest, a lock file or a build file',
    named(`
      *.{lock,lockb,lockfile,gradle,gradle.kts,sbt,cmake,mk,bzl,bazel,ninja,nix,gemspec,podspec,cabal,pth}
      *.{csproj,fsproj,vbproj,sln,props,targets} go.{mod,sum,work,work.sum} *{requirements,constraints}*.{txt,in}
      requirements/*.{txt,in} {gnu,}makefile{,.am,.in} {just,docker,container,gem,rake,pip,pod,earth,jenkins}file
      dockerfile.{dev,test,ci,prod} *.dockerfile cmakelists.txt meson.build configure.ac setup.py manifest.in py.typed
      rust-toolchain mix.exs package.swift {gradlew,mvnw} codeowners {shellcheck,pylint}rc mocha.opts`),
  ],
  [
    'structured data',
    named('*.{json,jsonc,json5,yaml,yml,toml,ini,cfg,conf,properties,xml,plist,neon} *.{xml,neon}.dist'),
  ],
  ['a dotfile', (path) => /(^|\/)\./.test(path)],
];

const TEST_DATA =
  /(^|\/)(_*(fixtures?|(image_)?snapshots|mocks)_*|test[-_]?data|goldens?)\/|\.(snap|golden|ambr|expected)$/i;

/** What lies among the tests and is not one is what they read, whatever its folder is called. */
const isReadByTests = (path: string): boolean =>
  /(^|\/)(tests?|__tests__)\/(.*\/)?(?!readme)[^/]+\.\w+$/i.test(path) &&
  (!isSourceFile(path) || /\.(sql|css)$/i.test(path));

export const isFixture = (path: string): boolean => TEST_DATA.test(path) || isReadByTests(path);

/** The kind of setting that a file is by its name alone, if any. */
export function kindByName(path: string, isNew: boolean): string | undefined {
  const kind = KINDS.find(([, matches]) => matches(path))?.[0];
  return kind ?? (!isNew && isFixture(path) ? 'a fixture or a snapshot' : undefined);
}
