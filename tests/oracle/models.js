// Regenerates the glTF and three.js files in tests/fixtures/models: node tests/oracle/models.js
import { writeFileSync } from 'node:fs';
import * as THREE from 'three';

/** @type {(name: string, value: unknown) => void} */
const save = (name, value) => writeFileSync(new URL(`../fixtures/models/${name}`, import.meta.url), `${JSON.stringify(value)}\n`);

/** A scene with one of everything that `process` must keep. */
function rig() {
  /** @type {Buffer[]} */
  const chunks = [];
  /** @type {object[]} */
  const bufferViews = [];
  /** @type {object[]} */
  const accessors = [];
  /** @type {(array: ArrayBufferView, more?: object) => number} */
  const view = (array, more) => {
    const byteOffset = Buffer.concat(chunks).length;
    chunks.push(Buffer.from(array.buffer), Buffer.alloc(-array.byteLength & 3));
    return bufferViews.push({ buffer: 0, byteOffset, byteLength: array.byteLength, ...more }) - 1;
  };
  const componentTypes = { Uint8Array: 5121, Int16Array: 5122, Uint16Array: 5123, Float32Array: 5126 };
  /** @type {(array: Uint8Array | Int16Array | Uint16Array | Float32Array, type: string, count: number, more?: object, viewMore?: object) => number} */
  const accessor = (array, type, count, more, viewMore) =>
    accessors.push({ bufferView: view(array, viewMore), componentType: componentTypes[array[Symbol.toStringTag]], type, count, ...more }) - 1;

  // Three copies of one square as loose triangles. The second has other weights, and the third another morph offset.
  const square = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];
  /** @type {(value: (x: number, y: number, copy: number) => number[]) => number[]} */
  const each = (value) => [0, 1, 2].flatMap((copy) => square.flatMap(([x, y]) => value(x, y, copy)));
  const normalized = { normalized: true };
  const lift = {
    count: 6,
    indices: { bufferView: view(Uint8Array.of(12, 13, 14, 15, 16, 17)), componentType: 5121 },
    values: { bufferView: view(new Float32Array(square.flatMap(() => [0, 0, 2 ** -20]))) },
  };
  const flag = {
    attributes: {
      POSITION: accessor(new Float32Array(each((x, y) => [x, y, 0])), 'VEC3', 18, { min: [0, 0, 0], max: [1, 1, 0], name: 'corners' }),
      NORMAL: accessor(new Float32Array(each(() => [0, 0, 1])), 'VEC3', 18),
      TEXCOORD_0: accessor(new Uint16Array(each((x, y) => [x * 65535, 60001 - y * 60000])), 'VEC2', 18, normalized),
      TEXCOORD_1: accessor(new Float32Array(each((x, y) => [y, 0.1 + x / 10])), 'VEC2', 18),
      COLOR_0: accessor(new Uint8Array(each(() => [200, 100, 7, 255])), 'VEC4', 18, normalized),
      JOINTS_0: accessor(new Uint8Array(each(() => [0, 1, 0, 0])), 'VEC4', 18),
      WEIGHTS_0: accessor(new Float32Array(each((_x, _y, copy) => (copy === 1 ? [0.50001, 0.49999, 0, 0] : [0.5, 0.5, 0, 0]))), 'VEC4', 18),
      _HEAT: accessor(new Uint16Array(each((x) => [x * 500, 3])), 'VEC2', 18),
    },
    targets: [{ POSITION: accessors.push({ componentType: 5126, type: 'VEC3', count: 18, min: [0, 0, 0], max: [0, 0, 2 ** -20], sparse: lift }) - 1 }],
    material: 0,
    extras: { cloth: true },
  };

  const tile = Int16Array.of(0, 0, 0, 9, 32767, 0, 0, 9, 32767, 32767, 0, 9, 0, 32767, 0, 9);
  const attributes = { POSITION: accessor(tile, 'VEC3', 4, { ...normalized, min: [0, 0, 0], max: [32767, 32767, 0] }, { byteStride: 8 }) };
  const everyMode = [
    ...[0, 1, 2, 3, 6].map((mode) => ({ attributes, mode })),
    { attributes, mode: 4, indices: accessor(Uint8Array.of(0, 1, 2), 'SCALAR', 3), material: 1 },
    { attributes, mode: 5, indices: accessor(Uint16Array.of(0, 1, 3, 2), 'SCALAR', 4) },
  ];

  const inverseBindMatrices = accessor(new Float32Array([0, 1].flatMap(() => new THREE.Matrix4().elements)), 'MAT4', 2);
  const input = accessor(Float32Array.of(0, 1), 'SCALAR', 2, { min: [0], max: [1] });
  const samplers = [
    { input, output: accessor(Float32Array.of(0, 0, 3, 0, 1, 3), 'VEC3', 2) },
    { input, output: accessor(Float32Array.of(0, 1), 'SCALAR', 2), interpolation: 'STEP' },
  ];
  const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  const data = Buffer.concat(chunks);
  return {
    asset: { version: '2.0', copyright: 'nobody' },
    extensionsUsed: ['KHR_mesh_quantization', 'KHR_lights_punctual', 'KHR_materials_ior'],
    extensionsRequired: ['KHR_mesh_quantization'],
    extensions: { KHR_lights_punctual: { lights: [{ type: 'point', range: 4 }] } },
    extras: { level: [1, { two: null }] },
    scene: 0,
    scenes: [{ name: 'stage', nodes: [0, 2, 3] }, { nodes: [3] }],
    nodes: [
      { name: 'hip', translation: [0, 0, 3], children: [1] },
      { name: 'knee', extensions: { KHR_lights_punctual: { light: 0 } } },
      { name: 'flag', mesh: 0, skin: 0, extras: { id: 7 } },
      { name: 'shelf', matrix: new THREE.Matrix4().makeTranslation(10, 0, 0).elements, children: [4, 5] },
      { name: 'mirror', scale: [-2, 2, 2], mesh: 1 },
      { camera: 0 },
    ],
    cameras: [{ type: 'perspective', perspective: { yfov: 0.7, znear: 0.1 } }],
    meshes: [{ name: 'flag', primitives: [flag], weights: [0.25], extras: { targetNames: ['lift'] } }, { primitives: everyMode }],
    skins: [{ joints: [0, 1], inverseBindMatrices }],
    animations: [{ samplers, channels: [{ sampler: 0, target: { node: 0, path: 'translation' } }, { sampler: 1, target: { node: 2, path: 'weights' } }] }],
    materials: [
      { name: 'cloth', pbrMetallicRoughness: { baseColorTexture: { index: 0 } }, normalTexture: { index: 0 }, extensions: { KHR_materials_ior: { ior: 1.4 } } },
      { name: 'glass', alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorFactor: [0, 0, 1, 0.5] } },
    ],
    textures: [{ source: 0, sampler: 0 }],
    samplers: [{ wrapS: 33071, magFilter: 9728 }],
    images: [{ uri: `data:image/png;base64,${pixel}` }],
    accessors,
    bufferViews,
    buffers: [{ byteLength: data.length, uri: `data:application/octet-stream;base64,${data.toString('base64')}` }],
  };
}

/** An interleaved, instanced and morphed geometry with groups, as three.js saves it. */
function grass() {
  const geometry = new THREE.InstancedBufferGeometry();
  const shared = new THREE.InterleavedBuffer(Float32Array.of(0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 0, 1), 5);
  geometry.setAttribute('position', new THREE.InterleavedBufferAttribute(shared, 3, 0));
  geometry.setAttribute('uv', new THREE.InterleavedBufferAttribute(shared, 2, 3));
  geometry.setAttribute('offset', new THREE.InstancedBufferAttribute(Float32Array.of(0, 0, 0, 2, 0, 0.1, 4, 0, 0), 3));
  geometry.setAttribute('color', new THREE.InstancedBufferAttribute(Uint8Array.of(255, 0, 7, 0, 128, 0), 3, true, 2));
  geometry.setAttribute('id', new THREE.BufferAttribute(Uint32Array.of(16777216, 16777217, 4294967295, 0), 1));
  geometry.setIndex([0, 1, 2, 0, 2, 3]);
  geometry.addGroup(0, 3, 1);
  geometry.addGroup(3, 3, 0);
  const bend = new THREE.BufferAttribute(Float32Array.of(0, 0, 0, 0, 0, 0, 0, 0, 0.5, 0, 0, 0.5), 3);
  geometry.morphAttributes.position = [Object.assign(bend, { name: 'bend' })];
  Object.assign(geometry, { name: 'grass', morphTargetsRelative: true, instanceCount: 2, userData: { wind: 3 } });
  return geometry.toJSON();
}

// three.js names its buffers at random, and the files should not change from run to run.
Math.random = () => THREE.MathUtils.seededRandom();
save('rig.gltf', rig());
save('grass.json', grass());
