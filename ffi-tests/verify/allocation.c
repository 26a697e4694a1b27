/* Fails each allocation of each kernel in turn. The call must say so, and the context must then work as if new. */
#include "kernels.h"

static size_t fail_each_allocation(const struct kernel *kernel, const workload *work, size_t workers) {
    heap memory = {0};
    meshlane_context *context = host_context(MESHLANE_TIER_BEST, workers, &memory);
    const size_t before = memory.requests;
    const outcome expected = run_kernel(kernel, context, work);
    const size_t requests = memory.requests - before;
    meshlane_context_destroy(context);

    for (size_t failing = 1; failing <= requests; failing++) {
        memory = (heap){.failing_request = before + failing};
        context = host_context(MESHLANE_TIER_BEST, workers, &memory);
        const outcome first = run_kernel(kernel, context, work);
        /* A world's batch can do without the room in which it poses characters whole. */
        const bool did_without = kernel->run == rays_in_a_world && first.hash == expected.hash;
        require(first.status == MESHLANE_ERROR_OUT_OF_MEMORY || did_without, kernel,
                "did not report a failed allocation", context);
        require(run_kernel(kernel, context, work).hash == expected.hash, kernel, "did not recover", context);
        meshlane_context_destroy(context);
        require(memory.live_bytes == 0, kernel, "leaked after a failed allocation", NULL);
    }
    return requests;
}

int main(void) {
    const struct {
        workload *work;
        size_t workers;
    } setups[] = {{terrain(40, (layout){.planar = true}), 1}, {terrain(PARALLEL_SIDE, (layout){0}), 4}};
    size_t failures = 0;
    for (size_t at = 0; at < COUNT(setups); at++) {
        FOR_EACH_KERNEL(kernel) failures += fail_each_allocation(kernel, setups[at].work, setups[at].workers);
        workload_destroy(setups[at].work);
    }
    /* Other formats and odd meshes take other paths. */
    for (uint64_t seed = 0; seed < 100; seed++) {
        workload *work = arbitrary(seed);
        FOR_EACH_KERNEL(kernel) failures += fail_each_allocation(kernel, work, 1);
        workload_destroy(work);
    }
    CHECK(failures > COUNT(KERNELS));
    printf("%zu failed allocations were reported and survived\n", failures);
    return 0;
}
