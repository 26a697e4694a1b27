/* fuzz COUNT [FIRST_SEED]: every kernel on arbitrary floats, indices, formats and strides, between guard pages.
 * No call may fault, panic or write output when it fails, and the tiers must agree. */
#include <signal.h>

#include "kernels.h"

static char progress[64];

static void name_the_seed(void) { fputs(progress, stderr); }

static void on_signal(int number) { _exit(write(STDERR_FILENO, progress, strlen(progress)) < 0 ? 1 : 128 + number); }

int main(int argc, char **argv) {
    CHECK(argc > 1 && atexit(name_the_seed) == 0);
    signal(SIGSEGV, on_signal), signal(SIGABRT, on_signal), signal(SIGALRM, on_signal);
    const unsigned long long count = strtoull(argv[1], NULL, 10), first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    const uint32_t vector_tiers = best_tier() - MESHLANE_TIER_SCALAR;
    CHECK(vector_tiers > 0);
    size_t accepted[COUNT(KERNELS)] = {0};
    for (unsigned long long seed = first; seed < first + count; seed++) {
        workload *work = arbitrary(seed);
        meshlane_context *plain = host_context(MESHLANE_TIER_SCALAR, 1, NULL);
        meshlane_context *fast = host_context(MESHLANE_TIER_BASELINE + seed % vector_tiers, 3, NULL);
        FOR_EACH_KERNEL(kernel) {
            snprintf(progress, sizeof progress, "in %s, with seed %llu\n", kernel->name, seed);
            alarm(300);
            const outcome expected = run_kernel(kernel, plain, work);
            require(run_kernel(kernel, fast, work).hash == expected.hash, kernel, "differs between tiers", fast);
            accepted[kernel - KERNELS] += expected.status == MESHLANE_OK;
        }
        meshlane_context_destroy(plain), meshlane_context_destroy(fast);
        workload_destroy(work);
    }
    *progress = 0;
    FOR_EACH_KERNEL(kernel) {
        require(count < 100 || accepted[kernel - KERNELS] > count / 5, kernel, "refused nearly every input", NULL);
    }
    printf("%llu arbitrary workloads went through %zu kernels\n", count, COUNT(KERNELS));
    return 0;
}
