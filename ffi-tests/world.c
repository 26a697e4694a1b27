/* A wall and a crowd of bending sheets: memory, errors, a shot and its decal. */
#define _DEFAULT_SOURCE
#include "verify/host.h"

enum { SIDE = 41, VERTICES = SIDE * SIDE, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1), JOINTS = 16, CROWD = 200 };

static float positions[VERTICES][3], normals[VERTICES][3], weights[VERTICES][4];
static uint8_t joints[VERTICES][4];
static uint32_t indices[TRIANGLES][3];

/* From 0 to 1 in x and y. */
static void make_a_sheet(void) {
    uint32_t(*triangle)[3] = indices;
    for (uint32_t at = 0; at < VERTICES; at++) {
        positions[at][0] = at % SIDE / (SIDE - 1.0f);
        positions[at][1] = at / SIDE / (SIDE - 1.0f);
        normals[at][2] = 1;
        for (uint32_t k = 0; k < 4; k++) {
            joints[at][k] = (uint8_t)(at % SIDE / 14 + k % 2 + (at / SIDE / 14 + k / 2) * 4);
            weights[at][k] = 0.25f;
        }
        if (at % SIDE == SIDE - 1 || at / SIDE == SIDE - 1) continue;
        const uint32_t quad[2][3] = {{at, at + 1, at + SIDE}, {at + 1, at + SIDE + 1, at + SIDE}};
        memcpy(triangle, quad, sizeof quad);
        triangle += 2;
    }
}

static void translate(float *matrix, float x, float z) {
    memcpy(matrix, (float[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, z, 1}, 16 * sizeof *matrix);
}

static size_t held(const heap *memory, const meshlane_context *context) {
    return memory->live_bytes - meshlane_context_scratch_bytes(context);
}

int main(void) {
    heap memory = {0};
    meshlane_context *context = host_context(MESHLANE_TIER_BEST, 1, &memory);
    make_a_sheet();
    meshlane_mesh mesh = {sizeof mesh, 4, indices, 3 * TRIANGLES, VERTICES};
    mesh.position = (meshlane_stream){{positions[0], positions[0] + 1, positions[0] + 2}, 12};
    mesh.normal = (meshlane_stream){{normals[0], normals[0] + 1, normals[0] + 2}, 12};
    meshlane_deformer_options skin = {sizeof skin};
    skin.joints = (meshlane_stream){{joints[0], joints[0] + 1, joints[0] + 2, joints[0] + 3}, 4, MESHLANE_FORMAT_U8};
    skin.weights = (meshlane_stream){{weights[0], weights[0] + 1, weights[0] + 2, weights[0] + 3}, 16};
    meshlane_bvh *wall, *character;
    CHECK_OK(context, meshlane_bvh_create(context, &mesh, &wall));
    size_t before = held(&memory, context);
    CHECK_OK(context, meshlane_bvh_create_skinned(context, &mesh, &skin, &character));
    CHECK(held(&memory, context) - before <= 150 * TRIANGLES);

    float matrix[16], palette[JOINTS][16];
    for (int joint = 0; joint < JOINTS; joint++) translate(palette[joint], 0, 0.25f);
    meshlane_pose pose = {sizeof pose, .matrices = palette[0], JOINTS};
    meshlane_instance posed = {sizeof posed, 2, character, matrix, &pose};
    meshlane_world *world;
    uint32_t id;
    before = held(&memory, context);
    CHECK_OK(context, meshlane_world_create(context, &world));
    CHECK_OK(context, meshlane_world_add(context, world, &(meshlane_instance){sizeof posed, 0, wall}, &id));
    for (uint32_t at = 0; at < CROWD; at++) {
        translate(matrix, 2.0f * at, 0);
        CHECK_OK(context, meshlane_world_add(context, world, &posed, &id));
        CHECK(id == at + 1);
    }

    const float from[] = {0.5f, 0.5f, 3}, along[] = {0, 0, -1};
    float position[3], normal[3];
    meshlane_rays rays = {sizeof rays, 1, {{from, from + 1, from + 2}, 12}, {{along, along + 1, along + 2}, 12}};
    meshlane_ray_hits hits = {sizeof hits, .instance = {{&id}, 4, MESHLANE_FORMAT_U32}};
    hits.position = (meshlane_stream_mut){{position, position + 1, position + 2}, 12};
    hits.normal = (meshlane_stream_mut){{normal, normal + 1, normal + 2}, 12};
    CHECK_STATUS(context, meshlane_world_raycast(context, world, &rays, &hits), MESHLANE_ERROR_ARGUMENT, "commit");
    CHECK_OK(context, meshlane_world_commit(context, world));
    CHECK(held(&memory, context) - before <= CROWD * (256 + sizeof palette));

    /* A frame allocates nothing, and a query not even scratch. */
    const size_t requests = memory.requests;
    for (uint32_t at = 0; at < CROWD; at++) {
        translate(matrix, 2.0f * at, 0.25f);
        CHECK_OK(context, meshlane_world_set(context, world, at + 1, &posed));
    }
    CHECK_OK(context, meshlane_world_commit(context, world));
    meshlane_context_release_scratch(context);
    CHECK_OK(context, meshlane_world_raycast(context, world, &rays, &hits));
    CHECK(id == 1 && position[2] == 0.5f && normal[2] == 1 && memory.requests == requests);

    pose.matrix_count = JOINTS - 1;
    CHECK_STATUS(context, meshlane_world_set(context, world, 1, &posed), MESHLANE_ERROR_INDEX_RANGE, "15");
    CHECK_STATUS(context, meshlane_world_remove(context, world, 999), MESHLANE_ERROR_INDEX_RANGE, "999");
    posed.bvh = NULL;
    CHECK_STATUS(context, meshlane_world_add(context, world, &posed, &id), MESHLANE_ERROR_ARGUMENT, "instance.bvh");
    meshlane_bvh_destroy(wall);
    meshlane_bvh_destroy(character);
    rays.layers = 1;
    CHECK_OK(context, meshlane_world_raycast(context, world, &rays, &hits));
    CHECK(id == 0 && position[2] == 0);

    /* One box over the wall and the character in front of it, whose piece comes back at rest. */
    static float heights[200][3], shares[200][4];
    static uint16_t corners[600], owners[200], movers[200][4];
    meshlane_projector projector = {sizeof projector, {0.51, 0.51, 0.25}, .size = {0.1, 0.1, 1}, .facing = {0, 0, 1}};
    const meshlane_decal_options options = {sizeof options, .mesh_space = 1, .whole_triangles = 1};
    meshlane_decal_output out = {sizeof out, 200, .indices = corners, .index_size = 2, .index_capacity = 600};
    out.position = (meshlane_stream_mut){{heights[0], heights[0] + 1, heights[0] + 2}, 12};
    out.instance = (meshlane_stream_mut){{owners}, 2, MESHLANE_FORMAT_U16};
    out.joints =
        (meshlane_stream_mut){{movers[0], movers[0] + 1, movers[0] + 2, movers[0] + 3}, 8, MESHLANE_FORMAT_U16};
    out.weights = (meshlane_stream_mut){{shares[0], shares[0] + 1, shares[0] + 2, shares[0] + 3}, 16};
    CHECK_OK(context, meshlane_world_decal(context, world, &projector, &options, &out));
    CHECK(out.vertex_count > 60 && out.index_count > 3 * out.vertex_count);
    for (size_t at = 0; at < out.vertex_count; at++) {
        CHECK(owners[at] == (at >= out.vertex_count / 2) && heights[at][2] == 0);
        CHECK(shares[at][3] == 0.25f * owners[at] && (movers[at][3] >= 5) == owners[at]);
    }

    meshlane_world_destroy(world);
    meshlane_context_destroy(context);
    CHECK(memory.live_bytes == 0);
    return 0;
}
