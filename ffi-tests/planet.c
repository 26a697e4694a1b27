/* A planet through callbacks. */
#include "check.h"

static meshlane_context *context;

typedef struct world {
    meshlane_planet *planet;
    double camera[3], offset;
    int turned, held, shown[6];
    const void *indices;
} world;

static void camera_position(void *user, double *position) {
    world *state = user;
    memcpy(position, state->camera, sizeof state->camera);
    CHECK_STATUS(context, meshlane_planet_update(context, state->planet, NULL), MESHLANE_ERROR_ARGUMENT, "callbacks");
}

static void planet_position(void *user, double *position) {
    position[0] = ((world *)user)->offset;
    position[1] = position[2] = 0;
}

/* Half a turn about y, when it is turned. */
static void chunk_position(void *user, uint64_t key, const double *center, double *position) {
    const world *state = user;
    const double sign = state->turned ? -1 : 1;
    (void)key;
    position[0] = state->offset + sign * center[0];
    position[1] = center[1];
    position[2] = sign * center[2];
}

static void *chunk_created(void *user, const meshlane_chunk *chunk) {
    world *state = user;
    meshlane_geometry_info info = {sizeof info};
    uint64_t *key = malloc(sizeof *key);
    CHECK_OK(context, meshlane_geometry_get_info(context, chunk->geometry, &info));
    CHECK(!chunk->visible && info.vertex_count == 21 && info.indices == chunk->mesh->indices);
    CHECK(state->indices == NULL || state->indices == info.indices);
    state->indices = info.indices;
    state->held++;
    *key = chunk->key;
    return key;
}

static void visibility_changed(void *user, const meshlane_chunk *chunk) {
    CHECK(*(uint64_t *)chunk->user_data == chunk->key);
    ((world *)user)->shown[chunk->level] += chunk->visible ? 1 : -1;
}

static void chunk_released(void *user, const meshlane_chunk *chunk) {
    ((world *)user)->held--;
    free(chunk->user_data);
}

static meshlane_planet_host host_of(world *state) {
    meshlane_planet_host host = {sizeof host,    state,         camera_position,    planet_position,
                                 chunk_position, chunk_created, visibility_changed, chunk_released};
    return host;
}

static void a_moved_and_turned_planet_follows_the_camera(void) {
    static const int expected[6] = {0, 4, 32, 154, 128, 96};
    world state = {NULL, {9000, 0, 600}, 9000};
    meshlane_planet_host host = host_of(&state);
    meshlane_planet_options options = {sizeof options, 2};
    meshlane_planet_report report = {sizeof report};
    const meshlane_chunk *chunks[414];
    size_t count, at;
    options.release_after_updates = 1;
    CHECK_OK(context, meshlane_planet_create(context, &options, &host, &state.planet));
    CHECK(state.held == 6 && state.shown[0] == 6);
    CHECK_OK(context, meshlane_planet_update(context, state.planet, &report));
    CHECK(report.visible == 414 && report.built == 414 && !memcmp(state.shown, expected, sizeof expected));

    CHECK_STATUS(context, meshlane_planet_get_visible_chunks(context, state.planet, NULL, 0, &count),
                 MESHLANE_ERROR_CAPACITY, "414");
    CHECK_OK(context, meshlane_planet_get_visible_chunks(context, state.planet, chunks, count, &count));
    for (at = 0; at < count; at++) CHECK(chunks[at]->visible && (chunks[at]->level < 5 || chunks[at]->side == 4));

    state.turned = 1;
    CHECK_OK(context, meshlane_planet_update(context, state.planet, NULL));
    CHECK_OK(context, meshlane_planet_update(context, state.planet, &report));
    CHECK(state.shown[5] == 96 && report.built == 0 && report.released > 96);
    state.camera[1] = NAN;
    CHECK_STATUS(context, meshlane_planet_update(context, state.planet, NULL), MESHLANE_ERROR_ARGUMENT, "camera");
    meshlane_planet_destroy(state.planet);
    CHECK(state.held == 0);
}

static void heightmaps_raise_the_ground_and_are_checked(void) {
    const uint16_t texel[2] = {0, 1000};
    world state = {NULL};
    meshlane_planet_host host = host_of(&state);
    meshlane_heightmap map = {sizeof map, MESHLANE_FORMAT_U16, texel, 2, 1, 2, 1}, flat = {sizeof flat};
    meshlane_planet_options options = {sizeof options, 2, 10, 0.5f};
    const meshlane_chunk *chunks[6];
    size_t count;
    options.heightmaps[0] = &map;
    options.heightmaps[1] = &flat;
    options.noise_resolution = 3;
    CHECK_OK(context, meshlane_planet_create(context, &options, &host, &state.planet));
    CHECK_OK(context, meshlane_planet_get_visible_chunks(context, state.planet, chunks, 6, &count));
    CHECK(((const float *)chunks[0]->mesh->position.component[0])[4] == 510);
    CHECK(((const float *)chunks[1]->mesh->position.component[0])[4] == -10);
    meshlane_planet_destroy(state.planet);

    map.resolution = 2;
    CHECK_STATUS(context, meshlane_planet_create(context, &options, &host, &state.planet), MESHLANE_ERROR_ARGUMENT,
                 "heightmaps[0]: there are 2 values");
    host.camera_position = NULL;
    CHECK_STATUS(context, meshlane_planet_create(context, NULL, &host, &state.planet), MESHLANE_ERROR_ARGUMENT,
                 "camera_position is NULL");
    CHECK(state.planet == NULL && state.held == 0);
}

int main(void) {
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    a_moved_and_turned_planet_follows_the_camera();
    heightmaps_raise_the_ground_and_are_checked();
    meshlane_context_destroy(context);
    return 0;
}
