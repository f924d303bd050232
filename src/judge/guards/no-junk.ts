import { addedToken } from '../../sys/text/tokens.ts';
import { isTestData } from './file-kinds.ts';
import { type ChangedFile, eachFile, type Guard } from './guard.ts';

const MAX_BYTES = 1024 * 1024;

/** Matches a path in which some file or folder has one of these names. Each is a pattern in which `*` is any text. */
const named = (names: string): RegExp =>
  new RegExp(`(?:^|/)(?:${names.replace(/\s+/g, '|').replaceAll('.', '\\.').replaceAll('*', '[^/]*')})(?:/|$)`, 'i');

const CI = named(`.(github|gitea|forgejo)/(workflows|actions)
    .(ci|circleci|buildkite|woodpecker|teamcity|semaphore|gitlab/ci)
    (*.gitlab-ci|.travis|.drone|.cirrus|.woodpecker|.?appveyor|azure-pipelines*|bitbucket-pipelines|cloudbuild).ya?ml
    Jenkinsfile .pre-commit-config.yaml`);

const SECRET_FILE =
  named(`(*.env|.env.*|.envrc)$ *.(pem|key|p12|pfx|jks|keystore|ppk|tfstate)$ id_(rsa|dsa|ecdsa|ed25519)
    .(netrc|pypirc|pgpass|htpasswd|git-credentials|ssh|aws)
    (credentials|secrets|service-account*).(json|ya?ml|toml)`);
const TEMPLATE = /\.(example|sample|template|dist|defaults)(\.env)?$/i;

const CLUTTER: [what: string, names: RegExp][] = [
  ['installed packages', named('node_modules bower_components .?venv site-packages .pnpm-store .[tn]ox')],
  [
    'a cache',
    named(`__pycache__ *.py[co] .*[_-]cache .(eslint|stylelint|go)?cache *.tsbuildinfo
    .(turbo|hypothesis|gradle) CACHEDIR.TAG`),
  ],
  [
    'build output',
    named(`dist/* (?<=^|../)(build|out)/* target/(debug|release|tmp|doc|.rustc_info.json)
    .(next|nuxt|svelte-kit) *.egg-info *.(o|a|so|dylib|dll|exe|class|rlib|whl|js.map)$`),
  ],
  [
    'a test report',
    named(`(?<=^|../)coverage/* htmlcov .nyc_output .coverage(.*)? (coverage|junit).xml lcov.info cover*.out
    *.profraw test-results`),
  ],
  ['a leftover', named('*.(orig|rej|bak|backup|old|tmp|sw[op]|log|pid)$ *~ nohup.out .DS_Store Thumbs.db')],
];

/** The refusal says where the secret is and never what, since it goes into logs and reports. */
function addedSecret({ path, before, after }: ChangedFile): string | undefined {
  const text = after?.text ?? '';
  const added = addedToken(before?.text ?? '', text);
  return added && `puts what looks like ${added.what} in ${path}:${text.slice(0, added.index).split('\n').length}`;
}

function unwantedName(path: string): string | undefined {
  if (SECRET_FILE.test(path) && !TEMPLATE.test(path)) return 'a secret';
  return isTestData(path) ? undefined : CLUTTER.find(([, names]) => names.test(path))?.[0];
}

function faultOf(file: ChangedFile): string | undefined {
  const { path, before, after } = file;
  const unwanted = before ? undefined : unwantedName(path);
  if (unwanted) return `adds ${path}, which looks like ${unwanted}`;
  if (CI.test(path) && !isTestData(path)) return `changes ${path}, which configures CI`;
  if (after && after.size > MAX_BYTES && (before?.size ?? 0) <= MAX_BYTES)
    return before ? `grows ${path} past 1 MiB` : `adds ${path}, which is over 1 MiB`;
  return addedSecret(file);
}

export const noJunk: Guard = (files) => eachFile(files, faultOf);
