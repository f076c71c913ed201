// nginx on loopback, and a proxy before it that notes each request and can misbehave.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** Serves `root` as it comes, and keeps its own files in `work`. */
export async function startNginx(root, work) {
  const probe = http.createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path "${work}";`);
  writeFileSync(
    join(work, 'nginx.conf'),
    `daemon off; master_process off; pid "${work}/nginx.pid"; events {}
    http {
      types { text/html html; text/javascript js; application/wasm wasm; application/json json; image/jpeg jpg; }
      default_type application/octet-stream; access_log off; ${temporary.join(' ')}
      server { listen 127.0.0.1:${port}; root "${root}"; }
    }`,
  );
  // scripts/check-web unpacks one there, if the machine has none.
  const unpacked = fileURLToPath(new URL('../../../target/web/nginx/usr/sbin', import.meta.url));
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:${unpacked}` };
  const nginx = spawn('nginx', ['-c', join(work, 'nginx.conf'), '-e', 'stderr', '-g', 'error_log stderr crit;'], { env, stdio: 'inherit' });
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(origin).catch(() => null))) {
    if (nginx.exitCode !== null) throw new Error('nginx did not start');
    await sleep(20);
  }
  return { origin, stop: () => nginx.kill() };
}

/**
 * Another origin with the same files. It sends the one header that CORS needs, and so hides `Content-Range` and `ETag`.
 *
 * `weather(request)` may give `delay` in ms, `status`, `retryAfter`, `cut` (after half of the body), `drop` (no answer at all),
 * `ignoreRanges` or `noCors`. Each entry of `log` has the `range`, the `bytes` sent, and the times of its `start` and `end`.
 */
export async function startProxy(upstream) {
  const proxy = { log: [], weather: () => ({}) };
  const server = http.createServer(async (request, response) => {
    const range = request.headers.range?.match(/\d+/g).map(Number);
    const entry = { method: request.method, path: request.url, range, bytes: 0, start: performance.now(), end: Infinity };
    proxy.log.push(entry);
    response.on('close', () => (entry.end = performance.now()));
    const { delay = 0, status, retryAfter = 0, cut, drop, ignoreRanges, noCors } = proxy.weather(entry);
    await sleep(delay, null, { ref: false });
    const cors = noCors ? {} : { 'access-control-allow-origin': '*' };
    if (drop || response.destroyed) return response.destroy();
    if (status) return response.writeHead(status, { ...cors, 'retry-after': retryAfter }).end();

    const answer = await fetch(upstream + request.url, { headers: range && !ignoreRanges ? { range: request.headers.range } : {} });
    const body = Buffer.from(await answer.arrayBuffer());
    response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), ...cors });
    entry.bytes = cut ? body.length >> 1 : body.length;
    if (cut) response.write(body.subarray(0, entry.bytes), () => response.destroy());
    else response.end(body);
  });
  const origin = `http://127.0.0.1:${await listen(server)}`;
  return Object.assign(proxy, { origin, stop: () => server.close().closeAllConnections() });
}

/** The longest chain of requests in which each began after the one before had ended. */
export function roundTrips(log) {
  const depths = [];
  for (const { start } of log) depths.push(1 + Math.max(0, ...depths.filter((_, earlier) => log[earlier].end <= start)));
  return Math.max(0, ...depths);
}

export const bytesOf = (log) => log.reduce((sum, entry) => sum + entry.bytes, 0);
