/* Skins, models, changed ranges, rings of decals and PNG files, under the validation layer. */
#include "screen.h"

static meshlane_renderer_stats draw(void) {
    meshlane_renderer_stats stats = {sizeof stats};
    OK(meshlane_renderer_render(context, renderer, scene, &camera));
    OK(meshlane_renderer_read_screen(context, renderer, &pixels[0][0][0], sizeof pixels));
    OK(meshlane_renderer_get_stats(context, renderer, &stats));
    return stats;
}

static int is_covered(int x, int y) { return pixels[y][x][3] == 255; }
static int is_red(int x, int y) { return is_covered(x, y) && pixels[y][x][0] == 255 && pixels[y][x][1] == 0; }

static const float *moved(float x, float y) {
    static float matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    matrix[12] = x;
    matrix[13] = y;
    return matrix;
}

static meshlane_node start_scene(void) {
    meshlane_node root;
    meshlane_scene_destroy(scene);
    OK(meshlane_scene_create(context, &scene));
    OK(meshlane_scene_add_node(context, scene, 0, NULL, &root));
    return root;
}

static meshlane_node add_red_ring(size_t triangles) {
    static const float red[] = {1, 0, 0};
    const meshlane_material_options look = {sizeof look, MESHLANE_SHADING_UNLIT, red};
    meshlane_material *paint;
    meshlane_node ring;
    OK(meshlane_material_create(context, &look, &paint));
    OK(meshlane_scene_add_decal_ring(context, scene, 0, paint, triangles, &ring));
    meshlane_material_destroy(paint);
    return ring;
}

static meshlane_geometry *skinned_square(void) {
    static const uint8_t joints[4] = {0};
    static const float weights[4] = {2, 2, 2, 2};
    const meshlane_stream joint_stream = {{joints}, 1, MESHLANE_FORMAT_U8}, weight_stream = {{weights}, sizeof(float)};
    meshlane_geometry *square;
    OK(meshlane_geometry_create_plane(context, 0.5f, 0.5f, NULL, &square));
    OK(meshlane_geometry_set_attribute(context, square, "skinIndex", &joint_stream, 4, NULL));
    OK(meshlane_geometry_set_attribute(context, square, "skinWeight", &weight_stream, 4, NULL));
    return square;
}

static void skinned_meshes_share_a_draw_and_a_range_uploads_alone(void) {
    meshlane_geometry *square = skinned_square();
    meshlane_stream_mut joint;
    meshlane_node node = start_scene();
    float min[3], max[3];
    REFUSED(meshlane_scene_set_joint_matrices(context, scene, node, moved(0, 0), 1), ARGUMENT, "node 1 has no mesh");
    for (int side = -1; side <= 1; side += 2) {
        OK(meshlane_scene_add_node(context, scene, 0, NULL, &node));
        OK(meshlane_scene_set_mesh(context, scene, node, square, NULL));
        OK(meshlane_scene_set_joint_matrices(context, scene, node, moved(0.5f * side, 0.5f), 1));
    }
    CHECK(draw().draws == 1 && is_covered(8, 8) && is_covered(24, 8) && !is_covered(16, 16));
    CHECK(draw().uploaded_bytes == 2 * 48);
    OK(meshlane_scene_get_bounds(context, scene, min, max));
    CHECK(min[0] == -0.75f && max[0] == 0.75f && min[1] == 0.25f);

    OK(meshlane_geometry_edit_attribute_range(context, square, "skinIndex", 2, 1, &joint));
    *(uint8_t *)joint.component[0] = 0;
    CHECK(draw().uploaded_bytes == 2 * 48 + 1);
    OK(meshlane_geometry_edit_attribute_range(context, square, "skinIndex", 2, 1, &joint));
    *(uint8_t *)joint.component[0] = 5;
    REFUSED(meshlane_renderer_render(context, renderer, scene, &camera), INDEX_RANGE, "node 2: joint 0 of vertex 2");
    meshlane_geometry_destroy(square);
}

static void models_come_and_go_without_a_trace(void) {
    static const char obj[] = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n";
    const meshlane_node root = start_scene();
    meshlane_pick pick = {sizeof pick};
    uint64_t live = 0;
    for (int round = 0; round < 20; round++) {
        meshlane_model *model;
        meshlane_animator *animator;
        meshlane_node node;
        OK(meshlane_model_read_memory(context, obj, sizeof obj - 1, MESHLANE_FILE_OBJ, NULL, &model));
        OK(meshlane_animator_create(context, model, &animator));
        OK(meshlane_scene_add_model(context, scene, root, moved(0.5f, 0), model, &node));
        meshlane_model_destroy(model);
        OK(meshlane_scene_set_model_pose(context, scene, node, animator));
        REFUSED(meshlane_scene_set_model_pose(context, scene, root, animator), ARGUMENT, "not from");
        meshlane_animator_destroy(animator);
        OK(meshlane_renderer_pick(context, renderer, scene, &camera, 24, 16, &pick));
        CHECK(pick.node != 0 && pick.id == (uint32_t)node);
        const uint64_t now = draw().live_bytes;
        CHECK(is_covered(24, 16) && !is_covered(8, 16) && (round == 0 || now == live));
        live = now;
        OK(meshlane_scene_remove_node(context, scene, node));
    }
}

static void a_ring_keeps_its_newest_decals_and_a_picture_is_saved(void) {
    meshlane_geometry *spot;
    meshlane_node ring;
    char head[4];
    FILE *file;
    start_scene();
    ring = add_red_ring(4);
    OK(meshlane_geometry_create_plane(context, 0.25f, 0.25f, NULL, &spot));
    for (int number = 0; number < 3; number++) {
        OK(meshlane_scene_push_decal(context, scene, ring, spot));
        OK(meshlane_geometry_transform(context, spot, moved(0.375f, 0)));
    }
    meshlane_geometry_destroy(spot);
    CHECK(draw().draws == 1 && !is_covered(16, 16) && is_red(22, 16) && is_red(28, 16));

    OK(meshlane_write_png(context, "ring.png", &pixels[0][0][0], SIDE, SIDE));
    CHECK((file = fopen("ring.png", "rb")) && fread(head, 1, 4, file) == 4 && !memcmp(head, "\x89PNG", 4));
    fclose(file);
    REFUSED(meshlane_write_png(context, "absent/ring.png", &pixels[0][0][0], SIDE, SIDE), IO, "absent");
    REFUSED(meshlane_write_png(context, "ring.png", NULL, SIDE, SIDE), ARGUMENT, "pixels is NULL");
}

static void a_shot_leaves_a_decal_that_follows_the_pose(void) {
    static const float origin[] = {0.51f, 0.52f, 1}, direction[] = {0, 0, -1};
    const meshlane_projector projector = {sizeof projector, {0.5, 0.5, 0}, {0}, {0.25, 0.25, 0.25}};
    const meshlane_node body = start_scene(), ring = add_red_ring(16);
    meshlane_geometry *square = skinned_square();
    meshlane_rays rays = {sizeof rays};
    meshlane_ray_hits hits = {sizeof hits};
    const meshlane_world *world;
    meshlane_node found;
    uint32_t instance;
    size_t triangles;
    OK(meshlane_scene_set_mesh(context, scene, body, square, NULL));
    meshlane_geometry_destroy(square);
    OK(meshlane_scene_set_joint_matrices(context, scene, body, moved(0.5f, 0.5f), 1));
    rays.count = 1;
    rays.origin = (meshlane_stream){{origin, origin + 1, origin + 2}, sizeof origin};
    rays.direction = (meshlane_stream){{direction, direction + 1, direction + 2}, sizeof direction};
    hits.instance = (meshlane_stream_mut){{&instance}, sizeof instance, MESHLANE_FORMAT_U32};
    OK(meshlane_scene_get_world(context, scene, &world));
    OK(meshlane_world_raycast(context, world, &rays, &hits));
    OK(meshlane_scene_get_instance_node(context, scene, instance, &found));
    CHECK(found == body);

    REFUSED(meshlane_scene_stamp_decals(context, scene, body, &projector, 1, NULL, NULL), ARGUMENT, "has no ring");
    OK(meshlane_scene_stamp_decals(context, scene, ring, &projector, 1, NULL, &triangles));
    OK(meshlane_scene_set_joint_matrices(context, scene, body, moved(-0.5f, -0.5f), 1));
    CHECK(triangles == 2 && draw().draws == 2 && is_red(8, 24) && is_covered(4, 24) && !is_red(4, 24));
    CHECK(!is_covered(24, 8));
}

int main(void) {
    meshlane_renderer_options options = {sizeof options, 1};
    options.on_validation = on_validation;
    options.validation_user = &messages;
    /* Sees x and y from -1 to 1 where z is 0. */
    camera.eye[2] = 4;
    camera.field_of_view = 2 * atanf(0.25f);
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    OK(meshlane_renderer_create(context, SIDE, SIDE, &options, &renderer));

    skinned_meshes_share_a_draw_and_a_range_uploads_alone();
    models_come_and_go_without_a_trace();
    a_ring_keeps_its_newest_decals_and_a_picture_is_saved();
    a_shot_leaves_a_decal_that_follows_the_pose();

    meshlane_scene_destroy(scene);
    meshlane_renderer_destroy(renderer);
    meshlane_context_destroy(context);
    CHECK(messages == 0);
    return 0;
}
