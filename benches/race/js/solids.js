// Times three.js on the work of src/bin/solids.rs. Argument: a file with the hulls' points, as f32.
import { readFileSync } from 'node:fs';
import * as THREE from 'three';
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js';

/**
 * The best time of some runs, and the result's primitives and their total area or length.
 * @param {number} runs
 * @param {2 | 3} corners
 * @param {() => THREE.BufferGeometry} build
 */
function race(runs, corners, build) {
  let seconds = Infinity;
  let geometry = new THREE.BufferGeometry();
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    geometry = build();
    seconds = Math.min(seconds, (performance.now() - start) / 1000);
  }
  const { position } = geometry.index ? geometry.toNonIndexed().attributes : geometry.attributes;
  const triangle = new THREE.Triangle();
  let size = 0;
  for (let first = 0; first < position.count; first += corners) {
    triangle.setFromAttributeAndIndices(position, first, first + 1, first + corners - 1);
    size += corners === 3 ? triangle.getArea() : triangle.a.distanceTo(triangle.b);
  }
  return { seconds, count: position.count / corners, size };
}

const numbers = new Float32Array(new Uint8Array(readFileSync(process.argv[2])).buffer);
/** @param {number} set */
const points = (set) => Array.from({ length: 1e6 }, (_, at) => new THREE.Vector3().fromArray(numbers, (set * 1e6 + at) * 3));
const knot = () => new THREE.TorusKnotGeometry(100, 20, 5000, 100);
/** @param {THREE.BufferGeometry} surface */
const edges = (surface) => race(2, 2, () => new THREE.EdgesGeometry(surface, 2));
/** @param {THREE.Vector3[]} cloud */
const hull = (cloud) => race(2, 3, () => new ConvexGeometry(cloud));

console.log(
  JSON.stringify([
    race(5, 3, () => new THREE.SphereGeometry(1, 1000, 501)),
    race(5, 3, knot),
    edges(knot()),
    hull(points(0)),
    hull(points(1)),
  ]),
);
