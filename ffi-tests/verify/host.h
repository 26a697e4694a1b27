/* An engine's side of a context: a job system on threads, and an allocator that counts and can fail. */
#ifndef MESHLANE_VERIFY_HOST_H
#define MESHLANE_VERIFY_HOST_H

#include "arrays.h"

typedef struct heap {
    size_t requests, live_bytes;
    size_t failing_request; /* counted from 1; 0 never fails */
} heap;

static inline void *heap_allocate(void *user, size_t size, size_t alignment) {
    heap *own = user;
    if (++own->requests == own->failing_request) return NULL;
    void *memory = allocate_aligned(size, alignment);
    CHECK(memory);
    own->live_bytes += size;
    return memory;
}

static inline void heap_deallocate(void *user, void *memory, size_t size, size_t alignment) {
    CHECK((uintptr_t)memory % alignment == 0);
    ((heap *)user)->live_bytes -= size;
    free_aligned(memory);
}

typedef struct task {
    thread runner;
    meshlane_job job;
    void *data;
    uint32_t number;
} task;

static inline void *run_task(void *user) {
    const task *own = user;
    own->job(own->data, own->number);
    return NULL;
}

static inline void run_on_threads(void *user, meshlane_job job, void *data, uint32_t job_count) {
    task *tasks = calloc(job_count, sizeof *tasks);
    CHECK(tasks && !user);
    for (uint32_t at = 0; at < job_count; at++) {
        tasks[at] = (task){.job = job, .data = data, .number = job_count - 1 - at};
        tasks[at].runner = start_thread(run_task, &tasks[at]);
    }
    for (uint32_t at = 0; at < job_count; at++) join_thread(tasks[at].runner);
    free(tasks);
}

/* `memory` may be NULL. */
static inline meshlane_context *host_context(uint32_t tier, size_t workers, heap *memory) {
    const meshlane_context_options options = {sizeof options,
                                              tier,
                                              memory ? heap_allocate : NULL,
                                              memory ? heap_deallocate : NULL,
                                              memory,
                                              workers > 1 ? run_on_threads : NULL,
                                              NULL,
                                              workers};
    meshlane_context *context;
    CHECK_OK(NULL, meshlane_context_create(&options, &context));
    return context;
}

static inline uint32_t best_tier(void) {
    meshlane_context *context = host_context(MESHLANE_TIER_BEST, 1, NULL);
    const uint32_t tier = meshlane_context_tier(context);
    meshlane_context_destroy(context);
    return tier;
}

#endif
