/** Ordering triangles and vertices for the GPU, and simplifying meshes for levels of detail.
 *
 * The algorithms are meshoptimizer's, but the library defines none of its symbols, so it links beside your own copy.
 * These calls belong to an import and not to a frame: they take their memory from the system allocator. They need
 * triangles that share their vertices, as meshlane_cook and meshlane_weld leave them.
 *
 * A level of detail with a quarter of the triangles, over the same vertex buffer:
 *
 *     meshlane_simplify_options options = {.struct_size = sizeof options, .ratio = 0.25f};
 *     meshlane_simplify_result result = {.struct_size = sizeof result};
 *     meshlane_simplify(context, &mesh, &options, level, sizeof *level, &result);
 *     mesh.indices = level;
 *     mesh.index_count = result.index_count;
 *     meshlane_order_triangles(context, &mesh, NULL, level, sizeof *level); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_OPTIMIZE_H
#define MESHLANE_OPTIMIZE_H

#include "base.h"
#include "geometry.h"
#include "kernels.h"

#ifdef MESHLANE_HAS_OPTIMIZE
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Order for the vertex cache and for fetching ---- */

/** How triangles are ordered. */
typedef struct meshlane_order_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** Not 0: prefer long strips, which compress better and miss the cache a little more often. 0 by default. */
  uint32_t for_compression;
} meshlane_order_options;

/** Writes the mesh's triangles in an order that reuses the GPU's vertex cache. Each triangle stays as it is. For a mesh
 * with several materials, call it on each one's range of the index.
 *
 * `indices` needs room for one index of `index_size` bytes, 2 or 4, for each corner. It may be the mesh's own. */
MESHLANE_API
meshlane_status meshlane_order_triangles(struct meshlane_context *context,
                                         const struct meshlane_mesh *mesh,
                                         const struct meshlane_order_options *options,
                                         void *indices,
                                         uint32_t index_size);

/** Writes each vertex's number in order of first use to `remap`, and how many are used to `used_count`. The others get
 * `MESHLANE_UNUSED`. Call it after `meshlane_order_triangles`, and apply the result with `meshlane_remap_stream` and
 * `meshlane_remap_indices`.
 *
 * `remap` needs room for `mesh->vertex_count` numbers. */
MESHLANE_API
meshlane_status meshlane_order_vertices(struct meshlane_context *context,
                                        const struct meshlane_mesh *mesh,
                                        uint32_t *remap,
                                        size_t *used_count);

/** Makes an indexed copy with both orders. Triangles stay in their groups, every attribute and morph target follows,
 * and unused vertices go. Lines and points are refused. */
MESHLANE_API
meshlane_status meshlane_geometry_to_ordered(struct meshlane_context *context,
                                             const struct meshlane_geometry *geometry,
                                             const struct meshlane_order_options *options,
                                             struct meshlane_geometry **result);

/* ---- Simplifying ---- */

/** How far to simplify. It stops at the ratio or at the error, whichever comes first. */
typedef struct meshlane_simplify_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** The largest share of the triangles to keep, up to 1. By default, as few as `max_error` allows. */
  float ratio;
  /** The largest error, as a share of the longest side of the mesh's box. By default there is no limit with a ratio,
   * and it is 0.01 without one. */
  float max_error;
  /** Not 0: keep every vertex on an open edge, so that the mesh still meets its neighbours. 0 by default. */
  uint32_t lock_border;
  /** Not 0: where seams or a locked border keep the ratio out of reach, give them up. It has no effect with a
   * `max_error`. 0 by default. */
  uint32_t force;
  /** A skinned mesh's joint numbers, so that it keeps its triangles where it bends. Absent by default. A geometry's
   * own are used in their place. */
  struct meshlane_stream joints;
  /** The weights of those joints, with as many components. Absent by default. */
  struct meshlane_stream weights;
} meshlane_simplify_options;

/** What a simplification came to. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_simplify_result {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** An estimate of the largest error, as a share of the longest side of the mesh's box. Changes of normals, texture
   * coordinates, colours and deformation count, as well as distance. */
  float error;
  /** The indices that are left: three for each triangle. */
  size_t index_count;
  /** 1 if `force` had to give up seams or the border, or else 0. */
  uint32_t forced;
} meshlane_simplify_result;

/** Writes an index of fewer triangles over the mesh's own vertices, so every level of detail can share one vertex
 * buffer. The mesh's normals and texture coordinates are used if it has them. Seams in the texture coordinates stay,
 * so the result may be above the ratio. Positions that are not finite are refused.
 *
 * `indices` needs room for one index of `index_size` bytes, 2 or 4, for each corner of the whole mesh. It may be the
 * mesh's own. For several materials, colours or morph targets, use `meshlane_geometry_simplify`. */
MESHLANE_API
meshlane_status meshlane_simplify(struct meshlane_context *context,
                                  const struct meshlane_mesh *mesh,
                                  const struct meshlane_simplify_options *options,
                                  void *indices,
                                  uint32_t index_size,
                                  struct meshlane_simplify_result *result);

/** Makes an indexed copy with fewer triangles, ordered as by `meshlane_geometry_to_ordered`. Each vertex that is left
 * is one of the original's, with all its attributes and morph targets. Groups still meet where they met, and seams
 * stay, so the copy may be above the ratio. Lines and points are refused.
 *
 * `result` may be NULL. */
MESHLANE_API
meshlane_status meshlane_geometry_simplify(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry,
                                           const struct meshlane_simplify_options *options,
                                           struct meshlane_simplify_result *result,
                                           struct meshlane_geometry **simplified);

#ifdef __cplusplus
}
#endif
#endif
#endif
