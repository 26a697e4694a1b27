/** Scenes, and the Vulkan renderer that draws them, on a device of its own or inside your engine's frame.
 *
 * A geometry in sunlight, drawn to RGBA pixels:
 *
 *     const meshlane_light sun = {.struct_size = sizeof sun, .kind = MESHLANE_LIGHT_DIRECTIONAL};
 *     const meshlane_camera camera = {.struct_size = sizeof camera, .eye = {2, 2, 4}};
 *     meshlane_scene *scene;
 *     meshlane_node node;
 *     meshlane_status status = meshlane_scene_create(context, &scene);
 *     if (!status) status = meshlane_scene_add_node(context, scene, 0, NULL, &node);
 *     if (!status) status = meshlane_scene_set_mesh(context, scene, node, geometry, NULL);
 *     if (!status) status = meshlane_scene_set_light(context, scene, node, &sun);
 *     if (!status) status = meshlane_renderer_set_size(context, renderer, 256, 256);
 *     if (!status) status = meshlane_renderer_render(context, renderer, scene, &camera);
 *     if (!status) status = meshlane_renderer_read_screen(context, renderer, pixels, 256 * 256 * 4);
 *     meshlane_scene_destroy(scene); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_RENDER_H
#define MESHLANE_RENDER_H

#include "base.h"
#include "files.h"
#include "geometry.h"
#include "kernels.h"
#include "world.h"

#ifdef MESHLANE_HAS_RENDER
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Cameras ---- */
/** Far things are smaller. This is the default. */
#define MESHLANE_PROJECTION_PERSPECTIVE 0
/** Size does not change with distance. */
#define MESHLANE_PROJECTION_ORTHOGRAPHIC 1

/** Where a scene is seen from. A camera looks along its own -z, with its +y up. */
typedef struct meshlane_camera {
  uint32_t struct_size;
  /** A `MESHLANE_PROJECTION_` value. */
  uint32_t projection;
  /** 16 floats, from the camera's space to the world. With NULL it is at `eye` and looks at `target`, with y up. */
  const float *matrix;
  /** Where the camera is, in metres, if `matrix` is NULL. */
  float eye[3];
  /** What it looks at, in metres, if `matrix` is NULL. */
  float target[3];
  /** Perspective: from the bottom of the view to its top. 50 degrees by default. */
  float field_of_view;
  /** Nothing nearer is drawn. In perspective, 0.1 by default. */
  float near_plane;
  /** Nothing farther is drawn. In perspective, infinite by default. */
  float far_plane;
  /** Orthographic: the left edge of the view, in metres from its axis. */
  float left;
  /** Orthographic: the right edge. */
  float right;
  /** Orthographic: the top edge. */
  float top;
  /** Orthographic: the bottom edge. */
  float bottom;
} meshlane_camera;

/* ---- A scene's world, and rings of decals ---- */

/** A tree of nodes that carry meshes and lights. Any renderer can draw it, but one thread at a time uses it. */
typedef struct meshlane_scene meshlane_scene;

/** Gives a world of the scene as it is now, for `meshlane_world_raycast`: the triangles of its visible meshes, with
 * their instances and poses. Meshes with a skin are on layer 2, and the others on layer 1. Call it again after the
 * scene has changed.
 *
 * The scene owns the world, and changes it only in this call and in `meshlane_scene_stamp_decals`. A geometry gets its
 * tree when it is first seen, and a new one whenever its positions change. They take memory from this context's
 * allocator, which must last until the scene is destroyed. */
MESHLANE_API
meshlane_status meshlane_scene_get_world(struct meshlane_context *context,
                                         struct meshlane_scene *scene,
                                         const struct meshlane_world **world);

/** Names a node of one scene until the node is removed, also in the text of errors. 0 is no node. */
typedef uint64_t meshlane_node;

/** Gives the node that an instance of the scene's world stands for, or 0 if there is none, as for a ray's miss. */
MESHLANE_API
meshlane_status meshlane_scene_get_instance_node(struct meshlane_context *context,
                                                 struct meshlane_scene *scene,
                                                 uint32_t instance,
                                                 meshlane_node *node);

/** How a surface looks. It never changes, and any number of meshes and scenes can share it. */
typedef struct meshlane_material meshlane_material;

/** Adds a node below `parent`, or at the top for 0, with a ring of decals that has room for this many triangles, up to
 * 2^20. When it is full, the oldest decals give way to the new. A ring is one draw, and adding a decal uploads only
 * that decal. Newer decals cover older ones. They cast no shadow, and picks, rays and bounds pass over them.
 *
 * The material is blended by its alpha, before other transparent things, and gets a decal's polygon offset unless it
 * has one. Nothing is drawn where uv is outside 0 to 1. */
MESHLANE_API
meshlane_status meshlane_scene_add_decal_ring(struct meshlane_context *context,
                                              struct meshlane_scene *scene,
                                              meshlane_node parent,
                                              const struct meshlane_material *material,
                                              size_t triangle_count,
                                              meshlane_node *ring);

/** Adds to a ring a copy of a decal that was cut already, as by `meshlane_geometry_decal`, in the space of the ring's
 * node. It needs uv. A decal with more triangles than the ring has room for gives MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_scene_push_decal(struct meshlane_context *context,
                                          struct meshlane_scene *scene,
                                          meshlane_node ring,
                                          const struct meshlane_geometry *decal);

/** For each projector, cuts a decal from all that its box touches in the scene as it is now, and adds it to a ring. Each
 * piece follows its mesh from then on, through its node's matrix, its skin and its morph targets, and is hidden with it.
 * Each call updates the scene's world, so pass a frame's projectors together.
 *
 * Of `options`, which may be NULL, the angle and the layers count. `triangle_count` is NULL, or gets the number in all.
 * A decal with more triangles than the ring has room for gives MESHLANE_ERROR_CAPACITY, and those before it stay. */
MESHLANE_API
meshlane_status meshlane_scene_stamp_decals(struct meshlane_context *context,
                                            struct meshlane_scene *scene,
                                            meshlane_node ring,
                                            const struct meshlane_projector *projectors,
                                            size_t projector_count,
                                            const struct meshlane_decal_options *options,
                                            size_t *triangle_count);

/* ---- Drawing on an engine's own device. Vulkan's handles are `void *`, so that the header needs none of Vulkan's ---- */

/** An engine's Vulkan objects. The renderer requires:
 *
 * - Vulkan 1.3, as the instance's `apiVersion` and from the physical device
 * - the feature `dynamicRendering`, enabled
 * - 12 storage buffers per shader stage, which every desktop GPU has
 * - a graphics queue
 *
 * It needs no extension. With `multiDrawIndirect` and `drawIndirectFirstInstance`, it records far fewer commands.
 * Vulkan cannot tell us how an instance or device was made, so set the last two fields to have that checked. */
typedef struct meshlane_vulkan_device {
  /** `sizeof` this struct. */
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
  /** The `VkDeviceCreateInfo` that made the device, read during the call. By default `dynamicRendering` is taken on
   * trust, and no other feature is used. */
  const void *create_info;
  /** The `apiVersion` that the instance was made with. By default 1.3 is taken on trust. */
  uint32_t api_version;
} meshlane_vulkan_device;

/** The pass that an engine has begun with `vkCmdBeginRendering`: one colour attachment, and perhaps depth. */
typedef struct meshlane_vulkan_target {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** In pixels, from the attachments' top left. */
  uint32_t width;
  /** In pixels. */
  uint32_t height;
  /** A `VkFormat` that does not hold integers. */
  uint32_t color_format;
  /** A `VkFormat` with depth. By default the pass has no depth attachment. */
  uint32_t depth_format;
  /** A `VkFormat` with stencil, the same as `depth_format` if there are both. None by default. */
  uint32_t stencil_format;
  /** Samples a pixel. 1 by default. */
  uint32_t samples;
  /** 1 if depth is 1 at the near plane and 0 at the far one. By default it is the other way round. */
  uint32_t reversed_depth;
  /** 1 encodes the colour as sRGB, for a UNORM attachment that is shown as it is. By default it is linear. */
  uint32_t encode_srgb;
} meshlane_vulkan_target;

/** How a renderer is set up. Zero in a field means its default. */
typedef struct meshlane_renderer_options {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** Samples a pixel of the screen: 4 by default, and 1 for no antialiasing. */
  uint32_t samples;
  /** How many frames the CPU may be ahead of the GPU, up to 16. 2 by default. */
  uint32_t frames_in_flight;
  /** 1 stages and flushes uploads as on a discrete GPU, whatever the device. */
  uint32_t force_staging;
  /** The most bytes of GPU memory to hold. Past it, drawing gives MESHLANE_ERROR_OUT_OF_MEMORY. No limit by default. */
  uint64_t memory_limit;
  /** Uses only a device whose name contains this. By default it is the variable MESHLANE_DEVICE, if set. */
  const char *device_name;
  /** Turns on Vulkan's validation layer, and gets each of its warnings and errors, on any thread. Inside it,
   * calls on renderers and scenes give MESHLANE_ERROR_ARGUMENT, and destroying one does nothing. */
  void (*on_validation)(void *user, const char *message);
  /** Passed to `on_validation`. */
  void *validation_user;
  /** What `meshlane_renderer_get_pipeline_cache` gave in an earlier run, so that shaders need not be compiled again.
   * Bytes that are damaged, or from another device or driver, are ignored. None by default. */
  const void *pipeline_cache;
  /** In bytes. */
  size_t pipeline_cache_size;
} meshlane_renderer_options;

/** A Vulkan device with a screen in GPU memory, and its own cache of the buffers and textures that it has drawn.
 * What is destroyed leaves the cache once the GPU is done with it.
 *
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

/** Begins a frame in which the renderer submits nothing and waits for nothing. Until `meshlane_renderer_end_frame`,
 * `meshlane_renderer_record` puts its uploads and shadow maps into `upload_command_buffer`, with their barriers.
 *
 * That `VkCommandBuffer` must be recording and outside any pass until then. Submit it to the renderer's queue before
 * the command buffers that hold the frame's draws; one `vkQueueSubmit` can take them all. Submit frames in the order
 * begun. Call this only after the frame that was begun `frames_in_flight` frames ago has finished on the GPU: its
 * memory is used again. Calls that submit (rendering, passes, reading and picking) fail inside a frame. */
MESHLANE_API
meshlane_status meshlane_renderer_begin_frame(struct meshlane_context *context,
                                              struct meshlane_renderer *renderer,
                                              void *upload_command_buffer);

/** Ends the frame. With 1 for `submitted`, the upload command buffer has been submitted, or will be before the next
 * call that draws; that holds even if a record failed. With 0 none of the frame's command buffers will ever run, and
 * the next frame uploads its data again. */
MESHLANE_API
meshlane_status meshlane_renderer_end_frame(struct meshlane_context *context,
                                            struct meshlane_renderer *renderer,
                                            uint32_t submitted);

/** Records a scene's draws into a `VkCommandBuffer` that is inside the pass that `target` describes. The renderer must
 * come from `meshlane_renderer_create_on_device`. The draws show the scene as it is now, whatever changes before they
 * run, and one command buffer can take many records.
 *
 * Outside `meshlane_renderer_begin_frame`, uploads are submitted to the queue now. Submit the command buffer to the
 * same queue, once, or reset it, within the next 256 records and before the renderer is destroyed.
 *
 * Nothing is cleared. Afterwards the bound pipeline, descriptor sets, index buffer, push constants and dynamic state
 * are undefined. After an error, no draw has been recorded. */
MESHLANE_API
meshlane_status meshlane_renderer_record(struct meshlane_context *context,
                                         struct meshlane_renderer *renderer,
                                         struct meshlane_scene *scene,
                                         const struct meshlane_camera *camera,
                                         void *command_buffer,
                                         const struct meshlane_vulkan_target *target);

/* ---- Lights ---- */
/** The same from every direction. The default. */
#define MESHLANE_LIGHT_AMBIENT 0
/** From far away, along its node's -z. */
#define MESHLANE_LIGHT_DIRECTIONAL 1
/** From its node's place. */
#define MESHLANE_LIGHT_POINT 2
/** A cone about its node's -z. */
#define MESHLANE_LIGHT_SPOT 3
/** A built-in studio all around, which turns with its node. Metal needs it to have something to reflect. */
#define MESHLANE_LIGHT_ENVIRONMENT 4

/** A source of light. Its node gives it a place and a direction. */
typedef struct meshlane_light {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** A `MESHLANE_LIGHT_` value. */
  uint32_t kind;
  /** Three linear floats: the colour times the intensity. 1 each by default. */
  const float *radiance;
  /** At d metres a point or spot light is divided by `falloff[0] + falloff[1] d + falloff[2] d d`.
   * All zero gives 1, 0.01 and 0.0001. */
  float falloff[3];
  /** In metres. Nothing farther is lit. No end by default. */
  float range;
  /** In radians, from a spot light's axis to where it starts to fade. 45 degrees by default. */
  float inner_angle;
  /** In radians, to where it ends. 1.1 times the inner angle by default. */
  float outer_angle;
  /** 1 lets opaque triangles block it, if it is the scene's first directional light with this set. 0 by default. */
  uint32_t casts_shadow;
} meshlane_light;

/** Puts a copy of a light on a node, in place of any that it has. NULL takes that away. */
MESHLANE_API
meshlane_status meshlane_scene_set_light(struct meshlane_context *context,
                                         struct meshlane_scene *scene,
                                         meshlane_node node,
                                         const struct meshlane_light *light);

/* ---- Vertices that a kernel writes straight into the memory that is drawn ---- */

/** Packed arrays in memory that the GPU reads, for one pose of a mesh. Set `struct_size`; the call fills the rest.
 *
 * They start with unspecified values, so write all of them. Do not read them: on a discrete GPU that is very slow. */
typedef struct meshlane_mapped_vertices {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** That of the mesh's geometry. */
  size_t vertex_count;
  /** Three floats a vertex. */
  float *positions;
  /** Three floats a vertex, or NULL if the geometry has no normals. */
  float *normals;
  /** Four floats a vertex, or NULL if the geometry has no tangents. */
  float *tangents;
} meshlane_mapped_vertices;

/** Gives room for the next pose of a node's mesh. Let a deformer write to it, on any thread, and then call
 * `meshlane_renderer_unmap_vertices`: nothing is copied. Many nodes can be mapped at once, and can share one geometry.
 *
 * Each call gives memory that no frame in flight reads, so map again for each pose. The pointers last until the node
 * is unmapped or mapped again, or the renderer is destroyed. */
MESHLANE_API
meshlane_status meshlane_renderer_map_vertices(struct meshlane_context *context,
                                               struct meshlane_renderer *renderer,
                                               struct meshlane_scene *scene,
                                               meshlane_node node,
                                               struct meshlane_mapped_vertices *vertices);

/** From now on, this renderer draws the node's mesh with the vertices that were written, in place of its geometry's and
 * without its pose. `meshlane_scene_set_mesh` undoes that. No other renderer can draw the mesh meanwhile.
 *
 * `min` and `max` are three floats each, a box around the positions. With NULL for both, the mesh is never culled. */
MESHLANE_API
meshlane_status meshlane_renderer_unmap_vertices(struct meshlane_context *context,
                                                 struct meshlane_renderer *renderer,
                                                 struct meshlane_scene *scene,
                                                 meshlane_node node,
                                                 const float *min,
                                                 const float *max);

/* ---- Materials ---- */
/** Diffuse light and a Blinn highlight. */
#define MESHLANE_SHADING_PHONG 0
/** Every light counts in full, whichever way the surface faces. */
#define MESHLANE_SHADING_BASIC 1
/** Its own colour, whatever the lights. */
#define MESHLANE_SHADING_UNLIT 2
/** The world-space normal as a colour. */
#define MESHLANE_SHADING_NORMALS 3
/** glTF's physically based model, which reads `metallic`, `roughness` and their map. */
#define MESHLANE_SHADING_METALLIC_ROUGHNESS 4
/** The world-space tangent as a colour. */
#define MESHLANE_SHADING_TANGENTS 5
/** `uv` as a colour: u is red and v is green, with a checker in blue. */
#define MESHLANE_SHADING_UV 6
/** The geometry's own primitives are drawn. The default. */
#define MESHLANE_SPRITE_NONE 0
/** `sprite_size` is the full size, in pixels. */
#define MESHLANE_SPRITE_SCREEN 1
/** `sprite_size` is half the size, in metres. */
#define MESHLANE_SPRITE_WORLD 2

/** An image and the way to read it, with uv (0, 0) at its bottom left. It never changes, and belongs to no renderer. */
typedef struct meshlane_texture meshlane_texture;

/** A colour is three floats in linear light. Each flag is 0, the default, or 1. Each texture is NULL by default. */
typedef struct meshlane_material_options {
  /** `sizeof` this struct. */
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
  /** Draws the edges of the triangles in place of their faces. */
  uint32_t wireframe;
  /** The depth bias by slope. Negative is nearer: -2 here and -4 units suit a decal. None by default. */
  float polygon_offset_factor;
  /** In steps of about 1/130,000 of the distance from the eye. */
  float polygon_offset_units;
  /** Nearer things do not hide it. */
  uint32_t no_depth_test;
  /** It does not hide what is drawn later. */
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
  /** Linear data, as in glTF: its green multiplies `roughness`, and its blue `metallic`. */
  const struct meshlane_texture *metallic_roughness_map;
  /** Linear data, as in glTF: its red multiplies the ambient and environment light. */
  const struct meshlane_texture *occlusion_map;
  /** From 0 for a dielectric, the default, to 1 for a metal. */
  float metallic;
  /** From 0 for a polished surface, the default, to 1 for a matte one. */
  float roughness;
  /** How much of the occlusion map applies, up to 1, the default. */
  float occlusion_strength;
} meshlane_material_options;

/** Makes a material. By default it is white, opaque, Phong-shaded and seen from the front. It keeps no pointer. */
MESHLANE_API
meshlane_status meshlane_material_create(struct meshlane_context *context,
                                         const struct meshlane_material_options *options,
                                         struct meshlane_material **material);

/** Frees a handle. NULL is ignored. Meshes that use the material keep it. */
MESHLANE_API void meshlane_material_destroy(struct meshlane_material *material);

/* ---- The meshes of a scene ---- */

/** How a node draws its geometry. Zero in a field means its default. */
typedef struct meshlane_scene_mesh_options {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** Lower is drawn first, among the opaque meshes and among the transparent ones. */
  int32_t render_order;
  /** The material of the whole mesh. By default it is white and Phong-shaded. */
  const struct meshlane_material *material;
  /** In place of `material`: each group uses the entry that it names, and the rest is not drawn. */
  const struct meshlane_material *const *group_materials;
  /** The length of `group_materials`. */
  size_t group_material_count;
  /** 1 lets it be picked, under `pick_id`. Otherwise it hides nothing from the picker. */
  uint32_t pickable;
  /** What a pick reports. */
  uint32_t pick_id;
  /** 1 draws it even when its bounds are out of view. */
  uint32_t never_culled;
  /** 1 lets light through it. Set it for a wide floor: the shadow map spans all that casts, so it is then sharper. */
  uint64_t no_shadow;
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

/** Sets the weight of each morph target of a node's mesh. Targets past `count` get 0. */
MESHLANE_API
meshlane_status meshlane_scene_set_morph_weights(struct meshlane_context *context,
                                                 struct meshlane_scene *scene,
                                                 meshlane_node node,
                                                 const float *weights,
                                                 size_t count);

/** Skins a node's mesh, after its morph targets and before the node's matrix. `matrices` has 16 floats for each joint,
 * column-major, from the rest pose to this one, and is copied. With a `count` of 0 the mesh is at rest again.
 *
 * The geometry needs "skinIndex" and "skinWeight", and may have "skinIndex1" and "skinWeight1", with up to eight
 * influences in all. The shader skins it by the deformer's rules, so a frame uploads only the matrices, and opaque
 * meshes of one geometry are one draw. Shadows, picks, bounds and decals follow the pose. */
MESHLANE_API
meshlane_status meshlane_scene_set_joint_matrices(struct meshlane_context *context,
                                                  struct meshlane_scene *scene,
                                                  meshlane_node node,
                                                  const float *matrices,
                                                  size_t count);

/* ---- Models in a scene, and pictures in files ---- */

#ifdef MESHLANE_HAS_MODELS
#ifdef MESHLANE_HAS_MODELS
/** Adds a copy of a model, with its nodes, materials and textures, below a new node that goes to `*node`. `parent` and
 * `matrix` are that node's, as in `meshlane_scene_add_node`. Each mesh can be picked, with `*node` as its `pick_id`
 * (the low 32 bits). The model can be destroyed afterwards.
 *
 * The copies of a model share their geometries and textures, so a crowd is one draw for each part. A texture that
 * cannot be decoded is left out, and the context then has a warning. */
MESHLANE_API
meshlane_status meshlane_scene_add_model(struct meshlane_context *context,
                                         struct meshlane_scene *scene,
                                         meshlane_node parent,
                                         const float *matrix,
                                         const struct meshlane_model *model,
                                         meshlane_node *node);
#endif
#endif

#ifdef MESHLANE_HAS_MODELS
#ifdef MESHLANE_HAS_MODELS
/** Gives a copy of a model the pose that an animator of that model has now. `node` is from `meshlane_scene_add_model`.
 * Only matrices and morph weights are copied: the shader does the rest. */
MESHLANE_API
meshlane_status meshlane_scene_set_model_pose(struct meshlane_context *context,
                                              struct meshlane_scene *scene,
                                              meshlane_node node,
                                              const struct meshlane_animator *animator);
#endif
#endif

#ifdef MESHLANE_HAS_MODELS
#ifdef MESHLANE_HAS_MODELS
/** Writes `width * height * 4` bytes as a PNG file: RGBA, top row first, as `meshlane_renderer_read_screen` gives them.
 * The path is UTF-8. After a failure, a file that was there is as it was. */
MESHLANE_API
meshlane_status meshlane_write_png(struct meshlane_context *context,
                                   const char *path,
                                   const uint8_t *pixels,
                                   uint32_t width,
                                   uint32_t height);
#endif
#endif

/* ---- Passes, the named outputs that they draw to, and full-screen shaders ---- */

/** The fragment stage of a full-screen pass. It never changes, and belongs to no renderer.
 *
 * Its only input is uv, two floats at location 0, with (0, 0) at the top left. Set 0 has its parameters at binding 0,
 * a uniform buffer of up to 16 KiB. Texture i, from 0 to 7, is at binding 1 + 2 i, and its separate sampler at
 * 2 + 2 i. Output i is four floats at location i. */
typedef struct meshlane_shader meshlane_shader;

/** Makes a shader from `size` bytes of SPIR-V or of WGSL text, with one fragment entry point. It is validated first, so
 * a bad one gives MESHLANE_ERROR_PARSE or MESHLANE_ERROR_ARGUMENT and never reaches the driver. */
MESHLANE_API
meshlane_status meshlane_shader_create(struct meshlane_context *context,
                                       const void *code,
                                       size_t size,
                                       struct meshlane_shader **shader);

/** Frees a shader, even while frames that use it are in flight. NULL is ignored. */
MESHLANE_API void meshlane_shader_destroy(struct meshlane_shader *shader);
/** Four bytes a pixel, with the colour in sRGB. Shaders write and read linear values. The default. */
#define MESHLANE_OUTPUT_SRGB8 0
/** Four bytes a pixel, as they are, for data. */
#define MESHLANE_OUTPUT_UNORM8 1
/** Four 16-bit floats a pixel. */
#define MESHLANE_OUTPUT_FLOAT16 2
/** Four 32-bit floats a pixel. */
#define MESHLANE_OUTPUT_FLOAT32 3

/** A render target. The renderer makes it when a pass first draws to it, and keeps it from frame to frame. */
typedef struct meshlane_pass_output {
  /** What later passes and `meshlane_texture_create_from_output` call it. */
  const char *name;
  /** A `MESHLANE_OUTPUT_` value. */
  uint32_t format;
  /** 1 to 6 draw the face +x, -x, +y, -y, +z or -z of a square cube map. By default it is a flat image. */
  uint32_t cube_face;
} meshlane_pass_output;
/** Draws a scene. A second output gets the world-space normal, and a third the position, measured from the eye. */
#define MESHLANE_PASS_SCENE 0
/** Runs a shader on every pixel. */
#define MESHLANE_PASS_FULL_SCREEN 1
/** Draws a scene's opaque surfaces, unlit, to the outputs "g_albedo", "g_normal", "g_position", "g_specular",
 * "g_emissive" and "g_depth". It takes no others. */
#define MESHLANE_PASS_G_BUFFER 2
/** Lights what a G-buffer pass drew of the same view, then draws the transparent surfaces over it. */
#define MESHLANE_PASS_DEFERRED_LIGHTING 3

/** One step of a frame. Zero in a field means its default. */
typedef struct meshlane_pass {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** A `MESHLANE_PASS_` value. A scene by default. */
  uint32_t kind;
  /** What every pass but a full-screen one draws. */
  struct meshlane_scene *scene;
  /** Where it is seen from. */
  const struct meshlane_camera *camera;
  /** What a full-screen pass runs. */
  const struct meshlane_shader *shader;
  /** The shader's textures 0, 1 and so on. */
  const struct meshlane_texture *const *textures;
  /** Up to 8. */
  size_t texture_count;
  /** The shader's uniform buffer. */
  const void *parameters;
  /** In bytes. */
  size_t parameter_size;
  /** Where it draws. By default it draws to the screen. */
  const struct meshlane_pass_output *outputs;
  /** Up to 8, and up to 3 for a scene. */
  size_t output_count;
  /** Keeps the depth as an output of this name: one 32-bit float, 1 at the near plane and 0 at the far one. */
  const char *depth_output;
  /** Of the outputs, in pixels. By default they follow the screen's size. */
  uint32_t width;
  /** Likewise. */
  uint32_t height;
  /** Samples a pixel of the outputs. 1 by default. */
  uint32_t samples;
  /** 1 draws over the colour and depth that an earlier pass left, in place of clearing them. A full-screen shader then
   * blends by its alpha. */
  uint32_t keep_contents;
} meshlane_pass;

/** Runs an array of `count` passes in order, as one frame, and returns once it is submitted. A pass can read any output
 * but those that it draws to. After an error, whose message names the pass, those before it have been drawn. */
MESHLANE_API
meshlane_status meshlane_renderer_run_passes(struct meshlane_context *context,
                                             struct meshlane_renderer *renderer,
                                             const struct meshlane_pass *passes,
                                             size_t count);

/** Waits for the last frame, and copies an output as it is stored: top row first, and a cube map face after face.
 *
 * `*size` gets its size in bytes. With NULL for `bytes` that is all; too small a `capacity` gives
 * MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_renderer_read_output(struct meshlane_context *context,
                                              struct meshlane_renderer *renderer,
                                              const char *name,
                                              void *bytes,
                                              size_t capacity,
                                              size_t *size);

/** Frees an output, once the frames that use it have finished. A name that no output has is ignored. */
MESHLANE_API
meshlane_status meshlane_renderer_remove_output(struct meshlane_context *context,
                                                struct meshlane_renderer *renderer,
                                                const char *name);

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
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** With those of shadow maps. Where the device can, many go to it in one call. */
  uint64_t draws;
  /** Meshes that were out of view. */
  uint64_t culled;
  /** Of attributes, indices, images and joint matrices. */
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

/** Gives the device's name, and a line for each better device that is unsuitable, with the reason. Show those lines to
 * the user, if there are any: drawing in software is very slow. Both texts live as long as the renderer. */
MESHLANE_API
meshlane_status meshlane_renderer_get_device(struct meshlane_context *context,
                                             struct meshlane_renderer *renderer,
                                             const char **name,
                                             const char **skipped);

/** Copies the shaders that the driver has compiled so far, to store and give to the next run's `pipeline_cache`.
 *
 * `*size` gets their size in bytes. With NULL for `bytes` that is all; too small a `capacity` gives
 * MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_renderer_get_pipeline_cache(struct meshlane_context *context,
                                                     struct meshlane_renderer *renderer,
                                                     void *bytes,
                                                     size_t capacity,
                                                     size_t *size);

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

/** Waits until the GPU has finished every frame that the renderer submitted, and frees the copies of what has been
 * destroyed. */
MESHLANE_API
meshlane_status meshlane_renderer_wait(struct meshlane_context *context,
                                       struct meshlane_renderer *renderer);

/** Counts one more idle cycle for every cached buffer and texture. Drawing one sets its count back to zero.
 * This and `meshlane_renderer_collect_resources` are for data that you keep but no longer draw. */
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
/** Light that is too bright for the screen is clipped. The default. */
#define MESHLANE_TONE_MAPPING_NONE 0
/** Khronos PBR Neutral: base colours stay true, and highlights roll off toward white. */
#define MESHLANE_TONE_MAPPING_NEUTRAL 1

/** Sets a `MESHLANE_TONE_MAPPING_` value. It does not change unlit materials or the background. */
MESHLANE_API
meshlane_status meshlane_scene_set_tone_mapping(struct meshlane_context *context,
                                                struct meshlane_scene *scene,
                                                uint32_t tone_mapping);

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

/** Gives a box in world space around the visible meshes, with their instances and poses: three floats for each corner.
 * Where a mesh is turned or posed, it may be larger than the least such box. With no mesh, `min` is above `max`. */
MESHLANE_API
meshlane_status meshlane_scene_get_bounds(struct meshlane_context *context,
                                          struct meshlane_scene *scene,
                                          float *min,
                                          float *max);

/* ---- Textures ---- */
/** Outside 0 to 1, the nearest edge. */
#define MESHLANE_WRAP_CLAMP 0
/** The image again. */
#define MESHLANE_WRAP_REPEAT 1
/** The image again, mirrored every other time. */
#define MESHLANE_WRAP_MIRROR 2

/** How a texture is read. Zero in a field means its default. */
typedef struct meshlane_texture_options {
  /** `sizeof` this struct. */
  uint32_t struct_size;
  /** A `MESHLANE_WRAP_` value. Clamped by default. */
  uint32_t wrap_u;
  /** Likewise. */
  uint32_t wrap_v;
  /** 1 reads the nearest texel in place of a blend. */
  uint32_t nearest;
  /** 1 reads only the full-size image. */
  uint32_t no_mipmaps;
  /** 1 reads it at `uv1` in place of `uv`. */
  uint32_t uv_set;
  /** Multiplies u and v first. 1 each by default. */
  float uv_scale[2];
  /** Then turns them about (0, 0), in radians from u toward v. */
  float uv_rotation;
  /** And is added last. */
  float uv_offset[2];
} meshlane_texture_options;

/** Makes a texture from a copy of `width * height * 4` bytes: RGBA, top row first, alpha not premultiplied.
 * A material reads them as sRGB, except as a normal, metallic-roughness or occlusion map. */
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

/** Makes a texture that reads the output of this name, in `meshlane_renderer_run_passes`. The output need not exist yet. */
MESHLANE_API
meshlane_status meshlane_texture_create_from_output(struct meshlane_context *context,
                                                    const char *name,
                                                    const struct meshlane_texture_options *options,
                                                    struct meshlane_texture **texture);

/** Frees a handle. NULL is ignored. Materials that use the texture keep it. */
MESHLANE_API void meshlane_texture_destroy(struct meshlane_texture *texture);

#ifdef __cplusplus
}
#endif
#endif
#endif
