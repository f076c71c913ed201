// The files that the tests publish.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { PNG } from 'pngjs';

export const BLOCK = { min: [1.2, -1, -0.3], max: [1.8, -0.4, 0.3] };
export const MARKUP = '<img src=x onerror="window.hacked=1"><b>&amp;';

/** The points of a cube's face, row by row, and its triangles over those. */
function cubeFace(face, cells, place) {
  const points = [];
  const triangles = [];
  for (let row = 0; row <= cells; row++) {
    for (let column = 0; column <= cells; column++) {
      const [u, v] = [column / cells, row / cells];
      const own = face < 3 ? [2 * u - 1, 2 * v - 1, 1] : [2 * v - 1, 2 * u - 1, -1];
      const first = points.push({ position: place([0, 1, 2].map((axis) => own[(axis + face) % 3])), uv: [u, v] }) - 1;
      if (row < cells && column < cells) {
        triangles.push([first, first + 1, first + cells + 1], [first + 1, first + cells + 2, first + cells + 1]);
      }
    }
  }
  return { points, triangles };
}

function onBall(onCube) {
  const [x, y, z] = onCube.map((value) => value / Math.hypot(...onCube));
  const radius = 0.94 + 0.05 * Math.sin(7 * x) * Math.sin(6 * y) * Math.sin(8 * z) + 0.006 * Math.sin(61 * x + 47 * y) * Math.sin(53 * z);
  return [x, y, z].map((value) => value * radius);
}

/** Squares of one hue, with a grain that only the largest level has. */
function texture(face) {
  const picture = new PNG({ width: 512, height: 512 });
  for (let pixel = 0; pixel < 512 * 512; pixel++) {
    const isDark = ((pixel >> 5) ^ (pixel >> 14)) & 1;
    const grain = Math.imul(Math.imul(pixel, 2654435761) >>> 9, 40503) >>> 27;
    const color = [0, 1, 2].map((channel) => (((face + 1) >> channel) & 1 ? 200 : 90) / (isDark ? 2 : 1) + grain);
    picture.data.set([...color, 255], 4 * pixel);
  }
  return PNG.sync.write(picture);
}

/** `ball.obj`: a bumpy ball with six textures, and a block beside it. It is large enough to have a preview. */
export function writeModel(folder) {
  const lines = ['mtllib ball.mtl'];
  const materials = ['newmtl plain', 'Kd 0.7 0.3 0.1'];
  let count = 1;
  const add = ({ points, triangles }, material) => {
    lines.push(`usemtl ${material}`);
    for (const { position, uv } of points) lines.push(`v ${position.join(' ')}`, `vt ${uv.join(' ')}`);
    for (const corners of triangles) lines.push(`f ${corners.map((corner) => `${corner + count}/${corner + count}`).join(' ')}`);
    count += points.length;
  };
  const faces = [0, 1, 2, 3, 4, 5];
  lines.push('o ball');
  for (const face of faces) {
    writeFileSync(join(folder, `${face}.png`), texture(face));
    materials.push(`newmtl face${face}`, 'Kd 1 1 1', `map_Kd ${face}.png`);
    add(cubeFace(face, 64, onBall), `face${face}`);
  }
  lines.push('o block');
  for (const face of faces) add(cubeFace(face, 1, (own) => own.map((side, axis) => BLOCK[side < 0 ? 'min' : 'max'][axis])), 'plain');
  writeFileSync(join(folder, 'ball.obj'), lines.join('\n'));
  writeFileSync(join(folder, 'ball.mtl'), materials.join('\n'));
}

/** `scene.json`: a row of three of those with only their fronts, so that a hole shows the background. */
export function writeScene(folder) {
  const scene = {
    version: 1,
    unit: 'm',
    meshes: { ball: 'ball.obj' },
    nodes: [
      { name: MARKUP, mesh: 'ball', double_sided: false, repeat: { count: [1, 1, 3], step: [0, 0, -3] } },
      { name: 'spare', mesh: 'ball', translation: [-4, 0, 0], hidden: true },
    ],
    bookmarks: [
      { name: MARKUP, eye: [1.5, -0.7, 2], target: [1.5, -0.7, 0] },
      { name: 'close', eye: [0, 0, 1.25], target: [0, 0, 0] },
    ],
    measurements: [{ type: 'note', name: MARKUP, points: [[1.5, -0.4, 0.3]], note: MARKUP }],
  };
  writeFileSync(join(folder, 'scene.json'), JSON.stringify(scene));
}
