/** Model files: reading, cooking and writing them, and getting at their parts, materials, skeletons and clips.
 *
 * A model is what a file holds. The extension picks the format, and a warning names whatever is skipped or dropped.
 *
 *     meshlane_model *model;
 *     meshlane_geometry *first_part = NULL;
 *     meshlane_status status = meshlane_model_read(context, "hero.obj", &model);
 *     if (!status) status = meshlane_model_get_part(context, model, 0, &first_part);
 *     if (!status) status = meshlane_model_write(context, model, "hero.glb", MESHLANE_FILE_BY_EXTENSION);
 *     meshlane_model_destroy(model);
 *     meshlane_geometry_destroy(first_part); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_FILES_H
#define MESHLANE_FILES_H

#include "base.h"
#include "geometry.h"
#include "kernels.h"
#include "world.h"

#ifdef MESHLANE_HAS_MODELS
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reading and writing, by path and in memory ---- */
/** The format that the path's extension names, in any letter case. */
#define MESHLANE_FILE_BY_EXTENSION 0
/** Wavefront OBJ, with its materials in an MTL file. */
#define MESHLANE_FILE_OBJ 1
/** Read as text or binary, and written as binary. */
#define MESHLANE_FILE_STL 2
/** Written as text, with a solid for each group. */
#define MESHLANE_FILE_TEXT_STL 3
/** Written as one file, with its data inside. */
#define MESHLANE_FILE_GLTF 4
/** Binary glTF. */
#define MESHLANE_FILE_GLB 5
/** One three.js `BufferGeometry`. */
#define MESHLANE_FILE_JSON 6
/** Read only. */
#define MESHLANE_FILE_XML3D 7
/** Read as text or binary, and written as binary. */
#define MESHLANE_FILE_PLY 8
/** Read only, where `MESHLANE_HAS_FBX` is defined. */
#define MESHLANE_FILE_FBX 9

/** What a file holds: geometries, called parts, with the nodes that place them and the materials that they use. One
 * that was read from glTF keeps the document, so that writing it as glTF loses nothing.
 *
 * It belongs to no context. Any number of threads may use one model through const pointers. */
typedef struct meshlane_model meshlane_model;

/** Reads a file in the format that its extension names, with the local files that it refers to. `path` is UTF-8.
 *
 * `meshlane_read_options` says where those may be. A missing material or texture is only a warning.
 * After a failure `*model` is NULL.
 *
 * In a geometry v runs up the image, so glTF's texture coordinates become (u, 1 - v) here, and are turned back when
 * they are written. Tangents that are computed from them have glTF's handedness with `gltf_sign` left at 0. */
MESHLANE_API
meshlane_status meshlane_model_read(struct meshlane_context *context,
                                    const char *path,
                                    struct meshlane_model **model);

/** As `meshlane_model_read`, from `size` bytes in a `MESHLANE_FILE_` format. It keeps no pointer to them.
 *
 * The files that they refer to are looked for in `folder`. If that is NULL, no file is opened. */
MESHLANE_API
meshlane_status meshlane_model_read_memory(struct meshlane_context *context,
                                           const void *bytes,
                                           size_t size,
                                           uint32_t format,
                                           const char *folder,
                                           struct meshlane_model **model);

/** Writes a file in a `MESHLANE_FILE_` format. It appears whole or not at all, and an OBJ file gets its MTL file and
 * textures beside it. The model's warnings then name whatever was dropped or repaired.
 *
 * No file that another model uses is replaced. Writing over the model's own file is MESHLANE_ERROR_UNSUPPORTED if that
 * would lose any of it. */
MESHLANE_API
meshlane_status meshlane_model_write(struct meshlane_context *context,
                                     struct meshlane_model *model,
                                     const char *path,
                                     uint32_t format);

/** As `meshlane_model_write`, to memory. OBJ keeps only the names of its materials.
 *
 * The model owns `*bytes`, which stay valid until it is next written to memory or is destroyed. */
MESHLANE_API
meshlane_status meshlane_model_write_memory(struct meshlane_context *context,
                                            struct meshlane_model *model,
                                            uint32_t format,
                                            const void **bytes,
                                            size_t *size);

/** Reads a file's whole scene as one geometry: `meshlane_model_read` and `meshlane_model_to_geometry`.
 * `meshlane_context_get_warning` has the warnings of both. */
MESHLANE_API
meshlane_status meshlane_geometry_read(struct meshlane_context *context,
                                       const char *path,
                                       struct meshlane_geometry **geometry);

/** Writes one geometry in the format that the path's extension names: `meshlane_model_write`.
 * `meshlane_context_get_warning` has its warnings. */
MESHLANE_API
meshlane_status meshlane_geometry_write(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        const char *path);

/* ---- The model handle, and what holds for the whole of it ---- */

/** What there is to ask a model for. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_model_info {
  uint32_t struct_size;
  /** The number of parts: the geometries in the file, each with its materials. */
  size_t part_count;
  /** How many times nodes place a part. */
  size_t placement_count;
  /** Of the last read, write or merge. */
  size_t warning_count;
  /** The skeletons that its skinned parts follow. */
  size_t skeleton_count;
  /** Its animation clips. */
  size_t clip_count;
  /** The other files that it was read from. */
  size_t dependency_count;
} meshlane_model_info;

/** The whole scene in world space. A part counts once for each placement. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_model_summary {
  uint32_t struct_size;
  /** 0 if there is no finite position, and then `min` and `max` are zero. */
  uint32_t has_bounds;
  /** The least x, y and z in world space, in metres. */
  double min[3];
  /** The greatest x, y and z. */
  double max[3];
  /** Of the triangles, in square metres. */
  double area;
  /** The number of vertices. */
  size_t vertex_count;
  /** The number of triangles. */
  size_t triangle_count;
  /** The number of line segments. */
  size_t segment_count;
  /** The number of points. */
  size_t point_count;
} meshlane_model_summary;

/** Makes a model with no parts. Free it with `meshlane_model_destroy`. */
MESHLANE_API meshlane_status meshlane_model_create(struct meshlane_context *context, struct meshlane_model **model);

/** Frees a model. NULL is ignored. Geometries that came from it stay valid. */
MESHLANE_API void meshlane_model_destroy(struct meshlane_model *model);

/** Adds a geometry, as it is now, as a part at the origin. `name` may be NULL. */
MESHLANE_API
meshlane_status meshlane_model_add(struct meshlane_context *context,
                                   struct meshlane_model *model,
                                   const char *name,
                                   const struct meshlane_geometry *geometry);

/** Reports how many parts, placements, warnings, skeletons and clips there are. */
MESHLANE_API
meshlane_status meshlane_model_get_info(struct meshlane_context *context,
                                        const struct meshlane_model *model,
                                        struct meshlane_model_info *info);

/** Counts and measures the scene, which takes a pass over every vertex. Saved morph weights and skins are applied. */
MESHLANE_API
meshlane_status meshlane_model_get_summary(struct meshlane_context *context,
                                           const struct meshlane_model *model,
                                           struct meshlane_model_summary *summary);

/** Copies a warning of the last read, write or merge, with a NUL: something that was missing, dropped or repaired.
 *
 * `length` may be NULL. It gets the text's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_model_get_warning(struct meshlane_context *context,
                                           const struct meshlane_model *model,
                                           size_t number,
                                           char *text,
                                           size_t capacity,
                                           size_t *length);

/** Moves the scene so that its box is centred on the origin. With a node tree, the top nodes move and not the vertices. */
MESHLANE_API meshlane_status meshlane_model_center(struct meshlane_context *context, struct meshlane_model *model);

/** Makes one geometry of the whole scene in world space, with a group for each part or group. Triangles are kept before
 * lines, and lines before points. The model's warnings then name what was left out. */
MESHLANE_API
meshlane_status meshlane_model_to_geometry(struct meshlane_context *context,
                                           struct meshlane_model *model,
                                           struct meshlane_geometry **geometry);

/* ---- A model's parts, their places and their materials ---- */

/** A part, where one node puts it. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_placement {
  uint32_t struct_size;
  /** The number of the part. */
  size_t part;
  /** From the part's space to the world, column-major. A skinned part follows its joints and not this. */
  double matrix[16];
} meshlane_placement;

/** The bytes of an image file, such as a PNG or a JPEG, which the model owns. NULL and 0 where there is none. */
typedef struct meshlane_image_file {
  /** The file's contents; NULL if there is no image. */
  const void *bytes;
  /** In bytes. */
  size_t size;
} meshlane_image_file;

/** A material as a file gives it. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_model_material {
  uint32_t struct_size;
  /** 1 if back faces are drawn too. */
  uint32_t double_sided;
  /** Linear red, green and blue, and the opacity. */
  float color[4];
  /** The light that it gives off, as linear red, green and blue. */
  float emissive[3];
  /** The colour of Phong highlights, as linear red, green and blue. */
  float specular[3];
  /** The Phong exponent. */
  float shininess;
  /** Multiplies the normal map's x and y. */
  float normal_scale;
  /** The base colour's image. */
  struct meshlane_image_file color_map;
  /** The tangent-space normal map. */
  struct meshlane_image_file normal_map;
  /** The image that multiplies `emissive`. */
  struct meshlane_image_file emissive_map;
} meshlane_model_material;

/** Makes a geometry of a part, in its own space. The two share their arrays until either is changed.
 *
 * In its texture coordinates v runs up the image, whatever the file's convention: see `meshlane_model_read`. */
MESHLANE_API
meshlane_status meshlane_model_get_part(struct meshlane_context *context,
                                        const struct meshlane_model *model,
                                        size_t part,
                                        struct meshlane_geometry **geometry);

/** Replaces a part with a geometry as it is now. Its groups take the names and materials of the old one's. */
MESHLANE_API
meshlane_status meshlane_model_set_part(struct meshlane_context *context,
                                        struct meshlane_model *model,
                                        size_t part,
                                        const struct meshlane_geometry *geometry);

/** Copies what the file calls a part, with a NUL. It may be empty.
 *
 * `length` may be NULL. It gets the name's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_model_get_part_name(struct meshlane_context *context,
                                             const struct meshlane_model *model,
                                             size_t part,
                                             char *name,
                                             size_t capacity,
                                             size_t *length);

/** As `meshlane_model_get_part_name`, for one of the part's groups: its OBJ group or material, or its STL solid. */
MESHLANE_API
meshlane_status meshlane_model_get_group_name(struct meshlane_context *context,
                                              const struct meshlane_model *model,
                                              size_t part,
                                              size_t group,
                                              char *name,
                                              size_t capacity,
                                              size_t *length);

/** Reports where the scene puts a part. A part can have any number of placements. */
MESHLANE_API
meshlane_status meshlane_model_get_placement(struct meshlane_context *context,
                                             const struct meshlane_model *model,
                                             size_t number,
                                             struct meshlane_placement *placement);

/** Reports the material that a part uses in the groups with this material index, or with 0 where it has no groups. Where the file
 * does not say, it is plain white. */
MESHLANE_API
meshlane_status meshlane_model_get_material(struct meshlane_context *context,
                                            const struct meshlane_model *model,
                                            size_t part,
                                            uint32_t material_index,
                                            struct meshlane_model_material *material);

/** As `meshlane_model_get_part_name`, for the material that `meshlane_model_get_material` reports. */
MESHLANE_API
meshlane_status meshlane_model_get_material_name(struct meshlane_context *context,
                                                 const struct meshlane_model *model,
                                                 size_t part,
                                                 uint32_t material_index,
                                                 char *name,
                                                 size_t capacity,
                                                 size_t *length);

/* ---- Where a model's files may come from, and which ones it read ---- */

/** By default, buffers, material libraries and other documents are read only from the model's folder and those below
 * it, once links are resolved. An image can be anywhere, but must be one. */
typedef struct meshlane_read_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** Further folders that the model may read from, in UTF-8. NULL by default. */
  const char *const *allowed_paths;
  /** The number of `allowed_paths`. 0 by default. */
  size_t allowed_path_count;
  /** The host's own file system, from which every file then comes, the model's too. It returns 0 if there is no such
   * file. Otherwise it sets `*bytes` and `*size`, which must stay valid until it is next called or the read returns.
   * A reference reaches it joined to the folder of the file that holds it, with `.` and `..` worked out. It is
   * called on the reading thread, and must not throw or longjmp. Default: the disk. */
  uint32_t (*read_file)(void *user, const char *path, const void **bytes, size_t *size);
  /** Passed to `read_file`. */
  void *user;
} meshlane_read_options;

/** As `meshlane_model_read`, with further folders or the host's own file system. `options` may be NULL. */
MESHLANE_API
meshlane_status meshlane_model_open(struct meshlane_context *context,
                                    const char *path,
                                    const struct meshlane_read_options *options,
                                    struct meshlane_model **model);

/** Copies the path of one of the other files that a model was read from, with a NUL: a material, an image or a buffer.
 *
 * `length` may be NULL. It gets the path's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_model_get_dependency(struct meshlane_context *context,
                                              const struct meshlane_model *model,
                                              size_t number,
                                              char *path,
                                              size_t capacity,
                                              size_t *length);

/* ---- Warnings, with their kinds and counts ---- */

/** Something that was skipped, repaired or lost. Set `struct_size`; the call fills the rest.
 *
 * The context owns the texts, until the next call on it that can warn. */
typedef struct meshlane_warning {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** How often it came up: at least once. */
  size_t count;
  /** A word to branch on, such as "missing_file", "refused_file" or "dropped". Later releases may add more. */
  const char *kind;
  /** A line for people to read, with control characters escaped. */
  const char *message;
} meshlane_warning;

/** How many warnings the context's last read, write, merge or cook left; 0 for NULL. */
MESHLANE_API size_t meshlane_context_warning_count(const struct meshlane_context *context);

/** Reports one of the warnings that `meshlane_context_warning_count` counts. */
MESHLANE_API
meshlane_status meshlane_context_get_warning(struct meshlane_context *context,
                                             size_t number,
                                             struct meshlane_warning *warning);

/* ---- Skeletons, animation clips, and poses that blend ---- */

/** The joints that one or more skinned parts follow; glTF calls it a skin. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_skeleton_info {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** A part's "skinIndex" attribute numbers the joints from 0 up to this. */
  size_t joint_count;
} meshlane_skeleton_info;

/** One bone of a skeleton. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_joint {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** The nearest joint above it in the same skeleton, or SIZE_MAX. A parent can come after its child. */
  size_t parent;
  /** From the skinned part's space to the joint's own, in the pose in which the two were bound. Column-major. */
  float inverse_bind_matrix[16];
} meshlane_joint;

/** One animation of a model, such as a walk cycle. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_clip_info {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** The time of its last keyframe, in seconds. */
  float duration;
} meshlane_clip_info;

/** Reports one of the model's skeletons. `meshlane_model_get_info` counts them. */
MESHLANE_API
meshlane_status meshlane_model_get_skeleton(struct meshlane_context *context,
                                            const struct meshlane_model *model,
                                            size_t skeleton,
                                            struct meshlane_skeleton_info *info);

/** Reports a joint of a skeleton. */
MESHLANE_API
meshlane_status meshlane_model_get_joint(struct meshlane_context *context,
                                         const struct meshlane_model *model,
                                         size_t skeleton,
                                         size_t number,
                                         struct meshlane_joint *joint);

/** As `meshlane_model_get_part_name`, for a joint of a skeleton. */
MESHLANE_API
meshlane_status meshlane_model_get_joint_name(struct meshlane_context *context,
                                              const struct meshlane_model *model,
                                              size_t skeleton,
                                              size_t joint,
                                              char *name,
                                              size_t capacity,
                                              size_t *length);

/** Reports one of the model's animation clips. `meshlane_model_get_info` counts them. */
MESHLANE_API
meshlane_status meshlane_model_get_clip(struct meshlane_context *context,
                                        const struct meshlane_model *model,
                                        size_t clip,
                                        struct meshlane_clip_info *info);

/** As `meshlane_model_get_part_name`, for a clip. Clip N is called "animation_N" if the file gives it no name. */
MESHLANE_API
meshlane_status meshlane_model_get_clip_name(struct meshlane_context *context,
                                             const struct meshlane_model *model,
                                             size_t clip,
                                             char *name,
                                             size_t capacity,
                                             size_t *length);

/** Finds the first clip with this name. If there is none, it returns MESHLANE_ERROR_ARGUMENT, and the context's error
 * text lists the names that there are. */
MESHLANE_API
meshlane_status meshlane_model_find_clip(struct meshlane_context *context,
                                         const struct meshlane_model *model,
                                         const char *name,
                                         size_t *clip);

/* ---- An animator, and the poses of its parts ---- */

/** The pose of one character: it blends a model's clips into joint matrices, morph weights and part transforms. Keep
 * one for each character on screen. It shares the model's keyframes, may outlive the model, and belongs to no context. */
typedef struct meshlane_animator meshlane_animator;

/** How one placed part stands at one moment: apply the morph weights, then the joint matrices, then `matrix`.
 *
 * Set `struct_size`; the call fills the rest. The animator owns the arrays. They stay where they are until it is
 * destroyed, and each new pose is written into them. */
typedef struct meshlane_part_pose {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** The part's number in the model. */
  size_t part;
  /** The number of the skeleton that it follows, or SIZE_MAX if it is not skinned. */
  size_t skeleton;
  /** One weight for each of the part's morph targets. NULL if it has none. */
  const float *morph_weights;
  /** The number of weights. */
  size_t morph_weight_count;
  /** 16 numbers for each joint, column-major, from the part's space to the world: what `meshlane_skin_input` and
   * `meshlane_pose` take. NULL if the part is not skinned. */
  const float *joint_matrices;
  /** The number of matrices. */
  size_t joint_count;
  /** From the part's space to the world, column-major. It is the identity for a skinned part, which its joints place. */
  double matrix[16];
} meshlane_part_pose;

/** Makes an animator for the model as it is now, in the pose that the file was saved in. Free it with
 * `meshlane_animator_destroy`. After a failure `*animator` is NULL. */
MESHLANE_API
meshlane_status meshlane_animator_create(struct meshlane_context *context,
                                         const struct meshlane_model *model,
                                         struct meshlane_animator **animator);

/** Frees an animator. NULL is ignored. */
MESHLANE_API void meshlane_animator_destroy(struct meshlane_animator *animator);

/** Takes the pose that a clip has at a time in seconds, with the file's step, linear or cubic interpolation. Whatever
 * the clip does not animate is as the file was saved. It allocates nothing.
 *
 * A time outside the clip gives its first or last pose. `meshlane_animator_blend` can loop it. */
MESHLANE_API
meshlane_status meshlane_animator_sample(struct meshlane_context *context,
                                         struct meshlane_animator *animator,
                                         size_t clip,
                                         float seconds);

/** Reports the pose of a placement, numbered as in `meshlane_model_get_placement`. */
MESHLANE_API
meshlane_status meshlane_animator_get_pose(struct meshlane_context *context,
                                           const struct meshlane_animator *animator,
                                           size_t placement,
                                           struct meshlane_part_pose *pose);

/* ---- Blending clips and poses, and changing joints ---- */

/** Each joint's place in its parent's space, with an array for each component, and the morph weights.
 *
 * An animator's joints are those of the model's first skeleton, with the same numbers; then those of other skeletons;
 * then every other node that a clip moves. */
typedef struct meshlane_local_pose {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** The length of each array below, and of a mask. */
  size_t joint_count;
  /** x, y and z. */
  float *translation[3];
  /** A quaternion's x, y, z and w. Its length does not count. */
  float *rotation[4];
  /** x, y and z. */
  float *scale[3];
  /** The weights of each node that has morph targets, node after node. */
  float *morph_weights;
  /** The number of those. */
  size_t morph_weight_count;
} meshlane_local_pose;
/** The clip starts again at its end. */
#define MESHLANE_LAYER_LOOP 1
/** The layer replaces what lies under it, wholly from a weight of 1. A clip leaves alone whatever it does not animate. */
#define MESHLANE_LAYER_OVERRIDE 2
/** The layer adds to what lies under it how far a clip is from its own start, or a pose from the file's saved one. */
#define MESHLANE_LAYER_ADDITIVE 4

/** A clip at a time, or a pose, for `meshlane_animator_blend`. This struct never grows. */
typedef struct meshlane_layer {
  /** The clip's number in the model. */
  size_t clip;
  /** A time outside the clip gives its first or last pose, unless it loops. */
  float seconds;
  /** How much it counts. It is not negative, and 0 leaves the layer out. */
  float weight;
  /** A sum of `MESHLANE_LAYER_` values. */
  uint32_t flags;
  /** NULL, or a factor of the weight for each joint. Morph weights are not masked. */
  const float *mask;
  /** NULL, or a pose to take in place of the clip: your own arrays, or any animator's, even this one's. */
  const struct meshlane_local_pose *pose;
} meshlane_layer;

/** Takes the pose that some layers make together, and makes its matrices. It allocates nothing.
 *
 * Plain layers are averaged, so only the proportions of their weights count, and a joint that none gives a weight is as
 * the file was saved. Override and additive layers then go on top, in their order. If a layer is wrong, the pose stays.
 *
 *     meshlane_layer layers[] = {{idle, seconds, 1 - speed, MESHLANE_LAYER_LOOP}, {run, seconds, speed, MESHLANE_LAYER_LOOP}};
 *     meshlane_status status = meshlane_animator_blend(context, animator, layers, 2); */
MESHLANE_API
meshlane_status meshlane_animator_blend(struct meshlane_context *context,
                                        struct meshlane_animator *animator,
                                        const struct meshlane_layer *layers,
                                        size_t layer_count);

/** Reports the animator's own arrays. Set `struct_size`; the call fills the rest. They stay where they are until the
 * animator is destroyed. To change a joint or a morph weight, write to them and call `meshlane_animator_update`. */
MESHLANE_API
meshlane_status meshlane_animator_get_local_pose(struct meshlane_context *context,
                                                 struct meshlane_animator *animator,
                                                 struct meshlane_local_pose *pose);

/** Makes the matrices again, after you have written to the local pose. A number that is not finite is refused. */
MESHLANE_API
meshlane_status meshlane_animator_update(struct meshlane_context *context,
                                         struct meshlane_animator *animator);

/** Finds the first joint with this name. If there is none, it returns MESHLANE_ERROR_ARGUMENT, and the context's error
 * text lists the names that there are. */
MESHLANE_API
meshlane_status meshlane_animator_find_joint(struct meshlane_context *context,
                                             const struct meshlane_animator *animator,
                                             const char *name,
                                             size_t *joint);

/** In a mask of `joint_count` numbers, as many as the local pose has, sets those of one joint and of all under it. */
MESHLANE_API
meshlane_status meshlane_animator_mask_branch(struct meshlane_context *context,
                                              const struct meshlane_animator *animator,
                                              float *mask,
                                              size_t joint_count,
                                              size_t joint,
                                              float factor);

/** Writes 16 numbers, column-major, from a joint's space to the world: where to put what it holds. */
MESHLANE_API
meshlane_status meshlane_animator_joint_to_world(struct meshlane_context *context,
                                                 const struct meshlane_animator *animator,
                                                 size_t joint,
                                                 double *matrix);

/* ---- Preparing a whole model ---- */
/** A mesh keeps its own normals. If it is cooked and has none, it gets creased ones, or flat ones if it came from glTF. */
#define MESHLANE_RECIPE_NORMALS_KEEP 0
/** Faces join wherever their positions are equal, and each side of a sheet has its own. */
#define MESHLANE_RECIPE_NORMALS_SEAMLESS 1
/** Faces join by index, so a texture seam shows: the normals of three.js. */
#define MESHLANE_RECIPE_NORMALS_SMOOTH 2
/** Each face has its own. */
#define MESHLANE_RECIPE_NORMALS_FLAT 3
/** Faces join by position, except across sharp edges. */
#define MESHLANE_RECIPE_NORMALS_CREASED 4
/** A mesh keeps its own tangents while it keeps its normals. If it is cooked, missing and broken ones are made. */
#define MESHLANE_RECIPE_TANGENTS_KEEP 0
/** They are made again, as normal-map bakers make them. */
#define MESHLANE_RECIPE_TANGENTS_MIKKTSPACE 1
/** They are made again, as three.js makes them. */
#define MESHLANE_RECIPE_TANGENTS_THREE 2
/** glTF holds its images, and so stands alone. */
#define MESHLANE_TEXTURES_EMBED 0
/** They go in files beside it, which the models of one folder share. */
#define MESHLANE_TEXTURES_BESIDE 1
/** It refers to the files that the input did, and holds those that were inside. */
#define MESHLANE_TEXTURES_KEEP 2

/** How far a recipe moved the surface, in metres: 0 for a step that was not asked for. Set `struct_size`. */
typedef struct meshlane_cook_report {
  uint32_t struct_size;
  /** The largest distance that was measured between the simplified surface and the original, at rest. */
  float simplify_error;
  /** The same for each level of detail against the full mesh, finest first. */
  float lod_errors[16];
  /** The farthest that quantizing moved a vertex. */
  float quantization_error;
} meshlane_cook_report;

/** A recipe: the steps that prepare a model. Every field is 0 or NULL by default. */
typedef struct meshlane_model_cook_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** In radians. Above 0: make normals even where the file has them, with a sharp edge where faces turn by this much. */
  float crease_angle;
  /** Not 0: no part has tangents. */
  uint32_t no_tangents;
  /** Above 0: leave at most this share of the model's triangles, up to 1. Meshes that met still meet, and none gets a hole. */
  float simplify;
  /** For each level of detail to add, its largest share of the triangles. glTF holds them as MSFT_lod. */
  const float *lods;
  /** The number of `lods`, up to 16. */
  size_t lod_count;
  /** Not 0: round the positions, and have glTF hold vertices and keyframes by KHR_mesh_quantization. */
  uint32_t quantize;
  /** Not 0: have glTF hold its data by EXT_meshopt_compression. */
  uint32_t compress;
  /** Above 0: simplify for as long as the surface stays within so many metres, or until `simplify` is reached. */
  float simplify_error;
  /** Not 0: join the parts that share a material and never move apart. Parts and placements are numbered again. */
  uint32_t merge;
  /** Not 0: drop the attributes that no material reads. */
  uint32_t drop_unused;
  /** A `MESHLANE_TEXTURES_` value. */
  uint32_t textures;
  /** A `MESHLANE_RECIPE_NORMALS_` value. */
  uint32_t normals;
  /** A `MESHLANE_WEIGHT_` value, for the normals that are made. */
  uint32_t normal_weight;
  /** Above 0: make creased normals whose corners meet in cells of so many metres, in place of at equal positions. */
  float crease_cell;
  /** A `MESHLANE_RECIPE_TANGENTS_` value. */
  uint32_t tangents;
  /** Not NULL: weld first, as `meshlane_geometry_weld` does. */
  const struct meshlane_geometry_weld_options *weld;
  /** Not NULL: drop every attribute but the positions and these, which have commas between them. */
  const char *keep;
  /** Not 0: move the middle of the whole scene's box to the origin. */
  uint32_t center;
  /** Not 0: run only the steps that are named, as `meshlane process` does. Merging, simplifying, levels of detail,
   * quantizing and compressing need the cook, and bring it back. */
  uint32_t no_cook;
  /** Not NULL: gets the errors. */
  struct meshlane_cook_report *report;
} meshlane_model_cook_options;

/** Runs a recipe. By default it makes every part ready to draw, as `meshlane cook` does: the normals and MikkTSpace
 * tangents that it lacks, no triangles without area, and the fewest vertices, in the order that suits the GPU's caches.
 * The warnings then count what was dropped or repaired. */
MESHLANE_API
meshlane_status meshlane_model_cook(struct meshlane_context *context,
                                    struct meshlane_model *model,
                                    const struct meshlane_model_cook_options *options);

/* ---- A model as a world for rays and decals ---- */

/** Makes a committed world of the scene as it was saved. Its instances are numbered as in
 * `meshlane_model_get_placement`, and those of one part share a tree. Free it with `meshlane_world_destroy`.
 *
 * A model at survey coordinates is refused, since a world is f32: call `meshlane_model_center` first. */
MESHLANE_API
meshlane_status meshlane_model_create_world(struct meshlane_context *context,
                                            const struct meshlane_model *model,
                                            struct meshlane_world **world);

/** Builds a tree over one part, for instances of your own. It is skinned if the part has joints or morph targets, and
 * empty for lines and points. Free it with `meshlane_bvh_destroy`. */
MESHLANE_API
meshlane_status meshlane_model_create_bvh(struct meshlane_context *context,
                                          const struct meshlane_model *model,
                                          size_t part,
                                          struct meshlane_bvh **bvh);

/** Gives an animator's pose to the instances of a world from `meshlane_model_create_world`, which must then be committed.
 * Instances that were added later stay as they are. */
MESHLANE_API
meshlane_status meshlane_animator_pose_world(struct meshlane_context *context,
                                             const struct meshlane_animator *animator,
                                             struct meshlane_world *world);

#ifdef __cplusplus
}
#endif
#endif
#endif
