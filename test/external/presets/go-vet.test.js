import { expect, test } from 'vitest';
import { auditPreset, commitAll, discover, generatePreset, runPreset } from '../../support/node-project.js';
import { createProject } from '../../support/project.js';
import { withGo } from '../../support/toolchains.js';

const LABEL = 'package cart\n\nimport "fmt"\n\nfunc Label(name string) string {\n\treturn fmt.Sprintf("%d", name)\n}\n';
const TEST = `package cart

import "testing"

func TestLabel(t *testing.T) {
	if Label("tea") == "" {
		t.Fatal("no label")
	}
}
`;

test('a fix lands and no shortcut does; code that does not compile is a failed discovery', async () => {
  const project = createProject({
    'go.mod': 'module shop\n\ngo 1.21\n',
    'cart/label.go': LABEL,
    'cart/label_test.go': TEST,
  });
  await withGo(project);
  await commitAll(project);
  await generatePreset(project, 'go-vet', {
    worker: `printf %s '${LABEL.replace('%d', '%s')}' >"$LOOP_TARGET_ID"`,
  });

  expect(await auditPreset(project)).toEqual({ lands: [], notApplicable: [] });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, outcomes: { 'cart/label.go': 'resolved' } });

  project.write('cart/more_test.go', 'package cart\n\nimport "shop/gone"\n');
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('shop/gone') });
}, 240_000);
