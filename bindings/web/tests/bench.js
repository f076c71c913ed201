// What a visitor's browser fetches of a baked model: for the first picture, for the overview, and when zooming in.
//
//     scripts/build-web && node bindings/web/tests/bench.js MODEL.scree [FOLDER]
//
// The pictures go into FOLDER. The last one is to be held against `scree render --error 0` with the flags that are printed.

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { launch, newPage } from './browser.js';
import { bytesOf, roundTrips, startNginx, startProxy } from './servers.js';

const SIZE = { width: 1280, height: 720 };
const LATENCY_MS = 40;
const POOL_MB = 64;
/** Each leaves 45% of the way to the surface. */
const ZOOM_STEPS = 7;

const [model, pictures] = process.argv.slice(2);
const folder = fs.mkdtempSync(join(tmpdir(), 'scree-web-'));
fs.symlinkSync(resolve(model), join(folder, 'model.scree'));
fs.symlinkSync(fileURLToPath(new URL('../dist', import.meta.url)), join(folder, 'viewer'));
const nginx = await startNginx(folder, folder);
const [proxy, browser] = await Promise.all([startProxy(nginx.origin), launch()]);
proxy.weather = () => ({ delay: LATENCY_MS });
fs.writeFileSync(
  join(folder, 'index.html'),
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="viewer/scree-viewer.js"></script><body style="margin: 0">
  <scree-viewer src="${proxy.origin}/model.scree" style="height: 100vh" pool-mb="${POOL_MB}" texture-pool-mb="${POOL_MB}" no-controls>`,
);

/** Notes when the first picture shows, and the script's tasks of over 50 ms. */
function watchPage() {
  window.longTasks = [];
  new PerformanceObserver((list) => window.longTasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: 'longtask' });
  addEventListener('statechange', ({ target }) => target.state === 'streaming' && (window.shownAt ??= performance.timeOrigin + performance.now()), true);
}

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;

try {
  const view = await newPage(browser, { viewport: SIZE });
  const save = async (name) => pictures && view.page.screenshot({ path: join(pictures, name) });
  const report = async (name) => {
    await view.settle();
    const { triangles, errorPx, geometryBytes, textureBytes } = await view.run((viewer) => viewer.statistics);
    const heap = await view.page.evaluate(async () => (await (await import('./viewer/engine.js')).default()).memory.buffer.byteLength);
    const [bytes, longTasks] = [bytesOf(proxy.log), await view.page.evaluate(() => window.longTasks.splice(0))];
    console.log(`${name}: ${megabytes(bytes)} in ${proxy.log.length} requests, ${((100 * bytes) / fs.statSync(model).size).toFixed(2)}% of the file`);
    console.log(`  ${triangles} triangles at an error of ${errorPx} px; pools ${megabytes(geometryBytes)} and ${megabytes(textureBytes)}; heap ${megabytes(heap)}`);
    console.log(`  tasks of over 50 ms: ${longTasks.map(Math.round).join(', ') || 'none'}`);
    await save(`${name}.png`);
  };
  await view.page.addInitScript(watchPage);
  await view.page.goto(nginx.origin);
  await view.reaches('streaming', 'settled', 'error');
  const shownAt = (await view.page.evaluate(() => window.shownAt)) - performance.timeOrigin;
  const first = proxy.log.filter((entry) => entry.start < shownAt);
  console.log(`first picture: ${megabytes(bytesOf(first))} in ${roundTrips(first)} round trips`);
  await save('first.png');
  await report('overview');

  await view.run(async (viewer, steps) => {
    const [{ eye }, { point }] = [viewer.camera, await viewer.pick(viewer.clientWidth / 2, viewer.clientHeight / 2)];
    viewer.camera = { eye: point.map((value, axis) => value + (eye[axis] - value) * 0.45 ** steps), target: point };
  }, ZOOM_STEPS);
  await report('close');
  const { eye, target, near } = await view.run((viewer) => viewer.camera);
  console.log(`  --size ${SIZE.width}x${SIZE.height} --eye ${eye} --target ${target} --near ${near} --aa spatial`);
  if (view.complaints.length > 0) throw new Error(view.complaints.join('\n'));
} finally {
  await browser.close();
  proxy.stop();
  nginx.stop();
  fs.rmSync(folder, { recursive: true });
}
