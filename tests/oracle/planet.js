// Writes tests/fixtures/planet.json: what geogen builds and shows. Run `node tests/oracle/planet.js`.
import { writeFileSync } from 'node:fs';
import geogen from 'geogen-raub';

/**
 * A planet with its chunks, each named by side, level, column and row.
 * @param {Record<string, unknown> & { resolution: number }} options
 */
function planet(options) {
    const state = { camera: [0, 0, 0], position: [0, 0, 0], turn: 0 };
    /** @type {{ id: number[], visible: boolean, arrays: Record<string, ArrayLike<number>> }[]} */
    const chunks = [];
    const { update } = geogen({
        ...options,
        onGeometry({ indices, vertices, normals, uvs, index, center }) {
            const across = Math.round(1 / (uvs[2 * options.resolution] - uvs[0]));
            const id = [index, Math.log2(across), Math.round(uvs[0] * across), Math.round(uvs[1] * across)];
            const chunk = { id, visible: true, arrays: { position: vertices, normal: normals, uv: uvs, center, indices } };
            chunks.push(chunk);
            const [x, y, z] = center;
            return {
                getChunkPos() {
                    const [cos, sin] = [Math.cos(state.turn), Math.sin(state.turn)];
                    return [x * cos + z * sin, y, z * cos - x * sin].map((value, axis) => value + state.position[axis]);
                },
                getPlanetPos: () => state.position,
                getCameraPos: () => state.camera,
                setVisible(visible) {
                    chunk.visible = visible;
                },
            };
        },
    });
    return { state, chunks, update };
}

/**
 * Every `every`th chunk of a planet split twice. Border texels are equal, so that geogen's sides agree where they meet.
 * @param {Uint8ArrayConstructor | Uint16ArrayConstructor | Float32ArrayConstructor} Samples
 * @param {number[]} numbers
 */
function vertices(Samples, [resolution, width, step, at, scale], every = 11) {
    const heightmaps = [0, 1, 2, 3, 4, 5].map((side) => {
        const data = new Samples(width * width * step).map((_, value) => {
            const texel = Math.floor(value / step);
            const border = [texel % width, Math.floor(texel / width)].some((place) => place % (width - 1) === 0);
            return (border ? 7 : (value * 37 + side * 11) % 251) * scale;
        });
        return { resolution: width, data, step, at };
    });
    const { chunks, update } = planet({ resolution, radius: 200, height: 0.125, thresholds: [1e6, 1e6], heightmaps });
    update();
    return chunks
        .filter((_, number) => number % every === 0)
        .map(({ id, arrays }) => {
            const short = Object.entries(arrays).map(([name, array]) => [name, Array.from(array, (value) => Number(value.toFixed(5)))]);
            return { id, ...Object.fromEntries(short) };
        });
}

/**
 * After each step, the number of visible chunks and a hash of their sorted ids.
 * @param {boolean} culling
 * @param {{ camera: number[], position: number[], turn: number }[]} steps
 */
function flight(culling, steps) {
    const { state, chunks, update } = planet({ resolution: 1, culling });
    const shown = steps.map((step) => {
        Object.assign(state, step);
        update();
        const codes = chunks.filter(({ visible }) => visible).map(({ id }) => id.reduce((code, part) => code * 64 + part));
        const hash = codes.sort((a, b) => a - b).reduce((sum, code) => (Math.imul(sum, 31) + code) >>> 0, 0);
        return { ...step, visible: codes.length, hash };
    });
    return { culling, steps: shown };
}

const still = { position: [0, 0, 0], turn: 0 };
const downAndUp = Array.from({ length: 61 }, (_, step) => {
    const distance = 510 + 2.5 * (step - 30) ** 2;
    return [Math.sin(step * 0.04) * distance, 40, Math.cos(step * 0.04) * distance];
});
const fixture = {
    u8: vertices(Uint8Array, [4, 65, 4, 1, 1]),
    u16: vertices(Uint16Array, [3, 11, 1, 0, 9]),
    f32: vertices(Float32Array, [2, 17, 2, 1, -0.25]),
    flights: [
        flight(false, downAndUp.map((camera) => ({ ...still, camera }))),
        flight(false, downAndUp.map((camera, step) => ({ camera, position: [step * 2, -step, 0], turn: step * -0.02 }))),
        flight(true, [{ ...still, camera: [0, 0, 600] }]),
        flight(true, [{ camera: [420, 310, -290], position: [10, 20, 30], turn: 1 }]),
    ],
};
writeFileSync(new URL('../fixtures/planet.json', import.meta.url), `${JSON.stringify(fixture).replaceAll('},{', '},\n{')}\n`);
