// Prints all that three.js finds in a BufferGeometry file, so that two files can be compared.
import { readFileSync } from 'node:fs';
import { BufferGeometryLoader, InstancedBufferAttribute, InterleavedBufferAttribute } from 'three';

const geometry = new BufferGeometryLoader().parse(JSON.parse(readFileSync(process.argv[2], 'utf8')));
/** @type {unknown[]} */
const arrays = [];

/** @type {(attribute: import('three').BufferAttribute | InterleavedBufferAttribute) => unknown[]} */
const describe = (attribute) => [
  attribute.name,
  attribute.itemSize,
  attribute.normalized,
  attribute instanceof InstancedBufferAttribute,
  attribute instanceof InterleavedBufferAttribute && [attribute.offset, attribute.data.stride],
  // Attributes that share an array get the same number.
  arrays.push(attribute.array) && arrays.indexOf(attribute.array),
  attribute.array.constructor.name,
  [...attribute.array],
];

const { type, name, userData, groups, morphTargetsRelative, index } = geometry;
const attributes = Object.entries(geometry.attributes).map(([key, attribute]) => [key, describe(attribute)]);
const morphs = Object.entries(geometry.morphAttributes).map(([key, targets]) => [key, targets.map(describe)]);
console.log(JSON.stringify([type, name, userData, groups, morphTargetsRelative, index && describe(index), attributes, morphs]));
