/* A character's frame, and a decal that follows it. */
#include "check.h"

#define PACKED3(p) {{(p), (p) + 1, (p) + 2}, 12}
#define PACKED4(p) {{(p), (p) + 1, (p) + 2, (p) + 3}, 16}

static int is_close(float a, float b) { return fabsf(a - b) < 1e-5f; }

int main(void) {
    /* Two triangles of a square, with a seam along its diagonal. */
    static const float rest[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 1, 0};
    static const float up[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
    static const float lift[18] = {[17] = 1};
    static const uint8_t joints[6][8] = {{0}};
    uint8_t weights[6][8] = {{0}};
    for (int vertex = 0; vertex < 6; vertex++) weights[vertex][7] = 255;
    float matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1}, weight = 1;
    float position[18], normal[18], tangent[24], bounds[6];

    meshlane_context *context;
    meshlane_deformer *deformer, *of_decal;
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    meshlane_mesh mesh = {sizeof mesh, .vertex_count = 6, .position = PACKED3(rest), .normal = PACKED3(up),
                          .uv = {{rest, rest + 1}, 12}};
    meshlane_stream target = PACKED3(lift);
    meshlane_deformer_options options = {
        sizeof options,
        {{joints[0], joints[0] + 1, joints[0] + 2, joints[0] + 3}, 8, MESHLANE_FORMAT_U8, 8},
        {{weights[0], weights[0] + 1, weights[0] + 2, weights[0] + 3}, 8, MESHLANE_FORMAT_UNORM8, 8},
        .morph_positions = &target,
        .morph_count = 1,
        .morph_relative = 1};
    CHECK(meshlane_deformer_create(context, &mesh, &options, &deformer) == MESHLANE_OK);

    meshlane_pose pose = {sizeof pose, .matrices = matrix, .matrix_count = 1, .morph_weights = &weight,
                          .morph_weight_count = 1};
    meshlane_skin_output output = {sizeof output, PACKED3(position), PACKED3(normal), PACKED4(tangent), bounds};
    CHECK(meshlane_deformer_run(context, deformer, &pose, &output) == MESHLANE_OK);
    CHECK(position[15] == 6 && position[17] == 1 && bounds[0] == 5 && bounds[5] == 1);
    CHECK(memcmp(normal + 3, normal + 12, 12) == 0 && is_close(normal[5], 2 / sqrtf(6)) && normal[2] == 1);
    CHECK(is_close(tangent[0], 1) && tangent[3] == 1);

    meshlane_pose too_few = {sizeof too_few, .matrices = matrix};
    meshlane_skin_output nothing = {sizeof nothing};
    meshlane_deform_job jobs[] = {{deformer, NULL, &output}, {deformer, &too_few, &nothing}};
    CHECK(meshlane_deformer_run_batch(context, jobs, 2) == MESHLANE_ERROR_INDEX_RANGE && position[15] == 6);
    CHECK(strstr(meshlane_context_error(context), "jobs[1]: joint"));
    CHECK(meshlane_deformer_run_batch(context, jobs, 1) == MESHLANE_OK && position[15] == 1);

    enum { ROOM = 30 };
    float on_mesh[ROOM * 3], carried[ROOM * 3], shares[ROOM * 3], own_weights[ROOM], moved[ROOM * 3];
    uint32_t triangles[ROOM];
    uint16_t own_joints[ROOM];
    meshlane_projector projector = {sizeof projector, {0.2, 0.2, 0}, {0}, {0.2, 0.2, 1}};
    meshlane_decal_output decal = {sizeof decal, ROOM, .position = PACKED3(on_mesh), .barycentric = PACKED3(shares),
                                   .triangle = {{triangles}, 4, MESHLANE_FORMAT_U32}};
    CHECK(meshlane_decal(context, &mesh, &projector, &decal) == MESHLANE_OK && decal.vertex_count > 0);
    meshlane_surface_points points = {
        sizeof points, decal.vertex_count, {{triangles}, 4, MESHLANE_FORMAT_U32}, PACKED3(shares)};
    meshlane_stream_mut to = PACKED3(carried), to_joints = {{own_joints}, 2, MESHLANE_FORMAT_U16},
                        to_weights = {{own_weights}, 4};
    CHECK(meshlane_carry_attribute(context, &mesh, &points, &mesh.position, &to) == MESHLANE_OK);
    CHECK(meshlane_carry_skin(context, &mesh, &points, &options, &to_joints, &to_weights) == MESHLANE_OK);
    meshlane_mesh decal_mesh = {sizeof decal_mesh, .vertex_count = decal.vertex_count, .position = PACKED3(on_mesh)};
    meshlane_deformer_options own = {sizeof own, {{own_joints}, 2, MESHLANE_FORMAT_U16}, {{own_weights}, 4}};
    CHECK(meshlane_deformer_create(context, &decal_mesh, &own, &of_decal) == MESHLANE_OK);
    meshlane_skin_output decal_output = {sizeof decal_output, PACKED3(moved)};
    pose.morph_weight_count = 0;
    CHECK(meshlane_deformer_run(context, of_decal, &pose, &decal_output) == MESHLANE_OK);
    for (size_t at = 0; at < decal.vertex_count * 3; at += 3)
        CHECK(is_close(carried[at], on_mesh[at]) && is_close(moved[at], on_mesh[at] + 5));

    meshlane_deformer_destroy(of_decal);
    meshlane_deformer_destroy(deformer);
    meshlane_context_destroy(context);
    return 0;
}
