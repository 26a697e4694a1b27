// Regenerates tests/fixtures/shapes.json: node tests/oracle/shapes.js
// tests/shapes/oracle.rs builds the same cases under the same names.
import { writeFileSync } from 'node:fs';
import * as THREE from 'three';
import { TextGeometry } from 'three/addons/geometries/TextGeometry.js';
import { Font } from 'three/addons/loaders/FontLoader.js';

/** @typedef {THREE.Curve<THREE.Vector3>} Curve3 */

/** @type {(x: number, y: number) => THREE.Vector2} */
const v2 = (x, y) => new THREE.Vector2(x, y);
/** @type {(x: number, y: number, z: number) => THREE.Vector3} */
const v3 = (x, y, z) => new THREE.Vector3(x, y, z);
/** @type {(values: Iterable<number>, digits?: number) => number[]} */
const rounded = (values, digits = 6) => Array.from(values, (value) => Number(value.toFixed(digits)));
/** @type {(points: (THREE.Vector2 | THREE.Vector3)[]) => number[]} */
const inSpace = (points) => rounded(points.flatMap((point) => [point.x, point.y, 'z' in point ? point.z : 0]), 9);
/** @type {<T, R>(cases: Record<string, T>, describe: (item: T) => R) => Record<string, R>} */
const each = (cases, describe) => Object.fromEntries(Object.entries(cases).map(([name, item]) => [name, describe(item)]));

const knots = [v3(0, 0, 0), v3(2, 1, 0.5), v3(2.5, 3, -1), v3(-1, 4, 2), v3(-2, 1, 1)];
const bezier = new THREE.CubicBezierCurve3(knots[0], knots[1], knots[2], knots[3]);
const loop = new THREE.CatmullRomCurve3(knots, true);
/** @type {THREE.CurvePath<THREE.Vector3>} */
const twoLines = new THREE.CurvePath();
twoLines.add(new THREE.LineCurve3(knots[0], knots[1]));
twoLines.add(new THREE.LineCurve3(knots[1], knots[2]));

const drawn = new THREE.Shape().moveTo(0, 0).lineTo(4, 0.5).quadraticCurveTo(6, 1, 5, 3);
drawn.absarc(3, 4, 1.5, 0.25, 2, false).bezierCurveTo(1, 6, 0.5, 4, -1, 4).splineThru([v2(-2, 3), v2(-1, 1.5)]);
const plate = drawn.clone();
plate.holes.push(new THREE.Path().absellipse(2, 2.25, 1, 0.5, 0, Math.PI * 2, false, 0.5));
const wedge = new THREE.Shape([v2(0, 0), v2(4, 0), v2(1, 1), v2(0, 2)]);

/** @type {Record<string, Curve3>} */
const spaceCurves = {
  line: new THREE.LineCurve3(knots[1], knots[2]),
  quadratic: new THREE.QuadraticBezierCurve3(knots[0], knots[1], knots[2]),
  cubic: bezier,
  centripetal: new THREE.CatmullRomCurve3(knots),
  chordal: new THREE.CatmullRomCurve3(knots, false, 'chordal'),
  uniform: new THREE.CatmullRomCurve3(knots, false, 'catmullrom', 0.25),
  loop,
  twoLines,
};
/** @type {Record<string, THREE.Curve<THREE.Vector2>>} */
const planeCurves = {
  circle: new THREE.EllipseCurve(1, 2, 3, 3),
  arc: new THREE.EllipseCurve(1, 2, 3, 1.5, 5, 1, false, 0.5),
  clockwiseArc: new THREE.EllipseCurve(1, 2, 3, 1.5, 0.25, 2, true),
  spline: new THREE.SplineCurve([v2(0, 0), v2(2, 1), v2(3, 4), v2(-1, 3)]),
  drawn,
};

/** @param {Curve3 | THREE.Curve<THREE.Vector2>} curve */
function samples(curve) {
  const fractions = [0, 0.125, 0.3, 0.75, 1];
  return {
    length: curve.getLength(),
    points: inSpace(fractions.map((t) => curve.getPoint(t))),
    tangents: inSpace(fractions.map((t) => curve.getTangent(t))),
    pointsAt: inSpace(fractions.map((u) => curve.getPointAt(u))),
    tangentsAt: inSpace(fractions.map((u) => curve.getTangentAt(u))),
    spaced: inSpace(curve.getSpacedPoints(7)),
  };
}

/** @param {Curve3} curve */
function frames(curve) {
  const { normals, binormals } = curve.computeFrenetFrames(9, curve === loop);
  return { normals: inSpace(normals), binormals: inSpace(binormals) };
}

/** A ring at each point, with the tangent from its two neighbours. @param {boolean} closed */
function tubeThrough(closed) {
  const rows = knots.length - (closed ? 0 : 1);
  /** @type {(u: number, step: number) => THREE.Vector3} */
  const near = (u, step) => {
    const at = Math.round(u * rows) + step;
    return knots[closed ? (at + rows) % rows : THREE.MathUtils.clamp(at, 0, rows)].clone();
  };
  const path = new THREE.LineCurve3();
  path.getPointAt = (u) => near(u, 0);
  path.getTangentAt = (u) => near(u, 1).sub(near(u, -1)).normalize();
  return new THREE.TubeGeometry(path, rows, 0.25, 4, closed);
}

/** @param {THREE.BufferGeometry} geometry */
function arrays(geometry) {
  return {
    ...each(geometry.attributes, (attribute) => rounded(attribute.array, 5)),
    index: Array.from(geometry.index?.array ?? []),
    groups: geometry.groups.map((group) => [group.start, group.count, group.materialIndex]),
  };
}

// A font drawn for these tests. q and b give the end point first.
const typeface = {
  resolution: 1000,
  underlineThickness: 50,
  boundingBox: { yMin: -200, yMax: 900, xMin: 0, xMax: 800 },
  glyphs: {
    ' ': { ha: 300 },
    '?': { ha: 500, o: 'm 0 0 l 200 700 l 400 0 l 0 0' },
    D: { ha: 800, o: 'm 0 0 l 0 700 q 700 350 650 700 b 0 0 700 100 400 0 m 150 150 l 450 320 l 150 550 l 150 150 z ' },
    i: { ha: 350, o: 'm 0 0 l 0 500 l 150 500 l 150 0 l 0 0 m 0 600 l 0 750 l 150 750 l 150 600 l 0 600' },
  },
};
const font = new Font(/** @type {any} */ (typeface));
const bevel = { bevelEnabled: true, bevelThickness: 0.25, bevelSize: 0.125, bevelSegments: 2 };
const plain = { bevelEnabled: false, curveSegments: 3 };

const geometries = {
  tube: new THREE.TubeGeometry(bezier, 6, 0.25, 5),
  closedTube: new THREE.TubeGeometry(loop, 9, 0.5, 3, true),
  tubeOnLines: new THREE.TubeGeometry(twoLines, 5, 0.25, 3),
  tubeThrough: tubeThrough(false),
  closedTubeThrough: tubeThrough(true),
  plate: new THREE.ShapeGeometry(plate, 5),
  twoShapes: new THREE.ShapeGeometry([wedge, plate], 3),
  extrusion: new THREE.ExtrudeGeometry(plate, { ...plain, depth: 2 }),
  steps: new THREE.ExtrudeGeometry([wedge, wedge], { ...plain, steps: 3 }),
  bevel: new THREE.ExtrudeGeometry(wedge, { bevelEnabled: true }),
  lip: new THREE.ExtrudeGeometry(plate, { ...bevel, curveSegments: 2, bevelOffset: -0.0625, bevelSegments: 1 }),
  alongBezier: new THREE.ExtrudeGeometry(wedge, { steps: 5, extrudePath: bezier }),
  alongLines: new THREE.ExtrudeGeometry(wedge, { steps: 3, extrudePath: twoLines }),
  text: new TextGeometry('D i\n#D', { font, ...plain, size: 2, depth: 0.5 }),
  bevelledText: new TextGeometry('D', { font, ...bevel, curveSegments: 2, size: 8, depth: 1 }),
};

const fixture = {
  typeface,
  curves: each({ ...spaceCurves, ...planeCurves }, samples),
  frames: each(spaceCurves, frames),
  flattened: inSpace(drawn.getPoints(3)),
  geometries: each(geometries, arrays),
};
writeFileSync(new URL('../fixtures/shapes.json', import.meta.url), `${JSON.stringify(fixture)}\n`);
