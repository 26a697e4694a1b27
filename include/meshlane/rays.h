/** Rays. */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_RAYS_H
#define MESHLANE_RAYS_H

#include "base.h"
#include "kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The bounding volume hierarchy, and ray casts through it ---- */
/** The faces that wind counter-clockwise. */
#define MESHLANE_SIDE_FRONT 0
#define MESHLANE_SIDE_BACK 1
#define MESHLANE_SIDE_BOTH 2

/** A ray in the mesh's own space. Distances count in lengths of `direction`. */
typedef struct meshlane_bvh_ray {
  uint32_t struct_size;
  float origin[3];
  float direction[3];
  /** 0 is no limit. */
  float max_distance;
  /** A `MESHLANE_SIDE_` value: the faces that count. */
  uint32_t side;
} meshlane_bvh_ray;

typedef struct meshlane_bvh_hit {
  uint32_t struct_size;
  /** 1 if the ray met a triangle. Otherwise this and the rest are 0. */
  uint32_t found;
  uint32_t triangle;
  float distance;
  /** The weights of the triangle's corners at the point. */
  float barycentric[3];
} meshlane_bvh_hit;

/** Builds a tree, in memory from the context's allocator. It keeps no pointer to the mesh. */
MESHLANE_API
meshlane_status meshlane_bvh_create(struct meshlane_context *context,
                                    const struct meshlane_mesh *mesh,
                                    struct meshlane_bvh **bvh);

/** Frees a tree. NULL is ignored. */
MESHLANE_API void meshlane_bvh_destroy(struct meshlane_bvh *bvh);

/** Fits the tree to the same triangles in new positions. After a failure it is as it was. */
MESHLANE_API
meshlane_status meshlane_bvh_refit(struct meshlane_context *context,
                                   struct meshlane_bvh *bvh,
                                   const struct meshlane_mesh *mesh);

/** Finds the nearest triangle that a ray meets; of equally near ones, the first. A miss is no error.
 *
 * Set `hit->struct_size` before the call. */
MESHLANE_API
meshlane_status meshlane_bvh_raycast(struct meshlane_context *context,
                                     const struct meshlane_bvh *bvh,
                                     const struct meshlane_mesh *mesh,
                                     const struct meshlane_bvh_ray *ray,
                                     struct meshlane_bvh_hit *hit);

#ifdef __cplusplus
}
#endif
#endif
