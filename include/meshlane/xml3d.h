/** XML3D meshes that are made in code. Files are read as any other model is.
 *
 *     const float p[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
 *     const meshlane_stream position = {{p, p + 1, p + 2}, 3 * sizeof(float)};
 *     meshlane_entries *entries;
 *     meshlane_geometry *triangle = NULL;
 *     meshlane_status status = meshlane_entries_create(context, &entries);
 *     if (!status) status = meshlane_entries_set_numbers(context, entries, "position", &position, 3);
 *     if (!status) status = meshlane_geometry_create_from_entries(context, entries, "triangles", &triangle);
 *     meshlane_entries_destroy(entries);
 *     meshlane_geometry_destroy(triangle); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_XML3D_H
#define MESHLANE_XML3D_H

#include "base.h"
#include "geometry.h"

#ifdef MESHLANE_HAS_MODELS
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Named, typed entries, and the geometry that they define ---- */

/** The named, typed entries of an XML3D mesh.
 *
 * "position" is required. "index", "vertexCount" and "boundingBox" shape the mesh. Any other entry is a vertex
 * attribute if it has an item for each position, and otherwise a uniform, which overrides a material's parameter. */
typedef struct meshlane_entries meshlane_entries;

/** Makes a set with no entries. Free it with `meshlane_entries_destroy`. */
MESHLANE_API
meshlane_status meshlane_entries_create(struct meshlane_context *context,
                                        struct meshlane_entries **entries);

/** Frees a set of entries. NULL is ignored. */
MESHLANE_API void meshlane_entries_destroy(struct meshlane_entries *entries);

/** Adds or replaces an entry with a copy of `item_count` items. XML3D's float3 is three f32 components; "index" and
 * "vertexCount" take any integer format, and a bool is 0 or 1. There can be 256 entries. */
MESHLANE_API
meshlane_status meshlane_entries_set_numbers(struct meshlane_context *context,
                                             struct meshlane_entries *entries,
                                             const char *name,
                                             const struct meshlane_stream *stream,
                                             size_t item_count);

/** Adds or replaces an entry with a copy of a UTF-8 string. */
MESHLANE_API
meshlane_status meshlane_entries_set_string(struct meshlane_context *context,
                                            struct meshlane_entries *entries,
                                            const char *name,
                                            const char *value);

/** Writes three floats each to `min` and `max`: the box of "boundingBox", or else of the positions that "index"
 * names, or of all positions. With none, `min` is infinity and `max` minus infinity. */
MESHLANE_API
meshlane_status meshlane_entries_bounding_box(struct meshlane_context *context,
                                              const struct meshlane_entries *entries,
                                              float *min,
                                              float *max);

/** Makes the geometry of an XML3D mesh. `mesh_type` is "triangles", "tristrips", "lines", "linestrips", "points", or
 * "derived" for the one in the string entry "type"; NULL is "triangles".
 *
 * Strips become one indexed list, "texcoord" becomes uv, and "boundingBox" the bounds that culling uses. An index or
 * a strip past the last vertex gives MESHLANE_ERROR_INDEX_RANGE. */
MESHLANE_API
meshlane_status meshlane_geometry_create_from_entries(struct meshlane_context *context,
                                                      const struct meshlane_entries *entries,
                                                      const char *mesh_type,
                                                      struct meshlane_geometry **geometry);

#ifdef __cplusplus
}
#endif
#endif
#endif
