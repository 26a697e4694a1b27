/* races [careless]: every kernel with its jobs on several threads, for ThreadSanitizer to watch.
 * A careless host has two contexts write one array, which shows that the sanitizer sees into the library. */
#include "kernels.h"

static workload *work;

static void write_shared_normals(void *normals, uint32_t thread) {
    meshlane_context *context = host_context(MESHLANE_TIER_SCALAR, 1, NULL);
    CHECK(thread < 2);
    CHECK_OK(context, meshlane_vertex_normals(context, &work->mesh, NULL, normals));
    meshlane_context_destroy(context);
}

int main(int argc, char **argv) {
    work = terrain(argc > 1 ? 20 : PARALLEL_SIDE, (layout){0});
    if (argc > 1) {
        CHECK(!strcmp(argv[1], "careless"));
        meshlane_stream_mut normals = pool_stream(&work->memory, (layout){0}, work->mesh.vertex_count, 3);
        run_on_threads(NULL, write_shared_normals, &normals, 2);
        return 0;
    }
    meshlane_context *context = host_context(MESHLANE_TIER_BEST, 3, NULL);
    FOR_EACH_KERNEL(kernel) require(run_kernel(kernel, context, work).status == MESHLANE_OK, kernel, "failed", context);
    meshlane_context_destroy(context);
    workload_destroy(work);
    printf("%zu kernels ran their jobs with no race\n", COUNT(KERNELS));
    return 0;
}
