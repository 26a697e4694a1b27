/* An import in one call, and remapping in place. */
#include "check.h"

typedef struct {
    float position[3], normal[3], uv[2], tangent[4];
    uint32_t source;
} Vertex;

/* Two triangles of a floor, and one of a wall. */
static float loose[9][5] = {{0, 0, 0, 0, 0}, {1, 0, 0, 1, 0}, {0, 1, 0, 0, 1}, {0, 1, 0, 0, 1}, {1, 0, 0, 1, 0},
                            {1, 1, 0, 1, 1}, {1, 0, 0, 1, 0}, {0, 0, 0, 0, 0}, {0, 0, 1, 0, -1}};

#define FIELD(first, count) \
    {{(first), (first) + 1, count > 2 ? (first) + 2 : NULL, count > 3 ? (first) + 3 : NULL}, sizeof(Vertex)}

static void arrays(meshlane_context *context) {
    meshlane_mesh mesh = {.struct_size = sizeof mesh, .vertex_count = 9};
    mesh.position = (meshlane_stream){{loose[0], loose[0] + 1, loose[0] + 2}, sizeof *loose};
    Vertex vertices[9] = {0};
    uint16_t indices[9] = {0};
    meshlane_cook_output output = {.struct_size = sizeof output, .indices = indices, .index_size = 2};
    CHECK_STATUS(context, meshlane_cook(context, &mesh, NULL, &output), MESHLANE_ERROR_CAPACITY, "needs 7 vertices");
    CHECK(output.vertex_count == 7 && indices[1] == 0);
    meshlane_cook_output bare = {.struct_size = sizeof bare};
    CHECK_STATUS(context, meshlane_cook(context, &mesh, NULL, &bare), MESHLANE_ERROR_CAPACITY, "needs 7 vertices");

    output.vertex_capacity = 9;
    output.position = (meshlane_stream_mut)FIELD(vertices->position, 3);
    CHECK_OK(context, meshlane_cook(context, &mesh, NULL, &output));
    CHECK(output.vertex_count == 5 && indices[6] == 1 && vertices[4].position[2] == 1);

    output.normal = (meshlane_stream_mut)FIELD(vertices->normal, 3);
    output.tangent = (meshlane_stream_mut)FIELD(vertices->tangent, 4);
    CHECK_STATUS(context, meshlane_cook(context, &mesh, NULL, &output), MESHLANE_ERROR_ARGUMENT, "no uv");
    mesh.uv = (meshlane_stream){{loose[0] + 3, loose[0] + 4}, sizeof *loose};
    output.uv = (meshlane_stream_mut)FIELD(vertices->uv, 2);
    output.source = (meshlane_stream_mut){{&vertices->source}, sizeof(Vertex), MESHLANE_FORMAT_U32};
    CHECK_OK(context, meshlane_cook(context, &mesh, NULL, &output));
    /* Without the list of attributes, any two vertices may differ. */
    CHECK(output.vertex_count == 9 && vertices[3].source == 3);
    const float shades[9] = {0, 0, 0, 1, 0, 0, 0, 0, 0};
    const meshlane_stream shade = {{shades}, sizeof *shades};
    output.attributes = &shade, output.attribute_count = 1;
    CHECK_OK(context, meshlane_cook(context, &mesh, NULL, &output));
    CHECK(output.vertex_count == 8);
    for (int corner = 0; corner < 9; corner++) CHECK(shades[vertices[indices[corner]].source] == shades[corner]);
    output.attribute_count = 0;
    CHECK_OK(context, meshlane_cook(context, &mesh, NULL, &output));
    const uint16_t expected[9] = {0, 1, 2, 2, 1, 3, 4, 5, 6};
    CHECK(output.vertex_count == 7 && !memcmp(indices, expected, sizeof expected) && vertices[3].source == 5);
    CHECK(vertices[3].normal[2] == 1 && vertices[3].tangent[0] == 1 && vertices[3].tangent[3] == 1);

    uint32_t packed[9];
    int16_t folded[9][2];
    meshlane_cook_output small = output;
    small.normal = (meshlane_stream_mut){{folded[0], folded[0] + 1}, 4, MESHLANE_FORMAT_SNORM16};
    small.tangent = (meshlane_stream_mut){{packed}, 4, MESHLANE_FORMAT_U32};
    small.normal_encoding = MESHLANE_ENCODING_OCTAHEDRAL;
    small.tangent_encoding = MESHLANE_ENCODING_UNORM_10_10_10_2;
    CHECK_OK(context, meshlane_cook(context, &mesh, NULL, &small));
    CHECK(folded[6][0] == 0 && folded[6][1] == 32767 && packed[0] == 0xe00803ff);

    meshlane_cook_options options = {sizeof options, MESHLANE_COOK_CREASED_NORMALS, 2, MESHLANE_WEIGHT_ANGLE};
    output.tangent = (meshlane_stream_mut){0};
    CHECK_OK(context, meshlane_cook(context, &mesh, &options, &output));
    CHECK(output.vertex_count == 5);
    CHECK_NEAR(vertices[0].normal[2], sqrt(0.5), 1e-6);
    options.normals = 9;
    CHECK_STATUS(context, meshlane_cook(context, &mesh, &options, &output), MESHLANE_ERROR_ARGUMENT, "options.normals");
    output.indices = NULL;
    CHECK_STATUS(context, meshlane_cook(context, &mesh, NULL, &output), MESHLANE_ERROR_ARGUMENT, "output.indices");
    mesh.vertex_count = 0;
    CHECK_OK(context, meshlane_cook(context, &mesh, NULL, &output));
    CHECK(output.vertex_count == 0);
}

static void geometries(meshlane_context *context) {
    meshlane_geometry *box, *cooked;
    CHECK_OK(context, meshlane_geometry_create_box(context, 1, 2, 3, NULL, &box));
    CHECK_OK(context, meshlane_geometry_compute_vertex_normals(context, box));
    CHECK_OK(context, meshlane_geometry_cook(context, box, NULL, &cooked));
    CHECK(meshlane_geometry_has_attribute(cooked, "tangent"));
    meshlane_model *model;
    CHECK_OK(context, meshlane_geometry_write(context, box, "box.ply"));
    CHECK_OK(context, meshlane_model_read(context, "box.ply", &model));
    const float lods[] = {0.5f};
    meshlane_model_cook_options small = {sizeof small, .lods = lods, .lod_count = 1, .quantize = 1, .compress = 1};
    CHECK_OK(context, meshlane_model_cook(context, model, &small));
    CHECK_OK(context, meshlane_model_write(context, model, "box.glb", MESHLANE_FILE_BY_EXTENSION));
    meshlane_geometry_destroy(cooked);
    CHECK_OK(context, meshlane_geometry_read(context, "box.glb", &cooked));
    CHECK(meshlane_geometry_has_attribute(cooked, "tangent"));
    small.simplify = 2;
    CHECK_STATUS(context, meshlane_model_cook(context, model, &small), MESHLANE_ERROR_ARGUMENT, "ratio is 2");
    meshlane_model_destroy(model);
    meshlane_geometry_destroy(box);
    meshlane_geometry_destroy(cooked);
}

static void in_place(meshlane_context *context) {
    uint32_t remap[3] = {2, 0, 1}, indices[3] = {1, 2, 0};
    float values[3] = {10, 20, 30};
    const meshlane_stream input = {{values}, 4};
    const meshlane_stream_mut output = {{values}, 4};
    CHECK_OK(context, meshlane_remap_stream(context, remap, 3, 3, &input, &output));
    CHECK(values[0] == 20 && values[1] == 30 && values[2] == 10);
    CHECK_OK(context, meshlane_remap_indices(context, remap, 3, indices, 4, 3, indices, 4));
    CHECK(indices[0] == 0 && indices[1] == 1 && indices[2] == 2);
}

int main(void) {
    meshlane_context *context;
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    arrays(context);
    geometries(context);
    in_place(context);
    meshlane_context_destroy(context);
    return 0;
}
