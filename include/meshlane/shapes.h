/** Curves, paths, flat shapes and fonts, and the builders that make tubes, extrusions and text of them.
 *
 * Letters 30 cm high and 2 cm deep:
 *
 *     meshlane_font *font;
 *     meshlane_geometry *sign = NULL;
 *     meshlane_status status = meshlane_font_read(context, "DejaVuSans.ttf", &font);
 *     if (!status) status = meshlane_geometry_create_text(context, font, "Exit", 0.3f, 0.02f, NULL, &sign);
 *     meshlane_font_destroy(font);
 *     meshlane_geometry_destroy(sign); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_SHAPES_H
#define MESHLANE_SHAPES_H

#include "base.h"
#include "geometry.h"

#ifdef MESHLANE_HAS_SHAPES
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tubes, filled shapes, extrusions and text ---- */

/** A tube's divisions, and whether it closes. */
typedef struct meshlane_tube_options {
  uint32_t struct_size;
  /** Cells along a curve. By default 64, or as many more as follow it within 0.5% of its length. */
  uint32_t tubular_segments;
  /** Cells around: at least 3, and 8 by default. */
  uint32_t radial_segments;
  /** Not zero to make the last ring repeat the first, with the twist spread along the tube. */
  uint32_t closed;
} meshlane_tube_options;

/** A curve in space, whose parameter runs from 0 to 1. It never changes, so any number of threads may use it. */
typedef struct meshlane_curve meshlane_curve;

/** Makes a tube with open ends, whose rings are at equal distances along a curve. u runs along it and v around it. */
MESHLANE_API
meshlane_status meshlane_geometry_create_tube(struct meshlane_context *context,
                                              const struct meshlane_curve *path,
                                              float radius,
                                              const struct meshlane_tube_options *options,
                                              struct meshlane_geometry **geometry);

/** Makes a tube with a ring at each point, and u by distance. `points` holds x, y and z of each.
 *
 * It needs two points, or three when closed; a closed tube does not repeat its first. No point may repeat either of
 * the two before it, and the path may not fold straight back. */
MESHLANE_API
meshlane_status meshlane_geometry_create_tube_through(struct meshlane_context *context,
                                                      const float *points,
                                                      size_t point_count,
                                                      float radius,
                                                      const struct meshlane_tube_options *options,
                                                      struct meshlane_geometry **geometry);

/** An outline with holes. It never changes, so any number of threads may use it. */
typedef struct meshlane_shape meshlane_shape;

/** How finely a shape's curves are divided. */
typedef struct meshlane_shape_options {
  uint32_t struct_size;
  /** Segments that a curve is cut into; twice as many for an arc. 12 by default. */
  uint32_t curve_segments;
} meshlane_shape_options;

/** Fills shapes in the xy plane, facing +z. A vertex's uv is its x and y. Of several shapes, shape i is a group that
 * uses material i. */
MESHLANE_API
meshlane_status meshlane_geometry_create_shape(struct meshlane_context *context,
                                               const struct meshlane_shape *const *shapes,
                                               size_t shape_count,
                                               const struct meshlane_shape_options *options,
                                               struct meshlane_geometry **geometry);

/** An extrusion's divisions and its bevel. Lengths are in metres, and 0 by default. */
typedef struct meshlane_extrude_options {
  uint32_t struct_size;
  /** Cells along the walls. By default 1, and along a curve as many as follow it. */
  uint32_t steps;
  /** Segments that a curve is cut into. 12 by default. */
  uint32_t curve_segments;
  /** Bands in each bevel. 3 by default. */
  uint32_t bevel_segments;
  /** How far a bevel reaches along z, past each end. There is no bevel when this and the next two are zero. */
  float bevel_thickness;
  /** How far the body stands out from the caps. */
  float bevel_size;
  /** How far the caps stand out from the shape. It may be negative, but may not make a cap vanish or cross itself. */
  float bevel_offset;
} meshlane_extrude_options;

/** Gives shapes thickness, from z = 0 to `depth`. There is no index, and the faces are flat. Each shape is two groups:
 * its caps use material 0 and its walls 1. */
MESHLANE_API
meshlane_status meshlane_geometry_create_extrude(struct meshlane_context *context,
                                                 const struct meshlane_shape *const *shapes,
                                                 size_t shape_count,
                                                 float depth,
                                                 const struct meshlane_extrude_options *options,
                                                 struct meshlane_geometry **geometry);

/** Sweeps shapes along a curve, in `options->steps` equal distances. A shape's x runs along the normal of the curve's
 * frame, and its y along the binormal. The bevel is not used. */
MESHLANE_API
meshlane_status meshlane_geometry_create_extrude_along(struct meshlane_context *context,
                                                       const struct meshlane_shape *const *shapes,
                                                       size_t shape_count,
                                                       const struct meshlane_curve *path,
                                                       const struct meshlane_extrude_options *options,
                                                       struct meshlane_geometry **geometry);

/** Glyphs by character. Any number of threads may set text in one font while none changes it. */
typedef struct meshlane_font meshlane_font;

/** Sets UTF-8 text, `size` to an em, and extrudes each piece of each glyph. The first baseline starts at the origin.
 *
 * A character without a glyph is drawn as '?', and is an error if the font lacks that too. A text with nothing to draw
 * gives empty attributes. */
MESHLANE_API
meshlane_status meshlane_geometry_create_text(struct meshlane_context *context,
                                              const struct meshlane_font *font,
                                              const char *text,
                                              float size,
                                              float depth,
                                              const struct meshlane_extrude_options *options,
                                              struct meshlane_geometry **geometry);

/** As `meshlane_geometry_create_text`, but one flat, indexed surface that faces +z. */
MESHLANE_API
meshlane_status meshlane_geometry_create_flat_text(struct meshlane_context *context,
                                                   const struct meshlane_font *font,
                                                   const char *text,
                                                   float size,
                                                   const struct meshlane_shape_options *options,
                                                   struct meshlane_geometry **geometry);

/* ---- Curves in space ---- */

/** Makes a line from 2 points, a quadratic Bezier curve from 3, or a cubic one from 4. `points` holds x, y and z of
 * each. Free any curve with `meshlane_curve_destroy`. */
MESHLANE_API
meshlane_status meshlane_curve_create_bezier(struct meshlane_context *context,
                                             const double *points,
                                             size_t point_count,
                                             struct meshlane_curve **curve);
/** Knots spaced by the square root of the distance between points. */
#define MESHLANE_KNOTS_CENTRIPETAL 0
/** Knots spaced by the distance between points. */
#define MESHLANE_KNOTS_CHORDAL 1
/** Evenly spaced knots. */
#define MESHLANE_KNOTS_UNIFORM 2

/** The form of a Catmull-Rom curve. By default it is open and centripetal. */
typedef struct meshlane_catmull_rom_options {
  uint32_t struct_size;
  /** Not zero to run on from the last point to the first. */
  uint32_t closed;
  /** A `MESHLANE_KNOTS_` value. */
  uint32_t knots;
  /** Scales the tangents of a uniform curve. 0.5 by default. */
  float tension;
  /** The chords that measure the curve. By default, as many as its length needs; three.js takes 200. */
  uint32_t arc_length_divisions;
} meshlane_catmull_rom_options;

/** Makes a Catmull-Rom curve through two or more points. `points` holds x, y and z of each. */
MESHLANE_API
meshlane_status meshlane_curve_create_catmull_rom(struct meshlane_context *context,
                                                  const double *points,
                                                  size_t point_count,
                                                  const struct meshlane_catmull_rom_options *options,
                                                  struct meshlane_curve **curve);

/** A contour in the plane, drawn with a pen that starts at the origin. A drawing call with a number that is not finite
 * gives MESHLANE_ERROR_ARGUMENT and draws nothing. */
typedef struct meshlane_path meshlane_path;

/** Makes a curve in the xy plane from a copy of a path. Its parameter is a fraction of its length. */
MESHLANE_API
meshlane_status meshlane_curve_create_from_path(struct meshlane_context *context,
                                                const struct meshlane_path *path,
                                                struct meshlane_curve **curve);

/** Makes one curve of one or more, end to end. Its parameter is a fraction of its length. The parts may be freed. */
MESHLANE_API
meshlane_status meshlane_curve_create_joined(struct meshlane_context *context,
                                             const struct meshlane_curve *const *curves,
                                             size_t curve_count,
                                             struct meshlane_curve **curve);

/** Frees a curve. NULL is ignored. */
MESHLANE_API void meshlane_curve_destroy(struct meshlane_curve *curve);

/** Measures a curve. */
MESHLANE_API
meshlane_status meshlane_curve_get_length(struct meshlane_context *context,
                                          const struct meshlane_curve *curve,
                                          float *length);

/** What a curve's parameters mean. By default, they are the curve's own. */
typedef struct meshlane_evaluate_options {
  uint32_t struct_size;
  /** Not zero if the parameters are fractions of the curve's length. */
  uint32_t by_distance;
} meshlane_evaluate_options;

/** Writes the point and the unit tangent at each of `count` parameters from 0 to 1. `points` and `tangents` are each
 * NULL or room for `3 * count` numbers. A tangent is zero where the curve stands still. */
MESHLANE_API
meshlane_status meshlane_curve_evaluate(struct meshlane_context *context,
                                        const struct meshlane_curve *curve,
                                        const double *parameters,
                                        size_t count,
                                        const struct meshlane_evaluate_options *options,
                                        double *points,
                                        double *tangents);

/** A point of a curve, and three unit vectors square to each other. This struct never grows. */
typedef struct meshlane_curve_frame {
  /** The point on the curve, in metres. */
  double position[3];
  /** The unit vector along the curve. */
  double tangent[3];
  /** A unit vector at a right angle to the tangent. */
  double normal[3];
  /** The tangent crossed with the normal. */
  double binormal[3];
} meshlane_curve_frame;

/** Writes `segments + 1` frames at equal distances, each the one before turned as little as possible. If `closed` is
 * not zero, the twist between the last and the first is spread along the curve.
 *
 * A curve that stands still or folds straight back gives MESHLANE_ERROR_ARGUMENT. */
MESHLANE_API
meshlane_status meshlane_curve_get_frames(struct meshlane_context *context,
                                          const struct meshlane_curve *curve,
                                          uint32_t segments,
                                          uint32_t closed,
                                          struct meshlane_curve_frame *frames);

/* ---- Fonts that are drawn in code ---- */

/** Makes a font with no glyphs. `line_height` is from one baseline to the next, in the font's units. Free any font with
 * `meshlane_font_destroy`. */
MESHLANE_API
meshlane_status meshlane_font_create(struct meshlane_context *context,
                                     double units_per_em,
                                     double line_height,
                                     struct meshlane_font **font);

/** Frees a font. NULL is ignored. */
MESHLANE_API void meshlane_font_destroy(struct meshlane_font *font);

/** Adds or replaces a character's glyph, from copies of paths in the font's units. The glyph covers every point that
 * its contours wind around, so they may overlap, cross and run either way. */
MESHLANE_API
meshlane_status meshlane_font_set_glyph(struct meshlane_context *context,
                                        struct meshlane_font *font,
                                        uint32_t code_point,
                                        double advance,
                                        const struct meshlane_path *const *contours,
                                        size_t contour_count);

/* ---- Fonts that are read from files ---- */

#ifdef MESHLANE_HAS_IO
/** Reads a TrueType, OpenType or typeface.json font, whatever its extension. `path` is UTF-8. Of a collection, the first
 * font is read. Glyphs are decoded when they are used, so a damaged one is reported then. */
MESHLANE_API
meshlane_status meshlane_font_read(struct meshlane_context *context,
                                   const char *path,
                                   struct meshlane_font **font);
#endif

#ifdef MESHLANE_HAS_IO
/** As `meshlane_font_read`, from `size` bytes in memory. It keeps no pointer to them. */
MESHLANE_API
meshlane_status meshlane_font_read_memory(struct meshlane_context *context,
                                          const void *bytes,
                                          size_t size,
                                          struct meshlane_font **font);
#endif

/* ---- Shapes, and their triangles ---- */

/** Makes a shape from copies of paths. Each is closed by a line, and may run either way. Free it with
 * `meshlane_shape_destroy`.
 *
 * The calls that fill a shape give MESHLANE_ERROR_ARGUMENT if a contour has no area, if contours cross or touch
 * anywhere but at a corner that both have, or if a hole lies outside the outline or inside another hole. */
MESHLANE_API
meshlane_status meshlane_shape_create(struct meshlane_context *context,
                                      const struct meshlane_path *outline,
                                      const struct meshlane_path *const *holes,
                                      size_t hole_count,
                                      struct meshlane_shape **shape);

/** Frees a shape. NULL is ignored. */
MESHLANE_API void meshlane_shape_destroy(struct meshlane_shape *shape);

/** The caller's room for a filled shape. */
typedef struct meshlane_triangulation {
  uint32_t struct_size;
  /** x and y of each corner: the outline clockwise, and then each hole counter-clockwise. */
  float *points;
  /** The number of points that `points` has room for. */
  size_t point_capacity;
  /** Out: the points written, or those needed on MESHLANE_ERROR_CAPACITY. */
  size_t point_count;
  /** Three point numbers for each triangle, counter-clockwise. */
  uint32_t *triangles;
  /** The number of triangles that `triangles` has room for. */
  size_t triangle_capacity;
  /** Out: the triangles written, or those needed on MESHLANE_ERROR_CAPACITY. */
  size_t triangle_count;
  /** NULL, or room for the first point of the outline and of each hole. */
  uint32_t *contour_starts;
} meshlane_triangulation;

/** Samples a shape, drops corners that lie in a line, and fills the rest. Every edge of a contour is an edge of a
 * triangle. With too little room it writes only the counts, and returns MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_shape_triangulate(struct meshlane_context *context,
                                           const struct meshlane_shape *shape,
                                           const struct meshlane_shape_options *options,
                                           struct meshlane_triangulation *output);

/* ---- Drawing a path in the plane ---- */

/** Makes a path with nothing drawn. Free it with `meshlane_path_destroy`. */
MESHLANE_API meshlane_status meshlane_path_create(struct meshlane_context *context, struct meshlane_path **path);

/** Frees a path. Shapes, curves and fonts keep their own copies. NULL is ignored. */
MESHLANE_API void meshlane_path_destroy(struct meshlane_path *path);

/** Moves the pen without drawing. A path is one contour, so a shape bridges the gap with a straight edge. */
MESHLANE_API
meshlane_status meshlane_path_move_to(struct meshlane_context *context,
                                      struct meshlane_path *path,
                                      double x,
                                      double y);

/** Draws a line. */
MESHLANE_API
meshlane_status meshlane_path_line_to(struct meshlane_context *context,
                                      struct meshlane_path *path,
                                      double x,
                                      double y);

/** Draws a line to each of `point_count` points, given as x, y, x, y and so on. */
MESHLANE_API
meshlane_status meshlane_path_lines_through(struct meshlane_context *context,
                                            struct meshlane_path *path,
                                            const double *points,
                                            size_t point_count);

/** Draws a quadratic Bezier curve that ends at `x`, `y`. */
MESHLANE_API
meshlane_status meshlane_path_quadratic_to(struct meshlane_context *context,
                                           struct meshlane_path *path,
                                           double control_x,
                                           double control_y,
                                           double x,
                                           double y);

/** Draws a cubic Bezier curve with two control points, that ends at `x`, `y`. */
MESHLANE_API
meshlane_status meshlane_path_cubic_to(struct meshlane_context *context,
                                       struct meshlane_path *path,
                                       double first_x,
                                       double first_y,
                                       double second_x,
                                       double second_y,
                                       double x,
                                       double y);

/** Draws a smooth curve from the pen through `point_count` points, given as x, y, x, y and so on. */
MESHLANE_API
meshlane_status meshlane_path_spline_through(struct meshlane_context *context,
                                             struct meshlane_path *path,
                                             const double *points,
                                             size_t point_count);

/** The part of an ellipse to draw. Angles are in radians, and 0 by default. */
typedef struct meshlane_arc_options {
  uint32_t struct_size;
  /** Counter-clockwise from the ellipse's own x axis. When both are zero the whole ellipse is drawn. */
  float start_angle;
  /** Where the arc ends, measured as `start_angle` is. */
  float end_angle;
  /** Not zero to run clockwise from the start to the end. */
  uint32_t clockwise;
  /** How far the ellipse's own axes are turned, counter-clockwise. */
  float rotation;
} meshlane_arc_options;

/** Draws a circle, an ellipse or an arc. If anything is drawn already, a line joins it to the start of the arc. */
MESHLANE_API
meshlane_status meshlane_path_arc(struct meshlane_context *context,
                                  struct meshlane_path *path,
                                  double center_x,
                                  double center_y,
                                  float x_radius,
                                  float y_radius,
                                  const struct meshlane_arc_options *options);

/** Draws a line back to the start, unless the path ends there. A shape closes its contours without this. */
MESHLANE_API meshlane_status meshlane_path_close(struct meshlane_context *context, struct meshlane_path *path);

#ifdef __cplusplus
}
#endif
#endif
#endif
