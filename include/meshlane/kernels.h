/** The kernels: normals, tangents, welding, skinning, decals and whole jobs, on your own buffers in any layout.
 *
 * Results have the same bits on every processor, layout and thread count. A kernel allocates only to grow its
 * context's scratch memory, and keeps no pointer.
 *
 *     meshlane_mesh mesh = {sizeof mesh, 4, indices, index_count, vertex_count};
 *     mesh.position = (meshlane_stream){{p, p + 1, p + 2}, 3 * sizeof(float)};
 *     meshlane_stream_mut normals = {{n, n + 1, n + 2}, 3 * sizeof(float)};
 *     meshlane_status status = meshlane_vertex_normals(context, &mesh, NULL, &normals); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_KERNELS_H
#define MESHLANE_KERNELS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The caller's mesh, and objects in the context's memory ---- */

/** A borrowed triangle list. Front faces wind counter-clockwise. */
typedef struct meshlane_mesh {
  uint32_t struct_size;
  /** 2 or 4 bytes; 0 has no index, and every three vertices are a triangle. */
  uint32_t index_size;
  /** May be NULL when `index_count` is 0. */
  const void *indices;
  /** Three for each triangle; 0 without an index. */
  size_t index_count;
  /** The number of items in each stream. */
  size_t vertex_count;
  /** Three components, in metres. */
  struct meshlane_stream position;
  /** Three components. It may be absent where a call does not read it. */
  struct meshlane_stream normal;
  /** Texture coordinates: two components. They may be absent where a call does not read them. */
  struct meshlane_stream uv;
} meshlane_mesh;

/* ---- Smooth, flat and creased normals ---- */
/** `MESHLANE_WEIGHT_AREA_ANGLE`, except that smooth normals that join by index count faces by area, which is faster. */
#define MESHLANE_WEIGHT_DEFAULT 0
/** A face counts by its area, so large faces stay flat beside small bevels. */
#define MESHLANE_WEIGHT_AREA 1
/** A face counts by its angle at the corner, so a normal is the same however the surface is cut into triangles. */
#define MESHLANE_WEIGHT_ANGLE 2
/** All faces count alike. */
#define MESHLANE_WEIGHT_EQUAL 3
/** A face counts by its area times its angle at the corner. Large faces stay flat beside small bevels, and a cylinder
 * stays round whichever way its quads are split. */
#define MESHLANE_WEIGHT_AREA_ANGLE 4

/** How smooth normals are made. */
typedef struct meshlane_normal_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** Not 0: leave alone the vertices that no triangle uses, so that submeshes can share one buffer. 0 by default. */
  uint32_t keep_unused;
  /** Not 0: give one normal to all the vertices at one position, so that texture seams do not show. The two sides of
   * a sheet that have their own vertices keep their own normals. By default faces join by index. */
  uint32_t join_by_position;
  /** A `MESHLANE_WEIGHT_` value. By default area, or with `join_by_position` area times angle. */
  uint32_t weight;
} meshlane_normal_options;

/** How creased normals are made. */
typedef struct meshlane_crease_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** In metres. Corners meet when `trunc(position / cell)` is the same, whichever side of a sheet they are on; 0.01
   * with equal weights is the rule of three.js. With 0, the default, they meet when their positions are equal. */
  float cell;
  /** A `MESHLANE_WEIGHT_` value. Area times angle by default. */
  uint32_t weight;
} meshlane_crease_options;

/** Writes one unit normal for each vertex, by default weighted by triangle area.
 * A vertex whose triangles add up to no direction gets (0, 0, 0), never NaN.
 *
 * `normals` needs three components and room for `mesh->vertex_count` items.
 * Like every kernel, it allocates only to grow the context's scratch, and keeps no pointer. */
MESHLANE_API
meshlane_status meshlane_vertex_normals(struct meshlane_context *context,
                                        const struct meshlane_mesh *mesh,
                                        const struct meshlane_normal_options *options,
                                        const struct meshlane_stream_mut *normals);

/** Writes its triangle's unit normal for each corner; (0, 0, 0) for a triangle with no area.
 *
 * `corner_normals` needs three components and room for one item an index, or a vertex where there is no index. */
MESHLANE_API
meshlane_status meshlane_flat_normals(struct meshlane_context *context,
                                      const struct meshlane_mesh *mesh,
                                      const struct meshlane_stream_mut *corner_normals);

/** Writes one unit normal for each corner, smooth across gentle edges and sharp across creases. An edge that turns by
 * the crease angle itself, within 1e-6 of its cosine, stays sharp. An angle of 0 gives flat normals. At any angle, each
 * side of a two-sided sheet has its own normal, and no normal faces away from its triangle. A triangle with no area
 * takes a neighbour's normal, or (0, 0, 0) if it has no neighbour.
 *
 * `corner_normals` is as for `meshlane_flat_normals`. */
MESHLANE_API
meshlane_status meshlane_creased_normals(struct meshlane_context *context,
                                         const struct meshlane_mesh *mesh,
                                         float crease_radians,
                                         const struct meshlane_crease_options *options,
                                         const struct meshlane_stream_mut *corner_normals);

/* ---- Tangents by three.js's method and by MikkTSpace ---- */
/** For `never_zero`: the raw results of three.js and mikktspace.c, which may be zero or along the normal where the
 * texture coordinates give no direction. */
#define MESHLANE_RAW_TANGENTS 7496055

/** How tangents are made. */
typedef struct meshlane_tangent_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** Not 0: negate the handedness, for texture coordinates whose v runs down the image, as in a glTF file that you
   * decode yourself. Leave it 0, the default, for a model that meshlane read: v was flipped on loading, so the sign
   * is already glTF's. */
  uint32_t gltf_sign;
  /** Every tangent is of unit length and square to its normal, unless this is `MESHLANE_RAW_TANGENTS`. 0 by default. */
  uint32_t never_zero;
  /** Not 0: leave alone the vertices that no triangle uses, so that submeshes can share one buffer. 0 by default. */
  uint32_t keep_unused;
} meshlane_tangent_options;

/** Writes one tangent for each vertex by the method of three.js: the direction in which u grows, and the handedness.
 * A vertex whose triangles have no area in the texture gets some unit tangent square to its normal.
 *
 * The mesh needs `normal` and `uv`. `tangents` needs four components and room for `mesh->vertex_count` items. */
MESHLANE_API
meshlane_status meshlane_vertex_tangents(struct meshlane_context *context,
                                         const struct meshlane_mesh *mesh,
                                         const struct meshlane_tangent_options *options,
                                         const struct meshlane_stream_mut *tangents);

/** Writes one MikkTSpace tangent for each corner, by default with the reference implementation's sign.
 *
 * The mesh needs `normal` and `uv`. `corner_tangents` needs four components and room for one item an index, or a
 * vertex where there is no index. */
MESHLANE_API
meshlane_status meshlane_mikktspace_tangents(struct meshlane_context *context,
                                             const struct meshlane_mesh *mesh,
                                             const struct meshlane_tangent_options *options,
                                             const struct meshlane_stream_mut *corner_tangents);

/* ---- Bounds and transforms of streams ---- */

/** Writes the least and the greatest of each coordinate to three floats each. NaN is skipped, and no positions give
 * a `min` of infinity and a `max` of minus infinity. */
MESHLANE_API
meshlane_status meshlane_bounding_box(struct meshlane_context *context,
                                      const struct meshlane_stream *position,
                                      size_t vertex_count,
                                      float *min,
                                      float *max);

/** Writes a sphere around the positions, centred on their box: three floats to `center`, and one to `radius`. */
MESHLANE_API
meshlane_status meshlane_bounding_sphere(struct meshlane_context *context,
                                         const struct meshlane_stream *position,
                                         size_t vertex_count,
                                         float *center,
                                         float *radius);

/** Writes `count` points moved by an affine matrix of 16 numbers, column-major. `output` may be `input`. */
MESHLANE_API
meshlane_status meshlane_transform_points(struct meshlane_context *context,
                                          const float *matrix,
                                          const struct meshlane_stream *input,
                                          size_t count,
                                          const struct meshlane_stream_mut *output);

/** As `meshlane_transform_points`, for normals, which are made unit length. A matrix that flattens a dimension is refused. */
MESHLANE_API
meshlane_status meshlane_transform_normals(struct meshlane_context *context,
                                           const float *matrix,
                                           const struct meshlane_stream *input,
                                           size_t count,
                                           const struct meshlane_stream_mut *output);

/** As `meshlane_transform_points`, for four-component tangents, which are made unit length. A mirror flips the handedness. */
MESHLANE_API
meshlane_status meshlane_transform_tangents(struct meshlane_context *context,
                                            const float *matrix,
                                            const struct meshlane_stream *input,
                                            size_t count,
                                            const struct meshlane_stream_mut *output);

/* ---- Welding, and applying its remap ---- */
/** Floats agree when `trunc(value / tolerance + 0.5)` is the same, as in three.js; with a tolerance of 0, when equal. */
#define MESHLANE_WELD_GRID 0
/** Vertices agree when each stream's items are no further apart than its tolerance. A vertex joins the earliest kept
 * vertex within reach, so chains do not creep. The first stream should be the position. */
#define MESHLANE_WELD_DISTANCE 1
/** In a remap, a vertex that the index does not use. */
#define MESHLANE_UNUSED 4294967295

/** Which vertices a weld joins. By default, those that are equal. */
typedef struct meshlane_weld_options {
  uint32_t struct_size;
  /** A `MESHLANE_WELD_` value. The grid by default. */
  uint32_t rule;
  /** For every stream, in that stream's own unit. 0 by default. */
  double tolerance;
  /** NULL, or a tolerance for each stream in place of the common one. */
  const double *stream_tolerances;
  /** With an index, vertices are numbered by first use, and unused ones get `MESHLANE_UNUSED`. */
  const void *indices;
  /** The number of indices. 0 by default. */
  size_t index_count;
  /** 2 or 4 bytes; 0 has no index. */
  uint32_t index_size;
} meshlane_weld_options;

/** Writes each vertex's number after the weld to `remap`, in order of first appearance, and how many vertices are left
 * to `unique_count`. By default values must be equal: -0 joins 0, and a NaN joins only a NaN. Integers are always
 * compared exactly.
 *
 * `remap` needs room for `vertex_count` numbers. */
MESHLANE_API
meshlane_status meshlane_weld(struct meshlane_context *context,
                              const struct meshlane_stream *streams,
                              size_t stream_count,
                              size_t vertex_count,
                              const struct meshlane_weld_options *options,
                              uint32_t *remap,
                              size_t *unique_count);

/** Copies each of `input`'s `vertex_count` items to its number in `output`, which needs room for `unique_count`.
 * Of vertices that share a number, the first is kept. `output` may be `input`, or overlap it in any way. */
MESHLANE_API
meshlane_status meshlane_remap_stream(struct meshlane_context *context,
                                      const uint32_t *remap,
                                      size_t vertex_count,
                                      size_t unique_count,
                                      const struct meshlane_stream *input,
                                      const struct meshlane_stream_mut *output);

/** Writes `remap[index]` for each of `index_count` indices. With an `index_size` of 0 it writes the `vertex_count`
 * numbers of `remap` itself, which index a mesh that had no index.
 *
 * `output` holds indices of `output_index_size` bytes, 2 or 4. It may be `indices` or `remap`. */
MESHLANE_API
meshlane_status meshlane_remap_indices(struct meshlane_context *context,
                                       const uint32_t *remap,
                                       size_t vertex_count,
                                       const void *indices,
                                       uint32_t index_size,
                                       size_t index_count,
                                       void *output,
                                       uint32_t output_index_size);

/* ---- Vertex formats ---- */
/** The components as they are. */
#define MESHLANE_ENCODING_PLAIN 0
/** A direction in two components, from -1 to 1, or in an unsigned format from 0 to 1. A third component, if there is
 * one, gets a tangent's handedness in the same way. To decode (u, v) from -1 to 1: z = 1 - |u| - |v|; where z < 0, move
 * u and v toward 0 by -z; then normalize (u, v, z). */
#define MESHLANE_ENCODING_OCTAHEDRAL 1
/** One `MESHLANE_FORMAT_U32`: x, y and z in 10 signed bits each from the lowest, and w in the top two. It is Vulkan's
 * A2B10G10R10_SNORM_PACK32, and OpenGL's INT_2_10_10_10_REV. */
#define MESHLANE_ENCODING_SNORM_10_10_10_2 2
/** The same with `value / 2 + 0.5` in unsigned bits. It is Direct3D's R10G10B10A2_UNORM. */
#define MESHLANE_ENCODING_UNORM_10_10_10_2 3

/** Copies `count` items to another layout and format, in a `MESHLANE_ENCODING_`. Each value becomes the nearest that the
 * format holds, and within one format the bits stay. Components that `output` lacks are left out, and those that
 * `input` lacks are 0. The two streams may interleave, but not overlap. */
MESHLANE_API
meshlane_status meshlane_convert_stream(struct meshlane_context *context,
                                        const struct meshlane_stream *input,
                                        size_t count,
                                        uint32_t encoding,
                                        const struct meshlane_stream_mut *output);

/* ---- An import in one call ---- */
/** The mesh's own normals, or creased ones if it has none. */
#define MESHLANE_COOK_KEEP_NORMALS 0
/** Those of `meshlane_creased_normals`, whether the mesh has normals or not. */
#define MESHLANE_COOK_CREASED_NORMALS 1

/** What a cooked mesh gets. */
typedef struct meshlane_cook_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** A `MESHLANE_COOK_` value. By default the mesh's own are kept. */
  uint32_t normals;
  /** In radians. In creased normals, faces that turn by this much keep a sharp edge. 0 is the default, 60 degrees;
   * 1e-6 gives flat normals. */
  float crease_angle;
  /** A `MESHLANE_WEIGHT_` value, for creased normals. Area times angle by default. */
  uint32_t weight;
  /** As in `meshlane_tangent_options`. 0 by default. */
  uint32_t gltf_sign;
  /** As in `meshlane_tangent_options`. 0 by default. */
  uint32_t never_zero;
  /** Not 0: a geometry gets no tangents. By default it does if it has texture coordinates. */
  uint32_t no_tangents;
} meshlane_cook_options;

/** Where a cooked mesh goes. A stream that is absent, as by default, is not written and splits no vertices, except that
 * tangents depend on the normals and texture coordinates. */
typedef struct meshlane_cook_output {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** The items that each stream has room for. One for each corner of the mesh is always enough. */
  size_t vertex_capacity;
  /** Out: the vertices written, or those needed on `MESHLANE_ERROR_CAPACITY`. */
  size_t vertex_count;
  /** Room for one index for each corner of the mesh. */
  void *indices;
  /** 2 or 4 bytes. */
  uint32_t index_size;
  /** Three components, in the mesh's unit. */
  struct meshlane_stream_mut position;
  /** Three components. */
  struct meshlane_stream_mut normal;
  /** Two components. */
  struct meshlane_stream_mut uv;
  /** Four components, by MikkTSpace. They need the mesh's texture coordinates. Absent: none are computed. */
  struct meshlane_stream_mut tangent;
  /** One component, best `MESHLANE_FORMAT_U32`: a vertex of the mesh that this one is a copy of. Copy other attributes
   * by it, and list them in `attributes`. Without that list the mesh's vertices may differ in anything, so none of them
   * are joined. */
  struct meshlane_stream_mut source;
  /** A `MESHLANE_ENCODING_` value for `normal`, which then has that one's components. Plain by default. */
  uint32_t normal_encoding;
  /** The same for `tangent`. */
  uint32_t tangent_encoding;
  /** NULL, or the streams of the mesh that you will copy by `source`, such as colours and skin weights. Vertices join
   * only when they are equal in these too. */
  const struct meshlane_stream *attributes;
  /** At most 32. With 0, an `attributes` that is not NULL says that there are none. */
  size_t attribute_count;
} meshlane_cook_output;

/** From any triangles, indexed or loose, to the fewest vertices that hold what was asked for. Positions and texture
 * coordinates join when they are equal, and normals and tangents when they differ only by rounding: by at most 4e-6 in
 * each component. Triangles and their corners keep their order, and vertices are numbered by first use.
 *
 * With too little room it returns `MESHLANE_ERROR_CAPACITY` and writes only `output->vertex_count`, so a capacity of 0
 * asks for the size; with no streams either, the size that all but `source` would need, or with `attributes`, all.
 * The output may overwrite the mesh. */
MESHLANE_API
meshlane_status meshlane_cook(struct meshlane_context *context,
                              const struct meshlane_mesh *mesh,
                              const struct meshlane_cook_options *options,
                              struct meshlane_cook_output *output);

/* ---- Morph blending and skinning ---- */

/** One attribute's morph targets, and the weight of each. */
typedef struct meshlane_morphs {
  uint32_t struct_size;
  /** Not 0: the targets hold offsets to add, and not finished values. */
  uint32_t relative;
  /** The number of items in each stream. */
  size_t vertex_count;
  /** The attribute at rest. */
  struct meshlane_stream base;
  /** A stream for each target. */
  const struct meshlane_stream *targets;
  /** One for each target. A target with a weight of 0 is not read. */
  const float *weights;
  /** The number of targets. */
  size_t target_count;
} meshlane_morphs;

/** Writes the base, moved by each target times its weight. Every target is measured from the base. Blended normals are
 * not made unit length again. Three components are written, and a fourth only if every stream has one. */
MESHLANE_API
meshlane_status meshlane_blend_morphs(struct meshlane_context *context,
                                      const struct meshlane_morphs *morphs,
                                      const struct meshlane_stream_mut *output);
/** The weighted sum of the joints' matrices. */
#define MESHLANE_SKINNING_LINEAR 0
/** Dual quaternions, so that a twisted limb keeps its volume. Scale and shear are blended linearly and applied first. */
#define MESHLANE_SKINNING_DUAL_QUATERNION 1

/** A mesh in its rest pose, and how it follows a skeleton. */
typedef struct meshlane_skin_input {
  uint32_t struct_size;
  /** The number of items in each stream. */
  size_t vertex_count;
  /** Three components, in metres. */
  struct meshlane_stream position;
  /** May be absent. */
  struct meshlane_stream normal;
  /** Four components; may be absent. */
  struct meshlane_stream tangent;
  /** One to eight joint numbers for each vertex. One with a weight of 0 may be any number. */
  struct meshlane_stream joints;
  /** A weight for each joint number. Only the proportions of a vertex's weights count. */
  struct meshlane_stream weights;
  /** 16 numbers for each joint, column-major: from the rest pose to this one. */
  const float *matrices;
  /** The number of joints. */
  size_t matrix_count;
  /** Further influences in streams of their own, as glTF stores them: up to eight in all. May be absent. */
  struct meshlane_stream more_joints;
  /** A weight for each of `more_joints`. */
  struct meshlane_stream more_weights;
  /** A `MESHLANE_SKINNING_` value. Default: linear. */
  uint32_t skinning;
} meshlane_skin_input;

/** Where posed vertices go. An absent stream is not written, but `meshlane_skin` needs `position`. */
typedef struct meshlane_skin_output {
  uint32_t struct_size;
  /** Three components, in metres. */
  struct meshlane_stream_mut position;
  /** Three components, of unit length. */
  struct meshlane_stream_mut normal;
  /** Four components. */
  struct meshlane_stream_mut tangent;
  /** NULL, or six floats for the box around the posed positions: the least x, y and z, then the greatest. */
  float *bounds;
  /** Not 0: the streams are mapped GPU memory, which a deformer then writes in order. The results are the same. */
  uint32_t mapped;
} meshlane_skin_output;

/** Moves each vertex by the weighted sum of its joints' matrices. A vertex with no weight follows its first joint, or
 * joint 0 if there is no such matrix. Joint numbers that are floats round to the nearest.
 *
 * Normals and tangents are turned by the same matrix, as a vertex shader does, and made unit length. Tangents are made
 * square to the normals, and their w changes sign under a joint that mirrors. */
MESHLANE_API
meshlane_status meshlane_skin(struct meshlane_context *context,
                              const struct meshlane_skin_input *input,
                              const struct meshlane_skin_output *output);

/* ---- A mesh's whole frame in one call ---- */

/** All of a mesh that does not change between frames. Many threads can run one at once, each with its own context. */
typedef struct meshlane_deformer meshlane_deformer;
/** The rest mesh's normals and tangents turn as the surface around them does, so they survive any deformation and the rest
 * pose gives them back. Those that the rest mesh lacks are recomputed. */
#define MESHLANE_DEFORMER_NORMALS_AUTHORED 0
/** The rest mesh's are morphed and turned by the joints, as a vertex shader does. */
#define MESHLANE_DEFORMER_NORMALS_SKINNED 1
/** They are the posed surface's own, even at rest. */
#define MESHLANE_DEFORMER_NORMALS_RECOMPUTED 2

/** A mesh's skin and morph targets. By default it has neither. */
typedef struct meshlane_deformer_options {
  uint32_t struct_size;
  /** One to eight joint numbers for each vertex; absent for a mesh with no skin. */
  struct meshlane_stream joints;
  /** A weight for each joint number, which counts as in `meshlane_skin`. */
  struct meshlane_stream weights;
  /** Further influences in streams of their own, as glTF stores them: up to eight in all. May be absent. */
  struct meshlane_stream more_joints;
  /** A weight for each of `more_joints`. */
  struct meshlane_stream more_weights;
  /** A `MESHLANE_SKINNING_` value. Default: linear. */
  uint32_t skinning;
  /** A `MESHLANE_DEFORMER_NORMALS_` value. Default: authored. Skinned ones need the rest mesh's normals. */
  uint32_t normals;
  /** Tangents at rest; absent for those of `meshlane_vertex_tangents`. Recomputed ones take only their handedness. */
  struct meshlane_stream tangent;
  /** For tangents that are computed; NULL for the defaults. `keep_unused` is refused. */
  const struct meshlane_tangent_options *tangent_options;
  /** Each morph target's positions. Only the vertices that a target moves are kept. */
  const struct meshlane_stream *morph_positions;
  /** Each morph target's normals, for skinned normals; or NULL. */
  const struct meshlane_stream *morph_normals;
  /** The number of morph targets. 0 by default. */
  size_t morph_count;
  /** Not 0: the targets hold offsets to add, as in glTF, and not finished values. */
  uint32_t morph_relative;
} meshlane_deformer_options;

/** Prepares a mesh in its rest pose, in memory from the context's allocator. It keeps no pointer.
 *
 * `rest->uv` is needed for tangents. With `rest->normal`, vertices that have the same position and the same normal at
 * rest share one normal in every frame, so texture seams stay smooth and hard edges stay hard. Without it, faces join
 * by index. */
MESHLANE_API
meshlane_status meshlane_deformer_create(struct meshlane_context *context,
                                         const struct meshlane_mesh *rest,
                                         const struct meshlane_deformer_options *options,
                                         struct meshlane_deformer **deformer);

/** Frees a deformer. NULL is ignored. */
MESHLANE_API void meshlane_deformer_destroy(struct meshlane_deformer *deformer);

/** One frame's pose. By default it is the rest pose. */
typedef struct meshlane_pose {
  uint32_t struct_size;
  /** Positions to morph and skin, as from cloth or a simulation; absent for the rest mesh's. */
  struct meshlane_stream position;
  /** 16 numbers for each joint, column-major: from the rest pose to this one. NULL leaves the skin out. */
  const float *matrices;
  /** The number of joints. */
  size_t matrix_count;
  /** One weight for each morph target, or none. */
  const float *morph_weights;
  /** The deformer's number of morph targets, or 0, the default. */
  size_t morph_weight_count;
} meshlane_pose;

/** One mesh's frame: the arguments of `meshlane_deformer_run`. This struct never grows. */
typedef struct meshlane_deform_job {
  /** The mesh. */
  const struct meshlane_deformer *deformer;
  /** NULL is the rest pose. */
  const struct meshlane_pose *pose;
  /** Where its frame goes. */
  const struct meshlane_skin_output *output;
} meshlane_deform_job;

/** Morphs and skins the mesh, and writes the streams of `output` that are present, in the rest mesh's vertex order.
 * A NULL `pose` is the rest pose.
 *
 * Recomputed normals and tangents agree with `meshlane_vertex_normals` and `meshlane_vertex_tangents` to rounding. A
 * tangent is of unit length and square to its normal, and its w changes only under a joint that mirrors.
 * Outputs are never read, so they can be mapped GPU memory, and
 * `output->position` may be `pose->position`. From 16,384 vertices it uses the job hook. */
MESHLANE_API
meshlane_status meshlane_deformer_run(struct meshlane_context *context,
                                      const struct meshlane_deformer *deformer,
                                      const struct meshlane_pose *pose,
                                      const struct meshlane_skin_output *output);

/** Runs many frames, with whole meshes shared out through the job hook from 16,384 vertices in all. Jobs may share a
 * deformer, but not an output. All are checked first, so nothing is written if one is wrong. */
MESHLANE_API
meshlane_status meshlane_deformer_run_batch(struct meshlane_context *context,
                                            const struct meshlane_deform_job *jobs,
                                            size_t job_count);

/* ---- Decals ---- */

/** A box in world space that projects along its own z axis. Doubles, for worlds far from the origin. */
typedef struct meshlane_projector {
  uint32_t struct_size;
  /** The centre of the box, in metres. */
  double position[3];
  /** A quaternion x, y, z, w; all zero is no rotation. */
  double orientation[4];
  /** The box's width, height and depth, in metres. */
  double size[3];
  /** 16 numbers, column-major; NULL is identity. */
  const double *mesh_to_world;
  /** Not all zero: the direction of the box's +z, such as a hit's normal. The image's top is toward +y; on a floor
   * it is toward -z, and on a ceiling toward +z. An `orientation` about z then spins it. */
  double facing[3];
} meshlane_projector;

/** A tree of boxes over a mesh's triangles, with which rays, decals and other queries visit only the triangles near
 * them. It holds a copy of the triangles, and no query allocates.
 * Any number of threads can query one at once, each with its own context. */
typedef struct meshlane_bvh meshlane_bvh;

/** Which triangles a decal takes, how it finds them, and the space of its result. */
typedef struct meshlane_decal_options {
  uint32_t struct_size;
  /** Not 0: give the result in the mesh's own space, where it can move with the mesh and keeps its precision. */
  uint32_t mesh_space;
  /** Triangles that turn further than this from the projector's +z are left out, in radians. 0 is a right angle; up
   * to that, those that are edge-on go too. Pi keeps all, and more is an error. */
  double max_angle;
  /** NULL, or a tree of the mesh. The result is the same, in a time proportional to the triangles that the box covers.
   * Those triangles and a sample of the rest are compared with the mesh, and `MESHLANE_ERROR_ARGUMENT` says that the
   * tree needs a refit. Only their indices are checked. */
  const struct meshlane_bvh *bvh;
  /** In a world, only instances that share a bit with it are cut. 0 is every layer. */
  uint32_t layers;
  /** Not 0: triangles that the box touches are not cut, so their uv runs past 0 to 1. Their vertices are the mesh's
   * own, and are skinned and morphed exactly as the surface is. */
  uint32_t whole_triangles;
} meshlane_decal_options;

/** Triangles in the mesh's order. An absent stream is not written.
 *
 * With too little room, nothing is written or stored but the counts, so a capacity of 0 asks for the size. */
typedef struct meshlane_decal_output {
  uint32_t struct_size;
  /** The number of items that each stream has room for. */
  size_t vertex_capacity;
  /** Out: the vertices written, or those needed on `MESHLANE_ERROR_CAPACITY`. */
  size_t vertex_count;
  /** Three components, in metres. */
  struct meshlane_stream_mut position;
  /** Blended along cut edges and not made unit length again. Not written if the mesh has no normals. */
  struct meshlane_stream_mut normal;
  /** Two components, from 0 to 1 across the box. */
  struct meshlane_stream_mut uv;
  /** Four components, for the decal's own texture coordinates. They need the mesh's normals. */
  struct meshlane_stream_mut tangent;
  /** One component, best `MESHLANE_FORMAT_U32`: the number of a triangle of the mesh that the vertex lies in. */
  struct meshlane_stream_mut triangle;
  /** Three components: the weights of that triangle's corners, so that skin weights and other attributes can follow. */
  struct meshlane_stream_mut barycentric;
  /** NULL: every three vertices are a triangle. Otherwise triangles share vertices wherever the mesh's do, and this
   * gets three indices for each, counted from the output's first vertex. */
  void *indices;
  /** 2 or 4 bytes. */
  uint32_t index_size;
  /** The number of indices that there is room for. */
  size_t index_capacity;
  /** Out: the indices written, or those needed on `MESHLANE_ERROR_CAPACITY`, even if `indices` is NULL. */
  size_t index_count;
  /** One component, best `MESHLANE_FORMAT_U32`: the instance of a world that the vertex lies on; 0 on a mesh. One
   * instance's triangles are together. */
  struct meshlane_stream_mut instance;
  /** In a world only, and with `weights`: the joints that move the vertex, as `meshlane_carry_skin` gives them. */
  struct meshlane_stream_mut joints;
  /** As many components as `joints`. They add up to 1, or are zeros on an instance that has no skin. */
  struct meshlane_stream_mut weights;
} meshlane_decal_output;

/** Writes the part of a mesh inside a projector's box, in world space, with texture coordinates from the box.
 * Triangles that face away from the projector are left out, and so is one with a coordinate that is not finite. For
 * options, see `meshlane_decal_batch`. */
MESHLANE_API
meshlane_status meshlane_decal(struct meshlane_context *context,
                               const struct meshlane_mesh *mesh,
                               const struct meshlane_projector *projector,
                               struct meshlane_decal_output *output);

/** `meshlane_decal` with options, for one projector or many. The decals follow each other in `output`, and the job
 * hook shares the projectors among threads.
 *
 * `vertex_counts` is NULL, or gets each projector's number of vertices. */
MESHLANE_API
meshlane_status meshlane_decal_batch(struct meshlane_context *context,
                                     const struct meshlane_mesh *mesh,
                                     const struct meshlane_projector *projectors,
                                     size_t projector_count,
                                     const struct meshlane_decal_options *options,
                                     struct meshlane_decal_output *output,
                                     size_t *vertex_counts);

/* ---- Carrying attributes to a decal ---- */

/** Points on a mesh, as a decal or a batch of rays gives them. */
typedef struct meshlane_surface_points {
  uint32_t struct_size;
  /** The number of points. */
  size_t count;
  /** One component: the number of each point's triangle, or `MESHLANE_UNUSED` for a ray that missed. */
  struct meshlane_stream triangle;
  /** Three components: the weights of that triangle's corners. */
  struct meshlane_stream barycentric;
} meshlane_surface_points;

/** Writes any attribute of a mesh's vertices at each point, blended from the corners of its triangle; zero for a miss.
 * Plain integers are labels, so a point takes those of its nearest corner. */
MESHLANE_API
meshlane_status meshlane_carry_attribute(struct meshlane_context *context,
                                         const struct meshlane_mesh *mesh,
                                         const struct meshlane_surface_points *points,
                                         const struct meshlane_stream *input,
                                         const struct meshlane_stream_mut *output);

/** Writes each point's joints and weights, heaviest first, so that a decal can have a deformer of its own.
 *
 * The influences of a triangle's corners, from `skin`, are taken in proportion and merged by joint. Where there are
 * more than the outputs have components, the heaviest are kept. The weights add up to 1, or are zeros for a miss.
 *
 * A vertex of the mesh then moves exactly as the mesh does. A point within a triangle strays from it as far as the
 * triangle's corners turn apart, so cut a character's decal with `whole_triangles`. */
MESHLANE_API
meshlane_status meshlane_carry_skin(struct meshlane_context *context,
                                    const struct meshlane_mesh *mesh,
                                    const struct meshlane_surface_points *points,
                                    const struct meshlane_deformer_options *skin,
                                    const struct meshlane_stream_mut *joints,
                                    const struct meshlane_stream_mut *weights);

#ifdef __cplusplus
}
#endif
#endif
