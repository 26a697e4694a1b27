/* Many contexts on many threads, all reading one mesh. */
#include "kernels.h"

enum { THREADS = 16, ROUNDS = 8 };

static workload *shared;
static uint64_t expected[COUNT(KERNELS)];

static void run_contexts(void *data, uint32_t worker) {
    const uint32_t tiers = *(const uint32_t *)data;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        meshlane_context *context = host_context(MESHLANE_TIER_SCALAR + (worker + round) % tiers, 1, NULL);
        for (size_t at = 0; at < COUNT(KERNELS); at++) {
            const size_t number = (at + worker) % COUNT(KERNELS);
            const outcome result = run_kernel(&KERNELS[number], context, shared);
            require(result.hash == expected[number], &KERNELS[number], "differs beside other threads", context);
        }
        meshlane_context_destroy(context);

        /* The message of a call that has no context is each thread's own. */
        const meshlane_context_options options = {sizeof options, 100 + worker};
        char number[16];
        snprintf(number, sizeof number, "%u", options.max_tier);
        CHECK_STATUS(NULL, meshlane_context_create(&options, &context), MESHLANE_ERROR_ARGUMENT, number);
    }
}

int main(void) {
    shared = terrain(60, (layout){0});
    meshlane_context *context = host_context(MESHLANE_TIER_BEST, 1, NULL);
    FOR_EACH_KERNEL(kernel) expected[kernel - KERNELS] = run_kernel(kernel, context, shared).hash;
    meshlane_context_destroy(context);
    uint32_t tiers = best_tier();
    run_on_threads(NULL, run_contexts, &tiers, THREADS);
    workload_destroy(shared);
    printf("%d contexts on %d threads agree\n", THREADS * ROUNDS, THREADS);
    return 0;
}
