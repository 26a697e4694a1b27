//! The kernels, against plain references, three.js, mikktspace.c and each other's tiers.

mod allocation;
mod bvh;
mod convert;
mod cook;
mod decal;
mod defaults;
mod deform;
mod deformer;
mod layouts;
mod meshes;
mod mikktspace;
mod normals;
mod oracle;
mod queries;
mod reference;
mod run;
mod same_bits;
mod tangents;
mod transform;
mod weld;
