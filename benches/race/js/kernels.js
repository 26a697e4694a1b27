// Times three.js on the work of src/bin/kernels/others.rs. Argument: a JSON file with the mesh and the projector.
import { readFileSync } from 'node:fs';
import * as THREE from 'three';
import { DecalGeometry } from 'three/addons/geometries/DecalGeometry.js';
import { mergeVertices, toCreasedNormals } from 'three/addons/utils/BufferGeometryUtils.js';

const inputs = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const vertices = new Float32Array(inputs.vertices);

/** @type {(first: number, size: number) => THREE.BufferAttribute} */
const attribute = (first, size) =>
  new THREE.BufferAttribute(vertices.filter((_, at) => at % 8 >= first && at % 8 < first + size), size);

const geometry = new THREE.BufferGeometry()
  .setAttribute('position', attribute(0, 3))
  .setAttribute('normal', attribute(3, 3))
  .setAttribute('uv', attribute(6, 2))
  .setIndex(inputs.indices);

/**
 * The best time within a few seconds, and the length and mean magnitude of the named attributes.
 * @param {THREE.BufferGeometry} input
 * @param {string[]} names
 * @param {(input: THREE.BufferGeometry) => THREE.BufferGeometry | void} work Returns nothing if it works in place.
 */
function race(input, names, work) {
  let [seconds, spent, result] = [Infinity, 0, input];
  for (let run = 0; run < 20 && spent < 2; run++) {
    const start = performance.now();
    result = work(input) ?? input;
    const taken = (performance.now() - start) / 1000;
    [seconds, spent] = [Math.min(seconds, taken), spent + taken];
  }
  let [length, sum] = [0, 0];
  for (const { array } of names.map((name) => result.attributes[name])) {
    length += array.length;
    for (const value of array) sum += Math.abs(value);
  }
  return { seconds, length, digest: sum / length };
}

const all = ['position', 'normal', 'uv'];
const [position, size] = [inputs.position, inputs.size].map((values) => new THREE.Vector3().fromArray(values));
const turn = new THREE.Euler().setFromQuaternion(new THREE.Quaternion().fromArray(inputs.orientation));
console.log(
  JSON.stringify({
    normals: race(geometry.clone(), ['normal'], (input) => input.computeVertexNormals()),
    tangents: race(geometry.clone(), ['tangent'], (input) => input.computeTangents()),
    'grid weld': race(geometry.toNonIndexed(), all, (input) => mergeVertices(input, 1e-4)),
    // @ts-expect-error The types are those of 0.180, whose cell of 0.01 was not a parameter.
    'creased normals': race(geometry.toNonIndexed(), ['normal'], (input) => toCreasedNormals(input, Math.PI / 3, 0.01)),
    decal: race(geometry, all, (input) => new DecalGeometry(new THREE.Mesh(input), position, turn, size)),
  }),
);
