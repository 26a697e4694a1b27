/* Prints one hash of all kernels' output, after checking that it is the same on every tier, layout and thread count. */
#include "kernels.h"

int main(void) {
    const struct {
        layout shape;
        size_t workers;
    } setups[] = {{{.planar = true}, 1}, {{.padding = 0}, 2}, {{.padding = 20}, 7}};
    uint64_t expected[COUNT(KERNELS)], all = 0;
    for (size_t setup = 0; setup < COUNT(setups); setup++) {
        workload *work = terrain(PARALLEL_SIDE, setups[setup].shape);
        for (uint32_t tier = MESHLANE_TIER_SCALAR; tier <= best_tier(); tier++) {
            meshlane_context *context = host_context(tier, setups[setup].workers, NULL);
            FOR_EACH_KERNEL(kernel) {
                const outcome result = run_kernel(kernel, context, work);
                if (setup == 0 && tier == MESHLANE_TIER_SCALAR) expected[kernel - KERNELS] = result.hash;
                require(result.status == MESHLANE_OK, kernel, "refused a sound mesh", context);
                require(result.hash == expected[kernel - KERNELS], kernel, "differs by tier, layout or threads",
                        context);
            }
            meshlane_context_destroy(context);
        }
        workload_destroy(work);
    }

    /* Processors differ most over NaN, infinities and subnormal numbers. */
    meshlane_context *context = host_context(MESHLANE_TIER_BEST, 1, NULL);
    for (uint64_t seed = 0; seed < 900; seed++) {
        workload *work = arbitrary(seed);
        FOR_EACH_KERNEL(kernel) expected[kernel - KERNELS] += mix(run_kernel(kernel, context, work).hash + seed);
        workload_destroy(work);
    }
    meshlane_context_destroy(context);

    FOR_EACH_KERNEL(kernel) {
        printf("%016llx %s\n", (unsigned long long)expected[kernel - KERNELS], kernel->name);
        all = mix(all + expected[kernel - KERNELS]);
    }
    printf("%016llx all kernels\n", (unsigned long long)all);
    fprintf(stderr, "%u tiers agree\n", best_tier());
    return 0;
}
