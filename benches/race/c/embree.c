/* Embree 3 or 4 with its defaults, on one thread. The race compiles this when it runs, so nothing else needs Embree. */
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define CAST(function, scene, ray) function(scene, ray, NULL)
#else
#include <embree3/rtcore.h>
#define CAST(function, scene, ray)          \
    do {                                    \
        struct RTCIntersectContext context; \
        rtcInitIntersectContext(&context);  \
        function(scene, &context, ray);     \
    } while (0)
#endif

#include "mesh.h"

const char *embree_version(void) { return RTC_VERSION_STRING; }

typedef enum { DEFAULT, REFIT, HIGH } quality;

RTCScene embree_build(const mesh *m, quality quality) {
    static RTCDevice device;
    if (!device) device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, m->vertices, 0, 32,
                               m->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, m->indices, 0, 12,
                               m->index_count / 3);
    if (quality == HIGH) {
        rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
        rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_HIGH);
    } else if (quality == REFIT) {
        /* Embree refits only in a dynamic scene of low quality. */
        rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
        rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
        rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return scene;
}

void embree_refit(RTCScene scene) {
    rtcUpdateGeometryBuffer(rtcGetGeometry(scene, 0), RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(rtcGetGeometry(scene, 0));
    rtcCommitScene(scene);
}

void embree_destroy(RTCScene scene) { rtcReleaseScene(scene); }

/* Each ray is an origin and a direction. A miss gives 0, and any hit 1. */
void embree_cast(RTCScene scene, const vec3 (*rays)[2], size_t count, int any_hit, float *distances) {
    for (size_t i = 0; i < count; i++) {
        vec3 from = rays[i][0], along = rays[i][1];
        struct RTCRayHit query;
        query.ray = (struct RTCRay){from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, INFINITY, ~0u, 0, 0};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        if (any_hit) {
            CAST(rtcOccluded1, scene, &query.ray);
            distances[i] = query.ray.tfar < 0;
        } else {
            CAST(rtcIntersect1, scene, &query);
            distances[i] = query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? 0 : query.ray.tfar;
        }
    }
}

/* The offset from the origin to a triangle's closest point, by the region that the origin lies in. */
INLINE vec3 closest_offset(vec3 a, vec3 b, vec3 c) {
    vec3 u = sub(b, a), v = sub(c, a);
    float ua = -dot(u, a), va = -dot(v, a);
    if (ua <= 0 && va <= 0) return a;
    float ub = -dot(u, b), vb = -dot(v, b);
    if (ub >= 0 && vb <= ub) return b;
    float uc = -dot(u, c), vc = -dot(v, c);
    if (vc >= 0 && uc <= vc) return c;
    float of_a = ub * vc - uc * vb, of_b = uc * va - ua * vc, of_c = ua * vb - ub * va;
    if (of_c <= 0 && ua >= 0 && ub <= 0) return add(a, scale(u, ua / (ua - ub)));
    if (of_b <= 0 && va >= 0 && vc <= 0) return add(a, scale(v, va / (va - vc)));
    if (of_a <= 0 && vb >= ub && uc >= vc) return add(b, scale(sub(c, b), (vb - ub) / (vb - ub + uc - vc)));
    return add(a, scale(add(scale(u, of_b), scale(v, of_c)), 1 / (of_a + of_b + of_c)));
}

static bool try_triangle(struct RTCPointQueryFunctionArguments *arguments) {
    const mesh *m = arguments->userPtr;
    struct RTCPointQuery *query = arguments->query;
    vec3 corners[3], point = {query->x, query->y, query->z};
    for (int side = 0; side < 3; side++)
        corners[side] = sub(load(m->vertices + 8 * (size_t)m->indices[3 * (size_t)arguments->primID + side], 1), point);
    vec3 offset = closest_offset(corners[0], corners[1], corners[2]);
    if (!(dot(offset, offset) < query->radius * query->radius)) return false;
    query->radius = sqrtf(dot(offset, offset));
    return true;
}

/* The distance from each ray's origin to the mesh. */
void embree_closest(RTCScene scene, mesh *m, const vec3 (*rays)[2], size_t count, float *distances) {
    for (size_t i = 0; i < count; i++) {
        struct RTCPointQuery query = {rays[i][0].x, rays[i][0].y, rays[i][0].z, 0, INFINITY};
        struct RTCPointQueryContext context;
        rtcInitPointQueryContext(&context);
        rtcPointQuery(scene, &query, &context, try_triangle, m);
        distances[i] = query.radius;
    }
}
