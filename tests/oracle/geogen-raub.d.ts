declare module 'geogen-raub' {
    interface Chunk {
        indices: Uint16Array;
        vertices: Float32Array;
        normals: Float32Array;
        uvs: Float32Array;
        index: number;
        center: number[];
    }

    interface Host {
        getChunkPos(): number[];
        getPlanetPos(): number[];
        getCameraPos(): number[];
        setVisible(visible: boolean): void;
    }

    export default function geogen(options: { onGeometry(chunk: Chunk): Host; [option: string]: unknown }): { update(): void };
}
