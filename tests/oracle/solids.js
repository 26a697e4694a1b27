// Writes tests/fixtures/solids.json: what three.js builds, picks and outlines. Run `node tests/oracle/solids.js`.
import { writeFileSync } from 'node:fs';
import * as THREE from 'three';
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js';
import * as surfaces from 'three/addons/geometries/ParametricFunctions.js';
import { ParametricGeometry } from 'three/addons/geometries/ParametricGeometry.js';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';
import { ConvexHull } from 'three/addons/math/ConvexHull.js';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

const f32 = Math.fround;
/** @param {number} degrees */
const deg = (degrees) => f32((degrees * Math.PI) / 180);
/** @param {number} value */
const short = (value) => Number(value.toFixed(6));

/**
 * A long array keeps every 31st value, so that the default parameters fit in a small file.
 * @param {ArrayLike<number> | undefined} array
 */
function sampled(array) {
    if (!array) return null;
    const step = array.length > 1000 ? 31 : 1;
    return { length: array.length, step, values: Array.from(array, short).filter((_, at) => at % step === 0) };
}

/** @param {THREE.BufferGeometry} geometry */
function arrays(geometry) {
    const { position, normal, uv } = geometry.attributes;
    return {
        position: sampled(position.array),
        normal: sampled(normal?.array),
        uv: sampled(uv?.array),
        index: sampled(geometry.index?.array),
        groups: geometry.groups.map(({ start, count, materialIndex }) => [start, count, materialIndex]),
    };
}

/**
 * A lathe as meshlane makes it: unit normals, and no triangle with two corners at a pole.
 * @param {THREE.LatheGeometry} geometry
 */
function withoutPoleTriangles(geometry) {
    const { position } = geometry.attributes;
    const old = Array.from(geometry.index?.array ?? []);
    const corner = (/** @type {number} */ at) => new THREE.Vector3().fromBufferAttribute(position, old[at]);
    const hasArea = (/** @type {number} */ at) => new THREE.Triangle(corner(at), corner(at + 1), corner(at + 2)).getArea() > 1e-9;
    geometry.setIndex(old.filter((_, at) => hasArea(at - (at % 3))));
    geometry.normalizeNormals();
    return geometry;
}

/** @param {number[][]} points */
const profile = (points) => points.map(([x, y]) => new THREE.Vector2(x, y));

/**
 * A capsule as meshlane lays it out: in columns from +z, with no shift of u at the poles, indexed as a lathe.
 * @param {THREE.CapsuleGeometry} capsule
 */
function asLathe(capsule) {
    const columns = capsule.parameters.radialSegments + 1;
    const rows = capsule.attributes.position.count / columns;
    const lathe = new THREE.LatheGeometry(profile(Array.from({ length: rows }, (_, y) => [1, y])), columns - 1);
    capsule.rotateY(Math.PI / 2);
    for (const name of ['position', 'normal', 'uv']) {
        const [from, to] = [capsule, lathe].map((geometry) => geometry.attributes[name]);
        for (let at = 0; at < from.count; at++) {
            for (let part = name === 'uv' ? 1 : 0; part < from.itemSize; part++) {
                to.setComponent((at % columns) * rows + Math.floor(at / columns), part, from.getComponent(at, part));
            }
        }
    }
    return withoutPoleTriangles(lathe);
}

/**
 * The points of `scattered` in tests/solids/support.rs.
 * @param {number} count
 * @param {number} seed
 */
function scattered(count, seed) {
    const next = () => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) / 2 ** 23 - 1;
    return Array.from({ length: count }, () => new THREE.Vector3(next(), next(), next()));
}

const lattice = Array.from({ length: 54 }, (_, at) => new THREE.Vector3(at % 3, Math.floor(at / 3) % 3, Math.floor(at / 9) % 3).subScalar(1));

const geometries = {
    box: new THREE.BoxGeometry(),
    box_cut: new THREE.BoxGeometry(2, 3, 0.5, 2, 3, 4),
    plane: new THREE.PlaneGeometry(),
    plane_cut: new THREE.PlaneGeometry(3, 2, 4, 3),
    circle: new THREE.CircleGeometry(),
    circle_slice: new THREE.CircleGeometry(2, 5, deg(40), deg(200)),
    ring: new THREE.RingGeometry(),
    ring_arc: new THREE.RingGeometry(1, 3, 5, 3, deg(-20), deg(90)),
    ring_disk: new THREE.RingGeometry(0, 2, 4, 2),
    sphere: new THREE.SphereGeometry(),
    sphere_coarse: new THREE.SphereGeometry(2, 3, 2),
    sphere_patch: new THREE.SphereGeometry(2, 5, 4, deg(10), deg(100), deg(30), deg(70)),
    sphere_north: new THREE.SphereGeometry(1, 6, 3, 0, 2 * Math.PI, 0, deg(90)),
    sphere_south: new THREE.SphereGeometry(1, 6, 3, 0, 2 * Math.PI, deg(90), deg(90)),
    cylinder: new THREE.CylinderGeometry(),
    cylinder_frustum: new THREE.CylinderGeometry(0.5, 1.5, 2, 5, 3, false, deg(30), deg(200)),
    cylinder_open: new THREE.CylinderGeometry(1, 1, 3, 4, 2, true),
    cylinder_point_down: new THREE.CylinderGeometry(1, 0, 2, 5, 2),
    cone: new THREE.ConeGeometry(),
    cone_cut: new THREE.ConeGeometry(2, 3, 5, 3, false, deg(45), deg(180)),
    torus: new THREE.TorusGeometry(),
    torus_bend: new THREE.TorusGeometry(2, 0.5, 4, 5, deg(100)),
    torus_knot: new THREE.TorusKnotGeometry(),
    torus_knot_3_5: new THREE.TorusKnotGeometry(2, 0.25, 17, 3, 3, 5),
    tetrahedron: new THREE.TetrahedronGeometry(),
    tetrahedron_3: new THREE.TetrahedronGeometry(2, 3),
    octahedron: new THREE.OctahedronGeometry(),
    octahedron_2: new THREE.OctahedronGeometry(2, 2),
    icosahedron: new THREE.IcosahedronGeometry(),
    icosahedron_1: new THREE.IcosahedronGeometry(3, 1),
    icosahedron_5: new THREE.IcosahedronGeometry(1, 5),
    dodecahedron: new THREE.DodecahedronGeometry(),
    dodecahedron_2: new THREE.DodecahedronGeometry(0.5, 2),
    polyhedron: new THREE.PolyhedronGeometry([1, 0, 0, 0, 2, 0, 0, 0, 3, -1, 0, 1], [0, 1, 2, 2, 1, 3], 2, 1),
    capsule: asLathe(new THREE.CapsuleGeometry()),
    capsule_cut: asLathe(new THREE.CapsuleGeometry(0.5, 2, 2, 5, 3)),
    lathe: withoutPoleTriangles(new THREE.LatheGeometry()),
    lathe_vase: withoutPoleTriangles(new THREE.LatheGeometry(profile([[0, 0], [1, 0], [2, 1], [0.5, 4], [1, 5]]), 5, deg(20), deg(250))),
    rounded_box: new RoundedBoxGeometry(),
    rounded_box_slab: new RoundedBoxGeometry(3, 2, 1, 1, 0.25),
    rounded_box_pill: new RoundedBoxGeometry(1, 2, 3, 3, 5),
    klein: new ParametricGeometry(surfaces.klein),
    parametric_plane: new ParametricGeometry(surfaces.plane, 2, 3),
    mobius: new ParametricGeometry(surfaces.mobius, 3, 9),
    mobius3d: new ParametricGeometry(surfaces.mobius3d, 9, 5),
    hull_5: new ConvexGeometry(scattered(5, 1)),
    hull_100: new ConvexGeometry(scattered(100, 2)),
    hull_5000: new ConvexGeometry(scattered(5000, 3)),
    hull_lattice: new ConvexGeometry(lattice),
    merged: mergeGeometries([new THREE.BoxGeometry(), new THREE.SphereGeometry(1, 4, 3)], true),
};

const outlines = {
    cylinder_30: new THREE.EdgesGeometry(new THREE.CylinderGeometry(1, 1, 1, 16, 2), 30),
    dodecahedron_1: new THREE.EdgesGeometry(new THREE.DodecahedronGeometry()),
    sphere_20: new THREE.EdgesGeometry(new THREE.SphereGeometry(1, 12, 6), 20),
    ring_1: new THREE.EdgesGeometry(new THREE.RingGeometry(1, 2, 6, 2, 0, deg(200))),
};

const rays = scattered(24, 4).map((origin, at) => {
    origin.multiplyScalar(4);
    return new THREE.Ray(origin, scattered(24, 5)[at].sub(origin).normalize());
});
const hull = new ConvexHull().setFromPoints(scattered(12, 6));
const knot = new THREE.Mesh(new THREE.TorusKnotGeometry());
knot.position.set(0.25, 0, -0.5);
knot.scale.set(-1, 0.5, 2);
knot.rotation.y = deg(30);
knot.updateMatrixWorld();

const fixture = {
    geometries: Object.fromEntries(Object.entries(geometries).map(([name, geometry]) => [name, arrays(geometry)])),
    outlines: Object.fromEntries(Object.entries(outlines).map(([name, lines]) => [name, Array.from(lines.attributes.position.array, short)])),
    hull_hits: rays.map((ray) => hull.intersectRay(ray, new THREE.Vector3())?.toArray().map(short) ?? null),
    knot_hits: rays.map((ray) =>
        new THREE.Raycaster(ray.origin, ray.direction)
            .intersectObject(knot)
            .map((hit) => [hit.faceIndex ?? -1, hit.distance, ...hit.point.toArray(), ...(hit.uv?.toArray() ?? [])].map(short)),
    ),
};
writeFileSync(new URL('../fixtures/solids.json', import.meta.url), `${JSON.stringify(fixture).replaceAll('},"', '},\n"')}\n`);
