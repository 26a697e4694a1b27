/* The workloads of an import: cooking, weighted normals and vertex formats. kernels.h includes this. */
#ifndef MESHLANE_VERIFY_COOKING_H
#define MESHLANE_VERIFY_COOKING_H

static meshlane_status cook(call *c, meshlane_cook_options options, meshlane_cook_output out) {
    options.struct_size = sizeof options, out.struct_size = sizeof out;
    out.vertex_capacity = c->corners;
    out.indices = words(c, c->corners), out.index_size = sizeof(uint32_t);
    out.position = *output(c, c->corners, 3);
    const meshlane_status status = meshlane_cook(c->context, c->mesh, &options, &out);
    c->hash = status ? 0 : out.vertex_count;
    return status;
}

static meshlane_status cook_with_its_own_normals(call *c) {
    const meshlane_cook_options options = {.gltf_sign = c->work->switches[0],
                                           .never_zero = c->work->switches[1] * MESHLANE_RAW_TANGENTS};
    meshlane_cook_output out = {.source = *output_as(c, (layout){MESHLANE_FORMAT_U32}, c->corners, 1)};
    out.normal = *output(c, c->corners, 3), out.uv = *output(c, c->corners, 2), out.tangent = *output(c, c->corners, 4);
    if (c->work->switches[2]) out.attributes = &c->work->streams[TANGENT], out.attribute_count = 1;
    return cook(c, options, out);
}

static uint32_t weight_of(const call *c) {
    const uint32_t weights[] = {MESHLANE_WEIGHT_AREA_ANGLE, MESHLANE_WEIGHT_AREA, MESHLANE_WEIGHT_EQUAL};
    return weights[c->work->switches[0] + c->work->switches[2]];
}

static meshlane_status cook_creased_and_packed(call *c) {
    const meshlane_cook_options options = {
        .normals = MESHLANE_COOK_CREASED_NORMALS, .crease_angle = c->work->crease, .weight = weight_of(c)};
    meshlane_cook_output out = {.normal_encoding = MESHLANE_ENCODING_OCTAHEDRAL,
                                .tangent_encoding = MESHLANE_ENCODING_SNORM_10_10_10_2};
    out.normal = *output(c, c->corners, 2);
    out.tangent = *output_as(c, (layout){MESHLANE_FORMAT_U32}, c->corners, 1);
    return cook(c, options, out);
}

static meshlane_status cook_positions_alone(call *c) {
    return cook(c, (meshlane_cook_options){0}, (meshlane_cook_output){0});
}

static meshlane_status seamless_normals(call *c) {
    const meshlane_normal_options options = {sizeof options, .join_by_position = 1, .weight = weight_of(c)};
    return meshlane_vertex_normals(c->context, c->mesh, &options, output(c, c->vertices, 3));
}

static meshlane_status weighted_creased_normals(call *c) {
    const meshlane_crease_options options = {sizeof options, .weight = weight_of(c)};
    return meshlane_creased_normals(c->context, c->mesh, c->work->crease, &options, output(c, c->corners, 3));
}

static meshlane_status convert_stream(call *c) {
    const layout halves = {MESHLANE_FORMAT_F16, c->work->output.planar, c->work->output.padding};
    const layout shape = c->work->switches[0] ? c->work->output : halves;
    return meshlane_convert_stream(c->context, &c->mesh->position, c->vertices, MESHLANE_ENCODING_PLAIN,
                                   output_as(c, shape, c->vertices, 3 + c->work->switches[1]));
}

static meshlane_status convert_to_octahedral(call *c) {
    return meshlane_convert_stream(c->context, &c->work->streams[TANGENT], c->vertices, MESHLANE_ENCODING_OCTAHEDRAL,
                                   output(c, c->vertices, 3));
}

static meshlane_status convert_to_ten_bits(call *c) {
    return meshlane_convert_stream(c->context, &c->work->streams[TANGENT], c->vertices,
                                   MESHLANE_ENCODING_SNORM_10_10_10_2 + c->work->switches[0],
                                   output_as(c, (layout){MESHLANE_FORMAT_U32}, c->vertices, 1));
}

#define COOKING_KERNELS                                                                               \
    KERNEL(cook_with_its_own_normals), KERNEL(cook_creased_and_packed), KERNEL(cook_positions_alone), \
        KERNEL(seamless_normals), KERNEL(weighted_creased_normals), KERNEL(convert_stream),           \
        KERNEL(convert_to_octahedral), KERNEL(convert_to_ten_bits)

#endif
