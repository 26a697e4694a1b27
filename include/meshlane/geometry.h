/** Geometries, which own their attributes, index, groups and morph targets, with builders and operations for them.
 *
 * The kernels work on your arrays. Use a geometry when meshlane should hold the mesh: to build a shape, to take a part of
 * a model file, or to draw it. An attribute is lent out as a stream, which any kernel takes.
 *
 *     meshlane_geometry *ring;
 *     meshlane_attribute_info position = {.struct_size = sizeof position};
 *     float min[3], max[3];
 *     meshlane_status status = meshlane_geometry_create_torus(context, 2, 0.5f, NULL, &ring);
 *     if (!status) status = meshlane_geometry_get_attribute(context, ring, "position", &position);
 *     if (!status) status = meshlane_bounding_box(context, &position.stream, position.item_count, min, max);
 *     meshlane_geometry_destroy(ring); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_GEOMETRY_H
#define MESHLANE_GEOMETRY_H

#include "base.h"
#include "kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- A geometry's attributes: copied in, and lent out as streams ---- */

/** How an attribute advances, and how often it changes. */
typedef struct meshlane_attribute_options {
  uint32_t struct_size;
  /** How many instances in a row read one item; 0 advances per vertex. */
  uint32_t divisor;
  /** 1 if it changes most frames, so that a renderer keeps it where writes are cheap. */
  uint32_t dynamic;
} meshlane_attribute_options;

/** An attribute, lent without a copy. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_attribute_info {
  uint32_t struct_size;
  /** How many instances in a row read one item; 0 when it advances per vertex. */
  uint32_t divisor;
  /** The geometry's own memory, valid until a call changes or frees the geometry. */
  struct meshlane_stream stream;
  /** Its number of items. */
  size_t item_count;
  /** Names the storage, for caches. Attributes have the same id only when they share an interleaved buffer. */
  uint64_t id;
  /** A number that every write to the storage raises. */
  uint64_t version;
} meshlane_attribute_info;

/** Named attributes with an optional index, groups and morph targets. It belongs to no context, and uses the system
 * allocator. Any number of threads may read one geometry while none changes it. */
typedef struct meshlane_geometry meshlane_geometry;

/** Adds or replaces an attribute with a planar copy of `item_count` items, in the stream's format.
 *
 * The names that meshlane reads are position, normal, uv, uv1, color, tangent, skinIndex and skinWeight, and per
 * instance instanceMatrix, offset and color. */
MESHLANE_API
meshlane_status meshlane_geometry_set_attribute(struct meshlane_context *context,
                                                struct meshlane_geometry *geometry,
                                                const char *name,
                                                const struct meshlane_stream *stream,
                                                size_t item_count,
                                                const struct meshlane_attribute_options *options);

/** Removes an attribute, if it is there. */
MESHLANE_API
meshlane_status meshlane_geometry_remove_attribute(struct meshlane_context *context,
                                                   struct meshlane_geometry *geometry,
                                                   const char *name);

/** 1 if the geometry has an attribute of this name. 0 if not, or if an argument is NULL. */
MESHLANE_API uint32_t meshlane_geometry_has_attribute(const struct meshlane_geometry *geometry, const char *name);

/** Lends an attribute for reading, without a copy. Returns MESHLANE_ERROR_ARGUMENT if there is none of this name.
 *
 * In uv, v runs up the image, also in a geometry that was read from glTF: see `meshlane_model_read`. */
MESHLANE_API
meshlane_status meshlane_geometry_get_attribute(struct meshlane_context *context,
                                                const struct meshlane_geometry *geometry,
                                                const char *name,
                                                struct meshlane_attribute_info *info);

/** Lends an attribute for writing, without a copy, and raises its version. `item_count` may be NULL.
 *
 * The stream is valid until a call changes or frees the geometry; lending another attribute is no change. A renderer
 * uploads when it sees a new version, so ask again for each frame's writes.
 *
 * A geometry that shares its arrays with a model gets its own here. Streams that it lent for reading before that stay
 * valid, with the old values. */
MESHLANE_API
meshlane_status meshlane_geometry_edit_attribute(struct meshlane_context *context,
                                                 struct meshlane_geometry *geometry,
                                                 const char *name,
                                                 struct meshlane_stream_mut *stream,
                                                 size_t *item_count);

/** As `meshlane_geometry_edit_attribute`, for `count` items from `first`, which the stream numbers from 0. Write no
 * others: a renderer uploads only these. */
MESHLANE_API
meshlane_status meshlane_geometry_edit_attribute_range(struct meshlane_context *context,
                                                       struct meshlane_geometry *geometry,
                                                       const char *name,
                                                       size_t first,
                                                       size_t count,
                                                       struct meshlane_stream_mut *stream);

/** Copies the name of an attribute, counted in the order set, with a NUL.
 *
 * `length` may be NULL. It gets the name's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_geometry_get_attribute_name(struct meshlane_context *context,
                                                     const struct meshlane_geometry *geometry,
                                                     size_t number,
                                                     char *name,
                                                     size_t capacity,
                                                     size_t *length);

/* ---- The kernels, run on a whole geometry ---- */

/** Sets smooth normals. Faces join wherever their positions are equal, so a texture seam does not show. Each side of a
 * two-sided sheet has its own normal: where the sides share vertices, copies are added at the end. For normals that join
 * by index, give the geometry's streams to `meshlane_vertex_normals`.
 *
 * Here and in the calls below, tangents are made again, and every morph target gets what the geometry gets. */
MESHLANE_API
meshlane_status meshlane_geometry_compute_vertex_normals(struct meshlane_context *context,
                                                         struct meshlane_geometry *geometry);

/** Makes a copy without an index, in which each corner has its triangle's normal. */
MESHLANE_API
meshlane_status meshlane_geometry_to_flat_normals(struct meshlane_context *context,
                                                  const struct meshlane_geometry *geometry,
                                                  struct meshlane_geometry **result);

/** Makes a copy without an index, with the normals of `meshlane_creased_normals`. */
MESHLANE_API
meshlane_status meshlane_geometry_to_creased_normals(struct meshlane_context *context,
                                                     const struct meshlane_geometry *geometry,
                                                     float crease_radians,
                                                     const struct meshlane_crease_options *options,
                                                     struct meshlane_geometry **result);

/** Sets the tangent attribute from position, normal and uv, as three.js does. With groups, only their triangles count. */
MESHLANE_API
meshlane_status meshlane_geometry_compute_tangents(struct meshlane_context *context,
                                                   struct meshlane_geometry *geometry,
                                                   const struct meshlane_tangent_options *options);

/** Sets the tangent attribute by MikkTSpace. The index is kept; where a vertex's corners differ, as at a mirror seam,
 * copies of it are added at the end. */
MESHLANE_API
meshlane_status meshlane_geometry_compute_mikktspace_tangents(struct meshlane_context *context,
                                                              struct meshlane_geometry *geometry,
                                                              const struct meshlane_tangent_options *options);

/** Makes an indexed copy with the fewest vertices that hold the normals and tangents of `meshlane_cook`, and every other
 * attribute and morph target exactly as it was. Triangles keep their order and their groups. Where its normals
 * stay, so do its own tangents: only broken ones are made again. Lines and points are refused. */
MESHLANE_API
meshlane_status meshlane_geometry_cook(struct meshlane_context *context,
                                       const struct meshlane_geometry *geometry,
                                       const struct meshlane_cook_options *options,
                                       struct meshlane_geometry **result);

/** By default vertices join when they differ only by an exporter's rounding: no triangle collapses, and the mesh's scale
 * does not matter. Joints, weights and morph offsets must always be equal. */
typedef struct meshlane_geometry_weld_options {
  /** `sizeof` this struct, in bytes. */
  uint32_t struct_size;
  /** A `MESHLANE_WELD_` value: how `tolerance` is applied. The grid by default. */
  uint32_t rule;
  /** Above 0: for every attribute, in its own unit. A grid of 1e-4 is three.js's mergeVertices. */
  double tolerance;
  /** With MESHLANE_WELD_DISTANCE, how far apart positions can be, in metres. By default the tolerance. */
  float distance;
  /** Not 0: a tolerance of 0 joins only equal values. */
  uint32_t exact;
} meshlane_geometry_weld_options;

/** Makes an indexed copy in which vertices that agree on every attribute are one. Vertices are numbered by first use,
 * unused ones go, and groups stay. An instanced geometry is refused. */
MESHLANE_API
meshlane_status meshlane_geometry_weld(struct meshlane_context *context,
                                       const struct meshlane_geometry *geometry,
                                       const struct meshlane_geometry_weld_options *options,
                                       struct meshlane_geometry **result);

/* ---- Decals on a geometry ---- */

/** Makes the part of a geometry that lies inside a projector's box and faces it, without an index, with uv from the box.
 * It has normals when the geometry has and something is inside. */
MESHLANE_API
meshlane_status meshlane_geometry_decal(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        const struct meshlane_projector *projector,
                                        const struct meshlane_decal_options *options,
                                        struct meshlane_geometry **result);

/** `meshlane_geometry_decal`, with the attributes sourceTriangle and barycentric so that skin weights can follow, and
 * with tangents where it has normals. */
MESHLANE_API
meshlane_status meshlane_geometry_detailed_decal(struct meshlane_context *context,
                                                 const struct meshlane_geometry *geometry,
                                                 const struct meshlane_projector *projector,
                                                 const struct meshlane_decal_options *options,
                                                 struct meshlane_geometry **result);

/* ---- What is wrong with a geometry ---- */

/** The defects of a geometry. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_diagnostics {
  uint32_t struct_size;
  /** Triangles with no area. */
  size_t degenerate_triangles;
  /** Edges with one triangle. */
  size_t open_edges;
  /** Edges with three or more triangles. */
  size_t non_manifold_edges;
  /** Edges whose two triangles are wound against each other. */
  size_t miswound_edges;
  /** Vertices that equal an earlier one in every attribute and morph target. */
  size_t duplicate_vertices;
  /** Vertices that the index does not name. */
  size_t unused_vertices;
  /** Vertices with a NaN or an infinity in any attribute or morph target. */
  size_t non_finite_vertices;
  /** Closed shells whose faces look inward, and that are no cavity of another. */
  size_t inside_out_shells;
} meshlane_diagnostics;

/** Counts a geometry's defects. Edges are paired by position, so a texture seam or a missing index does not open them. */
MESHLANE_API
meshlane_status meshlane_geometry_diagnose(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry,
                                           struct meshlane_diagnostics *diagnostics);

/* ---- A surface's edges as lines ---- */

/** How edges find the vertices that they share. */
typedef struct meshlane_edge_options {
  uint32_t struct_size;
  /** Positions within this distance on each axis are one point. FLT_MIN joins only equal ones. By default they join
   * as in `meshlane_geometry_weld`, which suits any scale. */
  float weld_distance;
} meshlane_edge_options;

/** Makes the edges that show the shape, as lines without an index. Positions are welded first.
 *
 * An edge is left out only if it has exactly two faces, which wind the same way round and turn by less than
 * `threshold_radians`. That is from 0 to pi; three.js's default is one degree. */
MESHLANE_API
meshlane_status meshlane_geometry_edges(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        float threshold_radians,
                                        const struct meshlane_edge_options *options,
                                        struct meshlane_geometry **result);

/** Makes every edge once, as lines without an index. Positions are welded first. */
MESHLANE_API
meshlane_status meshlane_geometry_wireframe(struct meshlane_context *context,
                                            const struct meshlane_geometry *geometry,
                                            const struct meshlane_edge_options *options,
                                            struct meshlane_geometry **result);

/** Makes the same vertices as indexed lines, with each edge once as paired by vertex number. Groups are not kept. */
MESHLANE_API
meshlane_status meshlane_geometry_triangle_edges(struct meshlane_context *context,
                                                 const struct meshlane_geometry *geometry,
                                                 struct meshlane_geometry **result);

/** Writes for each vertex the number of the point that it stands on, counted in order of first appearance.
 *
 * Returns MESHLANE_ERROR_CAPACITY if `capacity` is below the vertex count. */
MESHLANE_API
meshlane_status meshlane_geometry_welded_points(struct meshlane_context *context,
                                                const struct meshlane_geometry *geometry,
                                                const struct meshlane_edge_options *options,
                                                uint32_t *points,
                                                size_t capacity);

/* ---- Polyhedra and the rounded box, which have no index ---- */
/** 4 faces. */
#define MESHLANE_SOLID_TETRAHEDRON 0
/** 8 faces. */
#define MESHLANE_SOLID_OCTAHEDRON 1
/** 20 faces. */
#define MESHLANE_SOLID_ICOSAHEDRON 2
/** 12 faces. */
#define MESHLANE_SOLID_DODECAHEDRON 3

/** How finely a polyhedron is divided. */
typedef struct meshlane_polyhedron_options {
  uint32_t struct_size;
  /** How many times each edge is cut. Normals are flat at 0 and radial above it. */
  uint32_t detail;
} meshlane_polyhedron_options;

/** Makes the regular solid that a `MESHLANE_SOLID_` value names, with its vertices at `radius`. It has no index. */
MESHLANE_API
meshlane_status meshlane_geometry_create_regular_solid(struct meshlane_context *context,
                                                       uint32_t solid,
                                                       float radius,
                                                       const struct meshlane_polyhedron_options *options,
                                                       struct meshlane_geometry **geometry);

/** Pushes triangles out to a sphere of `radius`. `vertices` holds three floats a vertex. The result has no index. */
MESHLANE_API
meshlane_status meshlane_geometry_create_polyhedron(struct meshlane_context *context,
                                                    const float *vertices,
                                                    size_t vertex_count,
                                                    const uint32_t *indices,
                                                    size_t index_count,
                                                    float radius,
                                                    const struct meshlane_polyhedron_options *options,
                                                    struct meshlane_geometry **geometry);

/** How finely a rounded box is divided. */
typedef struct meshlane_rounded_box_options {
  uint32_t struct_size;
  /** Cells on each face's half of an edge. 2 by default. */
  uint32_t segments;
} meshlane_rounded_box_options;

/** Makes a box with edges of `radius`, which is cut down to half the shortest side. It has a box's groups, and no
 * index. */
MESHLANE_API
meshlane_status meshlane_geometry_create_rounded_box(struct meshlane_context *context,
                                                     float width,
                                                     float height,
                                                     float depth,
                                                     float radius,
                                                     const struct meshlane_rounded_box_options *options,
                                                     struct meshlane_geometry **geometry);

/* ---- Making a geometry, and its index, groups and counts ---- */
/** Every three vertices are a triangle. */
#define MESHLANE_PRIMITIVE_TRIANGLES 0
/** Every other triangle is reversed, so that all face one way. */
#define MESHLANE_PRIMITIVE_TRIANGLE_STRIP 1
/** Every two vertices are a segment. */
#define MESHLANE_PRIMITIVE_LINES 2
/** Each vertex is joined to the next. */
#define MESHLANE_PRIMITIVE_LINE_STRIP 3
/** Each vertex is a point. */
#define MESHLANE_PRIMITIVE_POINTS 4

/** What a geometry holds. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_geometry_info {
  uint32_t struct_size;
  /** A `MESHLANE_PRIMITIVE_` value. */
  uint32_t primitive;
  /** The number of items in `position`. */
  size_t vertex_count;
  /** Zero for lines and points. */
  size_t triangle_count;
  /** Zero for triangles and points. */
  size_t segment_count;
  /** The geometry's own array, valid until its index is replaced. NULL without an index. */
  const void *indices;
  /** The number of indices; 0 without an index. */
  size_t index_count;
  /** 2 or 4 bytes; 0 without an index. */
  uint32_t index_size;
  /** 1 if morph targets hold offsets, 0 if they hold finished values. */
  uint32_t morph_relative;
  /** The number of attributes. */
  size_t attribute_count;
  /** The number of groups. */
  size_t group_count;
  /** The number of morph targets. */
  size_t morph_target_count;
  /** 1 if it is drawn once for each instance. */
  uint32_t instanced;
  /** 1 if its morph targets carry normals. */
  uint32_t morph_normals;
} meshlane_geometry_info;

/** A run of indices, or of vertices where there is no index, that uses one material. */
typedef struct meshlane_group {
  uint32_t struct_size;
  /** The number of the material that it uses. */
  uint32_t material;
  /** Its first index, or its first vertex where there is no index. */
  size_t start;
  /** A run stops at the end of the stream, so SIZE_MAX means the rest. */
  size_t count;
} meshlane_group;

/** Makes a triangle list with no attributes. Free it with `meshlane_geometry_destroy`. */
MESHLANE_API
meshlane_status meshlane_geometry_create(struct meshlane_context *context,
                                         struct meshlane_geometry **geometry);

/** Frees a handle. A scene that uses the geometry keeps it. NULL is ignored. */
MESHLANE_API void meshlane_geometry_destroy(struct meshlane_geometry *geometry);

/** Makes a copy that shares nothing writable. Attributes that shared an interleaved buffer share its copy. */
MESHLANE_API
meshlane_status meshlane_geometry_clone(struct meshlane_context *context,
                                        const struct meshlane_geometry *geometry,
                                        struct meshlane_geometry **result);

/** Reports the counts, and lends the index without a copy. */
MESHLANE_API
meshlane_status meshlane_geometry_get_info(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry,
                                           struct meshlane_geometry_info *info);

/** Copies `index_count` indices of `index_size` bytes, 2 or 4. A count of 0 removes the index.
 *
 * Parts can be set in any order, so the range of the indices is checked by the calls that read them. */
MESHLANE_API
meshlane_status meshlane_geometry_set_index(struct meshlane_context *context,
                                            struct meshlane_geometry *geometry,
                                            const void *indices,
                                            uint32_t index_size,
                                            size_t index_count);

/** Sets what the stream of indices or vertices draws: a `MESHLANE_PRIMITIVE_` value. */
MESHLANE_API
meshlane_status meshlane_geometry_set_primitive(struct meshlane_context *context,
                                                struct meshlane_geometry *geometry,
                                                uint32_t primitive);

/** Adds a run of `count` indices, or vertices where there is no index, that uses one material of a list. */
MESHLANE_API
meshlane_status meshlane_geometry_add_group(struct meshlane_context *context,
                                            struct meshlane_geometry *geometry,
                                            size_t start,
                                            size_t count,
                                            uint32_t material);

/** Removes every group. */
MESHLANE_API
meshlane_status meshlane_geometry_clear_groups(struct meshlane_context *context,
                                               struct meshlane_geometry *geometry);

/** Reports a group, counted in the order added. Returns MESHLANE_ERROR_INDEX_RANGE past the last. */
MESHLANE_API
meshlane_status meshlane_geometry_get_group(struct meshlane_context *context,
                                            const struct meshlane_geometry *geometry,
                                            size_t number,
                                            struct meshlane_group *group);

/** Checks that there are positions, that every per-vertex attribute and morph target covers them, and that the index
 * names only them. Every operation does this first. */
MESHLANE_API
meshlane_status meshlane_geometry_validate(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry);

/* ---- The convex hull and its queries ---- */

/** The smallest convex solid that holds some points, as triangles. It never changes, so threads may share it. */
typedef struct meshlane_hull meshlane_hull;

/** Set `struct_size`; the call fills the rest. */
typedef struct meshlane_hull_info {
  uint32_t struct_size;
  /** How far outside a face a point can be and still count as contained. */
  float tolerance;
  /** The number of triangles. */
  size_t face_count;
} meshlane_hull_info;

/** Set `struct_size`; the call fills the rest. */
typedef struct meshlane_hull_face {
  uint32_t struct_size;
  /** The input points at its corners, counter-clockwise from outside. */
  uint32_t points[3];
  /** Outward, of unit length. */
  float normal[3];
} meshlane_hull_face;

/** Makes the hull of a stream of three components, and keeps no pointer. Coplanar faces are not merged.
 *
 * Returns MESHLANE_ERROR_ARGUMENT for fewer than four points, points on one plane, or one that is not finite. */
MESHLANE_API
meshlane_status meshlane_hull_create(struct meshlane_context *context,
                                     const struct meshlane_stream *points,
                                     size_t point_count,
                                     struct meshlane_hull **hull);

/** Makes a hull of at most `max_vertices` of another's, as physics engines need: at least 4. It lies inside the other. */
MESHLANE_API
meshlane_status meshlane_hull_reduce(struct meshlane_context *context,
                                     const struct meshlane_hull *hull,
                                     size_t max_vertices,
                                     struct meshlane_hull **result);

/** Frees a hull. NULL is ignored. */
MESHLANE_API void meshlane_hull_destroy(struct meshlane_hull *hull);

/** Reports the number of faces and the tolerance. */
MESHLANE_API
meshlane_status meshlane_hull_get_info(struct meshlane_context *context,
                                       const struct meshlane_hull *hull,
                                       struct meshlane_hull_info *info);

/** Reports one face. Returns MESHLANE_ERROR_INDEX_RANGE past the last. */
MESHLANE_API
meshlane_status meshlane_hull_get_face(struct meshlane_context *context,
                                       const struct meshlane_hull *hull,
                                       size_t number,
                                       struct meshlane_hull_face *face);

/** Sets `*contains` to 1 if `point`, three floats, is inside or on the surface, and otherwise to 0. */
MESHLANE_API
meshlane_status meshlane_hull_contains_point(struct meshlane_context *context,
                                             const struct meshlane_hull *hull,
                                             const float *point,
                                             uint32_t *contains);

/** Finds where a ray enters the hull, or leaves it if it starts inside. Each vector is three floats.
 *
 * Sets `*hit` to 1 and writes `point`, or sets `*hit` to 0 for a miss. */
MESHLANE_API
meshlane_status meshlane_hull_intersect_ray(struct meshlane_context *context,
                                            const struct meshlane_hull *hull,
                                            const float *origin,
                                            const float *direction,
                                            float *point,
                                            uint32_t *hit);

/** Makes a hull's faces as position and flat normal attributes, with no uv and no index. */
MESHLANE_API
meshlane_status meshlane_geometry_create_convex(struct meshlane_context *context,
                                                const struct meshlane_hull *hull,
                                                struct meshlane_geometry **geometry);

/* ---- Buffers that several attributes share ---- */

/** The attributes of each vertex side by side in one array, which attributes of any geometries can share. A write
 * through one of them shows through all. */
typedef struct meshlane_interleaved_buffer meshlane_interleaved_buffer;

/** Copies `value_count` values of a `MESHLANE_FORMAT_`, in runs of `values_per_item` for each vertex. */
MESHLANE_API
meshlane_status meshlane_interleaved_buffer_create(struct meshlane_context *context,
                                                   const void *values,
                                                   uint32_t format,
                                                   size_t value_count,
                                                   size_t values_per_item,
                                                   struct meshlane_interleaved_buffer **buffer);

/** Frees a handle. Attributes that read the buffer keep it. NULL is ignored. */
MESHLANE_API void meshlane_interleaved_buffer_destroy(struct meshlane_interleaved_buffer *buffer);

/** Adds or replaces an attribute that reads `components` values, `offset` values into each run of a buffer. */
MESHLANE_API
meshlane_status meshlane_geometry_set_interleaved_attribute(struct meshlane_context *context,
                                                            struct meshlane_geometry *geometry,
                                                            const char *name,
                                                            const struct meshlane_interleaved_buffer *buffer,
                                                            size_t components,
                                                            size_t offset,
                                                            const struct meshlane_attribute_options *options);

/* ---- Morph targets and instance counts ---- */

/** Adds a morph target: a copy of `vertex_count` positions, which must cover every vertex.
 *
 * `name` and `normals` may be NULL, but either every target carries normals or none does. */
MESHLANE_API
meshlane_status meshlane_geometry_add_morph_target(struct meshlane_context *context,
                                                   struct meshlane_geometry *geometry,
                                                   const char *name,
                                                   const struct meshlane_stream *positions,
                                                   const struct meshlane_stream *normals,
                                                   size_t vertex_count);

/** Removes every morph target. */
MESHLANE_API
meshlane_status meshlane_geometry_clear_morph_targets(struct meshlane_context *context,
                                                      struct meshlane_geometry *geometry);

/** Says whether targets hold offsets to add (1), or finished values (0, the default). */
MESHLANE_API
meshlane_status meshlane_geometry_set_morph_relative(struct meshlane_context *context,
                                                     struct meshlane_geometry *geometry,
                                                     uint32_t relative);

/** Lends a morph target's attribute of this name, such as position or normal, without a copy. */
MESHLANE_API
meshlane_status meshlane_geometry_get_morph_attribute(struct meshlane_context *context,
                                                      const struct meshlane_geometry *geometry,
                                                      size_t target,
                                                      const char *name,
                                                      struct meshlane_attribute_info *info);

/** Copies a morph target's name, which may be empty, as `meshlane_geometry_get_attribute_name` does. */
MESHLANE_API
meshlane_status meshlane_geometry_get_morph_target_name(struct meshlane_context *context,
                                                        const struct meshlane_geometry *geometry,
                                                        size_t target,
                                                        char *name,
                                                        size_t capacity,
                                                        size_t *length);

/** Makes the geometry instanced, and draws `count` instances. SIZE_MAX draws as many as its per-instance attributes
 * hold. */
MESHLANE_API
meshlane_status meshlane_geometry_set_instance_count(struct meshlane_context *context,
                                                     struct meshlane_geometry *geometry,
                                                     size_t count);

/** Reports the instance count, capped by what each per-instance attribute holds; 1 if the geometry is not instanced. */
MESHLANE_API
meshlane_status meshlane_geometry_get_drawn_instances(struct meshlane_context *context,
                                                      const struct meshlane_geometry *geometry,
                                                      size_t *count);

/* ---- Joining, picking from, moving and measuring geometries ---- */

/** Joins `part_count` geometries into one. With `use_groups` not 0, part i becomes a group that uses material i.
 *
 * All parts must be indexed or none, and carry the same attributes and morph targets. None may be instanced. */
MESHLANE_API
meshlane_status meshlane_geometry_merge(struct meshlane_context *context,
                                        const struct meshlane_geometry *const *parts,
                                        size_t part_count,
                                        uint32_t use_groups,
                                        struct meshlane_geometry **geometry);

/** Makes a copy in which every index has become a vertex of its own. Morph targets follow, and groups stay. */
MESHLANE_API
meshlane_status meshlane_geometry_to_non_indexed(struct meshlane_context *context,
                                                 const struct meshlane_geometry *geometry,
                                                 struct meshlane_geometry **result);

/** Makes a geometry without an index, with one copy of a vertex for each of `vertex_count` numbers. */
MESHLANE_API
meshlane_status meshlane_geometry_gather(struct meshlane_context *context,
                                         const struct meshlane_geometry *geometry,
                                         const uint32_t *vertices,
                                         size_t vertex_count,
                                         struct meshlane_geometry **result);

/** Moves the positions so that their box is centred on the origin. `offset` is NULL, or gets the three floats added. */
MESHLANE_API
meshlane_status meshlane_geometry_center(struct meshlane_context *context,
                                         struct meshlane_geometry *geometry,
                                         float *offset);

/** Moves positions, normals, tangents and morph targets by an affine matrix of 16 numbers. A mirror also reverses the
 * triangles, so the outside stays outside. */
MESHLANE_API
meshlane_status meshlane_geometry_transform(struct meshlane_context *context,
                                            struct meshlane_geometry *geometry,
                                            const float *matrix);

/** Writes the box around the positions, to three floats each. Morph targets and instances are not counted. */
MESHLANE_API
meshlane_status meshlane_geometry_bounding_box(struct meshlane_context *context,
                                               const struct meshlane_geometry *geometry,
                                               float *min,
                                               float *max);

/** Writes a sphere around the positions, centred on their box: three floats to `center`, and one to `radius`. */
MESHLANE_API
meshlane_status meshlane_geometry_bounding_sphere(struct meshlane_context *context,
                                                  const struct meshlane_geometry *geometry,
                                                  float *center,
                                                  float *radius);

/** Sets the box, three floats each, that culling uses in place of the vertices' own. Two NULLs remove it. */
MESHLANE_API
meshlane_status meshlane_geometry_set_annotated_bounds(struct meshlane_context *context,
                                                       struct meshlane_geometry *geometry,
                                                       const float *min,
                                                       const float *max);

/** Cuts a run of `count` slots from `start` off at the end of the stream, and reports its first slot and its whole
 * triangles. A `count` of SIZE_MAX means the rest. */
MESHLANE_API
meshlane_status meshlane_geometry_get_triangle_run(struct meshlane_context *context,
                                                   const struct meshlane_geometry *geometry,
                                                   size_t start,
                                                   size_t count,
                                                   size_t *first_slot,
                                                   size_t *triangle_count);

/** Lends a triangle list to the kernels, without a copy. Set `mesh->struct_size`; the call fills the rest, which is
 * valid until a call changes or frees the geometry. */
MESHLANE_API
meshlane_status meshlane_geometry_get_mesh(struct meshlane_context *context,
                                           const struct meshlane_geometry *geometry,
                                           struct meshlane_mesh *mesh);

/* ---- Surfaces sampled from a callback ---- */

/** Writes x, y and z of the point at u and v, each from 0 to 1. It must not throw or longjmp. Writing NaN or nothing
 * stops the build with an error. */
typedef void (*meshlane_surface)(void *user, double u, double v, double *point);

/** How finely a parametric surface is divided. */
typedef struct meshlane_parametric_options {
  uint32_t struct_size;
  /** Cells along u. 8 by default. */
  uint32_t slices;
  /** Cells along v. 8 by default. */
  uint32_t stacks;
} meshlane_parametric_options;

/** Samples a grid from `surface`, on the calling thread, three times a vertex. A vertex's uv is its (u, v). */
MESHLANE_API
meshlane_status meshlane_geometry_create_parametric(struct meshlane_context *context,
                                                    meshlane_surface surface,
                                                    void *user,
                                                    const struct meshlane_parametric_options *options,
                                                    struct meshlane_geometry **geometry);

/** A `meshlane_surface`: a Klein bottle. This and the three below ignore `user`. */
MESHLANE_API void meshlane_surface_klein(void *_user, double u, double v, double *point);

/** A `meshlane_surface`: the unit square in the xz plane. */
MESHLANE_API void meshlane_surface_plane(void *_user, double u, double v, double *point);

/** A `meshlane_surface`: a Moebius strip. */
MESHLANE_API void meshlane_surface_mobius(void *_user, double u, double v, double *point);

/** A `meshlane_surface`: a Moebius strip with thickness. */
MESHLANE_API void meshlane_surface_mobius3d(void *_user, double u, double v, double *point);

/* ---- The builders whose parameters are numbers ---- */

/** How finely a box is divided. */
typedef struct meshlane_box_options {
  uint32_t struct_size;
  /** Cells along x. 1 by default. */
  uint32_t width_segments;
  /** Cells along y. 1 by default. */
  uint32_t height_segments;
  /** Cells along z. 1 by default. */
  uint32_t depth_segments;
} meshlane_box_options;

/** Makes a box centred on the origin. The faces +x, -x, +y, -y, +z and -z are groups 0 to 5.
 *
 * Every `meshlane_geometry_create_` builder writes planar f32 position, normal and uv attributes unless it says
 * otherwise. A parameter out of range or not finite, or more than 2^26 vertices, gives MESHLANE_ERROR_ARGUMENT and a
 * NULL `*geometry`. A sweep must be at most one turn. Free the result with `meshlane_geometry_destroy`. */
MESHLANE_API
meshlane_status meshlane_geometry_create_box(struct meshlane_context *context,
                                             float width,
                                             float height,
                                             float depth,
                                             const struct meshlane_box_options *options,
                                             struct meshlane_geometry **geometry);

/** How finely a plane is divided. */
typedef struct meshlane_plane_options {
  uint32_t struct_size;
  /** Cells along x. 1 by default. */
  uint32_t width_segments;
  /** Cells along y. 1 by default. */
  uint32_t height_segments;
} meshlane_plane_options;

/** Makes a rectangle in the xy plane, centred on the origin and facing +z. */
MESHLANE_API
meshlane_status meshlane_geometry_create_plane(struct meshlane_context *context,
                                               float width,
                                               float height,
                                               const struct meshlane_plane_options *options,
                                               struct meshlane_geometry **geometry);

/** A circle's divisions and its sector. Angles are in radians, and a start is 0 by default. */
typedef struct meshlane_circle_options {
  uint32_t struct_size;
  /** Triangles around: at least 3, and 32 by default. */
  uint32_t segments;
  /** Where the rim starts, counter-clockwise from +x. */
  float theta_start;
  /** How far the rim sweeps. A whole turn by default. */
  float theta_length;
} meshlane_circle_options;

/** Makes a disk or a slice of one in the xy plane, facing +z. Vertex 0 is the centre. */
MESHLANE_API
meshlane_status meshlane_geometry_create_circle(struct meshlane_context *context,
                                                float radius,
                                                const struct meshlane_circle_options *options,
                                                struct meshlane_geometry **geometry);

/** A ring's divisions and its sector. Angles are in radians, and a start is 0 by default. */
typedef struct meshlane_ring_options {
  uint32_t struct_size;
  /** Cells around: at least 3, and 32 by default. */
  uint32_t theta_segments;
  /** Cells across. 1 by default. */
  uint32_t phi_segments;
  /** Where the arc starts, counter-clockwise from +x. */
  float theta_start;
  /** How far the arc sweeps. A whole turn by default. */
  float theta_length;
} meshlane_ring_options;

/** Makes a flat ring or an arc of one in the xy plane, facing +z. An `inner_radius` of 0 makes a disk. */
MESHLANE_API
meshlane_status meshlane_geometry_create_ring(struct meshlane_context *context,
                                              float inner_radius,
                                              float outer_radius,
                                              const struct meshlane_ring_options *options,
                                              struct meshlane_geometry **geometry);

/** A sphere's divisions and the part of it to build. Angles are in radians, and a start is 0 by default. */
typedef struct meshlane_sphere_options {
  uint32_t struct_size;
  /** Cells around: at least 3, and 32 by default. */
  uint32_t width_segments;
  /** Cells down: at least 2, and 16 by default. */
  uint32_t height_segments;
  /** The first longitude, from -x towards +z. */
  float phi_start;
  /** How far it sweeps around. A whole turn by default. */
  float phi_length;
  /** The first row's angle from +y. */
  float theta_start;
  /** How far it sweeps down. A half turn by default. */
  float theta_length;
} meshlane_sphere_options;

/** Makes a sphere of latitude and longitude, or a part of one, centred on the origin. */
MESHLANE_API
meshlane_status meshlane_geometry_create_sphere(struct meshlane_context *context,
                                                float radius,
                                                const struct meshlane_sphere_options *options,
                                                struct meshlane_geometry **geometry);

/** A torus's divisions, and its arc in radians. */
typedef struct meshlane_torus_options {
  uint32_t struct_size;
  /** Cells around the tube: at least 3, and 12 by default. */
  uint32_t radial_segments;
  /** Cells along the tube: at least 3, and 48 by default. */
  uint32_t tubular_segments;
  /** How far it sweeps from +x towards +y. A whole turn by default. */
  float arc;
} meshlane_torus_options;

/** Makes a tube of radius `tube`, bent around a circle of `radius` in the xy plane. */
MESHLANE_API
meshlane_status meshlane_geometry_create_torus(struct meshlane_context *context,
                                               float radius,
                                               float tube,
                                               const struct meshlane_torus_options *options,
                                               struct meshlane_geometry **geometry);

/** A torus knot's divisions and windings. */
typedef struct meshlane_torus_knot_options {
  uint32_t struct_size;
  /** Cells along the tube: at least 3, and 64 by default. */
  uint32_t tubular_segments;
  /** Cells around the tube: at least 3, and 8 by default. */
  uint32_t radial_segments;
  /** Turns around the axis. 2 by default. */
  uint32_t p;
  /** Turns through the hole. 3 by default. */
  uint32_t q;
} meshlane_torus_knot_options;

/** Makes a tube of radius `tube`, bent around a knot that lies between 0.5 and 1.5 of `radius` from the z axis. */
MESHLANE_API
meshlane_status meshlane_geometry_create_torus_knot(struct meshlane_context *context,
                                                    float radius,
                                                    float tube,
                                                    const struct meshlane_torus_knot_options *options,
                                                    struct meshlane_geometry **geometry);

/* ---- Picking what a geometry draws ---- */

/** How the geometry is drawn, and which hits count. */
typedef struct meshlane_raycast_options {
  uint32_t struct_size;
  /** A `MESHLANE_SIDE_` value: the faces that count, for a mesh with one material. Default: both sides. */
  uint32_t side;
  /** 16 numbers, from the geometry's space to the ray's; NULL is identity. */
  const float *matrix;
  /** The weight of each morph target. Targets past the count have no weight. */
  const float *morph_weights;
  /** The number of morph weights. 0 by default. */
  size_t morph_weight_count;
  /** For a mesh with a list of materials, the side of each. Only groups that name one of them are then tested. */
  const uint32_t *material_sides;
  /** The number of materials' sides. 0 by default. */
  size_t material_count;
  /** Nearer hits are ignored. */
  float min_distance;
  /** Farther hits are ignored. 0 is no limit. */
  float max_distance;
  /** How near the ray must pass to a segment or a point. 1 by default. */
  double threshold;
} meshlane_raycast_options;

/** Where a ray meets a triangle, or passes a segment or a point. */
typedef struct meshlane_raycast_hit {
  uint32_t struct_size;
  /** From the ray's origin. */
  float distance;
  /** The number of the triangle, segment or point. */
  size_t primitive;
  /** 0 if the geometry is not instanced. */
  size_t instance;
  /** In the ray's space. */
  float point[3];
  /** The unit normal of a triangle's front, in the ray's space; zero for a segment or a point. */
  float face_normal[3];
  /** The primitive's vertices. A segment or a point repeats its last one. */
  uint32_t vertices[3];
  /** The weights of those vertices at the point. */
  float barycentric[3];
  /** Zero if the geometry has none. */
  float uv[2];
  /** The group's material; 0 without `material_sides`. */
  uint32_t material;
  /** 1 if the geometry has texture coordinates. */
  uint32_t has_uv;
} meshlane_raycast_hit;

/** Casts a ray at what a geometry draws: morphed, by group, and each instance. Each vector is three floats.
 *
 * Writes the nearest `capacity` hits in order, and the number of all hits to `hit_count`; more hits than room is no
 * error. Set `hits[0].struct_size`, which is also the array's stride. */
MESHLANE_API
meshlane_status meshlane_geometry_raycast(struct meshlane_context *context,
                                          const struct meshlane_geometry *geometry,
                                          const float *origin,
                                          const float *direction,
                                          const struct meshlane_raycast_options *options,
                                          struct meshlane_raycast_hit *hits,
                                          size_t capacity,
                                          size_t *hit_count);

/* ---- The builders that turn about the y axis ---- */

/** For a cylinder or a cone. */
typedef struct meshlane_cylinder_options {
  uint32_t struct_size;
  /** Cells around: at least 3, and 32 by default. */
  uint32_t radial_segments;
  /** Cells down the side. 1 by default. */
  uint32_t height_segments;
  /** 1 leaves the caps out. */
  uint32_t open_ended;
  /** Where the sweep starts, from +z towards +x. */
  float theta_start;
  /** How far it sweeps. A whole turn by default. */
  float theta_length;
} meshlane_cylinder_options;

/** Makes a cylinder or a frustum on the y axis, centred on the origin. One radius may be 0, and that end has no cap.
 *
 * The side is a group that uses material 0, the top cap 1 and the bottom cap 2. */
MESHLANE_API
meshlane_status meshlane_geometry_create_cylinder(struct meshlane_context *context,
                                                  float radius_top,
                                                  float radius_bottom,
                                                  float height,
                                                  const struct meshlane_cylinder_options *options,
                                                  struct meshlane_geometry **geometry);

/** Makes a cone with its point at +y, centred on the origin. The side uses material 0 and the base 2. */
MESHLANE_API
meshlane_status meshlane_geometry_create_cone(struct meshlane_context *context,
                                              float radius,
                                              float height,
                                              const struct meshlane_cylinder_options *options,
                                              struct meshlane_geometry **geometry);

/** How finely a capsule is divided. */
typedef struct meshlane_capsule_options {
  uint32_t struct_size;
  /** Cells up each cap. 4 by default. */
  uint32_t cap_segments;
  /** Cells around: at least 3, and 8 by default. */
  uint32_t radial_segments;
  /** Cells up the straight part. 1 by default. */
  uint32_t height_segments;
} meshlane_capsule_options;

/** Makes a capsule on the y axis, centred on the origin. `height` is the straight part, and 0 makes a sphere. */
MESHLANE_API
meshlane_status meshlane_geometry_create_capsule(struct meshlane_context *context,
                                                 float radius,
                                                 float height,
                                                 const struct meshlane_capsule_options *options,
                                                 struct meshlane_geometry **geometry);

/** A lathe's divisions and its sweep. Angles are in radians, and the start is 0 by default. */
typedef struct meshlane_lathe_options {
  uint32_t struct_size;
  /** Cells around. 12 by default. */
  uint32_t segments;
  /** Where the sweep starts, from +z towards +x. */
  float phi_start;
  /** How far it sweeps. A whole turn by default. */
  float phi_length;
} meshlane_lathe_options;

/** Revolves a profile around the y axis. `points` holds two floats a point: x out from the axis, and y along it.
 *
 * It needs two points. None can have a negative x, repeat the one before it, or turn straight back to it. */
MESHLANE_API
meshlane_status meshlane_geometry_create_lathe(struct meshlane_context *context,
                                               const float *points,
                                               size_t point_count,
                                               const struct meshlane_lathe_options *options,
                                               struct meshlane_geometry **geometry);

/* ---- Geometries by id ---- */

/** Keeps geometries and gives them out by id. One thread at a time changes it. */
typedef struct meshlane_geometry_store meshlane_geometry_store;

/** Makes an empty store. */
MESHLANE_API
meshlane_status meshlane_geometry_store_create(struct meshlane_context *context,
                                               struct meshlane_geometry_store **store);

/** Frees a store. Handles on its geometries stay valid. NULL is ignored. */
MESHLANE_API void meshlane_geometry_store_destroy(struct meshlane_geometry_store *store);

/** Keeps a geometry, without a copy, and reports its id: never 0, and never given twice by any store.
 *
 * The caller's handle still names the same geometry, and must still be freed. */
MESHLANE_API
meshlane_status meshlane_geometry_store_add(struct meshlane_context *context,
                                            struct meshlane_geometry_store *store,
                                            const struct meshlane_geometry *geometry,
                                            uint64_t *id);

/** Makes a new handle on a stored geometry, without a copy. Free it with `meshlane_geometry_destroy`. */
MESHLANE_API
meshlane_status meshlane_geometry_store_get(struct meshlane_context *context,
                                            const struct meshlane_geometry_store *store,
                                            uint64_t id,
                                            struct meshlane_geometry **geometry);

/** Lets go of a geometry. Handles on it stay valid. */
MESHLANE_API
meshlane_status meshlane_geometry_store_remove(struct meshlane_context *context,
                                               struct meshlane_geometry_store *store,
                                               uint64_t id);

/** The number of geometries in a store; 0 for NULL. */
MESHLANE_API size_t meshlane_geometry_store_count(const struct meshlane_geometry_store *store);

#ifdef __cplusplus
}
#endif
#endif
