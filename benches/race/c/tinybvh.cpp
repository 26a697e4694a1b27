// tinybvh's BVH8_CPU, on one thread. The race compiles this when it runs, with the header from the tinybvh-rs crate.
#define NO_THREADED_BUILDS
#define TINYBVH_IMPLEMENTATION
#include <vector>

#include "tiny_bvh.h"

struct Scene {
    std::vector<tinybvh::bvhvec4> corners;
    tinybvh::BVH8_CPU tree;
};

extern "C" {

Scene *tinybvh_build(const float (*corners)[3], size_t count) {
    Scene *scene = new Scene;
    for (size_t i = 0; i < count; i++) scene->corners.emplace_back(corners[i][0], corners[i][1], corners[i][2], 0.0f);
    scene->tree.Build(scene->corners.data(), (uint32_t)(count / 3));
    return scene;
}

void tinybvh_destroy(Scene *scene) { delete scene; }

// Each ray is an origin and a unit direction. A miss gives 0.
void tinybvh_cast(const Scene *scene, const tinybvh::bvhvec3 (*rays)[2], size_t count, float *distances) {
    for (size_t i = 0; i < count; i++) {
        tinybvh::Ray ray(rays[i][0], rays[i][1]);
        scene->tree.Intersect(ray);
        distances[i] = ray.hit.t < BVH_FAR ? ray.hit.t : 0;
    }
}
}
