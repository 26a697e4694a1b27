/* Streams in any layout, in memory that faults when a byte beside it is touched. */
#ifndef MESHLANE_VERIFY_ARRAYS_H
#define MESHLANE_VERIFY_ARRAYS_H

#include "../system.h"

#define COUNT(items) (sizeof(items) / sizeof *(items))
#define UNWRITTEN 0xa5

typedef struct layout {
    uint32_t format;
    bool planar;
    size_t padding;   /* bytes between items */
    bool guard_first; /* whether the first byte or the last lies against a closed page */
} layout;

typedef struct pool {
    size_t count;
    struct mapping {
        char *pages, *bytes;
        size_t page_bytes, size;
    } mappings[48];
} pool;

static inline void *pool_take(pool *owner, size_t size, bool guard_first) {
    CHECK(size < PTRDIFF_MAX);
    const size_t page = page_size(), open = (size + page - 1) / page * page;
    char *pages = map_guarded(open), *bytes = pages + (guard_first ? 0 : open - size);
    CHECK(owner->count < COUNT(owner->mappings));
    owner->mappings[owner->count++] = (struct mapping){pages, bytes, open, size};
    return memset(bytes, UNWRITTEN, size);
}

static inline bool pool_is_unwritten(const pool *owner) {
    for (const struct mapping *each = owner->mappings; each < owner->mappings + owner->count; each++) {
        for (size_t at = 0; at < each->size; at++) {
            if (each->bytes[at] != (char)UNWRITTEN) return false;
        }
    }
    return true;
}

static inline void pool_free(pool *owner) {
    while (owner->count) {
        const struct mapping *last = &owner->mappings[--owner->count];
        unmap_guarded(last->pages, last->page_bytes);
    }
}

static inline size_t format_size(uint32_t format) {
    const size_t sizes[] = {4, 2, 1, 1, 2, 2, 4, 4, 1, 1, 2, 2};
    return sizes[format];
}

static inline meshlane_stream_mut pool_stream(pool *owner, layout shape, size_t count, uint32_t components) {
    const size_t size = format_size(shape.format), item = shape.planar ? size : size * components;
    meshlane_stream_mut stream = {{NULL}, item + shape.padding, shape.format, components};
    const size_t span = count ? count * stream.stride - shape.padding : 0;
    for (uint32_t c = 0; c < components; c++) {
        const bool apart = shape.planar || c == 0;
        stream.component[c] =
            apart ? pool_take(owner, span, shape.guard_first) : (char *)stream.component[c - 1] + size;
    }
    return stream;
}

static inline void *component_at(const meshlane_stream_mut *stream, size_t item, size_t c) {
    return (char *)stream->component[c] + item * stream->stride;
}

static inline meshlane_stream readable(meshlane_stream_mut stream) {
    void *const *first = stream.component;
    return (meshlane_stream){{first[0], first[1], first[2], first[3]}, stream.stride, stream.format, 0};
}

/* SplitMix64's finalizer: the step of both the hashes and the random numbers. */
static inline uint64_t mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static inline uint32_t below(uint64_t *state, uint64_t limit) {
    return (uint32_t)(mix(*state += 0x9e3779b97f4a7c15) % limit);
}

#endif
