/* Every kernel on every tier, in a demanding host: one with small fiber stacks, floating-point traps, and hooks that
 * call meshlane again on the context that waits for them. */
#define _GNU_SOURCE
#include <fenv.h>
#include <ucontext.h>

#include "kernels.h"

enum { STACK_LIMIT = 32 << 10, STACK_ROOM = 512 << 10, TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static meshlane_context *context;
static workload *small;
static uint64_t expected_small[COUNT(KERNELS)];
static size_t deepest, nested_calls;
static bool hooks_call_back;

/* Runs a job on a new stack, and notes how much of that it wrote. */
static struct {
    meshlane_job job;
    void *data;
    uint32_t number;
} starting;

static void start(void) {
    const int before = fegetexcept();
    feclearexcept(FE_ALL_EXCEPT), feenableexcept(TRAPS);
    starting.job(starting.data, starting.number);
    fedisableexcept(TRAPS & ~before);
}

static void on_a_fiber(meshlane_job job, void *data, uint32_t number) {
    pool memory = {0};
    ucontext_t caller, fiber;
    char *stack = pool_take(&memory, STACK_ROOM, true);
    CHECK(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_ROOM}, fiber.uc_link = &caller;
    starting.job = job, starting.data = data, starting.number = number;
    makecontext(&fiber, start, 0);
    CHECK(swapcontext(&caller, &fiber) == 0);
    size_t used = STACK_ROOM;
    while (stack[STACK_ROOM - used] == (char)UNWRITTEN) used--;
    if (used > deepest) deepest = used;
    pool_free(&memory);
}

typedef struct request {
    const struct kernel *kernel;
    const workload *work;
    outcome result;
} request;

static void serve(void *data, uint32_t number) {
    request *own = (request *)data + number;
    own->result = run_kernel(own->kernel, context, own->work);
}

static void steal_a_task(void) {
    if (!hooks_call_back) return;
    const size_t number = nested_calls++ % COUNT(KERNELS);
    hooks_call_back = false;
    meshlane_context_release_scratch(context);
    request stolen = {&KERNELS[number], small};
    on_a_fiber(serve, &stolen, 0);
    require(stolen.result.hash == expected_small[number], stolen.kernel, "differs when it is nested", context);
    hooks_call_back = true;
}

static void run_jobs(void *user, meshlane_job job, void *data, uint32_t job_count) {
    CHECK(!user);
    for (uint32_t at = 0; at < job_count; at++) on_a_fiber(job, data, at), steal_a_task();
}

static void *allocate(void *user, size_t size, size_t alignment) {
    steal_a_task();
    return heap_allocate(user, size, alignment);
}

int main(void) {
    workload *large = terrain(PARALLEL_SIDE, (layout){0});
    small = terrain(12, (layout){0});
    uint64_t expected_large[COUNT(KERNELS)];
    context = host_context(MESHLANE_TIER_BEST, 1, NULL);
    FOR_EACH_KERNEL(kernel) {
        expected_small[kernel - KERNELS] = run_kernel(kernel, context, small).hash;
        expected_large[kernel - KERNELS] = run_kernel(kernel, context, large).hash;
    }
    meshlane_context_destroy(context);

    int status = 0;
    for (uint32_t tier = MESHLANE_TIER_SCALAR; tier <= best_tier(); tier++) {
        heap memory = {0};
        const meshlane_context_options options = {sizeof options, tier,     allocate, heap_deallocate,
                                                  &memory,        run_jobs, NULL,     3};
        CHECK_OK(NULL, meshlane_context_create(&options, &context));
        size_t most = 0;
        FOR_EACH_KERNEL(kernel) {
            request requests[] = {{kernel, small}, {kernel, large}, {kernel, large}};
            deepest = 0;
            on_a_fiber(serve, requests, 0), on_a_fiber(serve, requests, 1);
            if (deepest > most) most = deepest;
            if (deepest > STACK_LIMIT) {
                status = fprintf(stderr, "%s takes %zu bytes of stack on tier %u\n", kernel->name, deepest, tier) != 0;
            }
            hooks_call_back = true;
            on_a_fiber(serve, requests, 2);
            hooks_call_back = false;
            const uint64_t expected = expected_large[kernel - KERNELS];
            require(requests[1].result.hash == expected, kernel, "differs on a fiber", context);
            require(requests[2].result.hash == expected, kernel, "differs when its hooks call back", context);
        }
        meshlane_context_destroy(context);
        CHECK(memory.live_bytes == 0);
        printf("tier %u takes at most %zu bytes of stack, of the %d allowed\n", tier, most, STACK_LIMIT);
    }
    CHECK(nested_calls > COUNT(KERNELS));
    workload_destroy(small), workload_destroy(large);
    return status;
}
