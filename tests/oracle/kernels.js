// Regenerates tests/fixtures/kernels.json: node tests/oracle/kernels.js
import { writeFileSync } from 'node:fs';
import * as THREE from 'three';
import { DecalGeometry } from 'three/addons/geometries/DecalGeometry.js';
import { mergeVertices, toCreasedNormals } from 'three/addons/utils/BufferGeometryUtils.js';

/** @type {(geometry: THREE.BufferGeometry, name: string) => number[]} */
const rounded = (geometry, name) => Array.from(geometry.attributes[name].array, (value) => Number(value.toFixed(5)));
/** @type {(geometry: THREE.BufferGeometry) => number[]} */
const indices = (geometry) => Array.from(geometry.index?.array ?? []);

/** @param {THREE.BufferGeometry} geometry */
function decal(geometry) {
  const mesh = new THREE.Mesh(geometry);
  mesh.position.set(0.25, -0.125, 0.5);
  mesh.rotation.set(0.3, 0.2, -0.4);
  mesh.scale.set(1.5, 1, 0.75);
  mesh.updateMatrixWorld();
  const [at, turn, size] = [new THREE.Vector3(0.9, 0.1, 0.6), new THREE.Euler(0.4, 0.9, 0.2), new THREE.Vector3(0.75, 0.5, 1.5)];
  const result = new DecalGeometry(mesh, at, turn, size);
  return {
    matrix: mesh.matrixWorld.elements,
    at: at.toArray(),
    orientation: new THREE.Quaternion().setFromEuler(turn).toArray(),
    size: size.toArray(),
    ...Object.fromEntries(['position', 'normal', 'uv'].map((name) => [name, rounded(result, name)])),
  };
}

/** @param {THREE.BufferGeometry} geometry */
function describe(geometry) {
  const { position, normal, uv } = geometry.attributes;
  // Rounded first, so that the short numbers in the fixture are the inputs exactly.
  Object.entries(geometry.attributes).forEach(([name, { array }]) => array.set(rounded(geometry, name)));
  const vertices = Array.from({ length: position.count }, (_, vertex) =>
    [position, normal, uv].flatMap(({ array, itemSize }) => Array.from(array.slice(vertex * itemSize, (vertex + 1) * itemSize))),
  );
  const [smooth, withTangents] = [geometry.clone(), geometry.clone()];
  smooth.computeVertexNormals();
  withTangents.computeTangents();
  const bare = geometry.clone().deleteAttribute('normal').deleteAttribute('uv');
  return {
    vertices: vertices.flat().map((value) => Number(value.toFixed(5))),
    indices: indices(geometry),
    normals: rounded(smooth, 'normal'),
    creased: rounded(toCreasedNormals(geometry.clone(), (50 * Math.PI) / 180), 'normal'),
    tangents: rounded(withTangents, 'tangent'),
    welds: [1e-4, 0.4].map((tolerance) => ({ tolerance, indices: indices(mergeVertices(bare, tolerance)) })),
    decal: decal(geometry),
  };
}

const shapes = [new THREE.SphereGeometry(0.8, 9, 6), new THREE.TorusKnotGeometry(0.6, 0.2, 14, 4), new THREE.CylinderGeometry(0.5, 0.7, 1, 10, 2)];
writeFileSync(new URL('../fixtures/kernels.json', import.meta.url), `[\n${shapes.map((shape) => JSON.stringify(describe(shape))).join(',\n')}\n]\n`);
