/** Worlds: rays and decals across a level and its animated characters, in one call.
 *
 * A world holds instances of trees. A skinned tree answers for any pose from its joint matrices and morph weights, so
 * nothing is skinned or refitted on the CPU, and all the characters of one mesh share one tree.
 *
 *     meshlane_world *world;
 *     meshlane_instance hero = {sizeof hero, 0, skinned_tree, mesh_to_world, &pose};
 *     uint32_t id;
 *     meshlane_status status = meshlane_world_create(context, &world);
 *     if (!status) status = meshlane_world_add(context, world, &hero, &id);
 *     if (!status) status = meshlane_world_commit(context, world);
 *     if (!status) status = meshlane_world_raycast(context, world, &rays, &hits);
 *     meshlane_world_destroy(world); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_WORLD_H
#define MESHLANE_WORLD_H

#include "base.h"
#include "kernels.h"
#include "rays.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Trees that answer for any pose ---- */

/** Builds a tree that a world can ask in any pose, with nothing skinned or refitted beforehand. The answers are those
 * of the deformer followed by a new tree. Alone, or with no pose, it answers for the mesh at rest. It cannot be refitted.
 *
 * Of `skin` it reads the joints, the weights, `skinning` and the morph targets' positions: at most 65,535 joints and
 * as many targets. Its memory is from the context's allocator, and it keeps no pointer. */
MESHLANE_API
meshlane_status meshlane_bvh_create_skinned(struct meshlane_context *context,
                                            const struct meshlane_mesh *rest,
                                            const struct meshlane_deformer_options *skin,
                                            struct meshlane_bvh **bvh);

/* ---- A world, and changing it ---- */

/** Instances of trees. Any number of threads can query a committed world at once, each with its own context.
 * A call that changes it must have it alone. */
typedef struct meshlane_world meshlane_world;

/** A tree, with where it is and how it is posed. The world copies all of it. */
typedef struct meshlane_instance {
  uint32_t struct_size;
  /** A bit for each layer that it is on. 0 is the first layer. */
  uint32_t layers;
  /** The world keeps the tree alive, so this handle may be destroyed at any time. */
  const struct meshlane_bvh *bvh;
  /** 16 numbers, column-major, affine; NULL is identity. It may mirror, shear or scale. One that flattens a
   * dimension, such as a scale of zero, hides the instance. */
  const float *mesh_to_world;
  /** Joint matrices and morph weights, for a tree from `meshlane_bvh_create_skinned`. NULL is the rest pose. */
  const struct meshlane_pose *pose;
} meshlane_instance;

/** Makes an empty world. All of its memory, then and later, is from this context's allocator. */
MESHLANE_API meshlane_status meshlane_world_create(struct meshlane_context *context, struct meshlane_world **world);

/** Frees a world, and those of its trees that nothing else holds. NULL is ignored. */
MESHLANE_API void meshlane_world_destroy(struct meshlane_world *world);

/** Adds an instance. `id` gets its number, unless it is NULL.
 *
 * A new world numbers its instances 0, 1, 2 and so on. A number is an instance's own until it is removed, and may then
 * be given again. A matrix that is not finite and a pose with too few joints are errors. After a failure the world is
 * as it was. */
MESHLANE_API
meshlane_status meshlane_world_add(struct meshlane_context *context,
                                   struct meshlane_world *world,
                                   const struct meshlane_instance *instance,
                                   uint32_t *id);

/** Replaces all of an instance: its tree, layers, matrix and pose. It fails as `meshlane_world_add` does, and with
 * `MESHLANE_ERROR_INDEX_RANGE` for a number that is unknown or removed. */
MESHLANE_API
meshlane_status meshlane_world_set(struct meshlane_context *context,
                                   struct meshlane_world *world,
                                   uint32_t id,
                                   const struct meshlane_instance *instance);

/** Removes an instance. A number that is unknown or removed is `MESHLANE_ERROR_INDEX_RANGE`. */
MESHLANE_API
meshlane_status meshlane_world_remove(struct meshlane_context *context,
                                      struct meshlane_world *world,
                                      uint32_t id);

/** Makes the changes visible, and any refit of the world's trees, in a time that follows how many they are.
 *
 * A query between a change or a refit and its commit is `MESHLANE_ERROR_ARGUMENT`, never a stale answer. If memory runs
 * out, the changes stay pending and the commit can be tried again. */
MESHLANE_API
meshlane_status meshlane_world_commit(struct meshlane_context *context,
                                      struct meshlane_world *world);

/* ---- Rays and decals in a world ---- */

/** Finds the nearest triangle that each ray meets, through the job hook from 1,024 rays. Rays, distances and hits are
 * in world space. Of equally near hits, the lowest instance and then the lowest triangle wins.
 *
 * No ray slips through a closed instance, in any pose. A mirrored instance's front is the side that the renderer draws.
 * A ray that is not finite, has no direction or has a negative limit is a miss.
 *
 * It allocates nothing, except that from 128 rays it takes scratch, in which to pose the characters that many reach. */
MESHLANE_API
meshlane_status meshlane_world_raycast(struct meshlane_context *context,
                                       const struct meshlane_world *world,
                                       const struct meshlane_rays *rays,
                                       const struct meshlane_ray_hits *hits);

/** Writes one decal across every instance that the box touches, posed ones included, by instance and then by triangle.
 *
 * With `options->mesh_space`, each piece is in its instance's own space, and a posed instance's piece is at rest, with
 * `output->joints` and `output->weights` to skin it by. With `whole_triangles` too, it is on the skin in every pose.
 * Normals are those of the mesh that a tree was made from, or else its faces'.
 *
 * `options` may be NULL. `projector->mesh_to_world` must be NULL, and `options->bvh` is not read. */
MESHLANE_API
meshlane_status meshlane_world_decal(struct meshlane_context *context,
                                     const struct meshlane_world *world,
                                     const struct meshlane_projector *projector,
                                     const struct meshlane_decal_options *options,
                                     struct meshlane_decal_output *output);

#ifdef __cplusplus
}
#endif
#endif
