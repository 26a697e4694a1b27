/* Every kernel, on every tier, layout and tail length, with buffers that end at a page that cannot be touched. */
#define _DEFAULT_SOURCE
#include "system.h"

enum { PLANAR, PACKED, INTERLEAVED, LAYOUTS };
enum { MAX_BUFFERS = 64, ROOM = 1 << 16 };

static char *rooms[MAX_BUFFERS];
static size_t buffer_count;

/* Memory whose last byte is followed by a guard page. */
static void *guarded(size_t size) {
    CHECK(buffer_count < MAX_BUFFERS && size <= ROOM);
    return rooms[buffer_count++] + ROOM - size;
}

static float *value(const meshlane_stream_mut *stream, size_t item, int component) {
    return (float *)((char *)stream->component[component] + item * stream->stride);
}

/* The last interleaved vertex stops at its last component. */
static meshlane_stream_mut floats(int layout, size_t count, int components) {
    meshlane_stream_mut stream = {{NULL}, layout == PLANAR ? 4 : layout == PACKED ? 4 * (size_t)components : 28};
    float *first = layout == PLANAR ? NULL : guarded((count - 1) * stream.stride + 4 * (size_t)components);
    for (int c = 0; c < components; c++) {
        stream.component[c] = first ? first + c : guarded(4 * count);
        for (size_t i = 0; i < count; i++) *value(&stream, i, c) = 9;
    }
    return stream;
}

static meshlane_stream input(meshlane_stream_mut stream) {
    meshlane_stream view;
    memcpy(&view, &stream, sizeof view);
    return view;
}

/* Every item is this vector, and the stream is reset for the next kernel. */
static void check_all(const meshlane_stream_mut *stream, size_t count, float x, float y, float z) {
    const float expected[3] = {x, y, z};
    for (size_t i = 0; i < count * 3; i++) {
        CHECK_NEAR(*value(stream, i / 3, i % 3), expected[i % 3], 1e-6);
        *value(stream, i / 3, i % 3) = 9;
    }
}

static void check_directions(meshlane_context *context, int layout, const meshlane_mesh *mesh) {
    size_t count = mesh->vertex_count, corners = mesh->index_count;
    meshlane_stream_mut normals = floats(layout, count, 3), tangents = floats(layout, count, 4);
    meshlane_stream_mut corner_normals = floats(layout, corners, 3), corner_tangents = floats(layout, corners, 4);
    CHECK_OK(context, meshlane_vertex_normals(context, mesh, NULL, &normals));
    check_all(&normals, count, 0, 0, 1);
    CHECK_OK(context, meshlane_vertex_tangents(context, mesh, NULL, &tangents));
    check_all(&tangents, count, 1, 0, 0);
    CHECK_OK(context, meshlane_flat_normals(context, mesh, &corner_normals));
    check_all(&corner_normals, corners, 0, 0, 1);
    CHECK_OK(context, meshlane_creased_normals(context, mesh, 1, NULL, &corner_normals));
    check_all(&corner_normals, corners, 0, 0, 1);
    CHECK_OK(context, meshlane_mikktspace_tangents(context, mesh, NULL, &corner_tangents));
    check_all(&corner_tangents, corners, 1, 0, 0);
}

static void check_welds(meshlane_context *context, int layout, const meshlane_mesh *mesh) {
    size_t count = mesh->vertex_count, unique;
    uint32_t *remap = guarded(4 * count), *indices = guarded(4 * mesh->index_count);
    meshlane_stream streams[3] = {mesh->position, mesh->normal, mesh->uv};
    meshlane_weld_options options = {sizeof options};
    meshlane_stream_mut one = floats(layout, 1, 3);
    for (int rule = 0; rule < 3; rule++) {
        options.rule = rule == 2 ? MESHLANE_WELD_DISTANCE : MESHLANE_WELD_GRID, options.tolerance = rule ? 0.01 : 0;
        CHECK_OK(context, meshlane_weld(context, streams, 3, count, &options, remap, &unique));
        CHECK(unique == count && remap[count - 1] == count - 1);
        CHECK_OK(context, meshlane_weld(context, &mesh->normal, 1, count, &options, remap, &unique));
        CHECK(unique == 1 && remap[count - 1] == 0);
    }
    CHECK_OK(context, meshlane_remap_stream(context, remap, count, 1, &mesh->normal, &one));
    check_all(&one, 1, 0, 0, 1);
    indices[mesh->index_count - 1] = 9;
    CHECK_OK(context, meshlane_remap_indices(context, remap, count, mesh->indices, 2, mesh->index_count, indices, 4));
    CHECK(indices[mesh->index_count - 1] == 0);
}

static void check_queries(meshlane_context *context, int layout, const meshlane_mesh *mesh) {
    size_t corners = mesh->index_count;
    meshlane_projector projector = {sizeof projector, {0}, {0}, {99, 99, 99}};
    meshlane_decal_options options = {sizeof options};
    meshlane_decal_output decal = {sizeof decal, corners, 0, floats(layout, corners, 3), floats(layout, corners, 3)};
    meshlane_bvh_ray ray = {sizeof ray, {0.1f, 0.5f, 2}, {0, 0, -1}};
    meshlane_bvh_hit hit = {sizeof hit};
    meshlane_bvh *bvh;
    float min[3], max[3];
    decal.uv = floats(layout, corners, 2), decal.tangent = floats(layout, corners, 4);
    CHECK_OK(context, meshlane_decal(context, mesh, &projector, &decal));
    check_all(&decal.normal, corners, 0, 0, 1);
    CHECK_OK(context, meshlane_bvh_create(context, mesh, &bvh));
    CHECK_OK(context, meshlane_bvh_refit(context, bvh, mesh));
    options.bvh = bvh;
    CHECK_OK(context, meshlane_decal_batch(context, mesh, &projector, 1, &options, &decal, NULL));
    check_all(&decal.tangent, corners, 1, 0, 0);
    CHECK_OK(context, meshlane_bvh_raycast(context, bvh, &ray, &hit));
    CHECK(hit.found && hit.triangle == 0 && hit.distance == 2);
    meshlane_bvh_destroy(bvh);
    CHECK_OK(context, meshlane_bounding_box(context, &mesh->position, mesh->vertex_count, min, max));
    CHECK(min[0] == 0 && max[0] == (mesh->vertex_count - 1) / 2 && max[1] == 1);
}

static void check_moves(meshlane_context *context, int layout, const meshlane_mesh *mesh) {
    const float shift[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 3, 4, 1}, weight = 0.5f;
    size_t count = mesh->vertex_count;
    meshlane_stream_mut moved = floats(layout, count, 3), weights = floats(layout, count, 4);
    uint8_t *joints = memset(guarded(4 * count), 0, 4 * count);
    meshlane_morphs morphs = {sizeof morphs, 1, count, mesh->normal, &mesh->normal, &weight, 1};
    meshlane_skin_input rest = {sizeof rest, count, mesh->normal};
    meshlane_skin_output posed = {sizeof posed, moved};
    CHECK_OK(context, meshlane_transform_points(context, shift, &mesh->normal, count, &moved));
    check_all(&moved, count, 2, 3, 5);
    CHECK_OK(context, meshlane_blend_morphs(context, &morphs, &moved));
    check_all(&moved, count, 0, 0, 1.5f);
    for (size_t i = 0; i < count * 4; i++) *value(&weights, i / 4, i % 4) = 0.25f;
    rest.joints = (meshlane_stream){{joints, joints + 1, joints + 2, joints + 3}, 4, MESHLANE_FORMAT_U8};
    rest.weights = input(weights), rest.matrices = shift, rest.matrix_count = 1;
    CHECK_OK(context, meshlane_skin(context, &rest, &posed));
    check_all(&moved, count, 2, 3, 5);
}

/* A flat ribbon along x, whose texture coordinates are its x and y. */
static meshlane_mesh ribbon(int layout, size_t count) {
    meshlane_stream_mut position = floats(layout, count, 3), normal = floats(layout, count, 3),
                        uv = floats(layout, count, 2);
    uint16_t *indices = guarded(6 * (count - 2));
    for (size_t i = 0; i < count; i++) {
        *value(&position, i, 0) = *value(&uv, i, 0) = (float)(i / 2);
        *value(&position, i, 1) = *value(&uv, i, 1) = (float)(1 - i % 2);
        *value(&position, i, 2) = *value(&normal, i, 0) = *value(&normal, i, 1) = 0, *value(&normal, i, 2) = 1;
    }
    for (uint16_t i = 0; i < count - 2; i++)
        indices[3 * i] = i + i % 2, indices[3 * i + 1] = i + 1 - i % 2, indices[3 * i + 2] = i + 2;
    return (meshlane_mesh){sizeof(meshlane_mesh), 2,        indices, 3 * (count - 2), count, input(position),
                           input(normal),         input(uv)};
}

int main(void) {
    CHECK(ROOM % page_size() == 0);
    for (size_t i = 0; i < MAX_BUFFERS; i++) rooms[i] = map_guarded(ROOM);
    for (uint32_t tier = MESHLANE_TIER_SCALAR; tier <= MESHLANE_TIER_AVX512; tier++) {
        meshlane_context_options options = {sizeof options, tier};
        meshlane_context *context;
        CHECK_OK(NULL, meshlane_context_create(&options, &context));
        for (int layout = 0; layout < LAYOUTS; layout++) {
            for (size_t count = 3; count <= 66; count += count == 19 ? 43 : 1) {
                meshlane_mesh mesh = (buffer_count = 0, ribbon(layout, count));
                check_directions(context, layout, &mesh);
                check_welds(context, layout, &mesh);
                check_queries(context, layout, &mesh);
                check_moves(context, layout, &mesh);
            }
        }
        meshlane_context_destroy(context);
    }
    return 0;
}
