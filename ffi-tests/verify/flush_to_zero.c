/* A host that flushes subnormal numbers to zero. Ordinary meshes keep their bits, and no input does harm. */
#include "kernels.h"

#ifdef __x86_64__
#include <xmmintrin.h>
enum { FLUSH = 0x8040, STICKY_FLAGS = 0x3f };
static unsigned get_mode(void) { return _mm_getcsr() & ~STICKY_FLAGS; }
static void set_mode(unsigned mode) { _mm_setcsr(mode); }
#else
enum { FLUSH = 1 << 24 };
static unsigned get_mode(void) { return __builtin_aarch64_get_fpcr(); }
static void set_mode(unsigned mode) { __builtin_aarch64_set_fpcr(mode); }
#endif

static bool changes(const struct kernel *kernel, meshlane_context *context, const workload *work) {
    const unsigned usual = get_mode();
    const outcome expected = run_kernel(kernel, context, work);
    set_mode(usual | FLUSH);
    const outcome flushed = run_kernel(kernel, context, work);
    require(get_mode() == (usual | FLUSH), kernel, "changed the host's floating-point mode", context);
    set_mode(usual);
    return flushed.hash != expected.hash;
}

int main(void) {
    size_t changed = 0, calls = 0;
    for (uint32_t tier = MESHLANE_TIER_SCALAR; tier <= best_tier(); tier++) {
        meshlane_context *context = host_context(tier, 1, NULL);
        workload *work = terrain(100, (layout){0});
        FOR_EACH_KERNEL(kernel)
        require(!changes(kernel, context, work), kernel, "changes on an ordinary mesh", context);
        workload_destroy(work);
        for (uint64_t seed = 0; seed < 500; seed++, calls += COUNT(KERNELS)) {
            work = arbitrary(seed);
            FOR_EACH_KERNEL(kernel) changed += changes(kernel, context, work);
            workload_destroy(work);
        }
        meshlane_context_destroy(context);
    }
    /* Otherwise the mode was never in force. */
    CHECK(changed > 0);
    printf("flush-to-zero changed no ordinary result, and %zu of %zu on extreme numbers\n", changed, calls);
    return 0;
}
