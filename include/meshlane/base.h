/** What every call shares: the context, statuses, and streams that describe your buffers.
 *
 * Lengths are metres and angles radians. Space is right-handed with y up, front faces wind counter-clockwise, and
 * matrices are column-major.
 *
 * A struct that starts with struct_size can grow at its end in a later release. Set the field to sizeof the struct: a
 * shorter struct's missing fields are zero, a longer one's unknown tail must be zero, and 0 is an error. A zeroed
 * field means the default, and so do NULL options. A call that fails writes no output item.
 *
 *     meshlane_context *context;
 *     if (meshlane_context_create(NULL, &context) != MESHLANE_OK) puts(meshlane_context_error(context));
 *     meshlane_context_destroy(context); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_BASE_H
#define MESHLANE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the library has. If it was built with `cargo build --no-default-features`, define MESHLANE_CORE_ONLY,
 * and the macro of each feature that was added. A header that CMake installed needs neither. */
#ifndef MESHLANE_CORE_ONLY
#define MESHLANE_HAS_DRACO 1
#define MESHLANE_HAS_FBX 1
#define MESHLANE_HAS_IO 1
#define MESHLANE_HAS_MODELS 1
#define MESHLANE_HAS_OPTIMIZE 1
#define MESHLANE_HAS_PLANET 1
#define MESHLANE_HAS_RENDER 1
#define MESHLANE_HAS_SHAPES 1
#elif defined(MESHLANE_HAS_IO) && !defined(MESHLANE_HAS_MODELS)
#define MESHLANE_HAS_MODELS MESHLANE_HAS_IO
#endif

/* Every function is declared with MESHLANE_API, which you may define yourself. On Windows, define MESHLANE_SHARED when
 * you link the DLL; the CMake target meshlane::shared does. */
#ifndef MESHLANE_API
#if defined(_WIN32) && defined(MESHLANE_SHARED)
#define MESHLANE_API __declspec(dllimport)
#else
#define MESHLANE_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The context, and the guard that every call runs in ---- */
/** No cap: the best tier that the processor and `MESHLANE_SIMD` allow. */
#define MESHLANE_TIER_BEST 0
/** One number at a time. */
#define MESHLANE_TIER_SCALAR 1
/** SSE2, NEON or SIMD128. */
#define MESHLANE_TIER_BASELINE 2
/** Eight lanes. */
#define MESHLANE_TIER_AVX2 3
/** Sixteen lanes: AVX-512 F, VL, DQ and BW. */
#define MESHLANE_TIER_AVX512 4

/** One of a batch of jobs. Call it with the batch's `data` and the job's number. */
typedef void (*meshlane_job)(void *data, uint32_t job);

/** The host's hooks. They must not throw or longjmp, and are called only on the thread that called meshlane. */
typedef struct meshlane_context_options {
  uint32_t struct_size;
  /** A `MESHLANE_TIER_` value. A tier that the processor lacks gives the best one below it. Default: the best. */
  uint32_t max_tier;
  /** Returns memory for the context and the kernels, or NULL when there is none. `size` and `alignment` are in bytes,
   * and `alignment` is at most 64. Default: the system's allocator. */
  void *(*allocate)(void *user, size_t size, size_t alignment);
  /** Gets the size and alignment that the memory was allocated with. Set both hooks or neither. */
  void (*deallocate)(void *user, void *memory, size_t size, size_t alignment);
  /** Passed to both of those hooks. */
  void *allocator_user;
  /** Calls `job(data, i)` for each i below `job_count`, on any threads in any order, and returns when all have
   * returned. Jobs never wait for each other. Without this hook meshlane uses no thread but the caller's. */
  void (*run_jobs)(void *user, meshlane_job job, void *data, uint32_t job_count);
  /** Passed to `run_jobs`. */
  void *jobs_user;
  /** How many jobs `run_jobs` can run at once. It is needed with that hook. */
  size_t worker_count;
} meshlane_context_options;

/** Scratch memory, the last error, the SIMD tier and the host's hooks. One thread at a time uses a context.
 *
 * A hook or callback may call meshlane on the context that is waiting for it, as a work-stealing job system does. That
 * call runs on the calling thread with scratch of its own. A third call, nested in both, is refused. */
typedef struct meshlane_context meshlane_context;

/** `MESHLANE_OK` or a `MESHLANE_ERROR_` value. After an error, `meshlane_context_error` names the cause. */
typedef int32_t meshlane_status;

/** Makes a context. By default it has the system allocator, the best tier, and no thread but the caller's.
 *
 * After a failure `*context` is NULL, and `meshlane_context_error(NULL)` names the cause. */
MESHLANE_API
meshlane_status meshlane_context_create(const struct meshlane_context_options *options,
                                        struct meshlane_context **context);

/** Frees a context and its scratch. NULL is ignored. Objects made with it stay valid.
 * From a hook or callback, it takes effect when the waiting call returns. */
MESHLANE_API void meshlane_context_destroy(struct meshlane_context *context);

/** The last failed call's message, valid until the next call on this context. Never NULL.
 *
 * For a NULL context it is the message of this thread's last failed call that had no context. */
MESHLANE_API const char *meshlane_context_error(const struct meshlane_context *context);

/** The `MESHLANE_TIER_` value that kernels run on; 0 for NULL. */
MESHLANE_API uint32_t meshlane_context_tier(const struct meshlane_context *context);

/** The bytes of scratch that the context holds; 0 for NULL, and from a hook or callback. */
MESHLANE_API size_t meshlane_context_scratch_bytes(const struct meshlane_context *context);

/** Frees the scratch, which otherwise only grows. It does nothing for NULL, or from a hook or callback. */
MESHLANE_API void meshlane_context_release_scratch(struct meshlane_context *context);

/* ---- What a call returns ---- */
/** The call succeeded. */
#define MESHLANE_OK 0
/** A pointer, size, stride or parameter breaks its rule. */
#define MESHLANE_ERROR_ARGUMENT 1
/** An index names an item that does not exist. */
#define MESHLANE_ERROR_INDEX_RANGE 2
/** An output has too little room. */
#define MESHLANE_ERROR_CAPACITY 3
/** Memory ran out. The context still works. */
#define MESHLANE_ERROR_OUT_OF_MEMORY 4
/** A defect in meshlane. */
#define MESHLANE_ERROR_INTERNAL 5
/** A file could not be read or written. */
#define MESHLANE_ERROR_IO 6
/** The contents of a file or a shader are malformed. */
#define MESHLANE_ERROR_PARSE 7
/** The input is valid, but uses something that meshlane does not provide. */
#define MESHLANE_ERROR_UNSUPPORTED 8
/** There is no usable Vulkan driver or device, or the device was lost. */
#define MESHLANE_ERROR_DEVICE 9

/* ---- The caller's attributes and indices ---- */
/** A 32-bit float. Kernels compute in this, and convert the other formats as they read and write. */
#define MESHLANE_FORMAT_F32 0
/** A 16-bit float. */
#define MESHLANE_FORMAT_F16 1
/** An integer from 0 to 255. */
#define MESHLANE_FORMAT_U8 2
/** An integer from -128 to 127. */
#define MESHLANE_FORMAT_I8 3
/** An unsigned 16-bit integer. */
#define MESHLANE_FORMAT_U16 4
/** A signed 16-bit integer. */
#define MESHLANE_FORMAT_I16 5
/** An unsigned 32-bit integer. */
#define MESHLANE_FORMAT_U32 6
/** A signed 32-bit integer. */
#define MESHLANE_FORMAT_I32 7
/** 0 to 255 stands for 0 to 1. */
#define MESHLANE_FORMAT_UNORM8 8
/** -127 to 127 stands for -1 to 1. */
#define MESHLANE_FORMAT_SNORM8 9
/** 0 to 65535 stands for 0 to 1. */
#define MESHLANE_FORMAT_UNORM16 10
/** -32767 to 32767 stands for -1 to 1. */
#define MESHLANE_FORMAT_SNORM16 11

/** One attribute in the caller's memory, in any layout. Component c of item i is at
 * `(char *)component[c] + i * stride`. Components past the last are NULL; all NULL means absent.
 *
 * - planar: `{{xs, ys, zs}, 4}`
 * - packed: `{{p, p + 1, p + 2}, 12}`
 * - interleaved: `{{&v[0].x, &v[0].y, &v[0].z}, sizeof *v}`
 *
 * No byte outside the items is read or written, so a buffer needs no padding. This struct never grows. */
typedef struct meshlane_stream {
  /** The address of each component of the first item. */
  const void *component[4];
  /** In bytes; 0 is an error. */
  size_t stride;
  /** A `MESHLANE_FORMAT_` value. */
  uint32_t format;
  /** 0 counts the pointers. Above 4 (a matrix), components go on at the spacing of the first two. */
  uint32_t component_count;
} meshlane_stream;

/** A stream to write, with the fields of `meshlane_stream`. It may interleave with an input, but shares no byte with one
 * that the call reads, unless the call's comment allows that. */
typedef struct meshlane_stream_mut {
  /** The address of each component of the first item. */
  void *component[4];
  /** In bytes; 0 is an error. */
  size_t stride;
  /** A `MESHLANE_FORMAT_` value. Default: f32. */
  uint32_t format;
  /** 0, the default, counts the pointers. */
  uint32_t component_count;
} meshlane_stream_mut;

/* ---- Which release this is ---- */
/** The first of the version's three numbers. */
#define MESHLANE_VERSION_MAJOR 0
/** The second. */
#define MESHLANE_VERSION_MINOR 2
/** The third. */
#define MESHLANE_VERSION_PATCH 0
/** The header's version as one number, which rises with each release. */
#define MESHLANE_VERSION (((MESHLANE_VERSION_MAJOR * 1000000) + (MESHLANE_VERSION_MINOR * 1000)) + MESHLANE_VERSION_PATCH)

/** The `MESHLANE_VERSION` that the library was built with. A library serves its own header and every older one. */
MESHLANE_API uint32_t meshlane_version(void);

/* ---- For bindings ---- */

/** Returns MESHLANE_ERROR_CAPACITY if `capacity` is below `needed`, and sets the context's message, which names the
 * `call` and its `argument`. A binding that knows the size of a buffer can so fail as meshlane's own calls do. */
MESHLANE_API
meshlane_status meshlane_check_capacity(struct meshlane_context *context,
                                        const char *call,
                                        const char *argument,
                                        size_t capacity,
                                        size_t needed);

#ifdef __cplusplus
}
#endif
#endif
