//! The manual's pages, so that `cargo test` compiles and runs their Rust samples.

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/shapes.md")]
struct Shapes;

#[doc = include_str!("../docs/xml3d.md")]
struct Xml3d;

#[doc = include_str!("../docs/files.md")]
struct Files;

#[doc = include_str!("../docs/kernels.md")]
struct Kernels;

#[doc = include_str!("../docs/cook.md")]
struct Cook;

#[doc = include_str!("../docs/geometry.md")]
struct Geometry;

#[doc = include_str!("../docs/rendering.md")]
struct Rendering;

#[doc = include_str!("../docs/planets.md")]
struct Planets;

#[doc = include_str!("../docs/units.md")]
struct Units;

#[doc = include_str!("../docs/animation.md")]
struct Animation;

#[doc = include_str!("../docs/rays.md")]
struct Rays;

#[doc = include_str!("../docs/decals.md")]
struct Decals;

#[doc = include_str!("../docs/world.md")]
struct World;

#[doc = include_str!("../docs/saved-trees.md")]
struct SavedTrees;

#[doc = include_str!("../docs/gltf.md")]
struct Gltf;

#[doc = include_str!("../docs/fbx.md")]
struct Fbx;
