//! Model files: reading, cooking and writing them, and getting at their parts, materials, skeletons and clips.
//!
//! A model is what a file holds. The extension picks the format, and a warning names whatever is skipped or dropped.
//!
//! ```c
//! meshlane_model *model;
//! meshlane_geometry *first_part = NULL;
//! meshlane_status status = meshlane_model_read(context, "hero.obj", &model);
//! if (!status) status = meshlane_model_get_part(context, model, 0, &first_part);
//! if (!status) status = meshlane_model_write(context, model, "hero.glb", MESHLANE_FILE_BY_EXTENSION);
//! meshlane_model_destroy(model);
//! meshlane_geometry_destroy(first_part);
//! ```

mod files;
mod model;
mod parts;
mod sources;
mod warnings;

mod animation;

mod cook;

mod world;

#[allow(unused_imports)]
pub(in crate::ffi) use {animation::meshlane_animator, model::meshlane_model, warnings::publish};

pub use cook::*;
