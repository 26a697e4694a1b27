/* What the plain loops share. Each is compiled once for each layout, with its strides as constants.
 * None allocates or checks an index. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* The build gives each entry point a prefix. */
#define JOIN(prefix, name) prefix##_##name
#define PREFIXED(prefix, name) JOIN(prefix, name)
#define ENTRY(name) PREFIXED(FLAVOR, name)

typedef struct {
    float x, y, z;
} vec3;

/* Component c of vertex i is vertices[i * step + c * plane]: a position, a normal, then u and v. */
typedef struct {
    float *vertices;
    size_t vertex_count;
    const uint32_t *indices;
    size_t index_count;
    /* 0 for interleaved vertices of 32 bytes; otherwise the floats from one component's array to the next. */
    size_t plane;
} mesh;

INLINE vec3 load(const float *at, size_t plane) { return (vec3){at[0], at[plane], at[2 * plane]}; }
INLINE void store(float *at, size_t plane, vec3 v) { at[0] = v.x, at[plane] = v.y, at[2 * plane] = v.z; }
INLINE vec3 add(vec3 a, vec3 b) { return (vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE vec3 sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE vec3 scale(vec3 a, float s) { return (vec3){a.x * s, a.y * s, a.z * s}; }
INLINE float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE vec3 normalize(vec3 a) {
    float squared = dot(a, a);
    return squared > 0 ? scale(a, 1 / sqrtf(squared)) : a;
}
