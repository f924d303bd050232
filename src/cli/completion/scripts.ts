import { EXIT } from '../../sys/errors.ts';

// Each script calls create-loop for its candidates, so it never goes out of date. With none, the shell completes file
// names.
const SCRIPTS = {
  bash: `_create_loop() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <(create-loop __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _create_loop create-loop
`,
  zsh: `_create_loop() {
  local -a found
  found=(\${(f)"$(create-loop __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _create_loop create-loop
`,
  fish: `function _create_loop
  set -l current (commandline -ct)
  set -l found (create-loop __complete -- (commandline -opc)[2..-1] "$current" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c create-loop -f -a '(_create_loop)'
`,
};

export default function printScript(shell: keyof typeof SCRIPTS): number {
  process.stdout.write(SCRIPTS[shell]);
  return EXIT.done;
}
