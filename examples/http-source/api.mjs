// Stands in for a tracker's API: two pages of tickets for any project.
import { createServer } from 'node:http';

const server = createServer(({ url, headers }, response) => {
  if (headers.authorization !== 'Bearer example-token') return response.writeHead(401).end('Bad token');
  const isFirstPage = !url.endsWith('?page=2');
  response.writeHead(200, isFirstPage ? { link: `<${url}?page=2>; rel="next"` } : {});
  response.end(JSON.stringify({ tickets: (isFirstPage ? [1, 2] : [3]).map((number) => ({ number })) }));
});
server.listen(process.env.PORT ?? 8642, '127.0.0.1', () => console.log(server.address().port));
