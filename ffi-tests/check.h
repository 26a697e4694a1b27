/* Assertions for the C and C++ tests. They work whatever NDEBUG is. */
#ifndef MESHLANE_TEST_CHECK_H
#define MESHLANE_TEST_CHECK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "meshlane.h"

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                                \
        }                                                                           \
    } while (0)

#define CHECK_NEAR(value, expected, tolerance) CHECK(fabs((double)(value) - (double)(expected)) <= (tolerance))

/* The call returns `expected`, and the context's message contains `words`. */
#define CHECK_STATUS(context, call, expected, words)                                               \
    do {                                                                                           \
        meshlane_status status_ = (call);                                                          \
        if (status_ != (expected) || !strstr(meshlane_context_error(context), words)) {            \
            fprintf(stderr, "%s:%d: %s\n  gave %d: %s\n", __FILE__, __LINE__, #call, (int)status_, \
                    meshlane_context_error(context));                                              \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK_OK(context, call) CHECK_STATUS(context, call, MESHLANE_OK, "")

#endif
