/* 200 skinned characters, each in its own pose, with a face that is a decal. The deformer writes straight into the
 * memory that is drawn. It prints where each frame's time goes, and writes the last to crowd.ppm. crowd.rs is the same
 * in Rust.
 *
 *     cargo build --release
 *     cc -O2 -Iinclude examples/crowd.c target/release/libmeshlane.a -lm -lpthread -ldl -o crowd && ./crowd */
#define _POSIX_C_SOURCE 199309L
#include <math.h>
#include <meshlane.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 200, COLUMNS = 14, JOINTS = 6, SIDE = 720, FRAMES = 3 };
enum { BODY, FACE, PARTS };
static const float BONE = 0.3f;

static meshlane_context *context;
static meshlane_renderer *renderer;
static meshlane_scene *scene;
/* All the characters share these. */
static meshlane_geometry *geometries[PARTS];
static meshlane_deformer *deformers[PARTS];
static meshlane_node nodes[COUNT][PARTS];

static void check(meshlane_status status) {
    if (status == MESHLANE_OK) return;
    fprintf(stderr, "error: %s\n", meshlane_context_error(context));
    exit(1);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) abort();
    return memory;
}

/* The milliseconds since the last call. */
static double lap(void) {
    static struct timespec last;
    const struct timespec before = last;
    clock_gettime(CLOCK_MONOTONIC, &last);
    return (double)(last.tv_sec - before.tv_sec) * 1e3 + (double)(last.tv_nsec - before.tv_nsec) / 1e6;
}

/* Packed floats, or an absent stream for NULL. */
static meshlane_stream_mut written(float *values, int components) {
    meshlane_stream_mut stream = {{0}, components * sizeof(float)};
    for (int at = 0; values && at < components; at++) stream.component[at] = values + at;
    return stream;
}

static meshlane_stream packed(const float *values, int components) {
    meshlane_stream stream = {{0}, components * sizeof(float)};
    for (int at = 0; at < components; at++) stream.component[at] = values + at;
    return stream;
}

static meshlane_stream attribute(const meshlane_geometry *geometry, const char *name) {
    meshlane_attribute_info info = {sizeof info};
    check(meshlane_geometry_get_attribute(context, geometry, name, &info));
    return info.stream;
}

/* The face is cut from the body once, and takes the skin of the triangles that it lies on. */
static void make_face(const meshlane_mesh *body, const meshlane_deformer_options *body_skin) {
    const meshlane_projector projector = {sizeof projector, {0, 1.2, 0.3}, {0}, {0.45, 0.45, 0.4}};
    meshlane_mesh face = {sizeof face};
    check(meshlane_geometry_detailed_decal(context, geometries[BODY], &projector, NULL, &geometries[FACE]));
    check(meshlane_geometry_get_mesh(context, geometries[FACE], &face));

    const meshlane_surface_points points = {sizeof points, face.vertex_count,
                                            attribute(geometries[FACE], "sourceTriangle"),
                                            attribute(geometries[FACE], "barycentric")};
    float *joints = allocate(face.vertex_count, sizeof(float[4])),
          *weights = allocate(face.vertex_count, sizeof(float[4]));
    const meshlane_stream_mut to_joints = written(joints, 4), to_weights = written(weights, 4);
    check(meshlane_carry_skin(context, body, &points, body_skin, &to_joints, &to_weights));
    /* A decal is a patch, whose own normals would not match the body's along its border. */
    const meshlane_deformer_options skin = {sizeof skin, packed(joints, 4), packed(weights, 4),
                                            .normals = MESHLANE_DEFORMER_NORMALS_SKINNED};
    check(meshlane_deformer_create(context, &face, &skin, &deformers[FACE]));
    free(joints);
    free(weights);
}

static void make_parts(void) {
    static const float raised[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0.8f, 0, 1};
    const meshlane_capsule_options cells = {sizeof cells, 6, 24, 18};
    meshlane_mesh body = {sizeof body};
    check(meshlane_geometry_create_capsule(context, 0.3f, 1.1f, &cells, &geometries[BODY]));
    check(meshlane_geometry_transform(context, geometries[BODY], raised));
    check(meshlane_geometry_get_mesh(context, geometries[BODY], &body));

    /* Each vertex blends the two joints that it lies between. */
    float *joints = allocate(body.vertex_count, sizeof(float[2])),
          *weights = allocate(body.vertex_count, sizeof(float[2]));
    for (size_t at = 0; at < body.vertex_count; at++) {
        const float y = *(const float *)((const char *)body.position.component[1] + at * body.position.stride);
        weights[2 * at + 1] = modff(fminf(fmaxf(y / BONE, 0), JOINTS - 1.001f), &joints[2 * at]);
        weights[2 * at] = 1 - weights[2 * at + 1];
        joints[2 * at + 1] = joints[2 * at] + 1;
    }
    const meshlane_deformer_options skin = {sizeof skin, packed(joints, 2), packed(weights, 2)};
    check(meshlane_deformer_create(context, &body, &skin, &deformers[BODY]));
    make_face(&body, &skin);
    free(joints);
    free(weights);
}

static meshlane_material *material(meshlane_material_options options) {
    meshlane_material *made;
    options.struct_size = sizeof options;
    options.shading = MESHLANE_SHADING_METALLIC_ROUGHNESS;
    check(meshlane_material_create(context, &options, &made));
    return made;
}

static meshlane_material *face_material(void) {
    static uint8_t pixels[128 * 128][4];
    meshlane_texture *texture;
    for (int at = 0; at < 128 * 128; at++) {
        const float x = (at % 128 + 0.5f) / 64 - 1, y = (at / 128 + 0.5f) / 64 - 1;
        const float from_eye = hypotf(fabsf(x) - 0.4f, y + 0.35f);
        const int is_mouth = y > 0.3f && fabsf(hypotf(x, y) - 0.6f) < 0.08f;
        pixels[at][0] = pixels[at][1] = pixels[at][2] = from_eye >= 0.14f && from_eye < 0.32f ? 255 : 20;
        pixels[at][3] = from_eye < 0.32f || is_mouth ? 255 : 0;
    }
    check(meshlane_texture_create(context, pixels[0], 128, 128, NULL, &texture));
    meshlane_material *face = material((meshlane_material_options){.textures = {texture},
                                                                   .roughness = 0.4f,
                                                                   .blended = 1,
                                                                   .no_depth_write = 1,
                                                                   .polygon_offset_factor = -2,
                                                                   .polygon_offset_units = -4});
    meshlane_texture_destroy(texture);
    return face;
}

static meshlane_node add(const float *matrix, const meshlane_geometry *geometry, const meshlane_material *look,
                         int casts_shadow) {
    const meshlane_scene_mesh_options options = {sizeof options, .material = look, .no_shadow = !casts_shadow};
    meshlane_node node;
    check(meshlane_scene_add_node(context, scene, 0, matrix, &node));
    check(meshlane_scene_set_mesh(context, scene, node, geometry, &options));
    return node;
}

static void add_characters(void) {
    meshlane_material *face = face_material();
    for (int at = 0; at < COUNT; at++) {
        const int column = at % COLUMNS, row = at / COLUMNS;
        const float place[16] = {1, 0,           0, 0, 0, 1, 0, 0, 0, 0, 1, 0, (column - 6.75f + row % 2 * 0.5f) * 1.2f,
                                 0, row * -1.8f, 1};
        float color[3];
        for (int channel = 0; channel < 3; channel++)
            color[channel] = powf(0.55f + 0.42f * sinf(at * 0.9f + channel * 2.1f), 2);
        meshlane_material *skin =
            material((meshlane_material_options){.color = color, .metallic = at % 5 == 0, .roughness = 0.35f});
        nodes[at][BODY] = add(place, geometries[BODY], skin, 1);
        nodes[at][FACE] = add(place, geometries[FACE], face, 0);
        meshlane_material_destroy(skin);
    }
    meshlane_material_destroy(face);
}

static void add_ground_and_lights(void) {
    static const float lying[16] = {1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1};
    /* A directional light shines along its node's -z, and the other axes do not matter. */
    static const float slanted[16] = {1, 0, 0, 0, 0, 1, 0, 0, -1, 1.4f, 0.8f, 0, 0, 0, 0, 1};
    static const float grey[] = {0.3f, 0.3f, 0.33f}, soft[] = {0.6f, 0.6f, 0.6f}, bright[] = {0.8f, 0.8f, 0.8f};
    const meshlane_light studio = {sizeof studio, MESHLANE_LIGHT_ENVIRONMENT, soft};
    const meshlane_light sun = {sizeof sun, MESHLANE_LIGHT_DIRECTIONAL, bright, .casts_shadow = 1};
    meshlane_material *matte = material((meshlane_material_options){.color = grey, .roughness = 0.9f});
    meshlane_geometry *ground;
    meshlane_node node;
    check(meshlane_geometry_create_plane(context, 400, 400, NULL, &ground));
    add(lying, ground, matte, 0);
    meshlane_geometry_destroy(ground);
    meshlane_material_destroy(matte);
    check(meshlane_scene_add_node(context, scene, 0, NULL, &node));
    check(meshlane_scene_set_light(context, scene, node, &studio));
    check(meshlane_scene_add_node(context, scene, 0, slanted, &node));
    check(meshlane_scene_set_light(context, scene, node, &sun));
    check(meshlane_scene_set_tone_mapping(context, scene, MESHLANE_TONE_MAPPING_NEUTRAL));
}

/* A chain of joints from the ground up. Each character sways at its own pace. */
static void sway(int character, float seconds, float matrices[JOINTS][16]) {
    const float phase = character * 2.4f + seconds * (2 + character % 7 * 0.3f);
    float angle = 0, x = 0, y = 0;
    for (int joint = 0; joint < JOINTS; joint++) {
        float *matrix = matrices[joint];
        angle += sinf(phase - joint * 0.7f) * 0.16f;
        matrix[0] = matrix[5] = cosf(angle);
        matrix[4] = -(matrix[1] = sinf(angle));
        matrix[10] = matrix[15] = 1;
        matrix[12] = x - matrix[4] * BONE * joint;
        matrix[13] = y - matrix[5] * BONE * joint;
        x += matrix[4] * BONE;
        y += matrix[5] * BONE;
    }
}

static void frame(float seconds) {
    static float matrices[COUNT][JOINTS][16], bounds[COUNT * PARTS][6];
    static meshlane_pose poses[COUNT];
    static meshlane_skin_output outputs[COUNT * PARTS];
    static meshlane_deform_job jobs[COUNT * PARTS];
    const meshlane_camera camera = {sizeof camera, .eye = {0, 11, 7}, .target = {0, 0, -6.5f}};
    meshlane_renderer_stats stats = {sizeof stats};

    lap();
    for (int at = 0; at < COUNT; at++) {
        sway(at, seconds, matrices[at]);
        poses[at] = (meshlane_pose){sizeof *poses, .matrices = matrices[at][0], .matrix_count = JOINTS};
    }
    const double joints = lap();
    for (int at = 0; at < COUNT * PARTS; at++) {
        meshlane_mapped_vertices mapped = {sizeof mapped};
        check(meshlane_renderer_map_vertices(context, renderer, scene, nodes[at / PARTS][at % PARTS], &mapped));
        outputs[at] = (meshlane_skin_output){sizeof *outputs, written(mapped.positions, 3), written(mapped.normals, 3),
                                             written(mapped.tangents, 4), bounds[at]};
        jobs[at] = (meshlane_deform_job){deformers[at % PARTS], &poses[at / PARTS], &outputs[at]};
    }
    double mapping = lap();
    check(meshlane_deformer_run_batch(context, jobs, COUNT * PARTS));
    const double deforming = lap();
    for (int at = 0; at < COUNT * PARTS; at++)
        check(meshlane_renderer_unmap_vertices(context, renderer, scene, nodes[at / PARTS][at % PARTS], bounds[at],
                                               bounds[at] + 3));
    mapping += lap();

    check(meshlane_renderer_render(context, renderer, scene, &camera));
    /* Only to time the GPU: a frame need not wait. */
    check(meshlane_renderer_wait(context, renderer));
    check(meshlane_renderer_get_stats(context, renderer, &stats));
    const double recording = (double)stats.record_nanoseconds / 1e6;
    printf("%d characters, in ms: joints %.2f, map %.2f, deform %.2f, record %.2f, GPU %.2f; %lu bytes uploaded\n",
           COUNT, joints, mapping, deforming, recording, lap() - recording, (unsigned long)stats.uploaded_bytes);
}

static int write_picture(const char *path) {
    static uint8_t pixels[SIDE * SIDE][4];
    check(meshlane_renderer_read_screen(context, renderer, pixels[0], sizeof pixels));
    FILE *file = fopen(path, "wb");
    if (!file) return 0;
    fprintf(file, "P6 %d %d 255\n", SIDE, SIDE);
    for (int at = 0; at < SIDE * SIDE; at++) fwrite(pixels[at], 3, 1, file);
    return !(ferror(file) | fclose(file));
}

int main(void) {
    check(meshlane_context_create(NULL, &context));
    check(meshlane_renderer_create(context, SIDE, SIDE, NULL, &renderer));
    check(meshlane_scene_create(context, &scene));
    make_parts();
    add_characters();
    add_ground_and_lights();
    for (int number = 0; number < FRAMES; number++) frame(number * 0.25f);
    const int is_written = write_picture("crowd.ppm");
    if (!is_written) perror("crowd.ppm");

    for (int part = 0; part < PARTS; part++) {
        meshlane_deformer_destroy(deformers[part]);
        meshlane_geometry_destroy(geometries[part]);
    }
    meshlane_scene_destroy(scene);
    meshlane_renderer_destroy(renderer);
    meshlane_context_destroy(context);
    return !is_written;
}
