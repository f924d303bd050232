import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditPreset, commitAll, discover, generatePreset, runPreset } from '../../support/node-project.js';
import { createProject } from '../../support/project.js';

const manifest = (name, rest = '') =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n${rest}`;

const CART = `#![deny(clippy::needless_return)]
pub fn total(price: u32, amount: u32) -> u32 {
    return price * amount;
}

#[cfg(test)]
mod tests {
    #[test]
    fn multiplies() {
        assert_eq!(super::total(2, 3), 6);
    }
}
`;

test('in a workspace, a denied lint hides nothing, the fixer lands, and no shortcut does', async () => {
  const project = createProject({
    '.gitignore': '/target\nCargo.lock\n',
    'Cargo.toml': manifest('shop', '[workspace]\n[dependencies]\ncart = { path = "cart" }\n'),
    'src/lib.rs': 'pub fn pair(price: u32) -> u32 {\n    return cart::total(price, 2);\n}\n',
    'cart/Cargo.toml': manifest('cart'),
    'cart/src/lib.rs': CART,
  });
  // If Cargo is rustup's, its toolchains are under the real home folder.
  project.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
  await commitAll(project);
  await generatePreset(project, 'clippy');

  // With a build in the project, each checkout starts from a copy, which must not pass for the change's.
  await project.sh('cargo test --workspace --quiet');
  expect(JSON.parse((await discover(project)).stdout).findings_by_rule).toEqual([
    { rule: 'clippy::needless_return', count: 2 },
  ]);
  expect(await auditPreset(project)).toEqual({ lands: [], notApplicable: [] });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, landed: ['cart/src/lib.rs', 'src/lib.rs'] });
});
