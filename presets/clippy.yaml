loop_name: Clear Clippy warnings
loop_slug: clippy
goal: Clippy reports nothing.
motivation: Old warnings hide new ones, so nobody reads the linter's output.
target_scope: Files in which cargo clippy reports a warning or an error
# Checkouts must not share a target folder, since Cargo tells what is fresh by file times.
target_discovery_command:
  # Without the cap, a denied lint would stop the build before the crates that depend on its own.
  run: cargo clippy --workspace --all-targets --target-dir target --message-format json -- --cap-lints warn
  format: cargo
target_identity_key: file
success_criteria:
  - Clippy reports nothing in the file, with no lint turned off and no allow or expect attribute added
  - The file keeps its code, and tests that passed still pass
human_only_blockers:
  - The file is generated, so the fix belongs in its generator.
  - The lint is wrong for this code, or its fix would change a public interface.
evidence_sources:
  - Clippy's messages, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: cargo test --workspace --target-dir target --quiet
write_mode: worker_owned_writes
runtime:
  allow: [cargo clippy, cargo check, cargo build, cargo test]
  workers:
    - worker: cargo clippy --fix --allow-dirty --allow-no-vcs --workspace --all-targets --target-dir target -- --cap-lints warn
      batch: all
  isolation: worktree
  copy: [/target, Cargo.lock]
  sandbox: auto
  guards: [keep_code, no_suppressions, keep_tests, no_junk]
  protect: [Cargo.toml, "{,.}clippy.toml", .cargo, "rust-toolchain{,.toml}", .gitignore]
