import { serve } from '../mcp/server.ts';
import { EXIT } from '../sys/errors.ts';
import { warn } from './output.ts';

export default function mcp({ allowRun = false }: { allowRun?: boolean }): number {
  if (process.stdin.isTTY) warn('this is a server for an agent to start, and it speaks MCP on stdin. Ctrl-C ends it.');
  serve(allowRun, warn);
  return EXIT.done;
}
