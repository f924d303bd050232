import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { CLI } from './project.js';

/** The official client, connected to `create-loop mcp` in a project. It checks each reply against the tool's schema. */
export async function connect(project, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [CLI, 'mcp', ...flags], cwd: project.dir, env: project.env };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  /** The reply, or `{error}`. */
  const call = async (name, input = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    return isError ? { error: content[0].text } : structuredContent;
  };
  return { tools, call, close: () => client.close() };
}
