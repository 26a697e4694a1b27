//! A planet made of chunks, which split and merge so that their detail follows a camera.
//!
//! Update it in each frame, and draw the visible chunks. `get_camera` is your function that writes three doubles.
//!
//! ```c
//! const meshlane_planet_options options = {.struct_size = sizeof options, .radius = 1000, .height = 20};
//! const meshlane_planet_host host = {.struct_size = sizeof host, .camera_position = get_camera};
//! const meshlane_chunk *chunks[1024];
//! size_t count;
//! meshlane_planet *planet;
//! meshlane_status status = meshlane_planet_create(context, &options, &host, &planet);
//! if (!status) status = meshlane_planet_update(context, planet, NULL);
//! if (!status) status = meshlane_planet_get_visible_chunks(context, planet, chunks, 1024, &count);
//! meshlane_planet_destroy(planet);
//! ```

mod handle;
mod host;
mod options;
