//! XML3D meshes that are made in code. Files are read as any other model is.
//!
//! ```c
//! const float p[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
//! const meshlane_stream position = {{p, p + 1, p + 2}, 3 * sizeof(float)};
//! meshlane_entries *entries;
//! meshlane_geometry *triangle = NULL;
//! meshlane_status status = meshlane_entries_create(context, &entries);
//! if (!status) status = meshlane_entries_set_numbers(context, entries, "position", &position, 3);
//! if (!status) status = meshlane_geometry_create_from_entries(context, entries, "triangles", &triangle);
//! meshlane_entries_destroy(entries);
//! meshlane_geometry_destroy(triangle);
//! ```

mod entries;
