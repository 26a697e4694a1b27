/* The version, and callers that were built against an older header, whose structs are shorter. */
#include "check.h"

/* A struct's first `size` bytes, followed by bytes that would be refused if they were read. */
static void shorten(void *value, size_t size, size_t whole) {
    const uint32_t struct_size = (uint32_t)size;
    memcpy(value, &struct_size, sizeof struct_size);
    memset((char *)value + size, 0xff, whole - size);
}

int main(void) {
    CHECK(meshlane_version() == MESHLANE_VERSION);
#if MESHLANE_VERSION < 1000
#error "the preprocessor must be able to compare the version"
#endif

    meshlane_context *context;
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    const float p[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    float out[18] = {0};
    meshlane_mesh mesh = {.vertex_count = 3, .position = {{p, p + 1, p + 2}, 12}};
    shorten(&mesh, offsetof(meshlane_mesh, normal), sizeof mesh);
    const meshlane_stream_mut written = {{out, out + 1, out + 2}, 12};
    CHECK_OK(context, meshlane_vertex_normals(context, &mesh, NULL, &written));
    CHECK(out[8] == 1);

    meshlane_weld_options weld = {.tolerance = 10};
    shorten(&weld, offsetof(meshlane_weld_options, stream_tolerances), sizeof weld);
    uint32_t remap[3];
    size_t unique;
    CHECK_OK(context, meshlane_weld(context, &mesh.position, 1, 3, &weld, remap, &unique));
    CHECK(unique == 1);

    meshlane_projector projector = {.size = {4, 4, 4}};
    shorten(&projector, offsetof(meshlane_projector, mesh_to_world), sizeof projector);
    meshlane_decal_output decal = {.vertex_capacity = 6, .position = written};
    shorten(&decal, offsetof(meshlane_decal_output, tangent), sizeof decal);
    CHECK_OK(context, meshlane_decal(context, &mesh, &projector, &decal));
    CHECK(decal.vertex_count == 3 && decal.tangent.stride == SIZE_MAX);

    meshlane_geometry *box;
    meshlane_box_options options = {.width_segments = 2};
    shorten(&options, offsetof(meshlane_box_options, height_segments), sizeof options);
    CHECK_OK(context, meshlane_geometry_create_box(context, 1, 1, 1, &options, &box));
    meshlane_geometry_info info;
    shorten(&info, offsetof(meshlane_geometry_info, triangle_count), sizeof info);
    CHECK_OK(context, meshlane_geometry_get_info(context, box, &info));
    CHECK(info.vertex_count == 32 && info.triangle_count == SIZE_MAX);
    meshlane_geometry_destroy(box);
    meshlane_context_destroy(context);
    return 0;
}
