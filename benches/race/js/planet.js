// Times geogen on the work of src/bin/planet.rs. Arguments: a chunk's resolution, and the levels below the roots.
import geogen from 'geogen-raub';

const [resolution, levels] = process.argv.slice(2).map(Number);
const heightmap = { resolution: 257, data: Uint8Array.from({ length: 257 * 257 * 4 }, (_, at) => (at * 37) % 251) };

/** A planet split all the way down. */
function build() {
  /** @type {Float32Array[][]} */
  const chunks = [];
  const origin = () => [0, 0, 0];
  geogen({
    resolution,
    thresholds: Array(levels).fill(1e6),
    heightmaps: Array(6).fill(heightmap),
    onGeometry({ vertices, normals, uvs, center }) {
      chunks.push([vertices, normals, uvs]);
      return { getChunkPos: () => center, getPlanetPos: origin, getCameraPos: origin, setVisible() {} };
    },
  }).update();
  return chunks;
}

let seconds = Infinity;
/** @type {Float32Array[][]} */
let chunks = [];
for (let run = 0; run < 3; run++) {
  const start = performance.now();
  chunks = build();
  seconds = Math.min(seconds, (performance.now() - start) / 1000);
}
let reach = 0;
for (const [vertices] of chunks) {
  for (let at = 0; at < vertices.length; at += 3) reach += Math.hypot(vertices[at], vertices[at + 1], vertices[at + 2]);
}
console.log(JSON.stringify({ seconds, chunks: chunks.length, reach }));
