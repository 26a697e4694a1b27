//! Worlds: rays and decals across a level and its animated characters, in one call.
//!
//! A world holds instances of trees. A skinned tree answers for any pose from its joint matrices and morph weights, so
//! nothing is skinned or refitted on the CPU, and all the characters of one mesh share one tree.
//!
//! ```c
//! meshlane_world *world;
//! meshlane_instance hero = {sizeof hero, 0, skinned_tree, mesh_to_world, &pose};
//! uint32_t id;
//! meshlane_status status = meshlane_world_create(context, &world);
//! if (!status) status = meshlane_world_add(context, world, &hero, &id);
//! if (!status) status = meshlane_world_commit(context, world);
//! if (!status) status = meshlane_world_raycast(context, world, &rays, &hits);
//! meshlane_world_destroy(world);
//! ```

// In the header's order. Blank lines keep rustfmt from sorting them.
mod skinned;

mod instances;

mod queries;

pub use instances::*;
pub use queries::*;
pub use skinned::*;
