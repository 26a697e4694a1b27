/* Hooks and callbacks that call meshlane again, as the tasks of a work-stealing job system do. */
#include "check.h"

static meshlane_context *context;
static meshlane_geometry *small, *large;
static void (*stolen_task)(void);
static int stolen;

static void steal(void) {
    void (*task)(void) = stolen_task;
    stolen_task = NULL;
    if (task) task(), stolen++;
}

static void run_jobs(void *user, meshlane_job job, void *data, uint32_t job_count) {
    (void)user;
    for (uint32_t at = 0; at < job_count; at++) job(data, at), steal();
}

static meshlane_geometry *plane(uint32_t segments) {
    const meshlane_plane_options options = {sizeof options, segments, segments};
    meshlane_geometry *geometry;
    CHECK_OK(context, meshlane_geometry_create_plane(context, 1, 1, &options, &geometry));
    return geometry;
}

static void check_tangents(const meshlane_geometry *geometry) {
    meshlane_attribute_info info = {sizeof info};
    CHECK_OK(context, meshlane_geometry_get_attribute(context, geometry, "tangent", &info));
    for (size_t at = 0; at < info.item_count; at++) CHECK_NEAR(((const float *)info.stream.component[0])[at], 1, 1e-6);
}

static void use_the_context(void) {
    meshlane_context_release_scratch(context);
    CHECK_OK(context, meshlane_geometry_compute_mikktspace_tangents(context, small, NULL));
    check_tangents(small);
}

static void use_the_geometry(void) {
    CHECK_STATUS(context, meshlane_geometry_validate(context, large), MESHLANE_ERROR_ARGUMENT, "being changed");
    CHECK_STATUS(context, meshlane_geometry_clear_groups(context, large), MESHLANE_ERROR_ARGUMENT, "being changed");
}

static void destroy_the_geometry(void) { meshlane_geometry_destroy(large); }
static void destroy_the_context(void) { meshlane_context_destroy(context); }

static void while_jobs_run(void (*task)(void)) {
    const int before = stolen;
    stolen_task = task;
    CHECK(meshlane_geometry_compute_mikktspace_tangents(context, large, NULL) == MESHLANE_OK && stolen == before + 1);
}

static void make_context(void) {
    const meshlane_context_options options = {sizeof options, 0, NULL, NULL, NULL, run_jobs, NULL, 2};
    CHECK_OK(NULL, meshlane_context_create(&options, &context));
}

static void surface(void *user, double u, double v, double *point) {
    (void)user;
    point[0] = u, point[1] = v, point[2] = 0;
    steal();
}

static meshlane_planet *planet;
static int chunks;

static void camera_position(void *user, double *position) {
    (void)user;
    position[0] = 1e9, position[1] = position[2] = 0;
    steal();
}

static void *chunk_created(void *user, const meshlane_chunk *chunk) {
    (void)chunk;
    chunks++;
    return user;
}

static void chunk_released(void *user, const meshlane_chunk *chunk) {
    (void)user, (void)chunk;
    chunks--;
    meshlane_planet_destroy(planet);
    CHECK_STATUS(context, meshlane_planet_update(context, planet, NULL), MESHLANE_ERROR_ARGUMENT, "callbacks");
}

static void destroy_the_planet_and_the_context(void) {
    use_the_context();
    meshlane_planet_destroy(planet);
    meshlane_context_destroy(context);
    CHECK(chunks == 6);
}

int main(void) {
    make_context();
    small = plane(2), large = plane(160);
    while_jobs_run(use_the_context);
    while_jobs_run(use_the_geometry);
    while_jobs_run(destroy_the_context);
    make_context();
    check_tangents(large);
    while_jobs_run(destroy_the_geometry);

    meshlane_geometry *sheet;
    stolen_task = use_the_context;
    CHECK_OK(context, meshlane_geometry_create_parametric(context, surface, NULL, NULL, &sheet));
    CHECK_OK(context, meshlane_geometry_validate(context, sheet));

    const meshlane_planet_host host = {sizeof host,   NULL, camera_position, NULL, NULL,
                                       chunk_created, NULL, chunk_released};
    CHECK_OK(context, meshlane_planet_create(context, NULL, &host, &planet));
    stolen_task = destroy_the_planet_and_the_context;
    CHECK(meshlane_planet_update(context, planet, NULL) == MESHLANE_OK && chunks == 0 && stolen == 6);
    meshlane_geometry_destroy(small), meshlane_geometry_destroy(sheet);
    return 0;
}
