// Prints how far the vertices of other .glb files stray from an original's in three.js, a line each: at rest, and at
// worst over every clip. node stray.js ORIGINAL OTHER...
import { readFileSync } from 'node:fs';
import { AnimationMixer, Box3, LoopOnce, Mesh, Texture, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** @typedef {import('three/addons/loaders/GLTFLoader.js').GLTF} GLTF */

/** Shares of a clip's length. They fall between keys as well as on them. */
const MOMENTS = [0, 0.137, 0.311, 0.5, 0.683, 0.859, 1];
/** Of a larger model, only so many vertices are followed. */
const MOST_VERTICES = 3000;
const CELLS = 256;

// There is no browser to decode images with.
const loader = new GLTFLoader()
  .setMeshoptDecoder(MeshoptDecoder)
  .register(() => ({ name: 'blank', loadTexture: () => Promise.resolve(new Texture()) }));

/** @type {(gltf: GLTF) => (() => Vector3)[]} For each vertex that is drawn, where it is now. */
function vertices({ scene }) {
  /** @type {(() => Vector3)[]} */
  const found = [];
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const { index, attributes } = mesh.geometry;
    for (const vertex of new Set(index?.array ?? Array(attributes.position.count).keys())) {
      found.push(() => mesh.getVertexPosition(Number(vertex), new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return found;
}

/** @type {(gltf: GLTF, name: string, time: number) => AnimationMixer} */
function pose({ scene, animations }, name, time) {
  const mixer = new AnimationMixer(scene);
  const clip = animations.filter((each) => each.name === name)[0];
  Object.assign(mixer.clipAction(clip).setLoop(LoopOnce, 1), { clampWhenFinished: true }).play();
  mixer.update(time);
  scene.updateMatrixWorld(true);
  return mixer;
}

/** @type {(points: Vector3[]) => (point: Vector3) => number[]} Gives the numbers of the points around one. */
function neighbourhoods(points) {
  const cell = new Box3().setFromPoints(points).getSize(new Vector3()).length() / CELLS;
  /** @type {(point: Vector3, shift: number) => string} */
  const key = (point, shift) => point.toArray().map((value, axis) => Math.floor(value / cell + (((shift >> axis) & 1) - 0.5) / 2)).join();
  /** @type {Map<string, number[]>} */
  const cells = new Map();
  points.forEach((point, number) => {
    const own = point.toArray().map((value) => Math.floor(value / cell)).join();
    cells.set(own, cells.get(own) ?? []).get(own)?.push(number);
  });
  return (point) => [...new Set([0, 1, 2, 3, 4, 5, 6, 7].map((shift) => key(point, shift)))].flatMap((near) => cells.get(near) ?? []);
}

const [original, ...others] = await Promise.all(
  process.argv.slice(2).map((file) => loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, '')),
);
for (const other of others) {
  [original, other].forEach(({ scene }) => scene.updateMatrixWorld(true));
  const given = vertices(original);
  const around = neighbourhoods(given.map((vertex) => vertex()));
  const all = vertices(other);
  const followed = all.filter((_, number) => number % Math.ceil(all.length / MOST_VERTICES) === 0);
  // Vertices are reordered, so each is compared with the nearest of those that lay around it at rest.
  const partners = followed.map((vertex) => around(vertex()));
  const error = () => {
    /** @type {Vector3[]} */
    const posed = [];
    return followed.reduce((worst, vertex, number) => {
      const point = vertex();
      const distances = partners[number].map((partner) => (posed[partner] ??= given[partner]()).distanceTo(point));
      return Math.max(worst, distances.reduce((least, distance) => Math.min(least, distance), Number.MAX_VALUE));
    }, 0);
  };
  const rest = error();
  let posed = rest;
  for (const { name, duration } of original.animations) {
    for (const moment of MOMENTS) {
      const mixers = [original, other].map((gltf) => pose(gltf, name, moment * duration));
      posed = Math.max(posed, error());
      mixers.forEach((mixer) => mixer.stopAllAction());
    }
  }
  console.log(JSON.stringify({ rest, posed }));
}
