/* meshlane's C ABI. cbindgen writes this file from src/ffi: change that, then run `make header`. */

#ifndef MESHLANE_H
#define MESHLANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Lengths are metres and angles radians. Right-handed, y up, counter-clockwise front faces, column-major matrices.
 *
 * A struct that starts with struct_size grows at its end. Set it to sizeof the struct: a shorter struct's missing
 * fields are zero, a longer one's unknown tail must be zero, and 0 is an error. A zeroed field means the default, and
 * so do NULL options. A call that fails writes no output item.
 *
 * Define MESHLANE_CORE_ONLY when the library was built without its default features. */
#ifndef MESHLANE_CORE_ONLY
#define MESHLANE_HAS_SHAPES 1
#define MESHLANE_HAS_PLANET 1
#define MESHLANE_HAS_IO 1
#define MESHLANE_HAS_RENDER 1
#endif

/**
 * No cap: the best tier that the processor and `MESHLANE_SIMD` allow.
 */
#define MESHLANE_TIER_BEST 0

#define MESHLANE_TIER_SCALAR 1

/**
 * SSE2 or NEON.
 */
#define MESHLANE_TIER_BASELINE 2

#define MESHLANE_TIER_AVX2 3

#define MESHLANE_TIER_AVX512 4

/**
 * Kernels convert the other formats as they read and write; f32 is the tuned path.
 */
#define MESHLANE_FORMAT_F32 0

#define MESHLANE_FORMAT_F16 1

#define MESHLANE_FORMAT_U8 2

#define MESHLANE_FORMAT_I8 3

#define MESHLANE_FORMAT_U16 4

#define MESHLANE_FORMAT_I16 5

#define MESHLANE_FORMAT_U32 6

#define MESHLANE_FORMAT_I32 7

#define MESHLANE_FORMAT_UNORM8 8

#define MESHLANE_FORMAT_SNORM8 9

#define MESHLANE_FORMAT_UNORM16 10

#define MESHLANE_FORMAT_SNORM16 11

#define MESHLANE_VERSION_MAJOR 0

#define MESHLANE_VERSION_MINOR 1

#define MESHLANE_VERSION_PATCH 0

/**
 * The header's version as one number, which rises with each release.
 */
#define MESHLANE_VERSION (((MESHLANE_VERSION_MAJOR * 1000000) + (MESHLANE_VERSION_MINOR * 1000)) + MESHLANE_VERSION_PATCH)

/**
 * The faces that wind counter-clockwise.
 */
#define MESHLANE_SIDE_FRONT 0

#define MESHLANE_SIDE_BACK 1

#define MESHLANE_SIDE_BOTH 2

/**
 * Floats agree when `trunc(value / tolerance + 0.5)` is the same, as in three.js; with a tolerance of 0, when equal.
 */
#define MESHLANE_WELD_GRID 0

/**
 * Vertices agree when each stream's items are no further apart than its tolerance. A vertex joins the earliest kept
 * vertex within reach, so chains do not creep. The first stream should be the position.
 */
#define MESHLANE_WELD_DISTANCE 1

/**
 * In a remap, a vertex that the index does not use.
 */
#define MESHLANE_UNUSED 4294967295

#define MESHLANE_SOLID_TETRAHEDRON 0

#define MESHLANE_SOLID_OCTAHEDRON 1

#define MESHLANE_SOLID_ICOSAHEDRON 2

#define MESHLANE_SOLID_DODECAHEDRON 3

#define MESHLANE_PRIMITIVE_TRIANGLES 0

/**
 * Every other triangle is reversed, so that all face one way.
 */
#define MESHLANE_PRIMITIVE_TRIANGLE_STRIP 1

#define MESHLANE_PRIMITIVE_LINES 2

#define MESHLANE_PRIMITIVE_LINE_STRIP 3

#define MESHLANE_PRIMITIVE_POINTS 4

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Knots spaced by the square root of the distance between points.
 */
#define MESHLANE_KNOTS_CENTRIPETAL 0
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Knots spaced by the distance between points.
 */
#define MESHLANE_KNOTS_CHORDAL 1
#endif

#if defined(MESHLANE_HAS_SHAPES)
#define MESHLANE_KNOTS_UNIFORM 2
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * The format that the path's extension names, in any letter case.
 */
#define MESHLANE_FILE_BY_EXTENSION 0
#endif

#if defined(MESHLANE_HAS_IO)
#define MESHLANE_FILE_OBJ 1
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Read as text or binary, and written as binary.
 */
#define MESHLANE_FILE_STL 2
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Written as text, with a solid for each group.
 */
#define MESHLANE_FILE_TEXT_STL 3
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Written as one file, with its data inside.
 */
#define MESHLANE_FILE_GLTF 4
#endif

#if defined(MESHLANE_HAS_IO)
#define MESHLANE_FILE_GLB 5
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * One three.js `BufferGeometry`.
 */
#define MESHLANE_FILE_JSON 6
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Read only.
 */
#define MESHLANE_FILE_XML3D 7
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_PROJECTION_PERSPECTIVE 0
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_PROJECTION_ORTHOGRAPHIC 1
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_LIGHT_AMBIENT 0
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * From far away, along its node's -z.
 */
#define MESHLANE_LIGHT_DIRECTIONAL 1
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_LIGHT_POINT 2
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * A cone about its node's -z.
 */
#define MESHLANE_LIGHT_SPOT 3
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Diffuse light and a Blinn highlight.
 */
#define MESHLANE_SHADING_PHONG 0
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Every light counts in full, whichever way the surface faces.
 */
#define MESHLANE_SHADING_BASIC 1
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_SHADING_UNLIT 2
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * The world-space normal as a colour.
 */
#define MESHLANE_SHADING_NORMALS 3
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_SPRITE_NONE 0
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * `sprite_size` is the full size, in pixels.
 */
#define MESHLANE_SPRITE_SCREEN 1
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * `sprite_size` is half the size, in metres.
 */
#define MESHLANE_SPRITE_WORLD 2
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Outside 0 to 1, the nearest edge.
 */
#define MESHLANE_WRAP_CLAMP 0
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_WRAP_REPEAT 1
#endif

#if defined(MESHLANE_HAS_RENDER)
#define MESHLANE_WRAP_MIRROR 2
#endif

/**
 * A tree of boxes over a mesh's triangles, which makes decals and ray casts cost what they touch.
 * Any number of threads can query one at once, each with its own context.
 */
typedef struct meshlane_bvh meshlane_bvh;

/**
 * Scratch memory, the last error, the SIMD tier and the host's hooks. One thread at a time uses a context.
 */
typedef struct meshlane_context meshlane_context;

#if defined(MESHLANE_HAS_SHAPES)
/**
 * A curve in space, whose parameter runs from 0 to 1. It never changes, so any number of threads may use it.
 */
typedef struct meshlane_curve meshlane_curve;
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * The named, typed entries of an XML3D mesh.
 *
 * "position" is required. "index", "vertexCount" and "boundingBox" shape the mesh. Any other entry is a vertex
 * attribute if it has an item for each position, and otherwise a uniform, which overrides a material's parameter.
 */
typedef struct meshlane_entries meshlane_entries;
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Glyphs by character. Any number of threads may set text in one font while none changes it.
 */
typedef struct meshlane_font meshlane_font;
#endif

/**
 * Named attributes with an optional index, groups and morph targets. It belongs to no context, and uses the system
 * allocator. Any number of threads may read one geometry while none changes it.
 */
typedef struct meshlane_geometry meshlane_geometry;

/**
 * Keeps geometries and gives them out by id. One thread at a time changes it.
 */
typedef struct meshlane_geometry_store meshlane_geometry_store;

/**
 * The smallest convex solid that holds some points, as triangles. It never changes, so threads may share it.
 */
typedef struct meshlane_hull meshlane_hull;

/**
 * The attributes of each vertex side by side in one array, which attributes of any geometries can share. A write
 * through one of them shows through all.
 */
typedef struct meshlane_interleaved_buffer meshlane_interleaved_buffer;

#if defined(MESHLANE_HAS_RENDER)
/**
 * How a surface looks. It never changes, and any number of meshes and scenes can share it.
 */
typedef struct meshlane_material meshlane_material;
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * What a file holds: geometries, called parts, with the nodes that place them and the materials that they wear. One
 * that was read from glTF keeps the document, so that writing it as glTF loses nothing.
 *
 * It belongs to no context. Any number of threads may use one model through const pointers.
 */
typedef struct meshlane_model meshlane_model;
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * A contour in the plane, drawn with a pen that starts at the origin. A drawing call with a number that is not finite
 * gives MESHLANE_ERROR_ARGUMENT and draws nothing.
 */
typedef struct meshlane_path meshlane_path;
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * A sphere of chunks whose detail follows a camera. It uses the system allocator. One thread at a time uses it.
 */
typedef struct meshlane_planet meshlane_planet;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * A Vulkan device with a screen in GPU memory, and its own cache of the buffers and textures that it has drawn.
 * One thread at a time uses it. After any error but MESHLANE_ERROR_DEVICE it still works.
 */
typedef struct meshlane_renderer meshlane_renderer;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * A tree of nodes that carry meshes and lights. Any renderer can draw it, but one thread at a time uses it.
 */
typedef struct meshlane_scene meshlane_scene;
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * An outline with holes. It never changes, so any number of threads may use it.
 */
typedef struct meshlane_shape meshlane_shape;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * An image and the way to read it, with uv (0, 0) at its bottom left. It never changes, and belongs to no renderer.
 */
typedef struct meshlane_texture meshlane_texture;
#endif

/**
 * A mesh's triangles, prepared once to make the normals and tangents of each later frame cheaper.
 * Any number of threads can use one at once, each with its own context.
 */
typedef struct meshlane_topology meshlane_topology;

/**
 * `MESHLANE_OK` or a `MESHLANE_ERROR_` value. After an error, `meshlane_context_error` names the cause.
 */
typedef int32_t meshlane_status;

/**
 * One of a batch of jobs. Call it with the batch's `data` and the job's number.
 */
typedef void (*meshlane_job)(void *data, uint32_t job);

/**
 * The host's hooks. They must not throw or longjmp, and are called only on the thread that called meshlane.
 */
typedef struct meshlane_context_options {
  uint32_t struct_size;
  /**
   * A `MESHLANE_TIER_` value. A tier that the processor lacks gives the best one below it.
   */
  uint32_t max_tier;
  /**
   * Memory for the context and the kernels, or NULL when there is none. `alignment` is at most 64.
   */
  void *(*allocate)(void *user, size_t size, size_t alignment);
  /**
   * Gets the size and alignment that the memory was allocated with. Set both hooks or neither.
   */
  void (*deallocate)(void *user, void *memory, size_t size, size_t alignment);
  void *allocator_user;
  /**
   * Calls `job(data, i)` for each i below `job_count`, on any threads in any order, and returns when all have
   * returned. Jobs never wait for each other. Without this hook meshlane uses no thread but the caller's.
   */
  void (*run_jobs)(void *user, meshlane_job job, void *data, uint32_t job_count);
  void *jobs_user;
  /**
   * How many jobs `run_jobs` can run at once. It is needed with that hook.
   */
  size_t worker_count;
} meshlane_context_options;

/**
 * One attribute in the caller's memory, in any layout. Component c of item i is at
 * `(char *)component[c] + i * stride`. Components past the last are NULL; all NULL means absent.
 *
 * - planar: `{{xs, ys, zs}, 4}`
 * - packed: `{{p, p + 1, p + 2}, 12}`
 * - interleaved: `{{&v[0].x, &v[0].y, &v[0].z}, sizeof *v}`
 *
 * No byte outside the items is read or written, so a buffer needs no padding. This struct never grows.
 */
typedef struct meshlane_stream {
  const void *component[4];
  /**
   * In bytes; 0 is an error.
   */
  size_t stride;
  /**
   * A `MESHLANE_FORMAT_` value.
   */
  uint32_t format;
  /**
   * 0 counts the pointers. Above 4 (a matrix), components go on at the spacing of the first two.
   */
  uint32_t component_count;
} meshlane_stream;

/**
 * A borrowed triangle list. Front faces wind counter-clockwise.
 */
typedef struct meshlane_mesh {
  uint32_t struct_size;
  /**
   * 2 or 4 bytes; 0 has no index, and every three vertices are a triangle.
   */
  uint32_t index_size;
  /**
   * May be NULL when `index_count` is 0.
   */
  const void *indices;
  size_t index_count;
  size_t vertex_count;
  struct meshlane_stream position;
  struct meshlane_stream normal;
  struct meshlane_stream uv;
} meshlane_mesh;

/**
 * A ray in the mesh's own space. Distances count in lengths of `direction`.
 */
typedef struct meshlane_bvh_ray {
  uint32_t struct_size;
  float origin[3];
  float direction[3];
  /**
   * 0 is no limit.
   */
  float max_distance;
  /**
   * A `MESHLANE_SIDE_` value: the faces that count.
   */
  uint32_t side;
} meshlane_bvh_ray;

typedef struct meshlane_bvh_hit {
  uint32_t struct_size;
  /**
   * 1 if the ray met a triangle. Otherwise this and the rest are 0.
   */
  uint32_t found;
  uint32_t triangle;
  float distance;
  /**
   * The weights of the triangle's corners at the point.
   */
  float barycentric[3];
} meshlane_bvh_hit;

/**
 * A box in world space that projects along its own z axis. Doubles, for worlds far from the origin.
 */
typedef struct meshlane_projector {
  uint32_t struct_size;
  double position[3];
  /**
   * A quaternion x, y, z, w; all zero is no rotation.
   */
  double orientation[4];
  double size[3];
  /**
   * 16 numbers, column-major; NULL is identity.
   */
  const double *mesh_to_world;
} meshlane_projector;

/**
 * An output may interleave with an input. It may overlap only streams that the call does not read.
 */
typedef struct meshlane_stream_mut {
  void *component[4];
  size_t stride;
  uint32_t format;
  uint32_t component_count;
} meshlane_stream_mut;

/**
 * Triangles without an index, in the mesh's triangle order. An absent stream is not written.
 */
typedef struct meshlane_decal_output {
  uint32_t struct_size;
  size_t vertex_capacity;
  /**
   * Out: the vertices written, or those needed on `MESHLANE_ERROR_CAPACITY`.
   */
  size_t vertex_count;
  struct meshlane_stream_mut position;
  /**
   * Blended along cut edges and not made unit length again. Not written if the mesh has no normals.
   */
  struct meshlane_stream_mut normal;
  struct meshlane_stream_mut uv;
  /**
   * Four components, for the decal's own texture coordinates. They need the mesh's normals.
   */
  struct meshlane_stream_mut tangent;
  /**
   * One component, best `MESHLANE_FORMAT_U32`: the number of the mesh's triangle that the vertex lies in.
   */
  struct meshlane_stream_mut triangle;
  /**
   * Three components: the weights of that triangle's corners, so that skin weights and other attributes can follow.
   */
  struct meshlane_stream_mut barycentric;
} meshlane_decal_output;

typedef struct meshlane_decal_options {
  uint32_t struct_size;
  /**
   * Not 0: give the result in the mesh's own space, where it can move with the mesh and keeps its precision.
   */
  uint32_t mesh_space;
  /**
   * Above 0: drop triangles that turn further than this from the projector's +z. At a right angle or less, those
   * that are edge-on go too.
   */
  double max_angle;
  /**
   * NULL, or a tree that fits the mesh as it is now. The result is the same, and costs only what the box touches.
   * Only the indices near the box are then checked.
   */
  const struct meshlane_bvh *bvh;
} meshlane_decal_options;

/**
 * One attribute's morph targets, and how much of each to wear.
 */
typedef struct meshlane_morphs {
  uint32_t struct_size;
  /**
   * Not 0: the targets hold offsets to add, and not finished values.
   */
  uint32_t relative;
  size_t vertex_count;
  struct meshlane_stream base;
  const struct meshlane_stream *targets;
  /**
   * One for each target. A target with a weight of 0 is not read.
   */
  const float *weights;
  size_t target_count;
} meshlane_morphs;

/**
 * A mesh in its rest pose, and how it follows a skeleton.
 */
typedef struct meshlane_skin_input {
  uint32_t struct_size;
  size_t vertex_count;
  struct meshlane_stream position;
  /**
   * May be absent.
   */
  struct meshlane_stream normal;
  /**
   * Four components; may be absent.
   */
  struct meshlane_stream tangent;
  /**
   * Four joint numbers for each vertex. One with a weight of 0 may be any number.
   */
  struct meshlane_stream joints;
  /**
   * Four weights for each vertex, used as given.
   */
  struct meshlane_stream weights;
  /**
   * 16 numbers for each joint, column-major: from the rest pose to this one.
   */
  const float *matrices;
  size_t matrix_count;
} meshlane_skin_input;

/**
 * An absent normal or tangent is not written.
 */
typedef struct meshlane_skin_output {
  uint32_t struct_size;
  struct meshlane_stream_mut position;
  struct meshlane_stream_mut normal;
  struct meshlane_stream_mut tangent;
} meshlane_skin_output;

typedef struct meshlane_normal_options {
  uint32_t struct_size;
  /**
   * Not 0: leave alone the vertices that no triangle uses, so that submeshes can share one buffer.
   */
  uint32_t keep_unused;
} meshlane_normal_options;

typedef struct meshlane_crease_options {
  uint32_t struct_size;
  /**
   * Corners meet when `trunc(position / cell)` is the same; 0.01 is the rule of three.js. With 0 they meet when
   * their positions are equal.
   */
  float cell;
} meshlane_crease_options;

typedef struct meshlane_tangent_options {
  uint32_t struct_size;
  /**
   * Not 0: negate the handedness, for glTF, whose v runs down the image.
   */
  uint32_t gltf_sign;
  /**
   * Not 0: where the texture coordinates give no direction, write a unit tangent square to the normal.
   */
  uint32_t never_zero;
  /**
   * Not 0: leave alone the vertices that no triangle uses, so that submeshes can share one buffer.
   */
  uint32_t keep_unused;
} meshlane_tangent_options;

typedef struct meshlane_weld_options {
  uint32_t struct_size;
  /**
   * A `MESHLANE_WELD_` value.
   */
  uint32_t rule;
  /**
   * For every stream, in that stream's own unit.
   */
  double tolerance;
  /**
   * NULL, or a tolerance for each stream in place of the common one.
   */
  const double *stream_tolerances;
  /**
   * With an index, vertices are numbered by first use, and unused ones get `MESHLANE_UNUSED`.
   */
  const void *indices;
  size_t index_count;
  /**
   * 2 or 4 bytes; 0 has no index.
   */
  uint32_t index_size;
} meshlane_weld_options;

typedef struct meshlane_attribute_options {
  uint32_t struct_size;
  /**
   * How many instances in a row read one item; 0 advances per vertex.
   */
  uint32_t divisor;
  /**
   * 1 if it changes most frames, so that a renderer keeps it where writes are cheap.
   */
  uint32_t dynamic;
} meshlane_attribute_options;

/**
 * An attribute, lent without a copy. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_attribute_info {
  uint32_t struct_size;
  /**
   * How many instances in a row read one item; 0 when it advances per vertex.
   */
  uint32_t divisor;
  /**
   * The geometry's own memory, valid until a call changes or frees the geometry.
   */
  struct meshlane_stream stream;
  size_t item_count;
  /**
   * Names the storage, for caches. Attributes have the same id only when they share an interleaved buffer.
   */
  uint64_t id;
  /**
   * A number that every write to the storage raises.
   */
  uint64_t version;
} meshlane_attribute_info;

/**
 * By default values must be equal. A grid of 1e-4 is three.js's mergeVertices.
 */
typedef struct meshlane_geometry_weld_options {
  uint32_t struct_size;
  /**
   * A `MESHLANE_WELD_` value.
   */
  uint32_t rule;
  /**
   * For every attribute, in its own unit.
   */
  double tolerance;
  /**
   * With MESHLANE_WELD_DISTANCE, how far apart positions can be. By default the tolerance.
   */
  float distance;
  /**
   * Not 0: keep apart vertices whose morph targets differ.
   */
  uint32_t morph_targets;
} meshlane_geometry_weld_options;

/**
 * The defects of a geometry. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_diagnostics {
  uint32_t struct_size;
  /**
   * Triangles with no area.
   */
  size_t degenerate_triangles;
  /**
   * Edges with one triangle.
   */
  size_t open_edges;
  /**
   * Edges with three or more triangles.
   */
  size_t non_manifold_edges;
  /**
   * Edges whose two triangles are wound against each other.
   */
  size_t miswound_edges;
  /**
   * Vertices that equal an earlier one in every attribute and morph target.
   */
  size_t duplicate_vertices;
  /**
   * Vertices that the index does not name.
   */
  size_t unused_vertices;
  /**
   * Vertices with a NaN or an infinity in any attribute or morph target.
   */
  size_t non_finite_vertices;
} meshlane_diagnostics;

typedef struct meshlane_edge_options {
  uint32_t struct_size;
  /**
   * Positions within this distance on each axis are one point. 1e-4 by default; FLT_MIN joins only equal ones.
   */
  float weld_distance;
} meshlane_edge_options;

typedef struct meshlane_polyhedron_options {
  uint32_t struct_size;
  /**
   * How many times each edge is cut. Normals are flat at 0 and radial above it.
   */
  uint32_t detail;
} meshlane_polyhedron_options;

typedef struct meshlane_rounded_box_options {
  uint32_t struct_size;
  /**
   * Cells on each face's half of an edge. 2 by default.
   */
  uint32_t segments;
} meshlane_rounded_box_options;

/**
 * What a geometry holds. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_geometry_info {
  uint32_t struct_size;
  /**
   * A `MESHLANE_PRIMITIVE_` value.
   */
  uint32_t primitive;
  size_t vertex_count;
  /**
   * Zero for lines and points.
   */
  size_t triangle_count;
  /**
   * Zero for triangles and points.
   */
  size_t segment_count;
  /**
   * The geometry's own array, valid until its index is replaced. NULL without an index.
   */
  const void *indices;
  size_t index_count;
  /**
   * 2 or 4 bytes; 0 without an index.
   */
  uint32_t index_size;
  /**
   * 1 if morph targets hold offsets, 0 if they hold finished values.
   */
  uint32_t morph_relative;
  size_t attribute_count;
  size_t group_count;
  size_t morph_target_count;
  /**
   * 1 if it is drawn once for each instance.
   */
  uint32_t instanced;
  /**
   * 1 if its morph targets carry normals.
   */
  uint32_t morph_normals;
} meshlane_geometry_info;

/**
 * A run of indices, or of vertices where there is no index, that wears one material.
 */
typedef struct meshlane_group {
  uint32_t struct_size;
  uint32_t material;
  size_t start;
  /**
   * A run stops at the end of the stream, so SIZE_MAX means the rest.
   */
  size_t count;
} meshlane_group;

/**
 * Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_hull_info {
  uint32_t struct_size;
  /**
   * How far outside a face a point can be and still count as contained.
   */
  float tolerance;
  size_t face_count;
} meshlane_hull_info;

/**
 * Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_hull_face {
  uint32_t struct_size;
  /**
   * The input points at its corners, counter-clockwise from outside.
   */
  uint32_t points[3];
  /**
   * Outward, of unit length.
   */
  float normal[3];
} meshlane_hull_face;

/**
 * Writes x, y and z of the point at u and v, each from 0 to 1. It must not throw or longjmp. Writing NaN or nothing
 * stops the build with an error.
 */
typedef void (*meshlane_surface)(void *user, double u, double v, double *point);

typedef struct meshlane_parametric_options {
  uint32_t struct_size;
  /**
   * Cells along u. 8 by default.
   */
  uint32_t slices;
  /**
   * Cells along v. 8 by default.
   */
  uint32_t stacks;
} meshlane_parametric_options;

typedef struct meshlane_box_options {
  uint32_t struct_size;
  /**
   * Cells along x, y and z. 1 each by default.
   */
  uint32_t width_segments;
  uint32_t height_segments;
  uint32_t depth_segments;
} meshlane_box_options;

typedef struct meshlane_plane_options {
  uint32_t struct_size;
  /**
   * Cells along x and y. 1 each by default.
   */
  uint32_t width_segments;
  uint32_t height_segments;
} meshlane_plane_options;

typedef struct meshlane_circle_options {
  uint32_t struct_size;
  /**
   * Triangles around: at least 3, and 32 by default.
   */
  uint32_t segments;
  /**
   * Where the rim starts, counter-clockwise from +x.
   */
  float theta_start;
  /**
   * How far the rim sweeps. A whole turn by default.
   */
  float theta_length;
} meshlane_circle_options;

typedef struct meshlane_ring_options {
  uint32_t struct_size;
  /**
   * Cells around: at least 3, and 32 by default.
   */
  uint32_t theta_segments;
  /**
   * Cells across. 1 by default.
   */
  uint32_t phi_segments;
  /**
   * Where the arc starts, counter-clockwise from +x.
   */
  float theta_start;
  /**
   * How far the arc sweeps. A whole turn by default.
   */
  float theta_length;
} meshlane_ring_options;

typedef struct meshlane_sphere_options {
  uint32_t struct_size;
  /**
   * Cells around: at least 3, and 32 by default.
   */
  uint32_t width_segments;
  /**
   * Cells down: at least 2, and 16 by default.
   */
  uint32_t height_segments;
  /**
   * The first longitude, from -x towards +z.
   */
  float phi_start;
  /**
   * How far it sweeps around. A whole turn by default.
   */
  float phi_length;
  /**
   * The first row's angle from +y.
   */
  float theta_start;
  /**
   * How far it sweeps down. A half turn by default.
   */
  float theta_length;
} meshlane_sphere_options;

typedef struct meshlane_torus_options {
  uint32_t struct_size;
  /**
   * Cells around the tube: at least 3, and 12 by default.
   */
  uint32_t radial_segments;
  /**
   * Cells along the tube: at least 3, and 48 by default.
   */
  uint32_t tubular_segments;
  /**
   * How far it sweeps from +x towards +y. A whole turn by default.
   */
  float arc;
} meshlane_torus_options;

typedef struct meshlane_torus_knot_options {
  uint32_t struct_size;
  /**
   * Cells along the tube: at least 3, and 64 by default.
   */
  uint32_t tubular_segments;
  /**
   * Cells around the tube: at least 3, and 8 by default.
   */
  uint32_t radial_segments;
  /**
   * Turns around the axis. 2 by default.
   */
  uint32_t p;
  /**
   * Turns through the hole. 3 by default.
   */
  uint32_t q;
} meshlane_torus_knot_options;

/**
 * How the geometry is drawn, and which hits count.
 */
typedef struct meshlane_raycast_options {
  uint32_t struct_size;
  /**
   * A `MESHLANE_SIDE_` value: the faces that count, for a mesh with one material.
   */
  uint32_t side;
  /**
   * 16 numbers, from the geometry's space to the ray's; NULL is identity.
   */
  const float *matrix;
  /**
   * How much of each morph target is worn. Targets past the count have no weight.
   */
  const float *morph_weights;
  size_t morph_weight_count;
  /**
   * For a mesh with a list of materials, the side of each. Only groups that name one of them are then tested.
   */
  const uint32_t *material_sides;
  size_t material_count;
  /**
   * Nearer hits are ignored.
   */
  float min_distance;
  /**
   * Farther hits are ignored. 0 is no limit.
   */
  float max_distance;
  /**
   * How near the ray must pass to a segment or a point. 1 by default.
   */
  double threshold;
} meshlane_raycast_options;

/**
 * Where a ray meets a triangle, or passes a segment or a point.
 */
typedef struct meshlane_raycast_hit {
  uint32_t struct_size;
  /**
   * From the ray's origin.
   */
  float distance;
  /**
   * The number of the triangle, segment or point.
   */
  size_t primitive;
  /**
   * 0 if the geometry is not instanced.
   */
  size_t instance;
  /**
   * In the ray's space.
   */
  float point[3];
  /**
   * The unit normal of a triangle's front, in the ray's space; zero for a segment or a point.
   */
  float face_normal[3];
  /**
   * The primitive's vertices. A segment or a point repeats its last one.
   */
  uint32_t vertices[3];
  /**
   * The weights of those vertices at the point.
   */
  float barycentric[3];
  /**
   * Zero if the geometry has none.
   */
  float uv[2];
  /**
   * The group's material; 0 without `material_sides`.
   */
  uint32_t material;
  /**
   * 1 if the geometry has texture coordinates.
   */
  uint32_t has_uv;
} meshlane_raycast_hit;

/**
 * For a cylinder or a cone.
 */
typedef struct meshlane_cylinder_options {
  uint32_t struct_size;
  /**
   * Cells around: at least 3, and 32 by default.
   */
  uint32_t radial_segments;
  /**
   * Cells down the side. 1 by default.
   */
  uint32_t height_segments;
  /**
   * 1 leaves the caps out.
   */
  uint32_t open_ended;
  /**
   * Where the sweep starts, from +z towards +x.
   */
  float theta_start;
  /**
   * How far it sweeps. A whole turn by default.
   */
  float theta_length;
} meshlane_cylinder_options;

typedef struct meshlane_capsule_options {
  uint32_t struct_size;
  /**
   * Cells up each cap. 4 by default.
   */
  uint32_t cap_segments;
  /**
   * Cells around: at least 3, and 8 by default.
   */
  uint32_t radial_segments;
  /**
   * Cells up the straight part. 1 by default.
   */
  uint32_t height_segments;
} meshlane_capsule_options;

typedef struct meshlane_lathe_options {
  uint32_t struct_size;
  /**
   * Cells around. 12 by default.
   */
  uint32_t segments;
  /**
   * Where the sweep starts, from +z towards +x.
   */
  float phi_start;
  /**
   * How far it sweeps. A whole turn by default.
   */
  float phi_length;
} meshlane_lathe_options;

#if defined(MESHLANE_HAS_SHAPES)
typedef struct meshlane_tube_options {
  uint32_t struct_size;
  /**
   * Cells along a curve. 64 by default.
   */
  uint32_t tubular_segments;
  /**
   * Cells around: at least 3, and 8 by default.
   */
  uint32_t radial_segments;
  /**
   * Not zero to make the last ring repeat the first, with the twist spread along the tube.
   */
  uint32_t closed;
} meshlane_tube_options;
#endif

#if defined(MESHLANE_HAS_SHAPES)
typedef struct meshlane_shape_options {
  uint32_t struct_size;
  /**
   * Runs that a curve is cut into; twice as many for an arc. 12 by default.
   */
  uint32_t curve_segments;
} meshlane_shape_options;
#endif

#if defined(MESHLANE_HAS_SHAPES)
typedef struct meshlane_extrude_options {
  uint32_t struct_size;
  /**
   * Cells along the walls. 1 by default.
   */
  uint32_t steps;
  /**
   * Runs that a curve is cut into. 12 by default.
   */
  uint32_t curve_segments;
  /**
   * Bands in each bevel. 3 by default.
   */
  uint32_t bevel_segments;
  /**
   * How far a bevel reaches along z, past each end. There is no bevel when this and the next two are zero.
   */
  float bevel_thickness;
  /**
   * How far the body stands out from the caps.
   */
  float bevel_size;
  /**
   * How far the caps stand out from the shape. It may be negative, but may not make a cap vanish or cross itself.
   */
  float bevel_offset;
} meshlane_extrude_options;
#endif

#if defined(MESHLANE_HAS_SHAPES)
typedef struct meshlane_catmull_rom_options {
  uint32_t struct_size;
  /**
   * Not zero to run on from the last point to the first.
   */
  uint32_t closed;
  /**
   * A `MESHLANE_KNOTS_` value.
   */
  uint32_t knots;
  /**
   * Scales the tangents of a uniform curve. 0.5 by default.
   */
  float tension;
  /**
   * How many chords measure the curve. 200 by default, which is too few for hundreds of points.
   */
  uint32_t arc_length_divisions;
} meshlane_catmull_rom_options;
#endif

#if defined(MESHLANE_HAS_SHAPES)
typedef struct meshlane_evaluate_options {
  uint32_t struct_size;
  /**
   * Not zero if the parameters are fractions of the curve's length.
   */
  uint32_t by_distance;
} meshlane_evaluate_options;
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * A point of a curve, and three unit vectors square to each other. This struct never grows.
 */
typedef struct meshlane_curve_frame {
  double position[3];
  double tangent[3];
  double normal[3];
  double binormal[3];
} meshlane_curve_frame;
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * The caller's room for a filled shape.
 */
typedef struct meshlane_triangulation {
  uint32_t struct_size;
  /**
   * x and y of each corner: the outline clockwise, and then each hole counter-clockwise.
   */
  float *points;
  size_t point_capacity;
  /**
   * Out: the points written, or those needed on MESHLANE_ERROR_CAPACITY.
   */
  size_t point_count;
  /**
   * Three point numbers for each triangle, counter-clockwise.
   */
  uint32_t *triangles;
  size_t triangle_capacity;
  /**
   * Out: the triangles written, or those needed on MESHLANE_ERROR_CAPACITY.
   */
  size_t triangle_count;
  /**
   * NULL, or room for the first point of the outline and of each hole.
   */
  uint32_t *contour_starts;
} meshlane_triangulation;
#endif

#if defined(MESHLANE_HAS_SHAPES)
typedef struct meshlane_arc_options {
  uint32_t struct_size;
  /**
   * Counter-clockwise from the ellipse's own x axis. When both are zero the whole ellipse is drawn.
   */
  float start_angle;
  float end_angle;
  /**
   * Not zero to run clockwise from the start to the end.
   */
  uint32_t clockwise;
  /**
   * How far the ellipse's own axes are turned, counter-clockwise.
   */
  float rotation;
} meshlane_arc_options;
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * A square of texels, in rows along u. The height of a texel is `data[(row * resolution + column) * step + at]`.
 */
typedef struct meshlane_heightmap {
  uint32_t struct_size;
  /**
   * MESHLANE_FORMAT_U8, MESHLANE_FORMAT_U16 or MESHLANE_FORMAT_F32. Integers are not normalized.
   */
  uint32_t format;
  /**
   * It is copied. NULL is flat.
   */
  const void *data;
  /**
   * The values, not the bytes, in `data`.
   */
  size_t value_count;
  /**
   * Texels along a row. 1 by default.
   */
  uint32_t resolution;
  /**
   * Values in a texel. 4 by default, as in RGBA.
   */
  uint32_t step;
  /**
   * Which of them is the height.
   */
  size_t at;
} meshlane_heightmap;
#endif

#if defined(MESHLANE_HAS_PLANET)
typedef struct meshlane_planet_options {
  uint32_t struct_size;
  /**
   * Cells along a chunk: 16 by default, and at most 1024. Above 253 the index is 32-bit.
   */
  uint32_t resolution;
  /**
   * The radius where a sample is zero. 500 by default.
   */
  float radius;
  /**
   * The height of a sample of 1. By default 100 / 255, so that 8-bit maps reach 100.
   */
  float height;
  /**
   * For each of at most 28 levels, the distance within which its chunks split. A zero ends the list.
   * NULL is 1300, 900, 700, 400 and 200.
   */
  const float *thresholds;
  size_t threshold_count;
  /**
   * The sides +x, -x, +y, -y, +z and -z. A point that sides share reads the first of them. NULL is flat, or noise.
   */
  const struct meshlane_heightmap *heightmaps[6];
  /**
   * Not 0: sides without a map get built-in terrain of this many texels along, 2 to 4097, with samples up to 255.
   */
  uint32_t noise_resolution;
  uint32_t noise_seed;
  /**
   * Not 0: hide chunks on the half that faces away from the camera.
   */
  uint32_t culling;
  /**
   * Not 0: normals follow the terrain, in place of pointing away from the centre.
   */
  uint32_t terrain_normals;
  /**
   * Not 0: positions are measured from each chunk's centre, which keeps them exact on a large planet.
   */
  uint32_t relative_positions;
  /**
   * The most chunks that one update builds, nearest first. 0 is no cap.
   */
  uint32_t max_builds_per_update;
  /**
   * How many updates a chunk can stay hidden before it is released. 0 keeps them all.
   */
  uint64_t release_after_updates;
} meshlane_planet_options;
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * A chunk that has been built. The planet owns it and all that it points to, until `chunk_released` returns.
 */
typedef struct meshlane_chunk {
  uint32_t struct_size;
  /**
   * 0 to 5 for +x, -x, +y, -y, +z and -z.
   */
  uint32_t side;
  /**
   * 0 for a whole side. Each level has twice as many chunks along a side.
   */
  uint32_t level;
  /**
   * Its place along u.
   */
  uint32_t column;
  /**
   * Its place along v.
   */
  uint32_t row;
  /**
   * 1 while it is to be drawn.
   */
  uint32_t visible;
  /**
   * Its side, level, column and row as one number. A chunk that is released and built again has the same key.
   */
  uint64_t key;
  /**
   * Its middle, from the planet's centre.
   */
  double center[3];
  /**
   * Where its positions are measured from: zero, or `center` if the planet has relative positions.
   */
  double origin[3];
  /**
   * Planar position, normal and uv. All of a planet's chunks point to one array of indices.
   */
  const struct meshlane_mesh *mesh;
  /**
   * The same arrays, for a scene or an operation.
   */
  const struct meshlane_geometry *geometry;
  /**
   * What `chunk_created` returned.
   */
  void *user_data;
} meshlane_chunk;
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * What a planet asks of the program that shows it. Positions are three doubles, all in one world space.
 *
 * Only `camera_position` is needed. Callbacks run on the calling thread, and must not throw or longjmp. They may use
 * the context, but not the planet.
 */
typedef struct meshlane_planet_host {
  uint32_t struct_size;
  void *user;
  /**
   * Asked once an update.
   */
  void (*camera_position)(void *user, double *position);
  /**
   * The planet's centre; by default the origin. Asked once an update.
   */
  void (*planet_position)(void *user, double *position);
  /**
   * Where a chunk's `center` is now, for a planet that turns. It is also asked of chunks that are not built.
   */
  void (*chunk_position)(void *user, uint64_t key, const double *center, double *position);
  /**
   * A chunk has been built, and is hidden so far. The result becomes its `user_data`.
   */
  void *(*chunk_created)(void *user, const struct meshlane_chunk *chunk);
  /**
   * `chunk->visible` has changed. What a chunk replaces is hidden first.
   */
  void (*visibility_changed)(void *user, const struct meshlane_chunk *chunk);
  /**
   * The planet is letting go of a chunk: one that has long been hidden, or any when the planet is destroyed.
   */
  void (*chunk_released)(void *user, const struct meshlane_chunk *chunk);
} meshlane_planet_host;
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * What an update did. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_planet_report {
  uint32_t struct_size;
  /**
   * 1 if the cap on building left work for the next update.
   */
  uint32_t pending;
  /**
   * The chunks that are visible now.
   */
  size_t visible;
  size_t built;
  size_t released;
} meshlane_planet_report;
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * What there is to ask a model for. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_model_info {
  uint32_t struct_size;
  size_t part_count;
  size_t placement_count;
  /**
   * Of the last read, write or merge.
   */
  size_t warning_count;
} meshlane_model_info;
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * The whole scene in world space. A part counts once for each placement. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_model_summary {
  uint32_t struct_size;
  /**
   * 0 if there is no finite position, and then `min` and `max` are zero.
   */
  uint32_t has_bounds;
  double min[3];
  double max[3];
  double area;
  size_t vertex_count;
  size_t triangle_count;
  size_t segment_count;
  size_t point_count;
} meshlane_model_summary;
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * A part, where one node puts it. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_placement {
  uint32_t struct_size;
  size_t part;
  /**
   * From the part's space to the world, column-major. A skinned part follows its joints and not this.
   */
  double matrix[16];
} meshlane_placement;
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * The bytes of an image file, such as a PNG or a JPEG, which the model owns. NULL and 0 where there is none.
 */
typedef struct meshlane_image_file {
  const void *bytes;
  size_t size;
} meshlane_image_file;
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * A material as a file gives it. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_model_material {
  uint32_t struct_size;
  /**
   * 1 if back faces are drawn too.
   */
  uint32_t double_sided;
  /**
   * Linear red, green and blue, and the opacity.
   */
  float color[4];
  float emissive[3];
  float specular[3];
  float shininess;
  float normal_scale;
  struct meshlane_image_file color_map;
  struct meshlane_image_file normal_map;
  struct meshlane_image_file emissive_map;
} meshlane_model_material;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * An engine's Vulkan objects. The instance needs version 1.3, and the device the feature `dynamicRendering`.
 */
typedef struct meshlane_vulkan_device {
  uint32_t struct_size;
  /**
   * The family of `queue`, which must do graphics.
   */
  uint32_t queue_family;
  /**
   * `(void (*)(void))vkGetInstanceProcAddr`. Every Vulkan function is fetched through it.
   */
  void (*get_instance_proc_addr)(void);
  /**
   * A `VkInstance`.
   */
  void *instance;
  /**
   * A `VkPhysicalDevice`.
   */
  void *physical_device;
  /**
   * A `VkDevice`.
   */
  void *device;
  /**
   * A `VkQueue`. No other thread may use it during a call on the renderer.
   */
  void *queue;
} meshlane_vulkan_device;
#endif

#if defined(MESHLANE_HAS_RENDER)
typedef struct meshlane_renderer_options {
  uint32_t struct_size;
  /**
   * Samples a pixel of the screen: 4 by default, and 1 for no antialiasing.
   */
  uint32_t samples;
  /**
   * How many frames the CPU may be ahead of the GPU, up to 16. 2 by default.
   */
  uint32_t frames_in_flight;
  /**
   * 1 stages and flushes uploads as on a discrete GPU, whatever the device.
   */
  uint32_t force_staging;
  /**
   * The most bytes of GPU memory to hold. Past it, drawing gives MESHLANE_ERROR_OUT_OF_MEMORY.
   */
  uint64_t memory_limit;
  /**
   * Uses only a device whose name contains this. By default it is the variable MESHLANE_DEVICE, if set.
   */
  const char *device_name;
  /**
   * Turns on Vulkan's validation layer, and gets each of its warnings and errors, on any thread.
   */
  void (*on_validation)(void *user, const char *message);
  void *validation_user;
} meshlane_renderer_options;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Where a scene is seen from. A camera looks along its own -z, with its +y up.
 */
typedef struct meshlane_camera {
  uint32_t struct_size;
  /**
   * A `MESHLANE_PROJECTION_` value.
   */
  uint32_t projection;
  /**
   * 16 floats, from the camera's space to the world. With NULL it is at `eye` and looks at `target`, with y up.
   */
  const float *matrix;
  float eye[3];
  float target[3];
  /**
   * Perspective: from the bottom of the view to its top. 50 degrees by default.
   */
  float field_of_view;
  /**
   * Nothing nearer is drawn. In perspective, 0.1 by default.
   */
  float near_plane;
  /**
   * Nothing farther is drawn. In perspective, infinite by default.
   */
  float far_plane;
  /**
   * Orthographic: the edges of the view.
   */
  float left;
  float right;
  float top;
  float bottom;
} meshlane_camera;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * The pass that an engine has begun with `vkCmdBeginRendering`: one colour attachment, and perhaps depth.
 */
typedef struct meshlane_vulkan_target {
  uint32_t struct_size;
  /**
   * In pixels, from the attachments' top left.
   */
  uint32_t width;
  uint32_t height;
  /**
   * `VkFormat` values, with 0 for an attachment that the pass lacks.
   */
  uint32_t color_format;
  uint32_t depth_format;
  uint32_t stencil_format;
  /**
   * Samples a pixel. 1 by default.
   */
  uint32_t samples;
  /**
   * 1 if depth is 1 at the near plane and 0 at the far one. By default it is the other way round.
   */
  uint32_t reversed_depth;
  /**
   * 1 encodes the colour as sRGB, for a UNORM attachment that is shown as it is. By default it is linear.
   */
  uint32_t encode_srgb;
} meshlane_vulkan_target;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Names a node of one scene until the node is removed. 0 is no node.
 */
typedef uint64_t meshlane_node;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * A source of light. Its node gives it a place and a direction.
 */
typedef struct meshlane_light {
  uint32_t struct_size;
  /**
   * A `MESHLANE_LIGHT_` value.
   */
  uint32_t kind;
  /**
   * Three linear floats: the colour times the intensity. 1 each by default.
   */
  const float *radiance;
  /**
   * At d metres a point or spot light is divided by `falloff[0] + falloff[1] d + falloff[2] d d`.
   * All zero gives 1, 0.01 and 0.0001.
   */
  float falloff[3];
  /**
   * Nothing farther is lit. No end by default.
   */
  float range;
  /**
   * From a spot light's axis to where it starts to fade. 45 degrees by default.
   */
  float inner_angle;
  /**
   * To where it ends. 1.1 times the inner angle by default.
   */
  float outer_angle;
} meshlane_light;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * A colour is three floats in linear light. Each flag is 0 or 1.
 */
typedef struct meshlane_material_options {
  uint32_t struct_size;
  /**
   * A `MESHLANE_SHADING_` value.
   */
  uint32_t shading;
  /**
   * White by default.
   */
  const float *color;
  /**
   * Black by default.
   */
  const float *emissive;
  /**
   * 0.04 each by default.
   */
  const float *specular;
  /**
   * On `uv`. Each that is not NULL multiplies the colour and the alpha.
   */
  const struct meshlane_texture *textures[4];
  /**
   * Tangent-space normals on `uv`, with green along v.
   */
  const struct meshlane_texture *normal_map;
  /**
   * Multiplies `emissive`, on `uv`.
   */
  const struct meshlane_texture *emissive_map;
  /**
   * Baked light on `uv1`.
   */
  const struct meshlane_texture *light_map;
  /**
   * Multiplies the normal map's red and green. 1 each by default.
   */
  float normal_scale[2];
  /**
   * The exponent of highlights. 30 by default.
   */
  float shininess;
  /**
   * 1 minus the opacity. Above 0 it implies `blended`.
   */
  float transparency;
  /**
   * Blends by alpha, after everything opaque and from far to near.
   */
  uint32_t blended;
  /**
   * Pixels whose alpha is below this are not drawn.
   */
  float alpha_cutoff;
  /**
   * A `MESHLANE_SIDE_` value.
   */
  uint32_t side;
  /**
   * Multiplies the colour by the `color` attribute, per vertex or per instance.
   */
  uint32_t vertex_colors;
  uint32_t wireframe;
  /**
   * The depth bias by slope and in units. Negative is nearer: -2 and -4 suit a decal.
   */
  float polygon_offset_factor;
  float polygon_offset_units;
  uint32_t no_depth_test;
  uint32_t no_depth_write;
  /**
   * In pixels at a metre from the eye. 1 by default.
   */
  float point_size;
  /**
   * Keeps `point_size` at every distance.
   */
  uint32_t no_point_attenuation;
  /**
   * A `MESHLANE_SPRITE_` value: draws a quad that faces the camera for each vertex or index.
   */
  uint32_t sprite;
  /**
   * 1 each by default.
   */
  float sprite_size[2];
  /**
   * Keeps only the disc that spans a sprite's width.
   */
  uint32_t sprite_circles;
} meshlane_material_options;
#endif

#if defined(MESHLANE_HAS_RENDER)
typedef struct meshlane_scene_mesh_options {
  uint32_t struct_size;
  /**
   * Lower is drawn first, among the opaque meshes and among the transparent ones.
   */
  int32_t render_order;
  /**
   * What the whole mesh wears. By default it is white and Phong-shaded.
   */
  const struct meshlane_material *material;
  /**
   * In place of `material`: each group wears the entry that it names, and the rest is not drawn.
   */
  const struct meshlane_material *const *group_materials;
  size_t group_material_count;
  /**
   * 1 lets it be picked, under `pick_id`. Otherwise it hides nothing from the picker.
   */
  uint32_t pickable;
  uint32_t pick_id;
  /**
   * 1 draws it even when its bounds are out of view.
   */
  uint32_t never_culled;
} meshlane_scene_mesh_options;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * What is under a pixel. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_pick {
  uint32_t struct_size;
  /**
   * The mesh's `pick_id`.
   */
  uint32_t id;
  /**
   * The node that carries it, or 0 when nothing is there.
   */
  meshlane_node node;
  /**
   * 0 if its geometry is not instanced.
   */
  size_t instance;
} meshlane_pick;
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * What the last frame or pick cost, and what a renderer holds now. Set `struct_size`; the call fills the rest.
 */
typedef struct meshlane_renderer_stats {
  uint32_t struct_size;
  uint64_t draws;
  /**
   * Meshes that were out of view.
   */
  uint64_t culled;
  /**
   * Of attributes, indices and images.
   */
  uint64_t uploaded_bytes;
  /**
   * Those of them that went through a staging buffer.
   */
  uint64_t staged_bytes;
  /**
   * Of all buffers and images on the GPU.
   */
  uint64_t live_bytes;
  /**
   * The CPU's time to cull, upload and record.
   */
  uint64_t record_nanoseconds;
} meshlane_renderer_stats;
#endif

#if defined(MESHLANE_HAS_RENDER)
typedef struct meshlane_texture_options {
  uint32_t struct_size;
  /**
   * `MESHLANE_WRAP_` values.
   */
  uint32_t wrap_u;
  uint32_t wrap_v;
  /**
   * 1 reads the nearest texel in place of a blend.
   */
  uint32_t nearest;
  /**
   * 1 reads only the full-size image.
   */
  uint32_t no_mipmaps;
} meshlane_texture_options;
#endif

#define MESHLANE_OK 0

/**
 * A pointer, size, stride or parameter breaks its rule.
 */
#define MESHLANE_ERROR_ARGUMENT 1

/**
 * An index names an item that does not exist.
 */
#define MESHLANE_ERROR_INDEX_RANGE 2

/**
 * An output has too little room.
 */
#define MESHLANE_ERROR_CAPACITY 3

/**
 * Memory ran out. The context still works.
 */
#define MESHLANE_ERROR_OUT_OF_MEMORY 4

/**
 * A defect in meshlane.
 */
#define MESHLANE_ERROR_INTERNAL 5

/**
 * A file could not be read or written.
 */
#define MESHLANE_ERROR_IO 6

/**
 * The contents of a file or a shader are malformed.
 */
#define MESHLANE_ERROR_PARSE 7

/**
 * The input is valid, but uses something that meshlane does not provide.
 */
#define MESHLANE_ERROR_UNSUPPORTED 8

/**
 * There is no usable Vulkan driver or device, or the device was lost.
 */
#define MESHLANE_ERROR_DEVICE 9

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Makes a context. By default it has the system allocator, the best tier, and no thread but the caller's.
 *
 * After a failure `*context` is NULL, and `meshlane_context_error(NULL)` names the cause.
 */
meshlane_status meshlane_context_create(const struct meshlane_context_options *options,
                                        struct meshlane_context **context);

/**
 * Frees a context and its scratch. NULL is ignored. Objects made with it stay valid.
 */
void meshlane_context_destroy(struct meshlane_context *context);

/**
 * The last failed call's message, valid until the next call on this context. Never NULL.
 *
 * For a NULL context it is the message of this thread's last failed call that had no context.
 */
const char *meshlane_context_error(const struct meshlane_context *context);

/**
 * The `MESHLANE_TIER_` value that kernels run on; 0 for NULL.
 */
uint32_t meshlane_context_tier(const struct meshlane_context *context);

/**
 * The bytes of scratch that the context holds; 0 for NULL.
 */
size_t meshlane_context_scratch_bytes(const struct meshlane_context *context);

/**
 * Frees the scratch, which otherwise only grows. NULL is ignored.
 */
void meshlane_context_release_scratch(struct meshlane_context *context);

/**
 * The `MESHLANE_VERSION` that the library was built with. A library serves its own header and every older one.
 */
uint32_t meshlane_version(void);

/**
 * Builds a tree, in memory from the context's allocator. It keeps no pointer to the mesh.
 */
meshlane_status meshlane_bvh_create(struct meshlane_context *context,
                                    const struct meshlane_mesh *mesh,
                                    struct meshlane_bvh **bvh);

/**
 * Frees a tree. NULL is ignored.
 */
void meshlane_bvh_destroy(struct meshlane_bvh *bvh);

/**
 * Fits the tree to the same triangles in new positions. After a failure it is as it was.
 */
meshlane_status meshlane_bvh_refit(struct meshlane_context *context,
                                   struct meshlane_bvh *bvh,
                                   const struct meshlane_mesh *mesh);

/**
 * Finds the nearest triangle that a ray meets; of equally near ones, the first. A miss is no error.
 *
 * Set `hit->struct_size` before the call.
 */
meshlane_status meshlane_bvh_raycast(struct meshlane_context *context,
                                     const struct meshlane_bvh *bvh,
                                     const struct meshlane_mesh *mesh,
                                     const struct meshlane_bvh_ray *ray,
                                     struct meshlane_bvh_hit *hit);

/**
 * Writes the part of a mesh inside a projector's box, in world space, with texture coordinates from the box.
 * A triangle with a coordinate that is not finite is dropped. For options, see `meshlane_decal_batch`.
 */
meshlane_status meshlane_decal(struct meshlane_context *context,
                               const struct meshlane_mesh *mesh,
                               const struct meshlane_projector *projector,
                               struct meshlane_decal_output *output);

/**
 * `meshlane_decal` with options, for one projector or many. The decals follow each other in `output`.
 *
 * `vertex_counts` is NULL, or gets each projector's number of vertices.
 */
meshlane_status meshlane_decal_batch(struct meshlane_context *context,
                                     const struct meshlane_mesh *mesh,
                                     const struct meshlane_projector *projectors,
                                     size_t projector_count,
                                     const struct meshlane_decal_options *options,
                                     struct meshlane_decal_output *output,
                                     size_t *vertex_counts);

/**
 * Writes three components of the base, moved by each target times its weight. Every target is measured from the base.
 * Blended normals are not made unit length again.
 */
meshlane_status meshlane_blend_morphs(struct meshlane_context *context,
                                      const struct meshlane_morphs *morphs,
                                      const struct meshlane_stream_mut *output);

/**
 * Moves each vertex by the weighted sum of its joints' matrices. Normals and tangents are turned by the same matrix,
 * as a vertex shader does, and made unit length.
 */
meshlane_status meshlane_skin(struct meshlane_context *context,
                              const struct meshlane_skin_input *input,
                              const struct meshlane_skin_output *output);

/**
 * Writes one unit normal for each vertex, weighted by triangle area.
 * A vertex whose triangles add up to no direction gets (0, 0, 0), never NaN.
 *
 * `normals` needs three components and room for `mesh->vertex_count` items.
 * Like every kernel, it allocates only to grow the context's scratch, and keeps no pointer.
 */
meshlane_status meshlane_vertex_normals(struct meshlane_context *context,
                                        const struct meshlane_mesh *mesh,
                                        const struct meshlane_normal_options *options,
                                        const struct meshlane_stream_mut *normals);

/**
 * Writes its triangle's unit normal for each corner; (0, 0, 0) for a triangle with no area.
 *
 * `corner_normals` needs three components and room for one item an index, or a vertex where there is no index.
 */
meshlane_status meshlane_flat_normals(struct meshlane_context *context,
                                      const struct meshlane_mesh *mesh,
                                      const struct meshlane_stream_mut *corner_normals);

/**
 * Writes one unit normal for each corner, smooth across gentle edges and sharp across creases. An edge that turns by
 * the crease angle itself, within 1e-6 of its cosine, stays sharp. An angle of 0 gives flat normals.
 *
 * `corner_normals` is as for `meshlane_flat_normals`.
 */
meshlane_status meshlane_creased_normals(struct meshlane_context *context,
                                         const struct meshlane_mesh *mesh,
                                         float crease_radians,
                                         const struct meshlane_crease_options *options,
                                         const struct meshlane_stream_mut *corner_normals);

/**
 * Writes one tangent for each vertex by the method of three.js: the direction in which u grows, and the handedness.
 * A vertex whose triangles have no area in the texture gets (0, 0, 0, 1), and an unused one gets four zeros.
 *
 * The mesh needs `normal` and `uv`. `tangents` needs four components and room for `mesh->vertex_count` items.
 */
meshlane_status meshlane_vertex_tangents(struct meshlane_context *context,
                                         const struct meshlane_mesh *mesh,
                                         const struct meshlane_tangent_options *options,
                                         const struct meshlane_stream_mut *tangents);

/**
 * Writes one MikkTSpace tangent for each corner, by default with the reference implementation's sign.
 *
 * The mesh needs `normal` and `uv`. `corner_tangents` needs four components and room for one item an index, or a
 * vertex where there is no index.
 */
meshlane_status meshlane_mikktspace_tangents(struct meshlane_context *context,
                                             const struct meshlane_mesh *mesh,
                                             const struct meshlane_tangent_options *options,
                                             const struct meshlane_stream_mut *corner_tangents);

/**
 * Prepares a mesh's triangles, in memory from the context's allocator. It keeps no pointer to the mesh.
 */
meshlane_status meshlane_topology_create(struct meshlane_context *context,
                                         const struct meshlane_mesh *mesh,
                                         struct meshlane_topology **topology);

/**
 * Frees a topology. NULL is ignored.
 */
void meshlane_topology_destroy(struct meshlane_topology *topology);

/**
 * `meshlane_vertex_normals`, with the same bits. The mesh's index is not read.
 */
meshlane_status meshlane_topology_vertex_normals(struct meshlane_context *context,
                                                 const struct meshlane_topology *topology,
                                                 const struct meshlane_mesh *mesh,
                                                 const struct meshlane_normal_options *options,
                                                 const struct meshlane_stream_mut *normals);

/**
 * `meshlane_vertex_tangents`, with the same bits. The mesh's index is not read.
 */
meshlane_status meshlane_topology_vertex_tangents(struct meshlane_context *context,
                                                  const struct meshlane_topology *topology,
                                                  const struct meshlane_mesh *mesh,
                                                  const struct meshlane_tangent_options *options,
                                                  const struct meshlane_stream_mut *tangents);

/**
 * Writes the least and the greatest of each coordinate to three floats each. NaN is passed over, and no positions give
 * a `min` of infinity and a `max` of minus infinity.
 */
meshlane_status meshlane_bounding_box(struct meshlane_context *context,
                                      const struct meshlane_stream *position,
                                      size_t vertex_count,
                                      float *min,
                                      float *max);

/**
 * Writes a sphere around the positions, centred on their box: three floats to `center`, and one to `radius`.
 */
meshlane_status meshlane_bounding_sphere(struct meshlane_context *context,
                                         const struct meshlane_stream *position,
                                         size_t vertex_count,
                                         float *center,
                                         float *radius);

/**
 * Writes `count` points moved by an affine matrix of 16 numbers, column-major. `output` may be `input`.
 */
meshlane_status meshlane_transform_points(struct meshlane_context *context,
                                          const float *matrix,
                                          const struct meshlane_stream *input,
                                          size_t count,
                                          const struct meshlane_stream_mut *output);

/**
 * As `meshlane_transform_points`, for normals, which are made unit length. A matrix that flattens a dimension is refused.
 */
meshlane_status meshlane_transform_normals(struct meshlane_context *context,
                                           const float *matrix,
                                           const struct meshlane_stream *input,
                                           size_t count,
                                           const struct meshlane_stream_mut *output);

/**
 * As `meshlane_transform_points`, for four-component tangents, which are made unit length. A mirror flips the handedness.
 */
meshlane_status meshlane_transform_tangents(struct meshlane_context *context,
                                            const float *matrix,
                                            const struct meshlane_stream *input,
                                            size_t count,
                                            const struct meshlane_stream_mut *output);

/**
 * Writes each vertex's number after the weld to `remap`, in order of first appearance, and how many vertices are left
 * to `unique_count`. By default values must be equal: -0 joins 0, and a NaN joins only a NaN. Integers are always
 * compared exactly.
 *
 * `remap` needs room for `vertex_count` numbers.
 */
meshlane_status meshlane_weld(struct meshlane_context *context,
                              const struct meshlane_stream *streams,
                              size_t stream_count,
                              size_t vertex_count,
                              const struct meshlane_weld_options *options,
                              uint32_t *remap,
                              size_t *unique_count);

/**
 * Copies each of `input`'s `vertex_count` items to its number in `output`, which needs room for `unique_count`.
 * Of vertices that share a number, the first is kept. The two streams must not overlap.
 */
meshlane_status meshlane_remap_stream(struct meshlane_context *context,
                                      const uint32_t *remap,
                                      size_t vertex_count,
                                      size_t unique_count,
                                      const struct meshlane_stream *input,
                                      const struct meshlane_stream_mut *output);

/**
 * Writes `remap[index]` for each of `index_count` indices. With an `index_size` of 0 it writes the `vertex_count`
 * numbers of `remap` itself, which index a mesh that had no index.
 *
 * `output` holds indices of `output_index_size` bytes, 2 or 4. It may be `indices`.
 */
meshlane_status meshlane_remap_indices(struct meshlane_context *context,
                                       const uint32_t *remap,
                                       size_t vertex_count,
                                       const void *indices,
                                       uint32_t index_size,
                                       size_t index_count,
                                       void *output,
                                       uint32_t output_index_size);

/**
 * Adds or replaces an attribute with a planar copy of `item_count` items, in the stream's format.
 *
 * The names that meshlane reads are position, normal, uv, uv1, color, tangent, skinIndex and skinWeight, and per
 * instance instanceMatrix, offset and color.
 */
meshlane_status meshlane_geometry_set_attribute(struct meshlane_context *context,
                                                struct meshlane_geometry *geometry,
                                                const char *name,
                                                const struct meshlane_stream *stream,
                                                size_t item_count,
                                                const struct meshlane_attribute_options *options);

/**
 * Removes an attribute, if it is there.
 */
meshlane_status meshlane_geometry_remove_attribute(struct meshlane_context *context,
                                                   struct meshlane_geometry *geometry,
                                                   const char *name);

/**
 * 1 if the geometry has an attribute of this name. 0 if not, or if an argument is NULL.
 */
uint32_t meshlane_geometry_has_attribute(const struct meshlane_geometry *geometry, const char *name);

/**
 * Lends an attribute for reading, without a copy. Returns MESHLANE_ERROR_ARGUMENT if there is none of this name.
 */
meshlane_status meshlane_geometry_get_attribute(struct meshlane_context *context,
                                                const struct meshlane_geometry *geometry,
                                                const char *name,
                                                struct meshlane_attribute_info *info);

/**
 * Lends an attribute for writing, without a copy, and raises its version. `item_count` may be NULL.
 *
 * The stream is valid until a call changes or frees the geometry; lending another attribute is no change. A renderer
 * uploads when it sees a new version, so ask again for each frame's writes.
 */
meshlane_status meshlane_geometry_edit_attribute(struct meshlane_context *context,
                                                 struct meshlane_geometry *geometry,
                                                 const char *name,
                                                 struct meshlane_stream_mut *stream,
                                                 size_t *item_count);

/**
 * Copies the name of an attribute, counted in the order set, with a NUL.
 *
 * `length` may be NULL. It gets the name's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY.
 */
meshlane_status meshlane_geometry_get_attribute_name(struct meshlane_context *context,
                                                     const struct meshlane_geometry *geometry,
                                                     size_t number,
                                                     char *name,
                                                     size_t capacity,
                                                     size_t *length);

/**
 * Sets the normal attribute from the triangles, weighted by area. Faces join by index, so a texture seam stays a seam.
 */
meshlane_status meshlane_geometry_compute_vertex_normals(struct meshlane_context *context,
                                                         struct meshlane_geometry *geometry);

/**
 * Makes a copy without an index, in which each corner has its triangle's normal.
 */
meshlane_status meshlane_geometry_to_flat_normals(struct meshlane_context *context,
                                                  const struct meshlane_geometry *geometry,
                                                  struct meshlane_geometry **result);

/**
 * Makes a copy without an index, with the normals of `meshlane_creased_normals`.
 */
meshlane_status meshlane_geometry_to_creased_normals(struct meshlane_context *context,
                                                     const struct meshlane_geometry *geometry,
                                                     float crease_radians,
                                                     const struct meshlane_crease_options *options,
                                                     struct meshlane_geometry **result);

/**
 * Sets the tangent attribute from position, normal and uv, as three.js does. With groups, only their triangles count.
 */
meshlane_status meshlane_geometry_compute_tangents(struct meshlane_context *context,
                                                   struct meshlane_geometry *geometry,
                                                   const struct meshlane_tangent_options *options);

/**
 * Sets the tangent attribute by MikkTSpace. The index is kept; where a vertex's corners differ, as at a mirror seam,
 * copies of it are added at the end.
 */
meshlane_status meshlane_geometry_compute_mikktspace_tangents(struct meshlane_context *context,
                                                              struct meshlane_geometry *geometry,
                                                              const struct meshlane_tangent_options *options);

/**
 * Makes an indexed copy in which vertices that agree on every attribute are one. Vertices are numbered by first use,
 * unused ones go, and groups stay. An instanced geometry is refused.
 */
meshlane_status meshlane_geometry_weld(struct meshlane_context *context,
                                       const struct meshlane_geometry *geometry,
                                       const struct meshlane_geometry_weld_options *options,
                                       struct meshlane_geometry **result);

/**
 * Makes the part of a geometry inside a projector's box, without an index, with uv from the box. It has normals when
 * the geometry has and something is inside.
 */
meshlane_status meshlane_geometry_decal(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        const struct meshlane_projector *projector,
                                        const struct meshlane_decal_options *options,
                                        struct meshlane_geometry **result);

/**
 * `meshlane_geometry_decal`, with the attributes sourceTriangle and barycentric so that skin weights can follow, and
 * with tangents where it has normals.
 */
meshlane_status meshlane_geometry_detailed_decal(struct meshlane_context *context,
                                                 const struct meshlane_geometry *geometry,
                                                 const struct meshlane_projector *projector,
                                                 const struct meshlane_decal_options *options,
                                                 struct meshlane_geometry **result);

/**
 * Counts a geometry's defects. Edges are paired by position, so a texture seam or a missing index does not open them.
 */
meshlane_status meshlane_geometry_diagnose(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry,
                                           struct meshlane_diagnostics *diagnostics);

/**
 * Makes the edges that show the shape, as lines without an index. Positions are welded first.
 *
 * An edge is left out only if it has exactly two faces, which wind the same way round and turn by less than
 * `threshold_radians`. That is from 0 to pi; three.js's default is one degree.
 */
meshlane_status meshlane_geometry_edges(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        float threshold_radians,
                                        const struct meshlane_edge_options *options,
                                        struct meshlane_geometry **result);

/**
 * Makes every edge once, as lines without an index. Positions are welded first.
 */
meshlane_status meshlane_geometry_wireframe(struct meshlane_context *context,
                                            const struct meshlane_geometry *geometry,
                                            const struct meshlane_edge_options *options,
                                            struct meshlane_geometry **result);

/**
 * Makes the same vertices as indexed lines, with each edge once as paired by vertex number. Groups are not kept.
 */
meshlane_status meshlane_geometry_triangle_edges(struct meshlane_context *context,
                                                 const struct meshlane_geometry *geometry,
                                                 struct meshlane_geometry **result);

/**
 * Writes for each vertex the number of the point that it stands on, counted in order of first appearance.
 *
 * Returns MESHLANE_ERROR_CAPACITY if `capacity` is below the vertex count.
 */
meshlane_status meshlane_geometry_welded_points(struct meshlane_context *context,
                                                const struct meshlane_geometry *geometry,
                                                const struct meshlane_edge_options *options,
                                                uint32_t *points,
                                                size_t capacity);

/**
 * Makes the regular solid that a `MESHLANE_SOLID_` value names, with its vertices at `radius`. It has no index.
 */
meshlane_status meshlane_geometry_create_regular_solid(struct meshlane_context *context,
                                                       uint32_t solid,
                                                       float radius,
                                                       const struct meshlane_polyhedron_options *options,
                                                       struct meshlane_geometry **geometry);

/**
 * Pushes triangles out to a sphere of `radius`. `vertices` holds three floats a vertex. The result has no index.
 */
meshlane_status meshlane_geometry_create_polyhedron(struct meshlane_context *context,
                                                    const float *vertices,
                                                    size_t vertex_count,
                                                    const uint32_t *indices,
                                                    size_t index_count,
                                                    float radius,
                                                    const struct meshlane_polyhedron_options *options,
                                                    struct meshlane_geometry **geometry);

/**
 * Makes a box with edges of `radius`, which is cut down to half the shortest side. It has a box's groups, and no
 * index.
 */
meshlane_status meshlane_geometry_create_rounded_box(struct meshlane_context *context,
                                                     float width,
                                                     float height,
                                                     float depth,
                                                     float radius,
                                                     const struct meshlane_rounded_box_options *options,
                                                     struct meshlane_geometry **geometry);

/**
 * Makes a triangle list with no attributes. Free it with `meshlane_geometry_destroy`.
 */
meshlane_status meshlane_geometry_create(struct meshlane_context *context, struct meshlane_geometry **geometry);

/**
 * Frees a handle. A scene that uses the geometry keeps it. NULL is ignored.
 */
void meshlane_geometry_destroy(struct meshlane_geometry *geometry);

/**
 * Makes a copy that shares nothing writable. Attributes that shared an interleaved buffer share its copy.
 */
meshlane_status meshlane_geometry_clone(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        struct meshlane_geometry **result);

/**
 * Reports the counts, and lends the index without a copy.
 */
meshlane_status meshlane_geometry_get_info(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry,
                                           struct meshlane_geometry_info *info);

/**
 * Copies `index_count` indices of `index_size` bytes, 2 or 4. A count of 0 removes the index.
 *
 * Parts can be set in any order, so the range of the indices is checked by the calls that read them.
 */
meshlane_status meshlane_geometry_set_index(struct meshlane_context *context,
                                            struct meshlane_geometry *geometry,
                                            const void *indices,
                                            uint32_t index_size,
                                            size_t index_count);

/**
 * Sets what the stream of indices or vertices draws: a `MESHLANE_PRIMITIVE_` value.
 */
meshlane_status meshlane_geometry_set_primitive(struct meshlane_context *context,
                                                struct meshlane_geometry *geometry,
                                                uint32_t primitive);

/**
 * Adds a run of `count` indices, or vertices where there is no index, that wears one material of a list.
 */
meshlane_status meshlane_geometry_add_group(struct meshlane_context *context,
                                            struct meshlane_geometry *geometry,
                                            size_t start,
                                            size_t count,
                                            uint32_t material);

/**
 * Removes every group.
 */
meshlane_status meshlane_geometry_clear_groups(struct meshlane_context *context, struct meshlane_geometry *geometry);

/**
 * Reports a group, counted in the order added. Returns MESHLANE_ERROR_INDEX_RANGE past the last.
 */
meshlane_status meshlane_geometry_get_group(struct meshlane_context *context,
                                            const struct meshlane_geometry *geometry,
                                            size_t number,
                                            struct meshlane_group *group);

/**
 * Checks that there are positions, that every per-vertex attribute and morph target covers them, and that the index
 * names only them. Every operation does this first.
 */
meshlane_status meshlane_geometry_validate(struct meshlane_context *context, const struct meshlane_geometry *geometry);

/**
 * Makes the hull of a stream of three components, and keeps no pointer. Coplanar faces are not merged.
 *
 * Returns MESHLANE_ERROR_ARGUMENT for fewer than four points, points on one plane, or one that is not finite.
 */
meshlane_status meshlane_hull_create(struct meshlane_context *context,
                                     const struct meshlane_stream *points,
                                     size_t point_count,
                                     struct meshlane_hull **hull);

/**
 * Frees a hull. NULL is ignored.
 */
void meshlane_hull_destroy(struct meshlane_hull *hull);

/**
 * Reports the number of faces and the tolerance.
 */
meshlane_status meshlane_hull_get_info(struct meshlane_context *context,
                                       const struct meshlane_hull *hull,
                                       struct meshlane_hull_info *info);

/**
 * Reports one face. Returns MESHLANE_ERROR_INDEX_RANGE past the last.
 */
meshlane_status meshlane_hull_get_face(struct meshlane_context *context,
                                       const struct meshlane_hull *hull,
                                       size_t number,
                                       struct meshlane_hull_face *face);

/**
 * Sets `*contains` to 1 if `point`, three floats, is inside or on the surface, and otherwise to 0.
 */
meshlane_status meshlane_hull_contains_point(struct meshlane_context *context,
                                             const struct meshlane_hull *hull,
                                             const float *point,
                                             uint32_t *contains);

/**
 * Finds where a ray enters the hull, or leaves it if it starts inside. Each vector is three floats.
 *
 * Sets `*hit` to 1 and writes `point`, or sets `*hit` to 0 for a miss.
 */
meshlane_status meshlane_hull_intersect_ray(struct meshlane_context *context,
                                            const struct meshlane_hull *hull,
                                            const float *origin,
                                            const float *direction,
                                            float *point,
                                            uint32_t *hit);

/**
 * Makes a hull's faces as position and flat normal attributes, with no uv and no index.
 */
meshlane_status meshlane_geometry_create_convex(struct meshlane_context *context,
                                                const struct meshlane_hull *hull,
                                                struct meshlane_geometry **geometry);

/**
 * Copies `value_count` values of a `MESHLANE_FORMAT_`, in runs of `values_per_item` for each vertex.
 */
meshlane_status meshlane_interleaved_buffer_create(struct meshlane_context *context,
                                                   const void *values,
                                                   uint32_t format,
                                                   size_t value_count,
                                                   size_t values_per_item,
                                                   struct meshlane_interleaved_buffer **buffer);

/**
 * Frees a handle. Attributes that read the buffer keep it. NULL is ignored.
 */
void meshlane_interleaved_buffer_destroy(struct meshlane_interleaved_buffer *buffer);

/**
 * Adds or replaces an attribute that reads `components` values, `offset` values into each run of a buffer.
 */
meshlane_status meshlane_geometry_set_interleaved_attribute(struct meshlane_context *context,
                                                            struct meshlane_geometry *geometry,
                                                            const char *name,
                                                            const struct meshlane_interleaved_buffer *buffer,
                                                            size_t components,
                                                            size_t offset,
                                                            const struct meshlane_attribute_options *options);

/**
 * Adds a morph target: a copy of `vertex_count` positions, which must cover every vertex.
 *
 * `name` and `normals` may be NULL, but either every target carries normals or none does.
 */
meshlane_status meshlane_geometry_add_morph_target(struct meshlane_context *context,
                                                   struct meshlane_geometry *geometry,
                                                   const char *name,
                                                   const struct meshlane_stream *positions,
                                                   const struct meshlane_stream *normals,
                                                   size_t vertex_count);

/**
 * Removes every morph target.
 */
meshlane_status meshlane_geometry_clear_morph_targets(struct meshlane_context *context,
                                                      struct meshlane_geometry *geometry);

/**
 * Says whether targets hold offsets to add (1), or finished values (0, the default).
 */
meshlane_status meshlane_geometry_set_morph_relative(struct meshlane_context *context,
                                                     struct meshlane_geometry *geometry,
                                                     uint32_t relative);

/**
 * Lends a morph target's attribute of this name, such as position or normal, without a copy.
 */
meshlane_status meshlane_geometry_get_morph_attribute(struct meshlane_context *context,
                                                      const struct meshlane_geometry *geometry,
                                                      size_t target,
                                                      const char *name,
                                                      struct meshlane_attribute_info *info);

/**
 * Copies a morph target's name, which may be empty, as `meshlane_geometry_get_attribute_name` does.
 */
meshlane_status meshlane_geometry_get_morph_target_name(struct meshlane_context *context,
                                                        const struct meshlane_geometry *geometry,
                                                        size_t target,
                                                        char *name,
                                                        size_t capacity,
                                                        size_t *length);

/**
 * Makes the geometry instanced, and draws `count` instances. SIZE_MAX draws as many as its per-instance attributes
 * hold.
 */
meshlane_status meshlane_geometry_set_instance_count(struct meshlane_context *context,
                                                     struct meshlane_geometry *geometry,
                                                     size_t count);

/**
 * Reports the instance count, capped by what each per-instance attribute holds; 1 if the geometry is not instanced.
 */
meshlane_status meshlane_geometry_get_drawn_instances(struct meshlane_context *context,
                                                      const struct meshlane_geometry *geometry,
                                                      size_t *count);

/**
 * Joins `part_count` geometries into one. With `use_groups` not 0, part i becomes a group that wears material i.
 *
 * All parts must be indexed or none, and carry the same attributes and morph targets. None may be instanced.
 */
meshlane_status meshlane_geometry_merge(struct meshlane_context *context,
                                        const struct meshlane_geometry *const *parts,
                                        size_t part_count,
                                        uint32_t use_groups,
                                        struct meshlane_geometry **geometry);

/**
 * Makes a copy in which every index has become a vertex of its own. Morph targets follow, and groups stay.
 */
meshlane_status meshlane_geometry_to_non_indexed(struct meshlane_context *context,
                                                 const struct meshlane_geometry *geometry,
                                                 struct meshlane_geometry **result);

/**
 * Makes a geometry without an index, with one copy of a vertex for each of `vertex_count` numbers.
 */
meshlane_status meshlane_geometry_gather(struct meshlane_context *context,
                                         const struct meshlane_geometry *geometry,
                                         const uint32_t *vertices,
                                         size_t vertex_count,
                                         struct meshlane_geometry **result);

/**
 * Moves the positions so that their box is centred on the origin. `offset` is NULL, or gets the three floats added.
 */
meshlane_status meshlane_geometry_center(struct meshlane_context *context,
                                         struct meshlane_geometry *geometry,
                                         float *offset);

/**
 * Moves positions, normals, tangents and morph targets by an affine matrix of 16 numbers. A mirror also reverses the
 * triangles, so the outside stays outside.
 */
meshlane_status meshlane_geometry_transform(struct meshlane_context *context,
                                            struct meshlane_geometry *geometry,
                                            const float *matrix);

/**
 * Writes the box around the positions, to three floats each. Morph targets and instances are not counted.
 */
meshlane_status meshlane_geometry_bounding_box(struct meshlane_context *context,
                                               const struct meshlane_geometry *geometry,
                                               float *min,
                                               float *max);

/**
 * Writes a sphere around the positions, centred on their box: three floats to `center`, and one to `radius`.
 */
meshlane_status meshlane_geometry_bounding_sphere(struct meshlane_context *context,
                                                  const struct meshlane_geometry *geometry,
                                                  float *center,
                                                  float *radius);

/**
 * Sets the box, three floats each, that culling uses in place of the vertices' own. Two NULLs remove it.
 */
meshlane_status meshlane_geometry_set_annotated_bounds(struct meshlane_context *context,
                                                       struct meshlane_geometry *geometry,
                                                       const float *min,
                                                       const float *max);

/**
 * Cuts a run of `count` slots from `start` off at the end of the stream, and reports its first slot and its whole
 * triangles. A `count` of SIZE_MAX means the rest.
 */
meshlane_status meshlane_geometry_get_triangle_run(struct meshlane_context *context,
                                                   const struct meshlane_geometry *geometry,
                                                   size_t start,
                                                   size_t count,
                                                   size_t *first_slot,
                                                   size_t *triangle_count);

/**
 * Lends a triangle list to the kernels, without a copy. Set `mesh->struct_size`; the call fills the rest, which is
 * valid until a call changes or frees the geometry.
 */
meshlane_status meshlane_geometry_get_mesh(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry,
                                           struct meshlane_mesh *mesh);

/**
 * Samples a grid from `surface`, on the calling thread, three times a vertex. A vertex's uv is its (u, v).
 */
meshlane_status meshlane_geometry_create_parametric(struct meshlane_context *context,
                                                    meshlane_surface surface,
                                                    void *user,
                                                    const struct meshlane_parametric_options *options,
                                                    struct meshlane_geometry **geometry);

/**
 * A `meshlane_surface`: a Klein bottle. This and the three below ignore `user`.
 */
void meshlane_surface_klein(void *_user, double u, double v, double *point);

/**
 * A `meshlane_surface`: the unit square in the xz plane.
 */
void meshlane_surface_plane(void *_user, double u, double v, double *point);

/**
 * A `meshlane_surface`: a Moebius strip.
 */
void meshlane_surface_mobius(void *_user, double u, double v, double *point);

/**
 * A `meshlane_surface`: a Moebius strip with thickness.
 */
void meshlane_surface_mobius3d(void *_user, double u, double v, double *point);

/**
 * Makes a box centred on the origin. The faces +x, -x, +y, -y, +z and -z are groups 0 to 5.
 *
 * Every `meshlane_geometry_create_` builder writes planar f32 position, normal and uv attributes unless it says
 * otherwise. A parameter out of range or not finite, or more than 2^26 vertices, gives MESHLANE_ERROR_ARGUMENT and a
 * NULL `*geometry`. A sweep must be at most one turn. Free the result with `meshlane_geometry_destroy`.
 */
meshlane_status meshlane_geometry_create_box(struct meshlane_context *context,
                                             float width,
                                             float height,
                                             float depth,
                                             const struct meshlane_box_options *options,
                                             struct meshlane_geometry **geometry);

/**
 * Makes a rectangle in the xy plane, centred on the origin and facing +z.
 */
meshlane_status meshlane_geometry_create_plane(struct meshlane_context *context,
                                               float width,
                                               float height,
                                               const struct meshlane_plane_options *options,
                                               struct meshlane_geometry **geometry);

/**
 * Makes a disk or a slice of one in the xy plane, facing +z. Vertex 0 is the centre.
 */
meshlane_status meshlane_geometry_create_circle(struct meshlane_context *context,
                                                float radius,
                                                const struct meshlane_circle_options *options,
                                                struct meshlane_geometry **geometry);

/**
 * Makes a flat ring or an arc of one in the xy plane, facing +z. An `inner_radius` of 0 makes a disk.
 */
meshlane_status meshlane_geometry_create_ring(struct meshlane_context *context,
                                              float inner_radius,
                                              float outer_radius,
                                              const struct meshlane_ring_options *options,
                                              struct meshlane_geometry **geometry);

/**
 * Makes a sphere of latitude and longitude, or a part of one, centred on the origin.
 */
meshlane_status meshlane_geometry_create_sphere(struct meshlane_context *context,
                                                float radius,
                                                const struct meshlane_sphere_options *options,
                                                struct meshlane_geometry **geometry);

/**
 * Makes a tube of radius `tube`, bent around a circle of `radius` in the xy plane.
 */
meshlane_status meshlane_geometry_create_torus(struct meshlane_context *context,
                                               float radius,
                                               float tube,
                                               const struct meshlane_torus_options *options,
                                               struct meshlane_geometry **geometry);

/**
 * Makes a tube of radius `tube`, bent around a knot that lies between 0.5 and 1.5 of `radius` from the z axis.
 */
meshlane_status meshlane_geometry_create_torus_knot(struct meshlane_context *context,
                                                    float radius,
                                                    float tube,
                                                    const struct meshlane_torus_knot_options *options,
                                                    struct meshlane_geometry **geometry);

/**
 * Casts a ray at what a geometry draws: morphed, by group, and each instance. Each vector is three floats.
 *
 * Writes the nearest `capacity` hits in order, and the number of all hits to `hit_count`; more hits than room is no
 * error. Set `hits[0].struct_size`, which is also the array's stride.
 */
meshlane_status meshlane_geometry_raycast(struct meshlane_context *context,
                                          const struct meshlane_geometry *geometry,
                                          const float *origin,
                                          const float *direction,
                                          const struct meshlane_raycast_options *options,
                                          struct meshlane_raycast_hit *hits,
                                          size_t capacity,
                                          size_t *hit_count);

/**
 * Makes a cylinder or a frustum on the y axis, centred on the origin. One radius may be 0, and that end has no cap.
 *
 * The side is a group that wears material 0, the top cap 1 and the bottom cap 2.
 */
meshlane_status meshlane_geometry_create_cylinder(struct meshlane_context *context,
                                                  float radius_top,
                                                  float radius_bottom,
                                                  float height,
                                                  const struct meshlane_cylinder_options *options,
                                                  struct meshlane_geometry **geometry);

/**
 * Makes a cone with its point at +y, centred on the origin. The side wears material 0 and the base 2.
 */
meshlane_status meshlane_geometry_create_cone(struct meshlane_context *context,
                                              float radius,
                                              float height,
                                              const struct meshlane_cylinder_options *options,
                                              struct meshlane_geometry **geometry);

/**
 * Makes a capsule on the y axis, centred on the origin. `height` is the straight part, and 0 makes a sphere.
 */
meshlane_status meshlane_geometry_create_capsule(struct meshlane_context *context,
                                                 float radius,
                                                 float height,
                                                 const struct meshlane_capsule_options *options,
                                                 struct meshlane_geometry **geometry);

/**
 * Revolves a profile around the y axis. `points` holds two floats a point: x out from the axis, and y along it.
 *
 * It needs two points. None can have a negative x, repeat the one before it, or turn straight back to it.
 */
meshlane_status meshlane_geometry_create_lathe(struct meshlane_context *context,
                                               const float *points,
                                               size_t point_count,
                                               const struct meshlane_lathe_options *options,
                                               struct meshlane_geometry **geometry);

/**
 * Makes an empty store.
 */
meshlane_status meshlane_geometry_store_create(struct meshlane_context *context,
                                               struct meshlane_geometry_store **store);

/**
 * Frees a store. Handles on its geometries stay valid. NULL is ignored.
 */
void meshlane_geometry_store_destroy(struct meshlane_geometry_store *store);

/**
 * Keeps a geometry, without a copy, and reports its id: never 0, and never given twice by any store.
 *
 * The caller's handle still names the same geometry, and must still be freed.
 */
meshlane_status meshlane_geometry_store_add(struct meshlane_context *context,
                                            struct meshlane_geometry_store *store,
                                            const struct meshlane_geometry *geometry,
                                            uint64_t *id);

/**
 * Makes a new handle on a stored geometry, without a copy. Free it with `meshlane_geometry_destroy`.
 */
meshlane_status meshlane_geometry_store_get(struct meshlane_context *context,
                                            const struct meshlane_geometry_store *store,
                                            uint64_t id,
                                            struct meshlane_geometry **geometry);

/**
 * Lets go of a geometry. Handles on it stay valid.
 */
meshlane_status meshlane_geometry_store_remove(struct meshlane_context *context,
                                               struct meshlane_geometry_store *store,
                                               uint64_t id);

/**
 * The number of geometries in a store; 0 for NULL.
 */
size_t meshlane_geometry_store_count(const struct meshlane_geometry_store *store);

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a tube with open ends, whose rings are at equal distances along a curve. u runs along it and v around it.
 */
meshlane_status meshlane_geometry_create_tube(struct meshlane_context *context,
                                              const struct meshlane_curve *path,
                                              float radius,
                                              const struct meshlane_tube_options *options,
                                              struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a tube with a ring at each point, and u by distance. `points` holds x, y and z of each.
 *
 * It needs two points, or three when closed; a closed tube does not repeat its first. No point may repeat either of
 * the two before it, and the path may not fold straight back.
 */
meshlane_status meshlane_geometry_create_tube_through(struct meshlane_context *context,
                                                      const float *points,
                                                      size_t point_count,
                                                      float radius,
                                                      const struct meshlane_tube_options *options,
                                                      struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Fills shapes in the xy plane, facing +z. A vertex's uv is its x and y. Of several shapes, shape i is a group that
 * wears material i.
 */
meshlane_status meshlane_geometry_create_shape(struct meshlane_context *context,
                                               const struct meshlane_shape *const *shapes,
                                               size_t shape_count,
                                               const struct meshlane_shape_options *options,
                                               struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Gives shapes thickness, from z = 0 to `depth`. There is no index, and the faces are flat. Each shape is two groups:
 * its caps wear material 0 and its walls 1.
 */
meshlane_status meshlane_geometry_create_extrude(struct meshlane_context *context,
                                                 const struct meshlane_shape *const *shapes,
                                                 size_t shape_count,
                                                 float depth,
                                                 const struct meshlane_extrude_options *options,
                                                 struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Sweeps shapes along a curve, in `options->steps` equal distances. A shape's x runs along the normal of the curve's
 * frame, and its y along the binormal. The bevel is not used.
 */
meshlane_status meshlane_geometry_create_extrude_along(struct meshlane_context *context,
                                                       const struct meshlane_shape *const *shapes,
                                                       size_t shape_count,
                                                       const struct meshlane_curve *path,
                                                       const struct meshlane_extrude_options *options,
                                                       struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Sets UTF-8 text, `size` to an em, and extrudes each piece of each glyph. The first baseline starts at the origin.
 *
 * A character without a glyph is drawn as '?', and is an error if the font lacks that too. A text with nothing to draw
 * gives empty attributes.
 */
meshlane_status meshlane_geometry_create_text(struct meshlane_context *context,
                                              const struct meshlane_font *font,
                                              const char *text,
                                              float size,
                                              float depth,
                                              const struct meshlane_extrude_options *options,
                                              struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * As `meshlane_geometry_create_text`, but one flat, indexed surface that faces +z.
 */
meshlane_status meshlane_geometry_create_flat_text(struct meshlane_context *context,
                                                   const struct meshlane_font *font,
                                                   const char *text,
                                                   float size,
                                                   const struct meshlane_shape_options *options,
                                                   struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a line from 2 points, a quadratic Bezier curve from 3, or a cubic one from 4. `points` holds x, y and z of
 * each. Free any curve with `meshlane_curve_destroy`.
 */
meshlane_status meshlane_curve_create_bezier(struct meshlane_context *context,
                                             const double *points,
                                             size_t point_count,
                                             struct meshlane_curve **curve);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a Catmull-Rom curve through two or more points. `points` holds x, y and z of each.
 */
meshlane_status meshlane_curve_create_catmull_rom(struct meshlane_context *context,
                                                  const double *points,
                                                  size_t point_count,
                                                  const struct meshlane_catmull_rom_options *options,
                                                  struct meshlane_curve **curve);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a curve in the xy plane from a copy of a path. Its parameter is a fraction of its length.
 */
meshlane_status meshlane_curve_create_from_path(struct meshlane_context *context,
                                                const struct meshlane_path *path,
                                                struct meshlane_curve **curve);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes one curve of one or more, end to end. Its parameter is a fraction of its length. The parts may be freed.
 */
meshlane_status meshlane_curve_create_joined(struct meshlane_context *context,
                                             const struct meshlane_curve *const *curves,
                                             size_t curve_count,
                                             struct meshlane_curve **curve);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Frees a curve. NULL is ignored.
 */
void meshlane_curve_destroy(struct meshlane_curve *curve);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Measures a curve.
 */
meshlane_status meshlane_curve_get_length(struct meshlane_context *context,
                                          const struct meshlane_curve *curve,
                                          float *length);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Writes the point and the unit tangent at each of `count` parameters from 0 to 1. `points` and `tangents` are each
 * NULL or room for `3 * count` numbers. A tangent is zero where the curve stands still.
 */
meshlane_status meshlane_curve_evaluate(struct meshlane_context *context,
                                        const struct meshlane_curve *curve,
                                        const double *parameters,
                                        size_t count,
                                        const struct meshlane_evaluate_options *options,
                                        double *points,
                                        double *tangents);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Writes `segments + 1` frames at equal distances, each the one before turned as little as possible. If `closed` is
 * not zero, the twist between the last and the first is spread along the curve.
 *
 * A curve that stands still or folds straight back gives MESHLANE_ERROR_ARGUMENT.
 */
meshlane_status meshlane_curve_get_frames(struct meshlane_context *context,
                                          const struct meshlane_curve *curve,
                                          uint32_t segments,
                                          uint32_t closed,
                                          struct meshlane_curve_frame *frames);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a font with no glyphs. `line_height` is from one baseline to the next, in the font's units. Free any font with
 * `meshlane_font_destroy`.
 */
meshlane_status meshlane_font_create(struct meshlane_context *context,
                                     double units_per_em,
                                     double line_height,
                                     struct meshlane_font **font);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Frees a font. NULL is ignored.
 */
void meshlane_font_destroy(struct meshlane_font *font);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Adds or replaces a character's glyph, from copies of paths in the font's units. The glyph covers every point that
 * its contours wind around, so they may overlap, cross and run either way.
 */
meshlane_status meshlane_font_set_glyph(struct meshlane_context *context,
                                        struct meshlane_font *font,
                                        uint32_t code_point,
                                        double advance,
                                        const struct meshlane_path *const *contours,
                                        size_t contour_count);
#endif

#if (defined(MESHLANE_HAS_SHAPES) && defined(MESHLANE_HAS_IO))
/**
 * Reads a TrueType, OpenType or typeface.json font, whatever its extension. `path` is UTF-8. Of a collection, the first
 * font is read. Glyphs are decoded when they are used, so a damaged one is reported then.
 */
meshlane_status meshlane_font_read(struct meshlane_context *context, const char *path, struct meshlane_font **font);
#endif

#if (defined(MESHLANE_HAS_SHAPES) && defined(MESHLANE_HAS_IO))
/**
 * As `meshlane_font_read`, from `size` bytes in memory. It keeps no pointer to them.
 */
meshlane_status meshlane_font_read_memory(struct meshlane_context *context,
                                          const void *bytes,
                                          size_t size,
                                          struct meshlane_font **font);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a shape from copies of paths. Each is closed by a line, and may run either way. Free it with
 * `meshlane_shape_destroy`.
 *
 * The calls that fill a shape give MESHLANE_ERROR_ARGUMENT if a contour has no area, if contours cross or touch
 * anywhere but at a corner that both have, or if a hole lies outside the outline or inside another hole.
 */
meshlane_status meshlane_shape_create(struct meshlane_context *context,
                                      const struct meshlane_path *outline,
                                      const struct meshlane_path *const *holes,
                                      size_t hole_count,
                                      struct meshlane_shape **shape);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Frees a shape. NULL is ignored.
 */
void meshlane_shape_destroy(struct meshlane_shape *shape);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Samples a shape, drops corners that lie in a line, and fills the rest. Every edge of a contour is an edge of a
 * triangle. With too little room it writes only the counts, and returns MESHLANE_ERROR_CAPACITY.
 */
meshlane_status meshlane_shape_triangulate(struct meshlane_context *context,
                                           const struct meshlane_shape *shape,
                                           const struct meshlane_shape_options *options,
                                           struct meshlane_triangulation *output);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Makes a path with nothing drawn. Free it with `meshlane_path_destroy`.
 */
meshlane_status meshlane_path_create(struct meshlane_context *context, struct meshlane_path **path);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Frees a path. Shapes, curves and fonts keep their own copies. NULL is ignored.
 */
void meshlane_path_destroy(struct meshlane_path *path);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Moves the pen without drawing. A path is one contour, so a shape bridges the gap with a straight edge.
 */
meshlane_status meshlane_path_move_to(struct meshlane_context *context, struct meshlane_path *path, double x, double y);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Draws a line.
 */
meshlane_status meshlane_path_line_to(struct meshlane_context *context, struct meshlane_path *path, double x, double y);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Draws a line to each of `point_count` points, given as x, y, x, y and so on.
 */
meshlane_status meshlane_path_lines_through(struct meshlane_context *context,
                                            struct meshlane_path *path,
                                            const double *points,
                                            size_t point_count);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Draws a quadratic Bezier curve that ends at `x`, `y`.
 */
meshlane_status meshlane_path_quadratic_to(struct meshlane_context *context,
                                           struct meshlane_path *path,
                                           double control_x,
                                           double control_y,
                                           double x,
                                           double y);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Draws a cubic Bezier curve with two control points, that ends at `x`, `y`.
 */
meshlane_status meshlane_path_cubic_to(struct meshlane_context *context,
                                       struct meshlane_path *path,
                                       double first_x,
                                       double first_y,
                                       double second_x,
                                       double second_y,
                                       double x,
                                       double y);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Draws a smooth curve from the pen through `point_count` points, given as x, y, x, y and so on.
 */
meshlane_status meshlane_path_spline_through(struct meshlane_context *context,
                                             struct meshlane_path *path,
                                             const double *points,
                                             size_t point_count);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Draws a circle, an ellipse or an arc. If anything is drawn already, a line joins it to the start of the arc.
 */
meshlane_status meshlane_path_arc(struct meshlane_context *context,
                                  struct meshlane_path *path,
                                  double center_x,
                                  double center_y,
                                  float x_radius,
                                  float y_radius,
                                  const struct meshlane_arc_options *options);
#endif

#if defined(MESHLANE_HAS_SHAPES)
/**
 * Draws a line back to the start, unless the path ends there. A shape closes its contours without this.
 */
meshlane_status meshlane_path_close(struct meshlane_context *context, struct meshlane_path *path);
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * Checks the options, then builds and shows the six sides, telling the host. It keeps a copy of `*host`.
 */
meshlane_status meshlane_planet_create(struct meshlane_context *context,
                                       const struct meshlane_planet_options *options,
                                       const struct meshlane_planet_host *host,
                                       struct meshlane_planet **planet);
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * Calls `chunk_released` for every chunk that is left, and frees the planet. NULL is ignored.
 */
void meshlane_planet_destroy(struct meshlane_planet *planet);
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * Splits, merges and culls chunks for where the camera is now. `report` may be NULL.
 *
 * An update that changes nothing allocates nothing. A position that is not finite, or a view of more than 2^18 chunks
 * or 2^26 vertices, is an error that leaves everything shown as it was.
 */
meshlane_status meshlane_planet_update(struct meshlane_context *context,
                                       struct meshlane_planet *planet,
                                       struct meshlane_planet_report *report);
#endif

#if defined(MESHLANE_HAS_PLANET)
/**
 * Lists the chunks to draw. `count` gets their number, also on MESHLANE_ERROR_CAPACITY.
 */
meshlane_status meshlane_planet_get_visible_chunks(struct meshlane_context *context,
                                                   const struct meshlane_planet *planet,
                                                   const struct meshlane_chunk **chunks,
                                                   size_t capacity,
                                                   size_t *count);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Reads a file in the format that its extension names, with the local files that it refers to. `path` is UTF-8.
 *
 * A missing material or texture is only a warning. After a failure `*model` is NULL.
 */
meshlane_status meshlane_model_read(struct meshlane_context *context, const char *path, struct meshlane_model **model);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * As `meshlane_model_read`, from `size` bytes in a `MESHLANE_FILE_` format. It keeps no pointer to them.
 *
 * The files that they refer to are looked for in `folder`. If that is NULL, no file is opened.
 */
meshlane_status meshlane_model_read_memory(struct meshlane_context *context,
                                           const void *bytes,
                                           size_t size,
                                           uint32_t format,
                                           const char *folder,
                                           struct meshlane_model **model);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Writes a file in a `MESHLANE_FILE_` format. It appears whole or not at all, and an OBJ file gets its MTL file and
 * textures beside it. The model's warnings then name whatever was dropped or repaired.
 */
meshlane_status meshlane_model_write(struct meshlane_context *context,
                                     struct meshlane_model *model,
                                     const char *path,
                                     uint32_t format);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * As `meshlane_model_write`, to memory. OBJ keeps only the names of its materials.
 *
 * The model owns `*bytes`, which stay valid until it is next written to memory or is destroyed.
 */
meshlane_status meshlane_model_write_memory(struct meshlane_context *context,
                                            struct meshlane_model *model,
                                            uint32_t format,
                                            const void **bytes,
                                            size_t *size);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Reads a file's whole scene as one geometry: `meshlane_model_read` and `meshlane_model_to_geometry`, without their warnings.
 */
meshlane_status meshlane_geometry_read(struct meshlane_context *context,
                                       const char *path,
                                       struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Writes one geometry in the format that the path's extension names: `meshlane_model_write`, without its warnings.
 */
meshlane_status meshlane_geometry_write(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        const char *path);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Makes a model with no parts. Free it with `meshlane_model_destroy`.
 */
meshlane_status meshlane_model_create(struct meshlane_context *context, struct meshlane_model **model);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Frees a model. NULL is ignored. Geometries that came from it stay valid.
 */
void meshlane_model_destroy(struct meshlane_model *model);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Adds a geometry, as it is now, as a part at the origin. `name` may be NULL.
 */
meshlane_status meshlane_model_add(struct meshlane_context *context,
                                   struct meshlane_model *model,
                                   const char *name,
                                   const struct meshlane_geometry *geometry);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Reports how many parts, placements and warnings there are.
 */
meshlane_status meshlane_model_get_info(struct meshlane_context *context,
                                        const struct meshlane_model *model,
                                        struct meshlane_model_info *info);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Counts and measures the scene, which takes a pass over every vertex. Skinned parts are posed.
 */
meshlane_status meshlane_model_get_summary(struct meshlane_context *context,
                                           const struct meshlane_model *model,
                                           struct meshlane_model_summary *summary);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Copies a warning of the last read, write or merge, with a NUL: something that was missing, dropped or repaired.
 *
 * `length` may be NULL. It gets the text's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY.
 */
meshlane_status meshlane_model_get_warning(struct meshlane_context *context,
                                           const struct meshlane_model *model,
                                           size_t number,
                                           char *text,
                                           size_t capacity,
                                           size_t *length);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Moves the scene so that its box is centred on the origin. With a node tree, the top nodes move and not the vertices.
 */
meshlane_status meshlane_model_center(struct meshlane_context *context, struct meshlane_model *model);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Makes one geometry of the whole scene in world space, with a group for each part or group. Triangles are kept before
 * lines, and lines before points. The model's warnings then name what was left out.
 */
meshlane_status meshlane_model_to_geometry(struct meshlane_context *context,
                                           struct meshlane_model *model,
                                           struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Makes a geometry of a part, in its own space. The two share their arrays until either is changed.
 */
meshlane_status meshlane_model_get_part(struct meshlane_context *context,
                                        const struct meshlane_model *model,
                                        size_t part,
                                        struct meshlane_geometry **geometry);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Replaces a part with a geometry as it is now. Its groups take the names and materials of the old one's.
 */
meshlane_status meshlane_model_set_part(struct meshlane_context *context,
                                        struct meshlane_model *model,
                                        size_t part,
                                        const struct meshlane_geometry *geometry);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Copies what the file calls a part, with a NUL. It may be empty.
 *
 * `length` may be NULL. It gets the name's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY.
 */
meshlane_status meshlane_model_get_part_name(struct meshlane_context *context,
                                             const struct meshlane_model *model,
                                             size_t part,
                                             char *name,
                                             size_t capacity,
                                             size_t *length);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * As `meshlane_model_get_part_name`, for one of the part's groups: its OBJ group or material, or its STL solid.
 */
meshlane_status meshlane_model_get_group_name(struct meshlane_context *context,
                                              const struct meshlane_model *model,
                                              size_t part,
                                              size_t group,
                                              char *name,
                                              size_t capacity,
                                              size_t *length);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Reports where the scene puts a part. A part can have any number of placements.
 */
meshlane_status meshlane_model_get_placement(struct meshlane_context *context,
                                             const struct meshlane_model *model,
                                             size_t number,
                                             struct meshlane_placement *placement);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Reports what a part wears in the groups with this material index, or with 0 where it has no groups. Where the file
 * does not say, it is plain white.
 */
meshlane_status meshlane_model_get_material(struct meshlane_context *context,
                                            const struct meshlane_model *model,
                                            size_t part,
                                            uint32_t material_index,
                                            struct meshlane_model_material *material);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * As `meshlane_model_get_part_name`, for the material that `meshlane_model_get_material` reports.
 */
meshlane_status meshlane_model_get_material_name(struct meshlane_context *context,
                                                 const struct meshlane_model *model,
                                                 size_t part,
                                                 uint32_t material_index,
                                                 char *name,
                                                 size_t capacity,
                                                 size_t *length);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * As `meshlane_renderer_create`, on an engine's device, which must outlive the renderer. The options' `device_name`
 * and `on_validation` are not used. The size is that of picks, and of `meshlane_renderer_render`.
 */
meshlane_status meshlane_renderer_create_on_device(struct meshlane_context *context,
                                                   const struct meshlane_vulkan_device *device,
                                                   uint32_t width,
                                                   uint32_t height,
                                                   const struct meshlane_renderer_options *options,
                                                   struct meshlane_renderer **renderer);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Records a scene's draws into a `VkCommandBuffer` that is inside the pass that `target` describes. The renderer must
 * come from `meshlane_renderer_create_on_device`.
 *
 * Uploads are submitted to the queue now, so submit the command buffer to the same queue. It must have finished, or
 * been reset, before the call that is `frames_in_flight` calls later. It must also have been submitted or reset before
 * the renderer is destroyed. Nothing is cleared. Afterwards the bound pipeline, descriptor sets, index buffer, push
 * constants and dynamic state are undefined. After an error, nothing has been recorded.
 */
meshlane_status meshlane_renderer_record(struct meshlane_context *context,
                                         struct meshlane_renderer *renderer,
                                         struct meshlane_scene *scene,
                                         const struct meshlane_camera *camera,
                                         void *command_buffer,
                                         const struct meshlane_vulkan_target *target);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Puts a copy of a light on a node, in place of any that it has. NULL takes that away.
 */
meshlane_status meshlane_scene_set_light(struct meshlane_context *context,
                                         struct meshlane_scene *scene,
                                         meshlane_node node,
                                         const struct meshlane_light *light);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Makes a material. By default it is white, opaque, Phong-shaded and seen from the front. It keeps no pointer.
 */
meshlane_status meshlane_material_create(struct meshlane_context *context,
                                         const struct meshlane_material_options *options,
                                         struct meshlane_material **material);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Frees a handle. NULL is ignored. Meshes that wear the material keep it.
 */
void meshlane_material_destroy(struct meshlane_material *material);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Draws a geometry at a node, in place of any that it has. NULL takes that away.
 *
 * The scene shares the geometry: each frame shows it as it then is, and the caller may destroy its own handle. The
 * per-instance attributes "instanceMatrix", "offset" and "color" draw it many times in one call.
 */
meshlane_status meshlane_scene_set_mesh(struct meshlane_context *context,
                                        struct meshlane_scene *scene,
                                        meshlane_node node,
                                        const struct meshlane_geometry *geometry,
                                        const struct meshlane_scene_mesh_options *options);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Sets how much of each of its geometry's morph targets a node's mesh wears. Targets past `count` get 0.
 */
meshlane_status meshlane_scene_set_morph_weights(struct meshlane_context *context,
                                                 struct meshlane_scene *scene,
                                                 meshlane_node node,
                                                 const float *weights,
                                                 size_t count);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Loads Vulkan and makes a renderer on the best device, with a screen of this many pixels.
 *
 * With no driver or no suitable device it returns MESHLANE_ERROR_DEVICE, and the message says what to install.
 */
meshlane_status meshlane_renderer_create(struct meshlane_context *context,
                                         uint32_t width,
                                         uint32_t height,
                                         const struct meshlane_renderer_options *options,
                                         struct meshlane_renderer **renderer);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Waits for the renderer's queue, and frees all that it holds. NULL is ignored.
 */
void meshlane_renderer_destroy(struct meshlane_renderer *renderer);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Sets the screen's size, from the next frame or pick on.
 */
meshlane_status meshlane_renderer_set_size(struct meshlane_context *context,
                                           struct meshlane_renderer *renderer,
                                           uint32_t width,
                                           uint32_t height);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Draws a scene to the screen, and returns once the frame is submitted. Only data that changed is uploaded.
 */
meshlane_status meshlane_renderer_render(struct meshlane_context *context,
                                         struct meshlane_renderer *renderer,
                                         struct meshlane_scene *scene,
                                         const struct meshlane_camera *camera);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Waits for the last frame, and copies it: RGBA in sRGB, top row first, alpha not premultiplied.
 *
 * `pixels` has room for `capacity` bytes. Fewer than 4 for each pixel give MESHLANE_ERROR_CAPACITY.
 */
meshlane_status meshlane_renderer_read_screen(struct meshlane_context *context,
                                              struct meshlane_renderer *renderer,
                                              uint8_t *pixels,
                                              size_t capacity);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Finds the pickable mesh at a pixel of the screen, where (0, 0) is the top left. It draws that one pixel, leaves the
 * screen as it is, and waits for the GPU.
 */
meshlane_status meshlane_renderer_pick(struct meshlane_context *context,
                                       struct meshlane_renderer *renderer,
                                       struct meshlane_scene *scene,
                                       const struct meshlane_camera *camera,
                                       uint32_t x,
                                       uint32_t y,
                                       struct meshlane_pick *pick);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Waits until the GPU has finished every frame that the renderer submitted.
 */
meshlane_status meshlane_renderer_wait(struct meshlane_context *context, struct meshlane_renderer *renderer);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Counts one more idle cycle for every cached buffer and texture. Drawing one sets its count back to zero.
 */
meshlane_status meshlane_renderer_age_resources(struct meshlane_context *context, struct meshlane_renderer *renderer);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Drops the cached buffers and textures that have been idle for at least `cycles`: 2 gives a cycle of grace, and 0
 * drops all. Frames in flight keep what they use. What is drawn again is uploaded again.
 */
meshlane_status meshlane_renderer_collect_resources(struct meshlane_context *context,
                                                    struct meshlane_renderer *renderer,
                                                    uint32_t cycles);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Reads the renderer's counters.
 */
meshlane_status meshlane_renderer_get_stats(struct meshlane_context *context,
                                            struct meshlane_renderer *renderer,
                                            struct meshlane_renderer_stats *stats);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Makes an empty scene, whose background is transparent.
 */
meshlane_status meshlane_scene_create(struct meshlane_context *context, struct meshlane_scene **scene);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Frees a scene, even while frames that show it are in flight. NULL is ignored.
 */
void meshlane_scene_destroy(struct meshlane_scene *scene);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Sets what shows where nothing is drawn: three linear floats, or NULL for transparent black.
 */
meshlane_status meshlane_scene_set_background(struct meshlane_context *context,
                                              struct meshlane_scene *scene,
                                              const float *color);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Adds an empty node below `parent`, or at the top for 0. `matrix` is 16 floats, from the node's space to its
 * parent's, or NULL for the identity.
 *
 * Every call that takes a node returns MESHLANE_ERROR_INDEX_RANGE for one that has been removed.
 */
meshlane_status meshlane_scene_add_node(struct meshlane_context *context,
                                        struct meshlane_scene *scene,
                                        meshlane_node parent,
                                        const float *matrix,
                                        meshlane_node *node);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Removes a node and all below it.
 */
meshlane_status meshlane_scene_remove_node(struct meshlane_context *context,
                                           struct meshlane_scene *scene,
                                           meshlane_node node);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Moves a node below `parent`, or to the top for 0. Its own matrix stays. A node cannot go below itself.
 */
meshlane_status meshlane_scene_set_parent(struct meshlane_context *context,
                                          struct meshlane_scene *scene,
                                          meshlane_node node,
                                          meshlane_node parent);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Sets a node's matrix, as `meshlane_scene_add_node` takes it.
 */
meshlane_status meshlane_scene_set_matrix(struct meshlane_context *context,
                                          struct meshlane_scene *scene,
                                          meshlane_node node,
                                          const float *matrix);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * With 0, hides a node and all below it, lights too.
 */
meshlane_status meshlane_scene_set_visible(struct meshlane_context *context,
                                           struct meshlane_scene *scene,
                                           meshlane_node node,
                                           uint32_t visible);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Makes a texture from a copy of `width * height * 4` bytes: RGBA, top row first, alpha not premultiplied.
 * A material reads them as sRGB, except as a normal map.
 */
meshlane_status meshlane_texture_create(struct meshlane_context *context,
                                        const uint8_t *pixels,
                                        uint32_t width,
                                        uint32_t height,
                                        const struct meshlane_texture_options *options,
                                        struct meshlane_texture **texture);
#endif

#if (defined(MESHLANE_HAS_RENDER) && defined(MESHLANE_HAS_IO))
/**
 * Makes a texture from the `size` bytes of a PNG or JPEG file.
 */
meshlane_status meshlane_texture_read_memory(struct meshlane_context *context,
                                             const void *bytes,
                                             size_t size,
                                             const struct meshlane_texture_options *options,
                                             struct meshlane_texture **texture);
#endif

#if defined(MESHLANE_HAS_RENDER)
/**
 * Frees a handle. NULL is ignored. Materials that wear the texture keep it.
 */
void meshlane_texture_destroy(struct meshlane_texture *texture);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Makes a set with no entries. Free it with `meshlane_entries_destroy`.
 */
meshlane_status meshlane_entries_create(struct meshlane_context *context, struct meshlane_entries **entries);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Frees a set of entries. NULL is ignored.
 */
void meshlane_entries_destroy(struct meshlane_entries *entries);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Adds or replaces an entry with a copy of `item_count` items. XML3D's float3 is three f32 components; "index" and
 * "vertexCount" take any integer format, and a bool is 0 or 1. There can be 256 entries.
 */
meshlane_status meshlane_entries_set_numbers(struct meshlane_context *context,
                                             struct meshlane_entries *entries,
                                             const char *name,
                                             const struct meshlane_stream *stream,
                                             size_t item_count);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Adds or replaces an entry with a copy of a UTF-8 string.
 */
meshlane_status meshlane_entries_set_string(struct meshlane_context *context,
                                            struct meshlane_entries *entries,
                                            const char *name,
                                            const char *value);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Writes three floats each to `min` and `max`: the box of "boundingBox", or else of the positions that "index"
 * names, or of all positions. With none, `min` is infinity and `max` minus infinity.
 */
meshlane_status meshlane_entries_bounding_box(struct meshlane_context *context,
                                              const struct meshlane_entries *entries,
                                              float *min,
                                              float *max);
#endif

#if defined(MESHLANE_HAS_IO)
/**
 * Makes the geometry of an XML3D mesh. `mesh_type` is "triangles", "tristrips", "lines", "linestrips", "points", or
 * "derived" for the one in the string entry "type"; NULL is "triangles".
 *
 * Strips become one indexed list, "texcoord" becomes uv, and "boundingBox" the bounds that culling uses. An index or
 * a strip past the last vertex gives MESHLANE_ERROR_INDEX_RANGE.
 */
meshlane_status meshlane_geometry_create_from_entries(struct meshlane_context *context,
                                                      const struct meshlane_entries *entries,
                                                      const char *mesh_type,
                                                      struct meshlane_geometry **geometry);
#endif

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MESHLANE_H */
