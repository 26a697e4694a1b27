/* What meshlane leaves alone in its host: floating-point traps, which it does not set off, and the number of threads.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <fenv.h>

#include "check.h"

static meshlane_context *context;

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = -2;
    CHECK(tasks);
    while (readdir(tasks)) count++;
    closedir(tasks);
    return count;
}

/* One triangle on one joint, with `vertex_count` vertices of zeros. */
static meshlane_model *skinned_model(int vertex_count) {
    char text[1024];
    const int size =
        snprintf(text, sizeof text,
                 "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0,\"skin\":0},{}],\"skins\":[{\"joints\":[1]}],"
                 "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"JOINTS_0\":1,\"WEIGHTS_0\":2}}]}],"
                 "\"accessors\":[{\"componentType\":5126,\"type\":\"VEC3\",\"count\":%d},"
                 "{\"componentType\":5121,\"type\":\"VEC4\",\"count\":%d},{\"componentType\":5126,\"type\":\"VEC4\","
                 "\"count\":%d}]}",
                 vertex_count, vertex_count, vertex_count);
    meshlane_model *model;
    CHECK_OK(context, meshlane_model_read_memory(context, text, (size_t)size, MESHLANE_FILE_GLTF, NULL, &model));
    return model;
}

static void a_large_model_starts_no_thread(void) {
    meshlane_model *model = skinned_model(150000);
    meshlane_geometry *posed;
    float center[3], radius;
    CHECK_OK(context, meshlane_model_to_geometry(context, model, &posed));
    CHECK_OK(context, meshlane_geometry_bounding_sphere(context, posed, center, &radius));
    CHECK(thread_count() == 1);
    meshlane_geometry_destroy(posed), meshlane_model_destroy(model);
}

static void camera_position(void *user, double *position) {
    (void)user;
    position[0] = 1100, position[1] = position[2] = 0;
}

static void ordinary_input_does_not_trap(void) {
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    if (feenableexcept(traps) == -1) puts("this processor has no floating-point traps");
    const int enabled = fegetexcept();

    meshlane_geometry *box, *made[4];
    const meshlane_projector projector = {sizeof projector, {0, 0, 0.5}, {0}, {0.5, 0.5, 0.5}, NULL};
    meshlane_diagnostics diagnostics = {sizeof diagnostics};
    CHECK_OK(context, meshlane_geometry_create_box(context, 1, 1, 1, NULL, &box));
    CHECK_OK(context, meshlane_geometry_diagnose(context, box, &diagnostics));
    CHECK_OK(context, meshlane_geometry_compute_mikktspace_tangents(context, box, NULL));
    CHECK_OK(context, meshlane_geometry_weld(context, box, NULL, &made[0]));
    CHECK_OK(context, meshlane_geometry_edges(context, box, 0.1f, NULL, &made[1]));
    CHECK_OK(context, meshlane_geometry_to_creased_normals(context, box, 1, NULL, &made[2]));
    CHECK_OK(context, meshlane_geometry_decal(context, box, &projector, NULL, &made[3]));
    for (int at = 0; at < 4; at++) meshlane_geometry_destroy(made[at]);
    meshlane_geometry_destroy(box);

    const meshlane_planet_host host = {sizeof host, NULL, camera_position};
    meshlane_planet *planet;
    CHECK_OK(context, meshlane_planet_create(context, NULL, &host, &planet));
    CHECK_OK(context, meshlane_planet_update(context, planet, NULL));
    meshlane_planet_destroy(planet);
    CHECK(fegetexcept() == enabled);
    fedisableexcept(traps);
}

int main(void) {
    CHECK_OK(NULL, meshlane_context_create(NULL, &context));
    a_large_model_starts_no_thread();
    ordinary_input_does_not_trap();
    meshlane_context_destroy(context);
    return 0;
}
