export const FORGES = ['github', 'gitea'] as const;

export type ForgeName = (typeof FORGES)[number];

/** The variables that a forge's token is read from, in order. */
export const TOKEN_VARIABLES = {
  github: ['GH_TOKEN', 'GITHUB_TOKEN'],
  enterprise: ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  gitea: ['GITEA_TOKEN', 'FORGEJO_TOKEN'],
} as const;
