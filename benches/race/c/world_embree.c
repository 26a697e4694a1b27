/* Embree 4's instanced scenes, and its refitted characters with SSE skinning, on one thread. */
#include <embree4/rtcore.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef float quad __attribute__((vector_size(16), aligned(4)));

static RTCDevice device(void) {
    static RTCDevice one;
    if (!one) one = rtcNewDevice("threads=1");
    return one;
}

/* Embree commits a dynamic scene fastest at low quality, and refits only there. */
RTCScene new_scene(int is_dynamic) {
    RTCScene scene = rtcNewScene(device());
    if (is_dynamic) {
        rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
        rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
    }
    return scene;
}

static void attach(RTCScene scene, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

void add_mesh(RTCScene scene, const float (*positions)[3], size_t vertex_count, const uint32_t *indices,
              size_t index_count, int is_refitted) {
    RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_TRIANGLE);
    quad *own = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 16, vertex_count);
    for (size_t at = 0; at < vertex_count; at++) memcpy(own + at, positions[at], 12);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices, 0, 12, index_count / 3);
    if (is_refitted) rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
    attach(scene, geometry);
}

void add_instance(RTCScene scene, RTCScene mesh, const float *matrix) {
    RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, mesh);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, matrix);
    attach(scene, geometry);
}

void move_instance(RTCScene scene, uint32_t id, const float *matrix) {
    RTCGeometry geometry = rtcGetGeometry(scene, id);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, matrix);
    rtcCommitGeometry(geometry);
}

/* Positions alone, with four influences, straight into Embree's buffer. */
void skin_mesh(RTCScene scene, uint32_t id, const float (*rest)[3], size_t count, const uint16_t (*joints)[4],
               const float (*weights)[4], const quad (*matrices)[4]) {
    RTCGeometry geometry = rtcGetGeometry(scene, id);
    quad *restrict out = rtcGetGeometryBufferData(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
    for (size_t at = 0; at < count; at++) {
        quad columns[4];
        for (int k = 0; k < 4; k++) {
            const quad *matrix = matrices[joints[at][k]];
            for (int c = 0; c < 4; c++) {
                columns[c] = k ? columns[c] + matrix[c] * weights[at][k] : matrix[c] * weights[at][k];
            }
        }
        out[at] = columns[0] * rest[at][0] + columns[1] * rest[at][1] + columns[2] * rest[at][2] + columns[3];
    }
    rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(geometry);
}

void commit_scene(RTCScene scene) { rtcCommitScene(scene); }

void release_scene(RTCScene scene) { rtcReleaseScene(scene); }

/* Each ray is an origin and a direction. A miss is at distance 0, on no instance and no triangle. */
void cast_rays(RTCScene scene, const float (*rays)[6], size_t count, float *distances, uint32_t *instances,
               uint32_t *triangles) {
    for (size_t at = 0; at < count; at++) {
        const float *ray = rays[at];
        struct RTCRayHit query;
        query.ray = (struct RTCRay){ray[0], ray[1], ray[2], 0, ray[3], ray[4], ray[5], 0, INFINITY, ~0u, 0, 0};
        query.hit.geomID = query.hit.primID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene, &query, NULL);
        distances[at] = query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? 0 : query.ray.tfar;
        instances[at] = query.hit.instID[0] == RTC_INVALID_GEOMETRY_ID ? query.hit.geomID : query.hit.instID[0];
        triangles[at] = query.hit.primID;
    }
}
