/* Ordering and simplifying, on the caller's arrays and on a geometry. */
#include "check.h"

enum { SIDE = 17, VERTICES = SIDE * SIDE, CORNERS = (SIDE - 1) * (SIDE - 1) * 6 };

static float positions[VERTICES][3];
static uint16_t indices[CORNERS];

static meshlane_mesh sheet(void) {
    meshlane_mesh mesh = {.struct_size = sizeof mesh, .index_size = 2, .indices = indices};
    for (int vertex = 0; vertex < VERTICES; vertex++) {
        positions[vertex][0] = (float)(vertex % SIDE);
        positions[vertex][1] = (float)(vertex / SIDE);
        if (vertex % SIDE == 0 || vertex < SIDE) continue;
        const int back[6] = {0, 1, SIDE + 1, 0, SIDE + 1, SIDE};
        for (int corner = 0; corner < 6; corner++) indices[mesh.index_count++] = (uint16_t)(vertex - back[corner]);
    }
    mesh.vertex_count = VERTICES;
    mesh.position = (meshlane_stream){{&positions[0][0], &positions[0][1], &positions[0][2]}, 12, 0, 3};
    return mesh;
}

static float area(const uint32_t *corners, size_t count) {
    float sum = 0;
    for (size_t at = 0; at < count; at += 3) {
        const float *a = positions[corners[at]], *b = positions[corners[at + 1]], *c = positions[corners[at + 2]];
        sum += ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    return sum;
}

static void arrays(meshlane_context *context) {
    meshlane_mesh mesh = sheet();
    static uint32_t wide[CORNERS], remap[VERTICES];
    CHECK_OK(context, meshlane_order_triangles(context, &mesh, NULL, wide, 4));
    CHECK(area(wide, CORNERS) == 256);
    CHECK_OK(context, meshlane_order_triangles(context, &mesh, NULL, indices, 2));
    for (int corner = 0; corner < CORNERS; corner++) CHECK(indices[corner] == wide[corner]);
    size_t used = 0;
    CHECK_OK(context, meshlane_order_vertices(context, &mesh, remap, &used));
    CHECK(used == VERTICES && remap[indices[0]] == 0 && remap[indices[2]] == 2);

    meshlane_simplify_options options = {.struct_size = sizeof options, .ratio = 0.25f};
    meshlane_simplify_result result = {.struct_size = sizeof result};
    CHECK_OK(context, meshlane_simplify(context, &mesh, &options, wide, 4, &result));
    CHECK(result.index_count > 0 && result.index_count <= CORNERS / 4 && result.error < 1e-3f && !result.forced);
    CHECK(area(wide, result.index_count) == 256);
    CHECK_OK(context, meshlane_simplify(context, &mesh, NULL, wide, 4, &result));
    CHECK(result.index_count == 6);

    options.ratio = 2;
    CHECK_STATUS(context, meshlane_simplify(context, &mesh, &options, wide, 4, &result), MESHLANE_ERROR_ARGUMENT,
                 "ratio");
    options.ratio = 0.5f;
    options.joints = mesh.position;
    CHECK_STATUS(context, meshlane_simplify(context, &mesh, &options, wide, 4, &result), MESHLANE_ERROR_ARGUMENT,
                 "weights");
    CHECK_STATUS(context, meshlane_simplify(context, &mesh, NULL, wide, 4, NULL), MESHLANE_ERROR_ARGUMENT, "result");
    CHECK_STATUS(context, meshlane_order_triangles(context, &mesh, NULL, wide, 3), MESHLANE_ERROR_ARGUMENT,
                 "index_size");
    CHECK_STATUS(context, meshlane_order_triangles(context, &mesh, NULL, NULL, 4), MESHLANE_ERROR_ARGUMENT, "NULL");
    indices[5] = VERTICES;
    CHECK_STATUS(context, meshlane_order_vertices(context, &mesh, remap, &used), MESHLANE_ERROR_INDEX_RANGE,
                 "indices[5]");
}

static void geometries(meshlane_context *context) {
    meshlane_polyhedron_options detail = {.struct_size = sizeof detail, .detail = 7};
    meshlane_geometry *ball, *small, *ordered;
    CHECK_OK(context, meshlane_geometry_create_regular_solid(context, MESHLANE_SOLID_ICOSAHEDRON, 1, &detail, &ball));
    meshlane_simplify_options options = {.struct_size = sizeof options, .ratio = 0.25f, .force = 1};
    meshlane_simplify_result result = {.struct_size = sizeof result};
    CHECK_OK(context, meshlane_geometry_simplify(context, ball, &options, &result, &small));
    CHECK(result.index_count > 600 && result.index_count <= 960 && result.error > 0);
    meshlane_order_options order = {.struct_size = sizeof order, .for_compression = 1};
    CHECK_OK(context, meshlane_geometry_to_ordered(context, small, &order, &ordered));
    meshlane_geometry_info info = {.struct_size = sizeof info};
    CHECK_OK(context, meshlane_geometry_get_info(context, ordered, &info));
    CHECK(info.index_count == result.index_count);
    meshlane_geometry_destroy(ball);
    meshlane_geometry_destroy(small);
    meshlane_geometry_destroy(ordered);
}

int main(void) {
    meshlane_context *context;
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    arrays(context);
    geometries(context);
    meshlane_context_destroy(context);
    return 0;
}
