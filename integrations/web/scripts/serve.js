// Serves `dist` to this machine alone, on $PORT or 8000.

import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";

import sirv from "sirv";

import { DIST } from "./paths.js";

/** Port 0 takes a free one. `base` is the path below which the site stands. */
export async function serve(port, base = "/") {
  const files = sirv(DIST, { dev: true });
  const server = createServer((request, response) => {
    if (!request.url.startsWith(base)) return response.writeHead(404).end();
    request.url = request.url.slice(base.length - 1);
    files(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, address: `http://127.0.0.1:${server.address().port}${base}` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { address } = await serve(Number(process.env.PORT ?? 8000));
  console.log(`derivcheck is at ${address}`);
}
