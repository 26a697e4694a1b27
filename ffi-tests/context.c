/* Making a context, with good options and bad. */
#include "check.h"

static void *no_memory(void *user, size_t size, size_t alignment) {
    (void)user, (void)size, (void)alignment;
    return NULL;
}

static void never_called(void *user, void *memory, size_t size, size_t alignment) {
    (void)user, (void)memory, (void)size, (void)alignment;
    CHECK(!"nothing was allocated");
}

int main(void) {
    meshlane_context *context = NULL;
    struct {
        meshlane_context_options known;
        uint64_t future;
    } options;
    memset(&options, 0, sizeof options);

    CHECK_STATUS(NULL, meshlane_context_create(NULL, NULL), MESHLANE_ERROR_ARGUMENT, "context is NULL");
    CHECK_STATUS(NULL, meshlane_context_create(&options.known, &context), MESHLANE_ERROR_ARGUMENT, "struct_size is 0");

    options.known.struct_size = sizeof options;
    options.known.max_tier = MESHLANE_TIER_SCALAR;
    CHECK_OK(NULL, meshlane_context_create(&options.known, &context));
    CHECK(meshlane_context_tier(context) == MESHLANE_TIER_SCALAR);
    CHECK(strcmp(meshlane_context_error(context), "") == 0);
    meshlane_context_destroy(context);

    options.future = 1;
    CHECK_STATUS(NULL, meshlane_context_create(&options.known, &context), MESHLANE_ERROR_ARGUMENT, "past the");
    CHECK(context == NULL);

    options.known.struct_size = sizeof options.known;
    options.known.allocate = no_memory;
    CHECK_STATUS(NULL, meshlane_context_create(&options.known, &context), MESHLANE_ERROR_ARGUMENT, "both or neither");
    options.known.deallocate = never_called;
    CHECK_STATUS(NULL, meshlane_context_create(&options.known, &context), MESHLANE_ERROR_OUT_OF_MEMORY, "memory");

    /* An older caller's struct ends before the hooks, so they are not read. */
    options.known.struct_size = offsetof(meshlane_context_options, allocate);
    CHECK_OK(NULL, meshlane_context_create(&options.known, &context));
    meshlane_context_destroy(context);
    meshlane_context_destroy(NULL);
    return 0;
}
