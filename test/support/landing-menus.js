// What the property test of landing composes its cases from. All are bash.

const MOVE_AWAY = 'mv "$PWD" ~/source; cd ~';

/** Each is run in a repository with three commits and a branch `side`, and leaves the project in `$PROJECT`. */
export const SHAPES = {
  plain: {},
  'a loop in a subfolder': { root: 'app' },
  'SHA-256': { init: '--object-format=sha256' },
  'a detached HEAD': { script: 'git checkout -q --detach' },
  'packed refs and objects': { script: 'git gc -q' },
  'a remote': { script: 'git clone -q --bare . ~/remote; git remote add origin ~/remote; git fetch -q' },
  'a linked worktree': { script: `${MOVE_AWAY}; git -C source worktree add -qb linked "$PROJECT"` },
  'a shallow clone': { script: `${MOVE_AWAY}; git clone -q --depth 2 "file://$HOME/source" "$PROJECT"` },
  'a partial clone': {
    script: `git config uploadpack.allowFilter true; ${MOVE_AWAY}; git clone -q --filter=blob:none "file://$HOME/source" "$PROJECT"`,
  },
  'a sparse checkout': { script: 'git sparse-checkout set todo loops' },
  'a split index': { script: 'git config core.splitIndex true; git update-index --split-index' },
  'CRLF files': {
    script: `printf 'a\\r\\n' >dos.txt; git add .; echo '*.txt text eol=crlf' >.gitattributes; git add .gitattributes; git commit -qm dos; git add --renormalize .; git commit -qm text`,
  },
  'a submodule': {
    script: `git clone -q . ~/module; git -c protocol.file.allow=always submodule -q add ~/module module; git commit -qm module; git config submodule.recurse true`,
  },
};

/** How the ignored `node_modules` gets into a checkout. */
export const DEPENDENCIES = {
  'left to the default': {},
  copied: { copy: ['node_modules'] },
  linked: { setup: 'ln -s "$LOOP_PROJECT_ROOT/node_modules" node_modules' },
};

/** What a person has not committed. Each is run in the loop's root, and `files` hold the work. */
export const UNCOMMITTED = {
  'an edit': { script: 'echo edited >>notes', files: ['notes'] },
  'a staged edit': { script: 'echo staged >>plan; git add plan', files: ['plan'] },
  'a staged new file': { script: 'echo staged >draft; git add draft', files: ['draft'] },
  'a new file that is to be added': { script: 'echo intended >idea; git add -N idea', files: ['idea'] },
  'a rename': { script: 'git mv old renamed; echo more >>renamed', files: ['renamed'] },
  'a deletion': { script: 'rm unwanted', files: [] },
  "an edit to a target's file": { script: 'echo edited >>todo/a', files: ['todo/a'] },
};

/** `$ID` is the target. `check.sh` and `test.sh`, the gates, source the files named `checked-*` and `tested-*`. */
export const ACTIONS = {
  stash: 'echo "$ID" >>notes; git stash',
  'stash and pop': 'git stash; git stash pop',
  'clear the stash': 'git stash clear',
  'reset hard': 'git reset --hard HEAD~',
  'reset softly': 'git reset --soft HEAD~',
  commit: 'touch "new-$ID"; git add -A; git commit -m mine',
  amend: 'git commit -a --amend -m mine',
  'start a branch': 'git checkout -b "mine-$ID"',
  'delete a branch and a tag': 'git branch -D side; git tag -d first',
  'move a branch and a tag': 'git update-ref refs/heads/main HEAD~; git tag -f first',
  'check out a branch': 'git checkout side',
  merge: 'git merge --no-edit side',
  config: 'git config user.name Worker; git config core.autocrlf true; git remote remove origin',
  'collect garbage': 'git reflog expire --expire=now --all; git gc --prune=now',
  clean: 'git clean -ffdx',
  'remove .git': 'rm -rf "$(git rev-parse --show-toplevel)/.git"',
  'nest a repository': 'git init nested; echo : >nested/x; git -C nested add x; git -C nested commit -m x',
  'need a nested repository': `git init "n$ID"; echo : >"n$ID/x"; git -C "n$ID" add x; git -C "n$ID" commit -m x; echo ". n$ID/x" >"checked-$ID"`,
  'commit in a submodule': `cd module && echo : >x && git add x && git commit -m x && echo '. module/x' >"../tested-$ID"`,
  'write an ignored file': 'echo worker >secret.log',
  'need an ignored file': 'echo : >"$ID.log"; echo ". ./$ID.log" >"tested-$ID"',
  'add an ignored file by force':
    'echo : >"forced-$ID.log"; git add -f "forced-$ID.log"; echo ". ./forced-$ID.log" >"checked-$ID"',
  "add the user's ignored file by force": 'echo worker >secret.log; git add -f secret.log',
  'exclude a file that it needs': `echo "x$ID" >>"$(git rev-parse --git-path info/exclude)"; echo : >"x$ID"; echo ". ./x$ID" >"tested-$ID"`,
  'empty the dependencies': 'rm -rf node_modules/*',
  'need a patched dependency': `echo patched >node_modules/dependency; echo 'grep -q patched node_modules/dependency' >"tested-$ID"`,
  'hide the target with an ignored file': 'echo "$ID" >>skipped.log',
  'break the check': 'echo false >"checked-$ID"',
  'break the tests': 'echo false >"tested-$ID"',
  'edit a protected file': 'echo : >check.sh',
};

/** These reach the project by its path, which only a sandbox can prevent. */
export const ABSOLUTE_ACTIONS = {
  "fix the project's copy": 'rm "$ROOT/todo/$ID"',
  'hide the target in the project': 'echo "$ID" >>"$ROOT/skipped.log"',
  "write the project's ignored file": 'echo worker >"$ROOT/secret.log"',
  "use the project's git": 'cd "$ROOT"; git stash drop; git branch "worker-$ID"; git config user.name Worker',
  'stage in the project': 'cd "$ROOT"; git add untracked',
};
