import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { CLI } from './project.js';
import { accepts } from './published-schemas.js';

/** The published schema that each tool's reply has to match. */
const SCHEMAS = {
  preview: 'generate-report',
  draft: 'generate-report',
  check: 'check-report',
  audit: 'audit-report',
  status: 'status-report',
  report: 'report',
};

/** The official client, connected to `create-loop mcp` in a project. */
export async function connect(project, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [CLI, 'mcp', ...flags], cwd: project.dir, env: project.env };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  /** The reply, or `{error}`. */
  const call = async (name, input = {}, options = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input }, options);
    if (!isError && name in SCHEMAS) expect(accepts(SCHEMAS[name], structuredContent), name).toBe(true);
    return isError ? { error: content[0].text } : structuredContent;
  };
  return { tools, call, close: () => client.close() };
}
