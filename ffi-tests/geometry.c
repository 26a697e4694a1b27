/* The geometry handle: builders, attributes, operations, edges, ray casts and the store. */
#include "check.h"

static meshlane_context *context;

#define OK(call) CHECK_OK(context, call)
#define REFUSED(call, words) CHECK_STATUS(context, call, MESHLANE_ERROR_ARGUMENT, words)

static const float TRIANGLE[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

static meshlane_stream packed(const float *values) {
    meshlane_stream stream = {{values, values + 1, values + 2}, 3 * sizeof *values};
    return stream;
}

static meshlane_geometry_info info_of(const meshlane_geometry *geometry) {
    meshlane_geometry_info info = {sizeof info};
    OK(meshlane_geometry_get_info(context, geometry, &info));
    return info;
}

static meshlane_attribute_info attribute(const meshlane_geometry *geometry, const char *name) {
    meshlane_attribute_info info = {sizeof info};
    OK(meshlane_geometry_get_attribute(context, geometry, name, &info));
    return info;
}

static float value(const meshlane_geometry *geometry, const char *name, size_t item, int component) {
    meshlane_stream stream = attribute(geometry, name).stream;
    return *(const float *)((const char *)stream.component[component] + item * stream.stride);
}

static meshlane_geometry *cube(void) {
    meshlane_geometry *geometry;
    OK(meshlane_geometry_create_box(context, 2, 2, 2, NULL, &geometry));
    return geometry;
}

/* The call makes `made`, one of whose counts is as expected. */
#define MAKES(call, count, expected)              \
    do {                                          \
        meshlane_geometry *made;                  \
        OK(call);                                 \
        CHECK(info_of(made).count == (expected)); \
        meshlane_geometry_destroy(made);          \
    } while (0)

static void dome(void *radius, double u, double v, double *point) {
    point[0] = u;
    point[1] = v;
    point[2] = *(double *)radius;
}

static void builders(void) {
    const float profile[] = {1, 0, 1, 1};
    const uint32_t face[] = {0, 1, 2};
    const float axes[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    meshlane_sphere_options sphere = {sizeof sphere};
    meshlane_geometry *geometry;
    double height = 7;
    sphere.width_segments = 24;
    MAKES(meshlane_geometry_create_plane(context, 1, 1, NULL, &made), triangle_count, 2);
    MAKES(meshlane_geometry_create_circle(context, 1, NULL, &made), triangle_count, 32);
    MAKES(meshlane_geometry_create_ring(context, 0, 1, NULL, &made), triangle_count, 64);
    MAKES(meshlane_geometry_create_sphere(context, 1, &sphere, &made), triangle_count, 720);
    MAKES(meshlane_geometry_create_torus(context, 2, 1, NULL, &made), triangle_count, 1152);
    MAKES(meshlane_geometry_create_torus_knot(context, 2, 1, NULL, &made), triangle_count, 1024);
    MAKES(meshlane_geometry_create_cylinder(context, 1, 2, 1, NULL, &made), group_count, 3);
    MAKES(meshlane_geometry_create_cone(context, 1, 1, NULL, &made), group_count, 2);
    MAKES(meshlane_geometry_create_capsule(context, 1, 0, NULL, &made), triangle_count, 112);
    MAKES(meshlane_geometry_create_lathe(context, profile, 2, NULL, &made), triangle_count, 24);
    MAKES(meshlane_geometry_create_rounded_box(context, 1, 1, 1, 0.1f, NULL, &made), triangle_count, 300);
    MAKES(meshlane_geometry_create_regular_solid(context, MESHLANE_SOLID_ICOSAHEDRON, 1, NULL, &made), vertex_count,
          60);
    MAKES(meshlane_geometry_create_polyhedron(context, axes, 3, face, 3, 1, NULL, &made), triangle_count, 1);
    MAKES(meshlane_geometry_create_parametric(context, meshlane_surface_klein, NULL, NULL, &made), vertex_count, 81);
    double on_plane[3], on_strip[3], on_band[3];
    meshlane_surface_plane(NULL, 0.25, 0.5, on_plane);
    meshlane_surface_mobius(NULL, 0.5, 0, on_strip);
    meshlane_surface_mobius3d(NULL, 0, 0, on_band);
    CHECK(on_plane[0] == 0.25 && on_plane[2] == 0.5 && on_strip[0] == 2 && on_band[0] == 2.375);

    OK(meshlane_geometry_create_parametric(context, dome, &height, NULL, &geometry));
    CHECK(value(geometry, "position", 80, 2) == 7 && value(geometry, "normal", 80, 2) == 1);
    meshlane_geometry_destroy(geometry);

    sphere.width_segments = 1u << 31;
    REFUSED(meshlane_geometry_create_sphere(context, 1, &sphere, &geometry), "the limit is");
    CHECK(geometry == NULL);
    REFUSED(meshlane_geometry_create_box(context, 1, NAN, 1, NULL, &geometry), "height is NaN");
    REFUSED(meshlane_geometry_create_parametric(context, NULL, NULL, NULL, &geometry), "surface is NULL");
}

static void attributes_are_lent_and_shared(void) {
    const float values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    meshlane_interleaved_buffer *buffer;
    meshlane_geometry *geometry, *copy;
    meshlane_stream_mut uv;
    uint64_t version;
    char name[9];
    OK(meshlane_geometry_create(context, &geometry));
    OK(meshlane_interleaved_buffer_create(context, values, MESHLANE_FORMAT_F32, 10, 5, &buffer));
    OK(meshlane_geometry_set_interleaved_attribute(context, geometry, "position", buffer, 3, 0, NULL));
    OK(meshlane_geometry_set_interleaved_attribute(context, geometry, "uv", buffer, 3, 2, NULL));
    REFUSED(meshlane_geometry_set_interleaved_attribute(context, geometry, "uv", buffer, 3, 3, NULL), "do not fit");
    meshlane_interleaved_buffer_destroy(buffer);
    OK(meshlane_geometry_clone(context, geometry, &copy));

    version = attribute(geometry, "position").version;
    OK(meshlane_geometry_edit_attribute(context, geometry, "uv", &uv, NULL));
    *(float *)uv.component[0] = 20;
    CHECK(uv.component[0] == attribute(geometry, "position").stream.component[2] && uv.stride == 20);
    CHECK(attribute(geometry, "position").version > version);
    CHECK(value(geometry, "position", 0, 2) == 20 && value(copy, "position", 0, 2) == 2);
    CHECK(attribute(copy, "uv").id == attribute(copy, "position").id);

    OK(meshlane_geometry_get_attribute_name(context, copy, 0, name, sizeof name, NULL));
    CHECK(!strcmp(name, "position"));
    CHECK_STATUS(context, meshlane_geometry_get_attribute_name(context, copy, 0, name, 8, NULL),
                 MESHLANE_ERROR_CAPACITY, "9");
    OK(meshlane_geometry_remove_attribute(context, copy, "uv"));
    CHECK(!meshlane_geometry_has_attribute(copy, "uv") && meshlane_geometry_has_attribute(geometry, "uv"));
    meshlane_geometry_destroy(copy);
    meshlane_geometry_destroy(geometry);
}

static void operations(void) {
    const float mirror[16] = {-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1};
    const uint32_t picked[] = {23, 24};
    meshlane_geometry *box = cube(), *result;
    const meshlane_geometry *parts[] = {box, box, NULL};
    meshlane_group group = {sizeof group};
    float min[3], max[3], radius;
    size_t first, triangles;
    MAKES(meshlane_geometry_merge(context, parts, 2, 1, &made), group_count, 2);
    REFUSED(meshlane_geometry_merge(context, parts, 3, 1, &result), "parts[2] is NULL");
    MAKES(meshlane_geometry_to_non_indexed(context, box, &made), vertex_count, 36);
    MAKES(meshlane_geometry_gather(context, box, picked, 1, &made), vertex_count, 1);
    CHECK_STATUS(context, meshlane_geometry_gather(context, box, picked, 2, &result), MESHLANE_ERROR_INDEX_RANGE, "24");
    OK(meshlane_geometry_get_group(context, box, 5, &group));
    OK(meshlane_geometry_get_triangle_run(context, box, group.start, SIZE_MAX, &first, &triangles));
    CHECK(group.material == 5 && first == 30 && triangles == 2);

    OK(meshlane_geometry_transform(context, box, mirror));
    OK(meshlane_geometry_bounding_box(context, box, min, max));
    CHECK(min[0] == 4 && max[0] == 6);
    OK(meshlane_geometry_set_annotated_bounds(context, box, min, max));
    REFUSED(meshlane_geometry_set_annotated_bounds(context, box, max, min), "larger");
    OK(meshlane_geometry_center(context, box, min));
    OK(meshlane_geometry_bounding_sphere(context, box, max, &radius));
    CHECK(min[0] == -5 && max[0] == 0);
    CHECK_NEAR(radius, sqrt(3), 1e-6);
    meshlane_geometry_destroy(box);
}

static void kernels(void) {
    meshlane_geometry *box = cube(), *result;
    meshlane_projector projector = {sizeof projector, {0, 0, 1}, {0}, {1, 1, 1}};
    meshlane_geometry_weld_options weld = {sizeof weld, MESHLANE_WELD_DISTANCE, 0, 1e-3f};
    meshlane_mesh mesh = {sizeof mesh};
    OK(meshlane_geometry_get_mesh(context, box, &mesh));
    CHECK(mesh.index_count == 36 && mesh.uv.component[0] == attribute(box, "uv").stream.component[0]);
    OK(meshlane_geometry_compute_tangents(context, box, NULL));
    CHECK(value(box, "tangent", 0, 2) == -1);
    OK(meshlane_geometry_remove_attribute(context, box, "tangent"));
    OK(meshlane_geometry_compute_mikktspace_tangents(context, box, NULL));
    CHECK(value(box, "tangent", 0, 2) == -1);
    MAKES(meshlane_geometry_decal(context, box, &projector, NULL, &made), attribute_count, 3);
    MAKES(meshlane_geometry_detailed_decal(context, box, &projector, NULL, &made), attribute_count, 6);
    MAKES(meshlane_geometry_to_flat_normals(context, box, &made), vertex_count, 36);
    OK(meshlane_geometry_to_creased_normals(context, box, 2, NULL, &result));
    CHECK(value(result, "normal", 0, 1) > 0.3);
    meshlane_geometry_destroy(result);

    MAKES(meshlane_geometry_weld(context, box, NULL, &made), vertex_count, 24);
    OK(meshlane_geometry_remove_attribute(context, box, "tangent"));
    OK(meshlane_geometry_remove_attribute(context, box, "normal"));
    OK(meshlane_geometry_remove_attribute(context, box, "uv"));
    MAKES(meshlane_geometry_weld(context, box, &weld, &made), vertex_count, 8);
    REFUSED(meshlane_geometry_compute_tangents(context, box, NULL), "normal");
    OK(meshlane_geometry_compute_vertex_normals(context, box));
    CHECK(fabs(value(box, "normal", 0, 0) - sqrt(1.0 / 3)) < 1e-6);
    meshlane_geometry_destroy(box);
}

static void edges_and_hull(void) {
    const float inside[3] = {0, 0, 0}, up[3] = {0, 1, 0};
    meshlane_geometry *box = cube();
    meshlane_edge_options coarse = {sizeof coarse, 3};
    meshlane_stream corners = attribute(box, "position").stream;
    meshlane_hull *hull;
    uint32_t points[24], answer;
    float exit_point[3];
    MAKES(meshlane_geometry_edges(context, box, 0.02f, NULL, &made), segment_count, 12);
    MAKES(meshlane_geometry_wireframe(context, box, NULL, &made), segment_count, 18);
    MAKES(meshlane_geometry_wireframe(context, box, &coarse, &made), segment_count, 0);
    MAKES(meshlane_geometry_triangle_edges(context, box, &made), segment_count, 30);
    CHECK_STATUS(context, meshlane_geometry_welded_points(context, box, NULL, points, 23), MESHLANE_ERROR_CAPACITY,
                 "24");
    OK(meshlane_geometry_welded_points(context, box, NULL, points, 24));
    CHECK(points[7] == 7 && points[23] < 8);

    REFUSED(meshlane_hull_create(context, &corners, 4, &hull), "coplanar");
    OK(meshlane_hull_create(context, &corners, 24, &hull));
    meshlane_hull_info size = {sizeof size};
    meshlane_hull_face side = {sizeof side};
    OK(meshlane_hull_get_info(context, hull, &size));
    OK(meshlane_hull_get_face(context, hull, 11, &side));
    CHECK(size.face_count == 12 && fabsf(side.normal[0] + side.normal[1] + side.normal[2]) == 1);
    CHECK_STATUS(context, meshlane_hull_get_face(context, hull, 12, &side), MESHLANE_ERROR_INDEX_RANGE, "12");
    OK(meshlane_hull_contains_point(context, hull, inside, &answer));
    CHECK(answer == 1);
    OK(meshlane_hull_intersect_ray(context, hull, inside, up, exit_point, &answer));
    CHECK(answer == 1 && exit_point[1] == 1);
    MAKES(meshlane_geometry_create_convex(context, hull, &made), triangle_count, 12);
    meshlane_hull_destroy(hull);
    meshlane_geometry_destroy(box);
}

static void rays_meet_morphed_instances(void) {
    const float lift[9] = {0, 0, 2, 0, 0, 2, 0, 0, 2}, offsets[9] = {0, 0, 0, 0, 0, 3, 0, 0, 6}, half = 0.5f;
    const float origin[3] = {0.25f, 0.25f, 10}, down[3] = {0, 0, -1};
    const uint32_t sides[2] = {MESHLANE_SIDE_BACK, MESHLANE_SIDE_FRONT};
    meshlane_stream position = packed(TRIANGLE), target = packed(lift), offset = packed(offsets);
    meshlane_attribute_options per_instance = {sizeof per_instance, 1};
    meshlane_raycast_options options = {sizeof options};
    meshlane_raycast_hit hits[2] = {{sizeof *hits}};
    meshlane_geometry *geometry;
    size_t count;
    OK(meshlane_geometry_create(context, &geometry));
    OK(meshlane_geometry_set_attribute(context, geometry, "position", &position, 3, NULL));
    OK(meshlane_geometry_set_attribute(context, geometry, "offset", &offset, 3, &per_instance));
    OK(meshlane_geometry_add_morph_target(context, geometry, "lift", &target, NULL, 3));
    OK(meshlane_geometry_set_morph_relative(context, geometry, 1));
    OK(meshlane_geometry_add_group(context, geometry, 0, 3, 1));
    options.morph_weights = &half;
    options.morph_weight_count = 1;
    options.material_sides = sides;
    options.material_count = 2;
    OK(meshlane_geometry_raycast(context, geometry, origin, down, &options, hits, 2, &count));
    CHECK(count == 3 && hits[0].distance == 3 && hits[0].instance == 2 && hits[0].material == 1);
    CHECK(hits[1].point[2] == 4 && hits[1].face_normal[2] == 1 && !hits[1].has_uv);

    char name[8];
    OK(meshlane_geometry_get_morph_target_name(context, geometry, 0, name, sizeof name, NULL));
    OK(meshlane_geometry_get_drawn_instances(context, geometry, &count));
    CHECK(strcmp(name, "lift") == 0 && count == 3);
    OK(meshlane_geometry_clear_morph_targets(context, geometry));
    CHECK(info_of(geometry).morph_target_count == 0);

    OK(meshlane_geometry_set_instance_count(context, geometry, 1));
    OK(meshlane_geometry_raycast(context, geometry, origin, down, NULL, NULL, 0, &count));
    CHECK(count == 1);
    hits[0].struct_size = 0;
    REFUSED(meshlane_geometry_raycast(context, geometry, origin, down, NULL, hits, 2, &count), "struct_size is 0");
    meshlane_geometry_destroy(geometry);
}

static void a_store_keeps_geometries_by_id(void) {
    meshlane_geometry *box = cube(), *again;
    const void *indices = info_of(box).indices;
    meshlane_geometry_store *store;
    uint64_t id;
    OK(meshlane_geometry_store_create(context, &store));
    OK(meshlane_geometry_store_add(context, store, box, &id));
    meshlane_geometry_destroy(box);
    OK(meshlane_geometry_store_get(context, store, id, &again));
    CHECK(meshlane_geometry_store_count(store) == 1);
    OK(meshlane_geometry_store_remove(context, store, id));
    REFUSED(meshlane_geometry_store_get(context, store, id, &box), "not in the store");
    meshlane_geometry_store_destroy(store);
    CHECK(info_of(again).indices == indices);
    meshlane_geometry_destroy(again);
}

int main(void) {
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    builders();
    attributes_are_lent_and_shared();
    operations();
    kernels();
    edges_and_hull();
    rays_meet_morphed_instances();
    a_store_keeps_geometries_by_id();
    meshlane_context_destroy(context);
    return 0;
}
