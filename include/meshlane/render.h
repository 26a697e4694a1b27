/** Scenes, and the renderer that draws them. */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_RENDER_H
#define MESHLANE_RENDER_H

#include "base.h"
#include "geometry.h"

#ifdef MESHLANE_HAS_RENDER
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Cameras ---- */
#define MESHLANE_PROJECTION_PERSPECTIVE 0
#define MESHLANE_PROJECTION_ORTHOGRAPHIC 1

/** Where a scene is seen from. A camera looks along its own -z, with its +y up. */
typedef struct meshlane_camera {
  uint32_t struct_size;
  /** A `MESHLANE_PROJECTION_` value. */
  uint32_t projection;
  /** 16 floats, from the camera's space to the world. With NULL it is at `eye` and looks at `target`, with y up. */
  const float *matrix;
  float eye[3];
  float target[3];
  /** Perspective: from the bottom of the view to its top. 50 degrees by default. */
  float field_of_view;
  /** Nothing nearer is drawn. In perspective, 0.1 by default. */
  float near_plane;
  /** Nothing farther is drawn. In perspective, infinite by default. */
  float far_plane;
  /** Orthographic: the edges of the view. */
  float left;
  float right;
  float top;
  float bottom;
} meshlane_camera;

/* ---- Drawing on an engine's own device. Vulkan's handles are `void *`, so that the header needs none of Vulkan's ---- */

/** An engine's Vulkan objects. The instance needs version 1.3, and the device the feature `dynamicRendering`. */
typedef struct meshlane_vulkan_device {
  uint32_t struct_size;
  /** The family of `queue`, which must do graphics. */
  uint32_t queue_family;
  /** `(void (*)(void))vkGetInstanceProcAddr`. Every Vulkan function is fetched through it. */
  void (*get_instance_proc_addr)(void);
  /** A `VkInstance`. */
  void *instance;
  /** A `VkPhysicalDevice`. */
  void *physical_device;
  /** A `VkDevice`. */
  void *device;
  /** A `VkQueue`. No other thread may use it during a call on the renderer. */
  void *queue;
} meshlane_vulkan_device;

/** The pass that an engine has begun with `vkCmdBeginRendering`: one colour attachment, and perhaps depth. */
typedef struct meshlane_vulkan_target {
  uint32_t struct_size;
  /** In pixels, from the attachments' top left. */
  uint32_t width;
  uint32_t height;
  /** `VkFormat` values, with 0 for an attachment that the pass lacks. */
  uint32_t color_format;
  uint32_t depth_format;
  uint32_t stencil_format;
  /** Samples a pixel. 1 by default. */
  uint32_t samples;
  /** 1 if depth is 1 at the near plane and 0 at the far one. By default it is the other way round. */
  uint32_t reversed_depth;
  /** 1 encodes the colour as sRGB, for a UNORM attachment that is shown as it is. By default it is linear. */
  uint32_t encode_srgb;
} meshlane_vulkan_target;

typedef struct meshlane_renderer_options {
  uint32_t struct_size;
  /** Samples a pixel of the screen: 4 by default, and 1 for no antialiasing. */
  uint32_t samples;
  /** How many frames the CPU may be ahead of the GPU, up to 16. 2 by default. */
  uint32_t frames_in_flight;
  /** 1 stages and flushes uploads as on a discrete GPU, whatever the device. */
  uint32_t force_staging;
  /** The most bytes of GPU memory to hold. Past it, drawing gives MESHLANE_ERROR_OUT_OF_MEMORY. */
  uint64_t memory_limit;
  /** Uses only a device whose name contains this. By default it is the variable MESHLANE_DEVICE, if set. */
  const char *device_name;
  /** Turns on Vulkan's validation layer, and gets each of its warnings and errors, on any thread. */
  void (*on_validation)(void *user, const char *message);
  void *validation_user;
} meshlane_renderer_options;

/** A Vulkan device with a screen in GPU memory, and its own cache of the buffers and textures that it has drawn.
 * One thread at a time uses it. After any error but MESHLANE_ERROR_DEVICE it still works. */
typedef struct meshlane_renderer meshlane_renderer;

/** As `meshlane_renderer_create`, on an engine's device, which must outlive the renderer. The options' `device_name`
 * and `on_validation` are not used. The size is that of picks, and of `meshlane_renderer_render`. */
MESHLANE_API
meshlane_status meshlane_renderer_create_on_device(struct meshlane_context *context,
                                                   const struct meshlane_vulkan_device *device,
                                                   uint32_t width,
                                                   uint32_t height,
                                                   const struct meshlane_renderer_options *options,
                                                   struct meshlane_renderer **renderer);

/** A tree of nodes that carry meshes and lights. Any renderer can draw it, but one thread at a time uses it. */
typedef struct meshlane_scene meshlane_scene;

/** Records a scene's draws into a `VkCommandBuffer` that is inside the pass that `target` describes. The renderer must
 * come from `meshlane_renderer_create_on_device`.
 *
 * Uploads are submitted to the queue now, so submit the command buffer to the same queue. It must have finished, or
 * been reset, before the call that is `frames_in_flight` calls later. It must also have been submitted or reset before
 * the renderer is destroyed. Nothing is cleared. Afterwards the bound pipeline, descriptor sets, index buffer, push
 * constants and dynamic state are undefined. After an error, nothing has been recorded. */
MESHLANE_API
meshlane_status meshlane_renderer_record(struct meshlane_context *context,
                                         struct meshlane_renderer *renderer,
                                         struct meshlane_scene *scene,
                                         const struct meshlane_camera *camera,
                                         void *command_buffer,
                                         const struct meshlane_vulkan_target *target);

/* ---- Lights ---- */
#define MESHLANE_LIGHT_AMBIENT 0
/** From far away, along its node's -z. */
#define MESHLANE_LIGHT_DIRECTIONAL 1
#define MESHLANE_LIGHT_POINT 2
/** A cone about its node's -z. */
#define MESHLANE_LIGHT_SPOT 3

/** A source of light. Its node gives it a place and a direction. */
typedef struct meshlane_light {
  uint32_t struct_size;
  /** A `MESHLANE_LIGHT_` value. */
  uint32_t kind;
  /** Three linear floats: the colour times the intensity. 1 each by default. */
  const float *radiance;
  /** At d metres a point or spot light is divided by `falloff[0] + falloff[1] d + falloff[2] d d`.
   * All zero gives 1, 0.01 and 0.0001. */
  float falloff[3];
  /** Nothing farther is lit. No end by default. */
  float range;
  /** From a spot light's axis to where it starts to fade. 45 degrees by default. */
  float inner_angle;
  /** To where it ends. 1.1 times the inner angle by default. */
  float outer_angle;
} meshlane_light;

/** Names a node of one scene until the node is removed. 0 is no node. */
typedef uint64_t meshlane_node;

/** Puts a copy of a light on a node, in place of any that it has. NULL takes that away. */
MESHLANE_API
meshlane_status meshlane_scene_set_light(struct meshlane_context *context,
                                         struct meshlane_scene *scene,
                                         meshlane_node node,
                                         const struct meshlane_light *light);

/* ---- Materials ---- */
/** Diffuse light and a Blinn highlight. */
#define MESHLANE_SHADING_PHONG 0
/** Every light counts in full, whichever way the surface faces. */
#define MESHLANE_SHADING_BASIC 1
#define MESHLANE_SHADING_UNLIT 2
/** The world-space normal as a colour. */
#define MESHLANE_SHADING_NORMALS 3
#define MESHLANE_SPRITE_NONE 0
/** `sprite_size` is the full size, in pixels. */
#define MESHLANE_SPRITE_SCREEN 1
/** `sprite_size` is half the size, in metres. */
#define MESHLANE_SPRITE_WORLD 2

/** How a surface looks. It never changes, and any number of meshes and scenes can share it. */
typedef struct meshlane_material meshlane_material;

/** An image and the way to read it, with uv (0, 0) at its bottom left. It never changes, and belongs to no renderer. */
typedef struct meshlane_texture meshlane_texture;

/** A colour is three floats in linear light. Each flag is 0 or 1. */
typedef struct meshlane_material_options {
  uint32_t struct_size;
  /** A `MESHLANE_SHADING_` value. */
  uint32_t shading;
  /** White by default. */
  const float *color;
  /** Black by default. */
  const float *emissive;
  /** 0.04 each by default. */
  const float *specular;
  /** On `uv`. Each that is not NULL multiplies the colour and the alpha. */
  const struct meshlane_texture *textures[4];
  /** Tangent-space normals on `uv`, with green along v. */
  const struct meshlane_texture *normal_map;
  /** Multiplies `emissive`, on `uv`. */
  const struct meshlane_texture *emissive_map;
  /** Baked light on `uv1`. */
  const struct meshlane_texture *light_map;
  /** Multiplies the normal map's red and green. 1 each by default. */
  float normal_scale[2];
  /** The exponent of highlights. 30 by default. */
  float shininess;
  /** 1 minus the opacity. Above 0 it implies `blended`. */
  float transparency;
  /** Blends by alpha, after everything opaque and from far to near. */
  uint32_t blended;
  /** Pixels whose alpha is below this are not drawn. */
  float alpha_cutoff;
  /** A `MESHLANE_SIDE_` value. */
  uint32_t side;
  /** Multiplies the colour by the `color` attribute, per vertex or per instance. */
  uint32_t vertex_colors;
  uint32_t wireframe;
  /** The depth bias by slope and in units. Negative is nearer: -2 and -4 suit a decal. */
  float polygon_offset_factor;
  float polygon_offset_units;
  uint32_t no_depth_test;
  uint32_t no_depth_write;
  /** In pixels at a metre from the eye. 1 by default. */
  float point_size;
  /** Keeps `point_size` at every distance. */
  uint32_t no_point_attenuation;
  /** A `MESHLANE_SPRITE_` value: draws a quad that faces the camera for each vertex or index. */
  uint32_t sprite;
  /** 1 each by default. */
  float sprite_size[2];
  /** Keeps only the disc that spans a sprite's width. */
  uint32_t sprite_circles;
} meshlane_material_options;

/** Makes a material. By default it is white, opaque, Phong-shaded and seen from the front. It keeps no pointer. */
MESHLANE_API
meshlane_status meshlane_material_create(struct meshlane_context *context,
                                         const struct meshlane_material_options *options,
                                         struct meshlane_material **material);

/** Frees a handle. NULL is ignored. Meshes that wear the material keep it. */
MESHLANE_API void meshlane_material_destroy(struct meshlane_material *material);

/* ---- The meshes of a scene ---- */

typedef struct meshlane_scene_mesh_options {
  uint32_t struct_size;
  /** Lower is drawn first, among the opaque meshes and among the transparent ones. */
  int32_t render_order;
  /** What the whole mesh wears. By default it is white and Phong-shaded. */
  const struct meshlane_material *material;
  /** In place of `material`: each group wears the entry that it names, and the rest is not drawn. */
  const struct meshlane_material *const *group_materials;
  size_t group_material_count;
  /** 1 lets it be picked, under `pick_id`. Otherwise it hides nothing from the picker. */
  uint32_t pickable;
  uint32_t pick_id;
  /** 1 draws it even when its bounds are out of view. */
  uint32_t never_culled;
} meshlane_scene_mesh_options;

/** Draws a geometry at a node, in place of any that it has. NULL takes that away.
 *
 * The scene shares the geometry: each frame shows it as it then is, and the caller may destroy its own handle. The
 * per-instance attributes "instanceMatrix", "offset" and "color" draw it many times in one call. */
MESHLANE_API
meshlane_status meshlane_scene_set_mesh(struct meshlane_context *context,
                                        struct meshlane_scene *scene,
                                        meshlane_node node,
                                        const struct meshlane_geometry *geometry,
                                        const struct meshlane_scene_mesh_options *options);

/** Sets how much of each of its geometry's morph targets a node's mesh wears. Targets past `count` get 0. */
MESHLANE_API
meshlane_status meshlane_scene_set_morph_weights(struct meshlane_context *context,
                                                 struct meshlane_scene *scene,
                                                 meshlane_node node,
                                                 const float *weights,
                                                 size_t count);

/* ---- The renderer ---- */

/** What is under a pixel. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_pick {
  uint32_t struct_size;
  /** The mesh's `pick_id`. */
  uint32_t id;
  /** The node that carries it, or 0 when nothing is there. */
  meshlane_node node;
  /** 0 if its geometry is not instanced. */
  size_t instance;
} meshlane_pick;

/** What the last frame or pick cost, and what a renderer holds now. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_renderer_stats {
  uint32_t struct_size;
  uint64_t draws;
  /** Meshes that were out of view. */
  uint64_t culled;
  /** Of attributes, indices and images. */
  uint64_t uploaded_bytes;
  /** Those of them that went through a staging buffer. */
  uint64_t staged_bytes;
  /** Of all buffers and images on the GPU. */
  uint64_t live_bytes;
  /** The CPU's time to cull, upload and record. */
  uint64_t record_nanoseconds;
} meshlane_renderer_stats;

/** Loads Vulkan and makes a renderer on the best device, with a screen of this many pixels.
 *
 * With no driver or no suitable device it returns MESHLANE_ERROR_DEVICE, and the message says what to install. */
MESHLANE_API
meshlane_status meshlane_renderer_create(struct meshlane_context *context,
                                         uint32_t width,
                                         uint32_t height,
                                         const struct meshlane_renderer_options *options,
                                         struct meshlane_renderer **renderer);

/** Waits for the renderer's queue, and frees all that it holds. NULL is ignored. */
MESHLANE_API void meshlane_renderer_destroy(struct meshlane_renderer *renderer);

/** Sets the screen's size, from the next frame or pick on. */
MESHLANE_API
meshlane_status meshlane_renderer_set_size(struct meshlane_context *context,
                                           struct meshlane_renderer *renderer,
                                           uint32_t width,
                                           uint32_t height);

/** Draws a scene to the screen, and returns once the frame is submitted. Only data that changed is uploaded. */
MESHLANE_API
meshlane_status meshlane_renderer_render(struct meshlane_context *context,
                                         struct meshlane_renderer *renderer,
                                         struct meshlane_scene *scene,
                                         const struct meshlane_camera *camera);

/** Waits for the last frame, and copies it: RGBA in sRGB, top row first, alpha not premultiplied.
 *
 * `pixels` has room for `capacity` bytes. Fewer than 4 for each pixel give MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_renderer_read_screen(struct meshlane_context *context,
                                              struct meshlane_renderer *renderer,
                                              uint8_t *pixels,
                                              size_t capacity);

/** Finds the pickable mesh at a pixel of the screen, where (0, 0) is the top left. It draws that one pixel, leaves the
 * screen as it is, and waits for the GPU. */
MESHLANE_API
meshlane_status meshlane_renderer_pick(struct meshlane_context *context,
                                       struct meshlane_renderer *renderer,
                                       struct meshlane_scene *scene,
                                       const struct meshlane_camera *camera,
                                       uint32_t x,
                                       uint32_t y,
                                       struct meshlane_pick *pick);

/** Waits until the GPU has finished every frame that the renderer submitted. */
MESHLANE_API
meshlane_status meshlane_renderer_wait(struct meshlane_context *context,
                                       struct meshlane_renderer *renderer);

/** Counts one more idle cycle for every cached buffer and texture. Drawing one sets its count back to zero. */
MESHLANE_API
meshlane_status meshlane_renderer_age_resources(struct meshlane_context *context,
                                                struct meshlane_renderer *renderer);

/** Drops the cached buffers and textures that have been idle for at least `cycles`: 2 gives a cycle of grace, and 0
 * drops all. Frames in flight keep what they use. What is drawn again is uploaded again. */
MESHLANE_API
meshlane_status meshlane_renderer_collect_resources(struct meshlane_context *context,
                                                    struct meshlane_renderer *renderer,
                                                    uint32_t cycles);

/** Reads the renderer's counters. */
MESHLANE_API
meshlane_status meshlane_renderer_get_stats(struct meshlane_context *context,
                                            struct meshlane_renderer *renderer,
                                            struct meshlane_renderer_stats *stats);

/* ---- The scene and its tree of nodes ---- */

/** Makes an empty scene, whose background is transparent. */
MESHLANE_API meshlane_status meshlane_scene_create(struct meshlane_context *context, struct meshlane_scene **scene);

/** Frees a scene, even while frames that show it are in flight. NULL is ignored. */
MESHLANE_API void meshlane_scene_destroy(struct meshlane_scene *scene);

/** Sets what shows where nothing is drawn: three linear floats, or NULL for transparent black. */
MESHLANE_API
meshlane_status meshlane_scene_set_background(struct meshlane_context *context,
                                              struct meshlane_scene *scene,
                                              const float *color);

/** Adds an empty node below `parent`, or at the top for 0. `matrix` is 16 floats, from the node's space to its
 * parent's, or NULL for the identity.
 *
 * Every call that takes a node returns MESHLANE_ERROR_INDEX_RANGE for one that has been removed. */
MESHLANE_API
meshlane_status meshlane_scene_add_node(struct meshlane_context *context,
                                        struct meshlane_scene *scene,
                                        meshlane_node parent,
                                        const float *matrix,
                                        meshlane_node *node);

/** Removes a node and all below it. */
MESHLANE_API
meshlane_status meshlane_scene_remove_node(struct meshlane_context *context,
                                           struct meshlane_scene *scene,
                                           meshlane_node node);

/** Moves a node below `parent`, or to the top for 0. Its own matrix stays. A node cannot go below itself. */
MESHLANE_API
meshlane_status meshlane_scene_set_parent(struct meshlane_context *context,
                                          struct meshlane_scene *scene,
                                          meshlane_node node,
                                          meshlane_node parent);

/** Sets a node's matrix, as `meshlane_scene_add_node` takes it. */
MESHLANE_API
meshlane_status meshlane_scene_set_matrix(struct meshlane_context *context,
                                          struct meshlane_scene *scene,
                                          meshlane_node node,
                                          const float *matrix);

/** With 0, hides a node and all below it, lights too. */
MESHLANE_API
meshlane_status meshlane_scene_set_visible(struct meshlane_context *context,
                                           struct meshlane_scene *scene,
                                           meshlane_node node,
                                           uint32_t visible);

/* ---- Textures ---- */
/** Outside 0 to 1, the nearest edge. */
#define MESHLANE_WRAP_CLAMP 0
#define MESHLANE_WRAP_REPEAT 1
#define MESHLANE_WRAP_MIRROR 2

typedef struct meshlane_texture_options {
  uint32_t struct_size;
  /** `MESHLANE_WRAP_` values. */
  uint32_t wrap_u;
  uint32_t wrap_v;
  /** 1 reads the nearest texel in place of a blend. */
  uint32_t nearest;
  /** 1 reads only the full-size image. */
  uint32_t no_mipmaps;
} meshlane_texture_options;

/** Makes a texture from a copy of `width * height * 4` bytes: RGBA, top row first, alpha not premultiplied.
 * A material reads them as sRGB, except as a normal map. */
MESHLANE_API
meshlane_status meshlane_texture_create(struct meshlane_context *context,
                                        const uint8_t *pixels,
                                        uint32_t width,
                                        uint32_t height,
                                        const struct meshlane_texture_options *options,
                                        struct meshlane_texture **texture);

#ifdef MESHLANE_HAS_IO
/** Makes a texture from the `size` bytes of a PNG or JPEG file. */
MESHLANE_API
meshlane_status meshlane_texture_read_memory(struct meshlane_context *context,
                                             const void *bytes,
                                             size_t size,
                                             const struct meshlane_texture_options *options,
                                             struct meshlane_texture **texture);
#endif

/** Frees a handle. NULL is ignored. Materials that wear the texture keep it. */
MESHLANE_API void meshlane_texture_destroy(struct meshlane_texture *texture);

#ifdef __cplusplus
}
#endif
#endif
#endif
