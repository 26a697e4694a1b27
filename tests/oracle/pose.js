// Prints how three.js poses each mesh of a .glb: node pose.js FILE CLIP SECONDS...
import { readFileSync } from 'node:fs';
import { AnimationMixer, LoopOnce, Mesh, SkinnedMesh, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const [file, name, ...times] = process.argv.slice(2);
const bytes = new Uint8Array(readFileSync(file)).buffer;

/** @type {(time: string) => Promise<object[]>} */
async function pose(time) {
  const { scene, animations } = await new GLTFLoader().parseAsync(bytes, '');
  const clip = animations.filter((each) => each.name === name)[0];
  const mixer = new AnimationMixer(scene);
  Object.assign(mixer.clipAction(clip).setLoop(LoopOnce, 1), { clampWhenFinished: true }).play();
  mixer.update(Number(time));
  scene.updateMatrixWorld(true);
  /** @type {object[]} */
  const meshes = [];
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const skeleton = mesh instanceof SkinnedMesh ? mesh.skeleton : undefined;
    skeleton?.update();
    const vertices = Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
      mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3())).toArray(),
    );
    meshes.push({
      duration: clip.duration,
      matrices: [...(skeleton?.boneMatrices ?? mesh.matrixWorld.elements)],
      weights: mesh.morphTargetInfluences ?? [],
      positions: vertices.flat(),
    });
  });
  return meshes;
}

console.log(JSON.stringify(await Promise.all(times.map(pose))));
