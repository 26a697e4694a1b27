/** Rays and queries: a tree over a mesh, watertight ray casts, closest points and overlaps.
 *
 * Everything is in the mesh's own space, and results have the same bits on every processor and thread count.
 *
 *     meshlane_bvh *bvh;
 *     meshlane_status status = meshlane_bvh_create(context, &mesh, &bvh);
 *     meshlane_bvh_ray ray = {sizeof ray, {0, 10, 0}, {0, -1, 0}};
 *     meshlane_bvh_hit hit = {sizeof hit};
 *     if (status == MESHLANE_OK) status = meshlane_bvh_raycast(context, bvh, &ray, &hit);
 *     meshlane_bvh_destroy(bvh); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_RAYS_H
#define MESHLANE_RAYS_H

#include "base.h"
#include "kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The bounding volume hierarchy ---- */

/** Builds a tree, in memory from the context's allocator. It keeps no pointer to the mesh. */
MESHLANE_API
meshlane_status meshlane_bvh_create(struct meshlane_context *context,
                                    const struct meshlane_mesh *mesh,
                                    struct meshlane_bvh **bvh);

/** Frees a tree, or leaves it to the worlds that hold it. NULL is ignored. */
MESHLANE_API void meshlane_bvh_destroy(struct meshlane_bvh *bvh);

/** Fits the tree to the same triangles in new positions. After a failure it is as it was. */
MESHLANE_API
meshlane_status meshlane_bvh_refit(struct meshlane_context *context,
                                   struct meshlane_bvh *bvh,
                                   const struct meshlane_mesh *mesh);

/** Writes a tree, static or skinned, with the same bytes on every platform. They need no alignment.
 *
 * `*size` is how many were written, or how many are needed on `MESHLANE_ERROR_CAPACITY`. To ask for that, pass NULL
 * and a `capacity` of 0. It allocates nothing. */
MESHLANE_API
meshlane_status meshlane_bvh_save(struct meshlane_context *context,
                                  const struct meshlane_bvh *bvh,
                                  void *bytes,
                                  size_t capacity,
                                  size_t *size);

/** Reads a tree that this or an earlier release saved, into memory from the context's allocator. It keeps no pointer.
 *
 * Bytes that are cut short or damaged are `MESHLANE_ERROR_PARSE`, and those of a later version of the format
 * `MESHLANE_ERROR_UNSUPPORTED`. No bytes make this call or a later query unsafe. */
MESHLANE_API
meshlane_status meshlane_bvh_load(struct meshlane_context *context,
                                  const void *bytes,
                                  size_t size,
                                  struct meshlane_bvh **bvh);

/* ---- Ray casts ---- */
/** Both sides for a ray, and the front for a material. */
#define MESHLANE_SIDE_DEFAULT 0
/** The faces that wind clockwise as the ray or the camera sees them. */
#define MESHLANE_SIDE_BACK 1
/** All faces. */
#define MESHLANE_SIDE_BOTH 2
/** The faces that wind counter-clockwise. */
#define MESHLANE_SIDE_FRONT 3

/** A ray. Distances count in lengths of `direction`, so they are metres if it is a unit vector. */
typedef struct meshlane_bvh_ray {
  uint32_t struct_size;
  /** Where it starts, in metres. */
  float origin[3];
  /** Any length but zero. */
  float direction[3];
  /** Further hits are ignored. Default: 0, which is no limit. */
  float max_distance;
  /** A `MESHLANE_SIDE_` value: the faces that count. Default: both sides. */
  uint32_t side;
  /** Nearer hits are ignored, so that a ray can leave a surface. Default: 0. */
  float min_distance;
  /** Not 0: any triangle in reach will do, as for a shadow or a line of sight. */
  uint32_t any_hit;
} meshlane_bvh_ray;

/** Where a ray meets a mesh. */
typedef struct meshlane_bvh_hit {
  uint32_t struct_size;
  /** 1 if the ray met a triangle. Otherwise this and the rest are 0. */
  uint32_t found;
  /** The triangle's number in the mesh. */
  uint32_t triangle;
  /** In lengths of the ray's direction. */
  float distance;
  /** The weights of the triangle's corners at the point. */
  float barycentric[3];
  /** The point, in metres. */
  float position[3];
  /** The face's unit normal, turned toward the ray's origin. */
  float normal[3];
} meshlane_bvh_hit;

/** Finds the nearest triangle that a ray meets; of equally near ones, the first. A miss is no error.
 * No ray slips through a closed mesh at an edge or a vertex.
 *
 * The triangles are the tree's copy, as last built or refitted.
 * Set `hit->struct_size` before the call. */
MESHLANE_API
meshlane_status meshlane_bvh_raycast(struct meshlane_context *context,
                                     const struct meshlane_bvh *bvh,
                                     const struct meshlane_bvh_ray *ray,
                                     struct meshlane_bvh_hit *hit);

/** A batch of rays. Distances count in lengths of each ray's direction. */
typedef struct meshlane_rays {
  uint32_t struct_size;
  /** The number of rays. */
  size_t count;
  /** Three components, in metres. */
  struct meshlane_stream origin;
  /** Three components, of any length. */
  struct meshlane_stream direction;
  /** One component; absent is no limit. Further hits are ignored, so an item of 0 reaches only the origin. */
  struct meshlane_stream max_distance;
  /** A `MESHLANE_SIDE_` value: the faces that count. Default: both sides. */
  uint32_t side;
  /** Not 0: any triangle in reach will do, as for a shadow or a line of sight. */
  uint32_t any_hit;
  /** One component; absent is 0. Nearer hits are ignored, so that a ray can leave a surface. */
  struct meshlane_stream min_distance;
  /** Only instances that share a bit with it are met. A tree alone is on the first layer. Default: 0, every layer. */
  uint32_t layers;
  /** One component, best `MESHLANE_FORMAT_U32`: an instance to pass through, such as the shooter, or
   * `MESHLANE_UNUSED`. A tree alone is instance 0. It may be absent. */
  struct meshlane_stream ignore;
} meshlane_rays;

/** Where each ray's hit goes. An absent stream is not written. */
typedef struct meshlane_ray_hits {
  uint32_t struct_size;
  /** One component, best `MESHLANE_FORMAT_U32`. A miss is `MESHLANE_UNUSED`, or as near to it as the format comes. */
  struct meshlane_stream_mut triangle;
  /** One component; 0 for a miss. */
  struct meshlane_stream_mut distance;
  /** Three components: the weights of the triangle's corners; 0 for a miss. */
  struct meshlane_stream_mut barycentric;
  /** One component, as `triangle`: the instance of a world. A tree alone is instance 0. */
  struct meshlane_stream_mut instance;
  /** Three components: the point, in the rays' space; 0 for a miss. */
  struct meshlane_stream_mut position;
  /** Three components: the face's unit normal in that space, turned toward the ray's origin; 0 for a miss. */
  struct meshlane_stream_mut normal;
} meshlane_ray_hits;

/** Casts each ray as `meshlane_bvh_raycast` does, through the job hook from 1,024 rays.
 * A ray that is not finite, has no direction or has a negative limit is a miss. */
MESHLANE_API
meshlane_status meshlane_bvh_raycast_batch(struct meshlane_context *context,
                                           const struct meshlane_bvh *bvh,
                                           const struct meshlane_rays *rays,
                                           const struct meshlane_ray_hits *hits);

/* ---- Closest points, overlaps and containment ---- */

/** The point of a mesh that is closest to another. */
typedef struct meshlane_bvh_closest {
  uint32_t struct_size;
  /** 1 if a triangle is in reach. Otherwise this and the rest are 0. */
  uint32_t found;
  /** The triangle's number in the mesh. */
  uint32_t triangle;
  /** In metres. */
  float distance;
  /** The weights of the triangle's corners at the point. */
  float barycentric[3];
  /** The point on the mesh, in metres. */
  float point[3];
} meshlane_bvh_closest;

/** Finds the mesh's closest point to three floats, within `max_distance` metres; 0 is no limit. Of equally close
 * triangles it takes the first.
 *
 * Set `closest->struct_size` before the call. */
MESHLANE_API
meshlane_status meshlane_bvh_closest_point(struct meshlane_context *context,
                                           const struct meshlane_bvh *bvh,
                                           const float *point,
                                           float max_distance,
                                           struct meshlane_bvh_closest *closest);

/** Sets `*inside` to 1 if a point of three floats is inside a closed mesh or on its surface, and otherwise to 0.
 * Where shells overlap, it is inside. Neighbouring triangles must wind the same way. */
MESHLANE_API
meshlane_status meshlane_bvh_contains(struct meshlane_context *context,
                                      const struct meshlane_bvh *bvh,
                                      const float *point,
                                      uint32_t *inside);

/** Writes in order the numbers of the triangles that touch a solid sphere, whose `center` is three floats.
 *
 * `*count` is how many were written, or how many are needed on `MESHLANE_ERROR_CAPACITY`. */
MESHLANE_API
meshlane_status meshlane_bvh_triangles_in_sphere(struct meshlane_context *context,
                                                 const struct meshlane_bvh *bvh,
                                                 const float *center,
                                                 float radius,
                                                 uint32_t *triangles,
                                                 size_t capacity,
                                                 size_t *count);

/** The same for a solid box between two corners of three floats. `box_to_mesh` is NULL, or an affine matrix of 16
 * numbers, column-major, that places it. */
MESHLANE_API
meshlane_status meshlane_bvh_triangles_in_box(struct meshlane_context *context,
                                              const struct meshlane_bvh *bvh,
                                              const float *min,
                                              const float *max,
                                              const float *box_to_mesh,
                                              uint32_t *triangles,
                                              size_t capacity,
                                              size_t *count);

#ifdef __cplusplus
}
#endif
#endif
