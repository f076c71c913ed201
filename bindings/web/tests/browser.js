// Headless Chromium with WebGPU on SwiftShader.

import { execFileSync } from 'node:child_process';

import { chromium } from 'playwright-core';

const FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-webgpu-adapter=swiftshader',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];
/** Shaders are compiled on the CPU, maybe beside other tests. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 300_000);

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: FLAGS });
}

/** Lets a test see the page's devices, and count its frames. */
function watchGpu() {
  if (!window.GPUQueue) return;
  Object.assign(window, { devices: [], submits: 0 });
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    window.devices.push(await requestDevice.call(this, descriptor));
    return window.devices.at(-1);
  };
  const { submit } = GPUQueue.prototype;
  GPUQueue.prototype.submit = function (commands) {
    window.submits += 1;
    return submit.call(this, commands);
  };
}

/** A page with one viewer in it. `complaints` gathers the console's errors and warnings. */
export async function newPage(browser, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MS);
  await page.addInitScript(watchGpu);
  const complaints = [];
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(String(error)));
  const element = page.locator('scree-viewer');
  return {
    page,
    complaints,
    element,
    /** Runs a function of the element in the page. */
    run: (work, argument) => element.evaluate(work, argument),
    reaches: (...states) => page.locator(states.map((state) => `scree-viewer[data-state=${state}]`).join()).waitFor(),
    async settle() {
      await page.waitForFunction(() => customElements.get('scree-viewer'));
      const inTime = (viewer, limit) => Promise.race([viewer.whenSettled(), new Promise((_, fail) => setTimeout(fail, limit, `it is still ${viewer.state}`))]);
      await element.evaluate(inTime, PATIENCE_MS);
    },
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
  };
}
