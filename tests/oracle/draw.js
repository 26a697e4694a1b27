// Prints what three.js would draw of each .glb named, a line each: its triangles, its area and its box.
import { readFileSync } from 'node:fs';
import { Box3, Mesh, Texture, Triangle, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

// There is no browser to decode images with.
const loader = new GLTFLoader()
  .setMeshoptDecoder(MeshoptDecoder)
  .register(() => ({ name: 'blank', loadTexture: () => Promise.resolve(new Texture()) }));

for (const file of process.argv.slice(2)) {
  const { scene } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, '');
  const box = new Box3();
  let [triangles, area] = [0, 0];
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const { index, attributes } = mesh.geometry;
    /** @type {(slot: number) => Vector3} */
    const corner = (slot) => mesh.localToWorld(mesh.getVertexPosition(index?.getX(slot) ?? slot, new Vector3()));
    for (let slot = 0; slot < (index ?? attributes.position).count; slot += 3) {
      const [a, b, c] = [slot, slot + 1, slot + 2].map(corner);
      box.expandByPoint(a).expandByPoint(b).expandByPoint(c);
      [triangles, area] = [triangles + 1, area + new Triangle(a, b, c).getArea()];
    }
  });
  console.log(JSON.stringify({ triangles, area, box: [...box.min, ...box.max] }));
}
