// Times three.js on the work of src/bin/shapes.rs. Arguments: a typeface.json file, and a JSON file with the inputs.
import { readFileSync } from 'node:fs';
import * as THREE from 'three';
import { TextGeometry } from 'three/addons/geometries/TextGeometry.js';
import { Font } from 'three/addons/loaders/FontLoader.js';

/**
 * The best time of three, and the size of the result.
 * @param {() => THREE.BufferGeometry} build
 */
function race(build) {
  let seconds = Infinity;
  let geometry = new THREE.BufferGeometry();
  for (let run = 0; run < 3; run++) {
    const start = performance.now();
    geometry = build();
    seconds = Math.min(seconds, (performance.now() - start) / 1000);
  }
  const { position } = geometry.index ? geometry.toNonIndexed().attributes : geometry.attributes;
  const triangle = new THREE.Triangle();
  let area = 0;
  for (let corner = 0; corner < position.count; corner += 3) {
    area += triangle.setFromAttributeAndIndices(position, corner, corner + 1, corner + 2).getArea();
  }
  return { seconds, triangles: position.count / 3, area };
}

const [typeface, inputs] = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, 'utf8')));
const font = new Font(typeface);
/** @type {THREE.Vector2[][]} */
const contours = inputs.contours.map((/** @type {number[][]} */ corners) => corners.map(([x, y]) => new THREE.Vector2(x, y)));
const shape = new THREE.Shape(contours[0]);
shape.holes = contours.slice(1).map((corners) => new THREE.Path(corners));

console.log(
  JSON.stringify([
    race(() => new TextGeometry(inputs.page, { font, size: 1, depth: 0.25 })),
    race(() => new TextGeometry(inputs.alphabet, { font, size: 1, depth: 0.25 })),
    race(() => new THREE.ShapeGeometry(shape)),
  ]),
);
