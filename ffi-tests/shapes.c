/* Curves, shapes, extrusion and text. */
#include "check.h"

static meshlane_context *context;

/* Checks the triangle count, and frees the geometry. */
static void expect_triangles(meshlane_geometry *geometry, size_t count) {
    meshlane_geometry_info info = {.struct_size = sizeof info};
    CHECK_OK(context, meshlane_geometry_get_info(context, geometry, &info));
    CHECK(info.triangle_count == count);
    meshlane_geometry_destroy(geometry);
}

static meshlane_path *square(double low, double high) {
    const double corners[] = {high, low, high, high, low, high};
    meshlane_path *path;
    CHECK_OK(context, meshlane_path_create(context, &path));
    CHECK_OK(context, meshlane_path_move_to(context, path, low, low));
    CHECK_OK(context, meshlane_path_lines_through(context, path, corners, 3));
    CHECK_OK(context, meshlane_path_close(context, path));
    return path;
}

static meshlane_shape *frame(double hole_low, double hole_high) {
    meshlane_path *outline = square(0, 6), *hole = square(hole_low, hole_high);
    const meshlane_path *holes[] = {hole};
    meshlane_shape *shape;
    CHECK_OK(context, meshlane_shape_create(context, outline, holes, 1, &shape));
    meshlane_path_destroy(outline);
    meshlane_path_destroy(hole);
    return shape;
}

static void fills_and_extrudes(void) {
    meshlane_shape *shape = frame(2, 4), *broken = frame(7, 8);
    const meshlane_shape *shapes[] = {shape, broken};
    float points[16];
    uint32_t triangles[24], starts[2];
    meshlane_triangulation filled = {.struct_size = sizeof filled};
    CHECK_STATUS(context, meshlane_shape_triangulate(context, shape, NULL, &filled), MESHLANE_ERROR_CAPACITY, "room");
    CHECK(filled.point_count == 8 && filled.triangle_count == 8);
    filled = (meshlane_triangulation){sizeof filled, points, 8, 0, triangles, 8, 0, starts};
    CHECK_OK(context, meshlane_shape_triangulate(context, shape, NULL, &filled));
    double area = 0;
    for (const uint32_t *corner = triangles; corner < triangles + 24; corner += 3) {
        const float *a = points + 2 * corner[0], *b = points + 2 * corner[1], *c = points + 2 * corner[2];
        area += ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    CHECK(area == 32 && starts[0] == 0 && starts[1] == 4);

    meshlane_geometry *geometry;
    CHECK_OK(context, meshlane_geometry_create_shape(context, shapes, 1, NULL, &geometry));
    expect_triangles(geometry, 8);
    meshlane_extrude_options bevel = {.struct_size = sizeof bevel, .bevel_thickness = 0.2f, .bevel_size = 0.1f};
    CHECK_OK(context, meshlane_geometry_create_extrude(context, shapes, 1, 2, &bevel, &geometry));
    expect_triangles(geometry, 2 * 8 + 16 * 7);
    CHECK_STATUS(context, meshlane_geometry_create_extrude(context, shapes, 2, 1, NULL, &geometry),
                 MESHLANE_ERROR_ARGUMENT, "shape 1: hole 0 is outside");
    CHECK(geometry == NULL);

    const double ends[] = {0, 0, 0, 0, 9, 9};
    meshlane_curve *line;
    meshlane_extrude_options steps = {.struct_size = sizeof steps, .steps = 3};
    CHECK_OK(context, meshlane_curve_create_bezier(context, ends, 2, &line));
    CHECK_OK(context, meshlane_geometry_create_extrude_along(context, shapes, 1, line, &steps, &geometry));
    expect_triangles(geometry, 2 * 8 + 16 * 3);
    meshlane_curve_destroy(line);
    meshlane_shape_destroy(shape);
    meshlane_shape_destroy(broken);
}

static void measures_a_drawn_path(void) {
    const double through[] = {-1, 4}, ends[] = {0, 1};
    const float pi = 3.14159265f;
    meshlane_path *path;
    meshlane_arc_options half = {.struct_size = sizeof half, .end_angle = pi};
    CHECK_OK(context, meshlane_path_create(context, &path));
    CHECK_OK(context, meshlane_path_arc(context, path, 0, 0, 1, 1, &half));
    CHECK_OK(context, meshlane_path_line_to(context, path, -1, 1));
    CHECK_OK(context, meshlane_path_quadratic_to(context, path, -1, 1.5, -1, 2));
    CHECK_OK(context, meshlane_path_cubic_to(context, path, -1, 2.25, -1, 2.5, -1, 3));
    CHECK_OK(context, meshlane_path_spline_through(context, path, through, 1));
    CHECK_STATUS(context, meshlane_path_line_to(context, path, NAN, 1), MESHLANE_ERROR_ARGUMENT, "finite");
    CHECK_STATUS(context, meshlane_path_arc(context, path, 0, 0, -1, 1, NULL), MESHLANE_ERROR_ARGUMENT, "x_radius");

    meshlane_curve *curve;
    float length;
    double points[6];
    CHECK_OK(context, meshlane_curve_create_from_path(context, path, &curve));
    CHECK_OK(context, meshlane_curve_get_length(context, curve, &length));
    CHECK_NEAR(length, pi + 4, 1e-4);
    CHECK_OK(context, meshlane_curve_evaluate(context, curve, ends, 2, NULL, points, NULL));
    CHECK(points[0] == 1 && points[3] == -1 && points[4] == 4);
    meshlane_curve_destroy(curve);
    meshlane_path_destroy(path);
}

static void sweeps_curves(void) {
    const double points[] = {0, 0, 0, 1, 0, 0, 4, 0, 0, 4, 4, 1}, middle = 0.5;
    meshlane_curve *straight, *bend, *joined;
    CHECK_STATUS(context, meshlane_curve_create_bezier(context, points, 1, &bend), MESHLANE_ERROR_ARGUMENT, "2, 3");
    CHECK_OK(context, meshlane_curve_create_bezier(context, points, 3, &straight));
    CHECK_OK(context, meshlane_curve_create_catmull_rom(context, points + 6, 2, NULL, &bend));
    double point[3], tangent[3];
    meshlane_evaluate_options by_distance = {sizeof by_distance, 1};
    CHECK_OK(context, meshlane_curve_evaluate(context, straight, &middle, 1, &by_distance, point, tangent));
    CHECK_NEAR(point[0], 2, 1e-4);
    CHECK(tangent[0] == 1);

    const meshlane_curve *parts[] = {straight, bend};
    CHECK_OK(context, meshlane_curve_create_joined(context, parts, 2, &joined));
    meshlane_curve_destroy(straight);
    meshlane_curve_destroy(bend);
    meshlane_curve_frame frames[3];
    CHECK_OK(context, meshlane_curve_get_frames(context, joined, 2, 0, frames));
    CHECK(frames[0].normal[2] == -1 && frames[2].position[1] == 4);

    meshlane_geometry *tube;
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    meshlane_tube_options closed = {.struct_size = sizeof closed, .radial_segments = 5, .closed = 1};
    CHECK_OK(context, meshlane_geometry_create_tube(context, joined, 0.1f, NULL, &tube));
    expect_triangles(tube, 64 * 8 * 2);
    CHECK_OK(context, meshlane_geometry_create_tube_through(context, corners, 3, 0.1f, &closed, &tube));
    expect_triangles(tube, 3 * 5 * 2);
    CHECK_STATUS(context, meshlane_geometry_create_tube(context, NULL, 1, NULL, &tube), MESHLANE_ERROR_ARGUMENT,
                 "NULL");
    meshlane_curve_destroy(joined);
}

static void sets_text(void) {
    meshlane_font *font;
    meshlane_geometry *text;
    meshlane_path *box = square(0, 1);
    const meshlane_path *contours[] = {box};
    CHECK_OK(context, meshlane_font_create(context, 1, 2, &font));
    CHECK_OK(context, meshlane_font_set_glyph(context, font, 0xE9, 2, contours, 1));
    CHECK_OK(context, meshlane_geometry_create_text(context, font, "\xC3\xA9\n\xC3\xA9", 1, 1, NULL, &text));
    expect_triangles(text, 24);
    CHECK_STATUS(context, meshlane_geometry_create_text(context, font, "x", 1, 1, NULL, &text), MESHLANE_ERROR_ARGUMENT,
                 "no glyph");
    meshlane_font_destroy(font);
    meshlane_path_destroy(box);
#ifdef MESHLANE_HAS_IO
    const char *json = "{\"resolution\": 4, \"boundingBox\": {\"yMin\": 0, \"yMax\": 4},"
                       " \"glyphs\": {\"x\": {\"ha\": 4, \"o\": \"m 0 0 l 4 0 l 0 4\"}}}";
    CHECK_OK(context, meshlane_font_read_memory(context, json, strlen(json), &font));
    CHECK_OK(context, meshlane_geometry_create_flat_text(context, font, "xxx", 1, NULL, &text));
    expect_triangles(text, 3);
    meshlane_font_destroy(font);
    CHECK_STATUS(context, meshlane_font_read(context, "absent.ttf", &font), MESHLANE_ERROR_IO, "absent.ttf");
#endif
}

int main(void) {
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    fills_and_extrudes();
    measures_a_drawn_path();
    sweeps_curves();
    sets_text();
    meshlane_context_destroy(context);
    return 0;
}
