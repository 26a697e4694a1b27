/* Bad arguments give a status and a message, and leave the output alone. */
#include "check.h"

#define REFUSED(call, words) CHECK_STATUS(context, call, MESHLANE_ERROR_ARGUMENT, words)

static const float points[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
static float out[12], untouched[12];

/* Every kernel that takes a mesh refuses this one. */
static void check_refused(meshlane_context *context, const meshlane_mesh *mesh, meshlane_status status,
                          const char *words) {
    meshlane_stream_mut three = {{out, out + 1, out + 2}, 12}, four = {{out, out + 1, out + 2, out + 3}, 16};
    meshlane_projector projector = {sizeof projector, {0}, {0}, {9, 9, 9}};
    meshlane_decal_output decal = {sizeof decal, 3, 0, three};
    /* A failure clears a handle, unless there is no context. */
    meshlane_bvh *bvh = context ? (void *)out : NULL;
    CHECK_STATUS(context, meshlane_vertex_normals(context, mesh, NULL, &three), status, words);
    CHECK_STATUS(context, meshlane_flat_normals(context, mesh, &three), status, words);
    CHECK_STATUS(context, meshlane_creased_normals(context, mesh, 1, NULL, &three), status, words);
    CHECK_STATUS(context, meshlane_vertex_tangents(context, mesh, NULL, &four), status, words);
    CHECK_STATUS(context, meshlane_mikktspace_tangents(context, mesh, NULL, &four), status, words);
    CHECK_STATUS(context, meshlane_decal(context, mesh, &projector, &decal), status, words);
    CHECK_STATUS(context, meshlane_bvh_create(context, mesh, &bvh), status, words);
    CHECK(!bvh && memcmp(out, untouched, sizeof out) == 0);
}

int main(void) {
    const uint32_t indices[3] = {0, 1, 2}, too_far[3] = {0, 3, 2};
    const meshlane_stream packed = {{points, points + 1, points + 2}, 12};
    const meshlane_mesh good = {sizeof good, 4, indices, 3, 3, packed, packed, packed};
    meshlane_stream_mut three = {{out, out + 1, out + 2}, 12};
    meshlane_projector projector = {sizeof projector, {0}, {0}, {9, 9, 9}};
    meshlane_decal_output decal = {sizeof decal, 2, 0, three};
    meshlane_weld_options weld = {sizeof weld, 7};
    meshlane_mesh mesh;
    meshlane_context *context;
    uint32_t remap[3];
    size_t unique;
    CHECK_OK(NULL, meshlane_context_create(NULL, &context));

    check_refused(NULL, &good, MESHLANE_ERROR_ARGUMENT, "context is NULL");
    check_refused(context, NULL, MESHLANE_ERROR_ARGUMENT, "mesh is NULL");
#define WITH(change, status, words) (mesh = good, mesh.change, check_refused(context, &mesh, status, words))
    WITH(indices = too_far, MESHLANE_ERROR_INDEX_RANGE, "indices[1] is 3");
    WITH(vertex_count = 0, MESHLANE_ERROR_INDEX_RANGE, "indices[0] is 0");
    WITH(indices = NULL, MESHLANE_ERROR_ARGUMENT, "indices is NULL");
    WITH(index_size = 3, MESHLANE_ERROR_ARGUMENT, "index_size is 3");
    WITH(index_count = 2, MESHLANE_ERROR_ARGUMENT, "multiple of 3");
    WITH(index_count = SIZE_MAX, MESHLANE_ERROR_ARGUMENT, "");
    WITH(vertex_count = SIZE_MAX, MESHLANE_ERROR_ARGUMENT, "limit");
    WITH(struct_size = 0, MESHLANE_ERROR_ARGUMENT, "struct_size is 0");
    WITH(position.stride = 0, MESHLANE_ERROR_ARGUMENT, "stride is 0");
    WITH(position.stride = 3, MESHLANE_ERROR_ARGUMENT, "strides count bytes");
    WITH(position.stride = SIZE_MAX / 2, MESHLANE_ERROR_ARGUMENT, "stride");
    WITH(position.format = 99, MESHLANE_ERROR_ARGUMENT, "format is 99");
    WITH(position.component[1] = NULL, MESHLANE_ERROR_ARGUMENT, "position");
    WITH(position.component[2] = NULL, MESHLANE_ERROR_ARGUMENT, "2 components");

    REFUSED(meshlane_vertex_normals(context, &good, NULL, NULL), "normals is NULL");
    REFUSED(meshlane_vertex_tangents(context, &good, NULL, &three), "needs 4");
    REFUSED(meshlane_creased_normals(context, &good, NAN, NULL, &three), "NaN");
    REFUSED(meshlane_weld(context, &packed, 1, 3, NULL, NULL, &unique), "remap is NULL");
    REFUSED(meshlane_weld(context, &packed, 1, 3, NULL, remap, NULL), "unique_count is NULL");
    REFUSED(meshlane_weld(context, &packed, 0, 3, NULL, remap, &unique), "no streams");
    REFUSED(meshlane_weld(context, &packed, 1, 3, &weld, remap, &unique), "rule is 7");
    CHECK_STATUS(context, meshlane_decal(context, &good, &projector, &decal), MESHLANE_ERROR_CAPACITY, "3 vertices");
    CHECK(decal.vertex_count == 3 && memcmp(out, untouched, sizeof out) == 0);

    /* An empty mesh needs no memory, and the context still works. */
    mesh = (meshlane_mesh){sizeof mesh};
    CHECK_OK(context, meshlane_decal(context, &mesh, &projector, &decal));
    CHECK(decal.vertex_count == 0);
    CHECK_OK(context, meshlane_vertex_normals(context, &good, NULL, &three));
    CHECK(out[8] == 1);
    meshlane_context_destroy(context);
    return 0;
}
