// Publishes a model and a scene, and uses both in Chromium. SCREE names the program, as for scripts/publish.
//
// A new device compiles its shaders for a long time, so the tests of a suite share a page and run in order.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

import { PNG } from 'pngjs';

import { launch, newPage } from './browser.js';
import { BLOCK, MARKUP, writeModel, writeScene } from './models.js';
import { bytesOf, roundTrips, startNginx, startProxy } from './servers.js';

const SIZE = { width: 320, height: 240 };
const scripts = fileURLToPath(new URL('../../../scripts/', import.meta.url));
const folder = fs.mkdtempSync(join(tmpdir(), 'scree-web-'));
const inFolder = (name) => join(folder, name);
/** The browser's own driver. Another snaps vertices differently, and so colours other pixels along edges. */
const env = { ...process.env, VK_ICD_FILENAMES: process.env.SWIFTSHADER_ICD ?? '/usr/lib/chromium/vk_swiftshader_icd.json' };
const run = (program, ...words) => execFileSync(program, words, { cwd: folder, env, stdio: 'pipe' });
const scree = (...words) => run(process.env.SCREE ?? join(scripts, 'run'), ...words);
/** Shaders for shadows and occlusion take most of the time to compile, and the model's tests have those. */
const PLAIN_LIGHT = ['--no-shadows', '--no-ao', '--aa', 'none'];
const WORM = join(scripts, '../tests/formats/2/animated.scree');
const FACING_WORM = ['--eye', '0,3,9', '--target', '0,3,0'];

let browser, nginx, proxy;

before(async () => {
  writeModel(folder);
  writeScene(folder);
  const publish = (...words) => run(join(scripts, 'publish'), '--size', '64x48', ...words);
  publish('ball.obj', '-o', 'www/model', '--title', MARKUP);
  publish('scene.json', '-o', 'www/scene', '--background', '#ff00ff', ...PLAIN_LIGHT);
  publish(WORM, '-o', 'www/worm', '--animation', 'bend', ...FACING_WORM, ...PLAIN_LIGHT);
  nginx = await startNginx(inFolder('www'), folder);
  [proxy, browser] = await Promise.all([startProxy(nginx.origin), launch()]);
});

after(async () => {
  await browser?.close();
  proxy?.stop();
  nginx?.stop();
  fs.rmSync(folder, { recursive: true });
});

const distance = (one, other) => Math.hypot(...one.map((value, axis) => value - other[axis]));
const near = (found, expected, tolerance) => assert.ok(Math.abs(found - expected) <= tolerance, `${found} is not ${expected}`);
const decodePicture = (address) => PNG.sync.read(Buffer.from(address.split(',')[1], 'base64'));

/** The share of pixels that differ by more than `levels` in a channel. */
function differing(one, other, levels) {
  assert.deepEqual([one.width, one.height], [other.width, other.height]);
  let count = 0;
  for (let at = 0; at < one.data.length; at += 4) {
    count += [0, 1, 2].some((channel) => Math.abs(one.data[at + channel] - other.data[at + channel]) > levels);
  }
  return count / (one.width * one.height);
}

/** Once it has settled, and without what lies over it. */
async function pictureOf(view) {
  await view.settle();
  return decodePicture(await view.run((viewer) => viewer.shadowRoot.querySelector('canvas').toDataURL()));
}

function nativePicture(file, ...flags) {
  const size = `${SIZE.width}x${SIZE.height}`;
  scree('render', file, '-o', 'native.png', '--size', size, '--default-limits', '--atomics', '32', ...flags);
  return PNG.sync.read(fs.readFileSync(inFolder('native.png')));
}

test('the viewer takes at most 1.5 MB compressed, and the site names no other', () => {
  const files = fs.readdirSync(inFolder('www/model/viewer')).map((name) => fs.readFileSync(inFolder(`www/model/viewer/${name}`)));
  assert.ok(files.length > 2 && files.reduce((sum, bytes) => sum + gzipSync(bytes).length, 0) <= 1.5e6);
  assert.doesNotMatch(fs.readFileSync(inFolder('www/model/index.html'), 'utf8'), /\/\//);
});

describe('a published model', () => {
  let view;
  const camera = () => view.run((viewer) => viewer.camera);
  const reach = async () => distance((await camera()).eye, [0, 0, 0]);
  const faceOn = () => view.run((viewer) => (viewer.camera = { eye: [0, 0, 4], target: [0, 0, 0] })).then(view.settle);

  before(async () => {
    view = await newPage(browser, { viewport: SIZE, hasTouch: true });
    await view.page.goto(`${nginx.origin}/model/`);
  });
  after(async () => {
    assert.deepEqual(view.complaints, []);
    await view.page.close();
  });

  test('settles on the picture of the native 32-bit tier, with its textures and shadows', async () => {
    const picture = await pictureOf(view);
    // The viewer shows a model part by part, and each part has levels of its own.
    const flags = ['--aa', 'spatial', '--parts', 'parts.json'];
    near(differing(picture, nativePicture('ball.obj', ...flags), 2), 0, 0.001);
    assert.ok(differing(picture, nativePicture('ball.obj', ...flags, '--no-shadows'), 2) > 0.02);
    assert.equal(await view.page.title(), MARKUP);
  });

  test('draws nothing while it is idle', async () => {
    const submits = () => view.page.evaluate(() => window.submits);
    const earlier = await submits();
    await sleep(1000);
    assert.ok(earlier > 0 && (await submits()) === earlier);
  });

  test('picks the surface at full detail, and names its part', async () => {
    await faceOn();
    await view.run((viewer) => viewer.addEventListener('pick', (event) => (window.picked = event.detail)));
    const [x, y] = [244, 159];
    await view.page.mouse.click(x, y);
    const { point, names } = await (await view.page.waitForFunction(() => window.picked)).jsonValue();
    const perPixel = ((4 - BLOCK.max[2]) * Math.tan(Math.PI / 6)) / 120;
    assert.ok(distance(point, [(x - 160) * perPixel, (120 - y) * perPixel, BLOCK.max[2]]) < 1e-3, String(point));
    assert.equal(names[0], 'block');
    assert.equal(await view.run((viewer) => viewer.pick(5, 5)), null);
  });

  test('turns, moves and zooms by the mouse and the keys', async () => {
    const { mouse, keyboard } = view.page;
    const drag = async (button) => {
      await mouse.move(20, 60);
      await mouse.down({ button });
      await mouse.move(80, 60, { steps: 2 });
      await mouse.up({ button });
    };
    await faceOn();
    await drag('left');
    // A quarter of the picture's height is an eighth of a turn.
    assert.ok(distance((await camera()).eye, [-Math.SQRT2 * 2, 0, Math.SQRT2 * 2]) < 1e-6);
    await faceOn();
    await drag('right');
    assert.ok(distance((await camera()).eye, [-2 * Math.tan(Math.PI / 6), 0, 4]) < 1e-6);

    await faceOn();
    await mouse.move(160, 120);
    await mouse.wheel(0, -300);
    await view.page.waitForFunction(() => document.querySelector('scree-viewer').camera.eye[2] < 3);
    const afterWheel = await reach();
    await keyboard.press('-');
    assert.ok((await reach()) > afterWheel);
    await keyboard.press('ArrowDown');
    assert.ok((await camera()).eye[1] > 0.3);
  });

  test('turns under one finger, and zooms between two', async () => {
    const session = await view.page.context().newCDPSession(view.page);
    const swipe = async (...steps) => {
      for (const [number, places] of [...steps, []].entries()) {
        const type = number === 0 ? 'touchStart' : places.length ? 'touchMove' : 'touchEnd';
        await session.send('Input.dispatchTouchEvent', { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
      }
    };
    await faceOn();
    await swipe([[20, 60]], [[50, 60]], [[80, 60]]);
    assert.ok(distance((await camera()).eye, [-Math.SQRT2 * 2, 0, Math.SQRT2 * 2]) < 1e-6);
    await faceOn();
    await swipe([[140, 100], [180, 100]], [[120, 100], [200, 100]]);
    assert.ok((await reach()) < 2.6 && (await reach()) > 1.9);
  });

  test('keeps its view in the address, and follows that', async () => {
    await view.run((viewer) => (viewer.camera = { eye: [1, 2, 3], target: [0, 0.5, 0], height: 4 }));
    await view.page.waitForURL(/#eye=1,2,3&target=0,0.5,0&height=4$/);
    await view.page.goto(`${nginx.origin}/model/#eye=0,0,5&target=0,0,0&fov=30`);
    await view.page.waitForFunction(() => document.querySelector('scree-viewer').camera.fov === 30);
    assert.deepEqual((await camera()).eye, [0, 0, 5]);
  });

  test('shows a first picture after few round trips, from its preview', async () => {
    proxy.log = [];
    proxy.weather = () => ({ delay: 50 });
    await view.run((viewer, address) => (viewer.src = address), `${proxy.origin}/model/model.scree`);
    // All that comes later is held back, so the picture cannot be owed to it.
    proxy.weather = () => ({ delay: roundTrips(proxy.log) > 2 ? 1e6 : 50 });
    await view.reaches('streaming');
    assert.ok((await view.run((viewer) => viewer.statistics.triangles)) > 100);
    assert.ok(bytesOf(proxy.log) < fs.statSync(inFolder('www/model/model.scree')).size / 4);
    assert.ok(proxy.log.every((entry) => entry.method === 'GET' && entry.range));
  });

  test('says what is wrong with a file or its server', async () => {
    const bytes = fs.readFileSync(inFolder('www/model/model.scree'));
    const flipped = (from, to) => Buffer.from(bytes).map((byte, at) => (at >= from && at < to ? ~byte : byte));
    const cases = [
      ['text.scree', '<html>', /text\.scree: not a baked Scree file/],
      ['empty.scree', '', /empty\.scree: not a baked Scree file/],
      ['short.scree', bytes.subarray(0, bytes.length - 9), /short\.scree: the file is cut short/],
      ['header.scree', flipped(30, 31), /header\.scree: the header is damaged/],
      ['tiles.scree', flipped(bytes.length / 2, bytes.length), /tiles\.scree: .* damaged/],
      ['scene.json', '\ufeff{"version": 1}\r\n', /scene\.json: it is not a published scene/],
      ['missing.scree', null, /missing\.scree: the server has no such file/],
      [`${proxy.origin}/model/model.scree?closed`, null, /does not let this site read from it \(CORS\)/],
    ];
    assert.deepEqual(view.complaints, []);
    proxy.weather = () => ({ noCors: true });
    for (const [name, contents, expected] of cases) {
      if (contents !== null) fs.writeFileSync(inFolder(`www/model/${name}`), contents);
      await view.run((viewer, address) => (viewer.src = address), name);
      await assert.rejects(view.settle(), expected);
      assert.match(await view.page.getByRole('status').innerText(), expected);
    }
    // The browser itself reports the requests that have failed.
    assert.deepEqual(view.complaints.splice(0).filter((text) => !/Failed to load resource|CORS policy/.test(text)), []);
  });
});

describe('a published scene', () => {
  let view, whole;
  const isBackground = (data, at) => data[at] > 240 && data[at + 1] < 15 && data[at + 2] > 240;
  const isBackgroundAt = ({ data, width }, x, y) => isBackground(data, 4 * (y * width + x));
  const goTo = (number) => view.run((viewer, own) => (viewer.camera = viewer.bookmarks[own].camera), number);
  const openClose = async (address) => {
    proxy.log = [];
    await view.run((viewer, own) => Object.assign(viewer, { src: own, camera: { eye: [0, 0, 1.25], target: [0, 0, 0], near: 0.01 } }), address);
  };

  before(async () => {
    view = await newPage(browser, { viewport: { width: 400, height: 300 } });
    await view.page.goto(`${nginx.origin}/scene/`);
    await view.settle();
  });
  after(() => view.page.close());

  test('shows names and notes as text', async () => {
    for (const panel of ['Parts', 'Notes', 'Views']) {
      await view.press(panel);
      assert.ok((await view.page.locator('.panel').innerText()).includes(MARKUP), panel);
    }
    await view.press(MARKUP);
    await view.settle();
    assert.deepEqual((await view.run((viewer) => viewer.camera)).eye, [1.5, -0.7, 2]);
    assert.equal(await view.page.locator('.label').innerText(), MARKUP);
    assert.equal(await view.page.locator('scree-viewer b, scree-viewer img:not(.poster)').count(), 0);
    assert.equal(await view.page.evaluate(() => window.hacked), undefined);
  });

  test('measures between two clicks', async () => {
    await view.press('Measure');
    await view.page.mouse.click(170, 110);
    await view.page.mouse.click(230, 110);
    await view.page.getByText(/distance 1: .* m/).waitFor();
    const [{ value }] = await view.run((viewer) => viewer.measurements);
    near(value, (60 * (2 - BLOCK.max[2]) * Math.tan(Math.PI / 6)) / 150, 1e-4);
    await view.press('Clear');
  });

  test('cuts a section', async () => {
    await view.press('Section');
    await view.press('Top');
    await view.page.getByRole('slider').fill('0.1');
    const [{ distance: height }] = await view.run((viewer) => viewer.sections);
    near(height, -0.8, 0.01);
    const picture = await pictureOf(view);
    assert.deepEqual([isBackgroundAt(picture, 200, 120), isBackgroundAt(picture, 200, 180)], [true, false]);
    await view.page.waitForURL(/section=0,1,0,-0\.\d+$/);
    await view.press('None');
  });

  test('hides and shows parts', async () => {
    await view.press('Parts');
    assert.equal(await view.page.getByRole('checkbox', { name: 'spare' }).isChecked(), false);
    await view.page.getByRole('checkbox', { name: MARKUP }).uncheck();
    assert.ok(isBackgroundAt(await pictureOf(view), 200, 150));
    await view.page.getByRole('checkbox', { name: MARKUP }).check();
    assert.ok(!isBackgroundAt(await pictureOf(view), 200, 150));
    assert.deepEqual(view.complaints, []);
  });

  test('follows its size and the density of the screen, and draws the copies of a mesh where they belong', async () => {
    const session = await view.page.context().newCDPSession(view.page);
    await session.send('Emulation.setDeviceMetricsOverride', { width: SIZE.width / 2, height: SIZE.height / 2, deviceScaleFactor: 2, mobile: false });
    await view.run((viewer) => (viewer.camera = null));
    near(differing(await pictureOf(view), nativePicture('scene.json', '--background', '#ff00ff', ...PLAIN_LIGHT), 2), 0, 0.001);
    await goTo(1);
    whole = await pictureOf(view);
  });

  test('has no hole while answers are slow, fail and overtake each other', async () => {
    let number = 0;
    proxy.weather = ({ range }) => (range ? [{ delay: 400 }, { status: 503 }, {}, { cut: true }, { delay: 150 }, { drop: true }, {}][number++ % 7] : {});
    await openClose(`${proxy.origin}/scene/site.json`);
    const frames = await view.run(async (viewer) => {
      const seen = new Map();
      while (!['settled', 'error'].includes(viewer.state)) {
        await new Promise(requestAnimationFrame);
        if (viewer.state !== 'loading' && !seen.has(window.submits)) seen.set(window.submits, viewer.shadowRoot.querySelector('canvas').toDataURL());
      }
      return [...seen.values()];
    });
    const holesIn = ({ data }) => data.filter((_, at) => at % 4 === 0 && (isBackground(data, at) || data[at + 3] < 255)).length;
    assert.deepEqual(frames.map(decodePicture).map(holesIn).filter(Boolean), []);
    assert.ok(new Set(frames).size > 2 && number > 7, `${new Set(frames).size} pictures, after ${number} requests`);
    assert.equal(differing(await pictureOf(view), whole, 0), 0);
  });

  test('tells of a lost connection, asks ever less often, and goes on once it is back', async () => {
    proxy.weather = () => ({});
    await view.run((viewer, address) => (viewer.src = address), `${proxy.origin}/scene/site.json?again`);
    await view.settle();
    proxy.log = [];
    proxy.weather = () => ({ status: 502 });
    await goTo(1);
    await view.page.getByText(/Detail is missing, since the server is busy or failing/).waitFor();
    await sleep(2000);
    assert.ok(proxy.log.length < 60 && (await view.run((viewer) => viewer.state)) === 'streaming', `${proxy.log.length} requests`);
    proxy.weather = () => ({});
    assert.equal(differing(await pictureOf(view), whole, 0), 0);
    assert.equal(await view.run((viewer) => viewer.message), null);
  });

  test('gives up the requests for what the camera has left', async () => {
    proxy.log = [];
    proxy.weather = () => ({ delay: 1e6 });
    await view.run((viewer) => (viewer.camera = { eye: [0, -1.25, -6], target: [0, 0, -6.01] }));
    while (proxy.log.length === 0) await sleep(20);
    await view.run((viewer) => (viewer.camera = { eye: [0, 9, 0], target: [0, 99, 1] }));
    await view.settle();
    // The proxy learns of it a little later. After 20 s, they would have been given up for their silence.
    while (proxy.log.some((entry) => entry.end === Infinity)) await sleep(20);
    assert.deepEqual(proxy.log.filter((entry) => entry.end - entry.start > 19_000), []);
  });

  test('takes the file whole from a server that ignores ranges, and says so', async () => {
    proxy.weather = () => ({ ignoreRanges: true });
    await openClose(`${proxy.origin}/scene/site.json?whole`);
    await view.page.getByText(/the server ignores range requests/).waitFor();
    assert.equal(differing(await pictureOf(view), whole, 0), 0);
    assert.equal(proxy.log.filter((entry) => entry.path.endsWith('.scree')).length, 1);
  });

  test('goes on with a file that is written again, and starts anew with another', async () => {
    const file = inFolder('www/scene/model-0.scree');
    const change = async (query, write) => {
      await view.run((viewer, address) => (viewer.src = address), `site.json?${query}`);
      await view.settle();
      write();
      fs.utimesSync(file, 1e9 + query, 1e9 + query);
      await goTo(1);
      const picture = await pictureOf(view);
      return { picture, isTold: (await view.page.getByText(/The model has changed on the server/).count()) > 0 };
    };
    const same = await change(1, () => {});
    assert.ok(differing(same.picture, whole, 0) === 0 && !same.isTold);
    fs.copyFileSync(inFolder('3.png'), inFolder('0.png'));
    const other = await change(2, () => scree('bake', 'ball.obj', '-o', file, '--whole-meshes'));
    assert.ok(differing(other.picture, whole, 8) > 0.5 && other.isTold);
    whole = other.picture;
  });

  test('gives up on a file that is gone, and then draws no more', async () => {
    proxy.weather = () => ({});
    await view.run((viewer, address) => (viewer.src = address), `${proxy.origin}/scene/site.json?gone`);
    await view.settle();
    proxy.weather = () => ({ status: 404 });
    await goTo(1);
    await assert.rejects(view.settle(), /model-0\.scree: the server has no such file/);
    const submits = () => view.page.evaluate(() => window.submits);
    for (let [earlier, rounds] = [-1, 0]; earlier !== (earlier = await submits()); await sleep(1500)) assert.ok(rounds++ < 40);
    proxy.weather = () => ({});
    await openClose(`${proxy.origin}/scene/site.json?back`);
    await view.settle();
  });

  test('gets over a lost device', async () => {
    await view.page.evaluate(() => window.devices[0].destroy());
    await view.page.waitForFunction(() => window.devices.length === 2);
    assert.equal(differing(await pictureOf(view), whole, 0), 0);
    assert.deepEqual(view.complaints.filter((text) => !/Failed to load resource/.test(text)), []);
  });

  test('goes back to its poster when the device refuses some work', async () => {
    await view.page.evaluate(() => void window.devices[1].createShaderModule({ code: 'nonsense' }));
    await goTo(0);
    await view.reaches('error');
    assert.match(await view.run((viewer) => viewer.message), /The graphics device cannot draw this/);
    assert.ok(await view.page.locator('.poster').isVisible());
  });
});

test('a published clip plays, pauses and seeks, and picks hit its pose', async () => {
  const view = await newPage(browser, { viewport: SIZE });
  await view.page.goto(`${nginx.origin}/worm/`);
  await view.settle();
  await view.page.waitForFunction(() => document.querySelector('scree-viewer').time > 0);
  assert.deepEqual(await view.run((viewer) => viewer.clips), [{ name: 'bend', duration: 2 }, { name: 'swell', duration: 1.5 }]);

  const flags = [...FACING_WORM, ...PLAIN_LIGHT, '--animation', 'bend', '--time'];
  await view.run((viewer) => Object.assign(viewer, { paused: true, time: 0.8 }).time);
  const bent = await pictureOf(view);
  near(differing(bent, nativePicture(WORM, ...flags, '0.8'), 8), 0, 0.002);
  assert.ok(differing(bent, nativePicture(WORM, ...flags, '0'), 8) > 0.02);
  const { point } = await view.run((viewer) => viewer.pick(105, 145));
  assert.ok(point[0] < -1.5, String(point));

  await view.page.getByRole('button', { name: 'Clips' }).click();
  await view.page.getByRole('button', { name: 'swell' }).click();
  await view.page.getByRole('button', { name: 'Pause' }).click();
  await view.page.getByRole('slider', { name: 'Time' }).fill('1');
  assert.deepEqual(await view.run(({ animation, paused, time }) => [animation, paused, time]), ['swell', true, 1]);
  assert.ok(differing(await pictureOf(view), bent, 8) > 0.02);
  assert.deepEqual(view.complaints, []);
  await view.page.close();
});

test('without WebGPU it shows the poster, and says why', async () => {
  const view = await newPage(browser, { viewport: SIZE });
  await view.page.addInitScript(() => delete Navigator.prototype.gpu);
  await view.page.goto(`${nginx.origin}/model/`);
  await assert.rejects(view.settle(), /this browser has no WebGPU/);
  const poster = view.page.locator('.poster');
  assert.ok((await poster.isVisible()) && (await poster.evaluate((image) => image.naturalWidth)) === 64);
  await view.page.close();
});
