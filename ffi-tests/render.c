/* A scene drawn to memory, picked and collected, under the validation layer. */
#include "screen.h"

static meshlane_renderer_stats counters(void) {
    meshlane_renderer_stats stats = {sizeof stats};
    OK(meshlane_renderer_get_stats(context, renderer, &stats));
    return stats;
}

static meshlane_renderer_stats draw(void) {
    OK(meshlane_renderer_render(context, renderer, scene, &camera));
    OK(meshlane_renderer_read_screen(context, renderer, &pixels[0][0][0], sizeof pixels));
    return counters();
}

static int shows(int x, int y, int r, int g, int b) {
    const uint8_t *pixel = pixels[y][x];
    return abs(pixel[0] - r) <= 2 && abs(pixel[1] - g) <= 2 && abs(pixel[2] - b) <= 2 && pixel[3] == 255;
}

static meshlane_node add(meshlane_node parent, const meshlane_geometry *geometry, meshlane_material_options look) {
    meshlane_scene_mesh_options options = {sizeof options};
    meshlane_material *material;
    meshlane_node node;
    look.struct_size = sizeof look;
    OK(meshlane_material_create(context, &look, &material));
    options.material = material;
    options.pickable = 1;
    options.pick_id = 0xF0000007u;
    OK(meshlane_scene_add_node(context, scene, parent, NULL, &node));
    OK(meshlane_scene_set_mesh(context, scene, node, geometry, &options));
    meshlane_material_destroy(material);
    return node;
}

static void instances_follow_their_geometry_and_can_be_picked(void) {
    static const float offsets[] = {-0.5f, 0.5f, 0, 0.5f, -0.5f, 0}, half[] = {0.5f, 0.5f, 0.5f};
    static const uint8_t magenta[] = {255, 0, 255, 255};
    const meshlane_stream stream = {{offsets, offsets + 1, offsets + 2}, 3 * sizeof(float)};
    const meshlane_attribute_options per_instance = {sizeof per_instance, 1, 1};
    meshlane_light sun = {sizeof sun, MESHLANE_LIGHT_DIRECTIONAL, half};
    meshlane_material_options look = {0};
    meshlane_pick pick = {sizeof pick};
    meshlane_stream_mut edited;
    meshlane_geometry *squares;
    meshlane_texture *texture;
    meshlane_node group, node;
    uint64_t whole, live;
    size_t count;

    OK(meshlane_geometry_create_plane(context, 0.5f, 0.5f, NULL, &squares));
    OK(meshlane_geometry_set_attribute(context, squares, "offset", &stream, 2, &per_instance));
    OK(meshlane_texture_create(context, magenta, 1, 1, NULL, &texture));
    look.textures[2] = texture;
    look.shading = MESHLANE_SHADING_BASIC;
    OK(meshlane_scene_add_node(context, scene, 0, NULL, &group));
    OK(meshlane_scene_set_light(context, scene, group, &sun));
    node = add(group, squares, look);
    meshlane_texture_destroy(texture);
    whole = draw().uploaded_bytes;
    CHECK(shows(8, 8, 188, 0, 188) && shows(24, 24, 188, 0, 188) && shows(24, 8, 0, 0, 255));
    CHECK(counters().draws == 1 && draw().uploaded_bytes == 0);

    OK(meshlane_geometry_edit_attribute(context, squares, "offset", &edited, &count));
    *(float *)edited.component[0] = 0.5f;
    meshlane_geometry_destroy(squares);
    CHECK(draw().uploaded_bytes > 0 && counters().uploaded_bytes < whole / 2);
    CHECK(shows(24, 8, 188, 0, 188) && shows(8, 8, 0, 0, 255));

    OK(meshlane_renderer_pick(context, renderer, scene, &camera, 24, 24, &pick));
    CHECK(pick.node == node && pick.id == 0xF0000007u && pick.instance == 1);
    OK(meshlane_renderer_pick(context, renderer, scene, &camera, 8, 8, &pick));
    CHECK(pick.node == 0);

    OK(meshlane_scene_set_visible(context, scene, group, 0));
    OK(meshlane_renderer_age_resources(context, renderer));
    live = draw().live_bytes;
    OK(meshlane_renderer_collect_resources(context, renderer, 2));
    CHECK(counters().draws == 0 && counters().live_bytes == live);
    OK(meshlane_renderer_collect_resources(context, renderer, 1));
    OK(meshlane_renderer_wait(context, renderer));
    CHECK(counters().live_bytes < live);
    OK(meshlane_scene_set_visible(context, scene, group, 1));
    CHECK(draw().uploaded_bytes == whole);

    REFUSED(meshlane_scene_set_parent(context, scene, group, node), ARGUMENT, "its own ancestor");
    OK(meshlane_scene_remove_node(context, scene, group));
    REFUSED(meshlane_scene_set_matrix(context, scene, node, NULL), INDEX_RANGE, "removed");
    CHECK(draw().draws == 0);
}

static void groups_wear_their_own_materials(void) {
    static const float red[] = {1, 0, 0}, green[] = {0, 1, 0},
                       turn[] = {0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1};
    meshlane_material_options look = {sizeof look, MESHLANE_SHADING_UNLIT, red};
    meshlane_scene_mesh_options options = {sizeof options};
    const meshlane_material *list[5];
    meshlane_material *side, *front;
    meshlane_geometry *box;
    meshlane_node node;

    OK(meshlane_material_create(context, &look, &side));
    look.color = green;
    look.transparency = 0.5f;
    OK(meshlane_material_create(context, &look, &front));
    list[0] = list[1] = list[2] = list[3] = side;
    list[4] = front;
    options.group_materials = list;
    options.group_material_count = 5;
    OK(meshlane_geometry_create_box(context, 1, 1, 1, NULL, &box));
    OK(meshlane_scene_add_node(context, scene, 0, NULL, &node));
    OK(meshlane_scene_set_mesh(context, scene, node, box, &options));
    CHECK(draw().draws == 5 && shows(16, 16, 0, 188, 188));
    OK(meshlane_scene_set_matrix(context, scene, node, turn));
    CHECK(draw().draws == 5 && shows(16, 16, 255, 0, 0));

    options.material = side;
    REFUSED(meshlane_scene_set_mesh(context, scene, node, box, &options), ARGUMENT, "both");
    OK(meshlane_scene_set_mesh(context, scene, node, NULL, NULL));
    CHECK(draw().draws == 0);
    meshlane_geometry_destroy(box);
    meshlane_material_destroy(side);
    meshlane_material_destroy(front);
}

static void a_sprite_wears_morph_weights(void) {
    static const float origin[] = {0, 0, 0}, moved[] = {1, 1, 0}, weights[] = {0.5f, 1};
    const meshlane_stream base = {{origin, origin + 1, origin + 2}, 12}, target = {{moved, moved + 1, moved + 2}, 12};
    meshlane_material_options look = {0, MESHLANE_SHADING_UNLIT};
    meshlane_geometry *point;
    meshlane_node node;

    OK(meshlane_geometry_create(context, &point));
    OK(meshlane_geometry_set_attribute(context, point, "position", &base, 1, NULL));
    OK(meshlane_geometry_add_morph_target(context, point, NULL, &target, NULL, 1));
    look.sprite = MESHLANE_SPRITE_SCREEN;
    look.sprite_size[0] = look.sprite_size[1] = 8;
    look.sprite_circles = 1;
    node = add(0, point, look);
    meshlane_geometry_destroy(point);
    REFUSED(meshlane_scene_set_morph_weights(context, scene, node, weights, 2), INDEX_RANGE, "1 targets");
    OK(meshlane_scene_set_morph_weights(context, scene, node, weights, 1));
    draw();
    CHECK(shows(20, 8, 255, 255, 255) && shows(20, 4, 0, 0, 255) && shows(16, 16, 0, 0, 255));
}

static void bad_arguments_are_named(void) {
    const float not_a_color[] = {0, NAN, 0};
    meshlane_renderer_options options = {sizeof options};
    meshlane_material_options look = {sizeof look, 9};
    meshlane_camera blind = {sizeof blind, MESHLANE_PROJECTION_ORTHOGRAPHIC};
    meshlane_pick pick = {sizeof pick};
    meshlane_renderer *other;
    meshlane_material *material;
    meshlane_texture *texture;

    options.device_name = "abacus";
    REFUSED(meshlane_renderer_create(context, 4, 4, &options, &other), DEVICE, "no Vulkan device is suitable");
    CHECK(other == NULL);
    REFUSED(meshlane_material_create(context, &look, &material), ARGUMENT, "options.shading is 9");
    REFUSED(meshlane_texture_create(context, &pixels[0][0][0], ~0u, ~0u, NULL, &texture), ARGUMENT, "pixels");
    REFUSED(meshlane_texture_create(context, NULL, 0, 4, NULL, &texture), ARGUMENT, "0 x 4");
    REFUSED(meshlane_texture_read_memory(context, "GIF89a", 6, NULL, &texture), UNSUPPORTED, "PNG");
    REFUSED(meshlane_scene_set_background(context, scene, not_a_color), ARGUMENT, "not finite");
    OK(meshlane_scene_set_tone_mapping(context, scene, MESHLANE_TONE_MAPPING_NEUTRAL));
    REFUSED(meshlane_scene_set_tone_mapping(context, scene, 7), ARGUMENT, "7");
    OK(meshlane_scene_set_tone_mapping(context, scene, MESHLANE_TONE_MAPPING_NONE));
    REFUSED(meshlane_scene_set_light(context, scene, 0, NULL), INDEX_RANGE, "no node");
    REFUSED(meshlane_renderer_render(context, NULL, scene, &camera), ARGUMENT, "renderer is NULL");
    REFUSED(meshlane_renderer_render(context, renderer, NULL, &camera), ARGUMENT, "scene is NULL");
    REFUSED(meshlane_renderer_render(context, renderer, scene, NULL), ARGUMENT, "camera is NULL");
    REFUSED(meshlane_renderer_render(context, renderer, scene, &blind), ARGUMENT, "far must be greater");
    REFUSED(meshlane_renderer_read_screen(context, renderer, &pixels[0][0][0], 4095), CAPACITY, "4096 bytes");
    OK(meshlane_renderer_set_size(context, renderer, 8, 8));
    REFUSED(meshlane_renderer_pick(context, renderer, scene, &camera, 8, 0, &pick), INDEX_RANGE, "(8, 0)");
}

static void passes_draw_to_outputs_and_read_them(void) {
    static const char code[] = "@group(0) @binding(0) var<uniform> tint: vec4f;"
                               "@group(0) @binding(1) var picture: texture_2d<f32>;"
                               "@group(0) @binding(2) var smoothly: sampler;"
                               "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {"
                               "    return textureSample(picture, smoothly, uv).bgra * tint; }";
    static const float tint[] = {0.5f, 1, 1, 1}, green[] = {0, 1, 0};
    const meshlane_pass_output output = {"first", MESHLANE_OUTPUT_FLOAT32};
    const meshlane_material_options look = {0, MESHLANE_SHADING_UNLIT, green};
    meshlane_pass passes[2] = {{sizeof *passes, MESHLANE_PASS_SCENE, scene, &camera, .outputs = &output,
                                .output_count = 1, .width = 4, .height = 4},
                               {sizeof *passes, MESHLANE_PASS_FULL_SCREEN, .texture_count = 1, .parameters = tint,
                                .parameter_size = sizeof tint}};
    const meshlane_pass deferred[] = {{sizeof *passes, MESHLANE_PASS_G_BUFFER, scene, &camera},
                                      {sizeof *passes, MESHLANE_PASS_DEFERRED_LIGHTING, scene, &camera}};
    meshlane_geometry *square;
    meshlane_shader *shader;
    meshlane_texture *texture;
    meshlane_node node;
    float stored[4][4][4];
    size_t size;
    OK(meshlane_geometry_create_plane(context, 1, 1, NULL, &square));
    node = add(0, square, look);
    REFUSED(meshlane_shader_create(context, code, 30, &shader), PARSE, "line 1");
    OK(meshlane_shader_create(context, code, sizeof code, &shader));
    OK(meshlane_texture_create_from_output(context, "first", NULL, &texture));
    passes[1].shader = shader;
    passes[1].textures = (const meshlane_texture *const *)&texture;

    OK(meshlane_renderer_run_passes(context, renderer, passes, 2));
    OK(meshlane_renderer_read_screen(context, renderer, &pixels[0][0][0], sizeof pixels));
    CHECK(shows(0, 0, 188, 0, 0) && shows(16, 16, 0, 255, 0));
    REFUSED(meshlane_renderer_read_output(context, renderer, "first", stored, 8, &size), CAPACITY, "256 bytes");
    OK(meshlane_renderer_read_output(context, renderer, "first", stored, sizeof stored, &size));
    CHECK(size == sizeof stored && stored[0][0][2] == 1 && stored[1][1][1] == 1 && stored[1][1][2] == 0);
    OK(meshlane_renderer_remove_output(context, renderer, "first"));
    REFUSED(meshlane_renderer_run_passes(context, renderer, passes + 1, 1), ARGUMENT, "pass 0: ");

    OK(meshlane_renderer_run_passes(context, renderer, deferred, 2));
    OK(meshlane_renderer_read_screen(context, renderer, &pixels[0][0][0], sizeof pixels));
    CHECK(shows(0, 0, 0, 0, 255) && shows(16, 16, 0, 255, 0));
    OK(meshlane_scene_remove_node(context, scene, node));
    meshlane_geometry_destroy(square);
    meshlane_texture_destroy(texture);
    meshlane_shader_destroy(shader);
}

static void mapped_vertices_are_drawn_as_metal(void) {
    static const float gold[] = {1, 0.5f, 0}, corners[] = {-1, 1, 0, 0, 1, 0, -1, 0, 0, 0, 0, 0};
    const meshlane_material_options look = {0, MESHLANE_SHADING_METALLIC_ROUGHNESS, gold, .metallic = 1,
                                            .roughness = 1};
    const meshlane_light sun = {sizeof sun, MESHLANE_LIGHT_DIRECTIONAL};
    meshlane_mapped_vertices mapped = {sizeof mapped};
    meshlane_geometry *square;
    meshlane_node node;
    OK(meshlane_geometry_create_plane(context, 0.1f, 0.1f, NULL, &square));
    OK(meshlane_scene_set_light(context, scene, node = add(0, square, look), &sun));
    REFUSED(meshlane_renderer_unmap_vertices(context, renderer, scene, node, NULL, NULL), ARGUMENT, "not mapped");
    OK(meshlane_renderer_map_vertices(context, renderer, scene, node, &mapped));
    CHECK(mapped.vertex_count == 4 && mapped.normals && !mapped.tangents);
    memcpy(mapped.positions, corners, sizeof corners);
    for (int at = 0; at < 12; at++) mapped.normals[at] = at % 3 == 2;
    OK(meshlane_renderer_unmap_vertices(context, renderer, scene, node, NULL, NULL));
    /* Fully rough metal that faces the light and the eye reflects a quarter of its colour. */
    CHECK(draw().draws == 1 && shows(8, 8, 137, 99, 0) && shows(24, 24, 0, 0, 255));
    OK(meshlane_scene_remove_node(context, scene, node));
    meshlane_geometry_destroy(square);
}

static void the_device_and_its_pipelines_can_be_read(void) {
    const char *name, *skipped;
    size_t size;
    OK(meshlane_renderer_get_device(context, renderer, &name, &skipped));
    OK(meshlane_renderer_get_pipeline_cache(context, renderer, NULL, 0, &size));
    CHECK(strlen(name) > 0 && !strstr(skipped, name) && size >= 32);
}

int main(void) {
    static const float blue[] = {0, 0, 1};
    meshlane_renderer_options options = {sizeof options, 1};
    options.on_validation = on_validation;
    options.validation_user = &messages;
    /* Sees x and y from -1 to 1 where z is 0. */
    camera.eye[2] = 4;
    camera.field_of_view = 2 * atanf(0.25f);
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    OK(meshlane_renderer_create(context, SIDE, SIDE, &options, &renderer));
    OK(meshlane_scene_create(context, &scene));
    OK(meshlane_scene_set_background(context, scene, blue));

    passes_draw_to_outputs_and_read_them();
    mapped_vertices_are_drawn_as_metal();
    the_device_and_its_pipelines_can_be_read();
    OK(meshlane_renderer_collect_resources(context, renderer, 0));
    instances_follow_their_geometry_and_can_be_picked();
    groups_wear_their_own_materials();
    a_sprite_wears_morph_weights();
    bad_arguments_are_named();

    meshlane_scene_destroy(scene);
    meshlane_renderer_destroy(renderer);
    meshlane_context_destroy(context);
    CHECK(messages == 0);
    return 0;
}
