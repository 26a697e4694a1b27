// The calls of rays.h and world.h, with references, spans and owning handles. Those headers say what each does.
#ifndef MESHLANE_CPP_RAYS_HPP
#define MESHLANE_CPP_RAYS_HPP

#include "streams.hpp"

namespace meshlane {

[[nodiscard]] inline meshlane_status bvh_create(meshlane_context *context, const meshlane_mesh &input,
                                                Bvh &bvh) noexcept {
    return meshlane_bvh_create(context, &input, bvh.out());
}

[[nodiscard]] inline meshlane_status bvh_create_skinned(meshlane_context *context, const meshlane_mesh &rest,
                                                        const meshlane_deformer_options &influences,
                                                        Bvh &bvh) noexcept {
    return meshlane_bvh_create_skinned(context, &rest, &influences, bvh.out());
}

[[nodiscard]] inline meshlane_status bvh_refit(meshlane_context *context, meshlane_bvh *bvh,
                                               const meshlane_mesh &input) noexcept {
    return meshlane_bvh_refit(context, bvh, &input);
}

/// `size` is what was written, or what is needed on `MESHLANE_ERROR_CAPACITY`; so are the counts below.
[[nodiscard]] inline meshlane_status bvh_save(meshlane_context *context, const meshlane_bvh *bvh, Span<uint8_t> bytes,
                                              size_t &size) noexcept {
    return meshlane_bvh_save(context, bvh, bytes.data(), bytes.size(), &size);
}

[[nodiscard]] inline meshlane_status bvh_load(meshlane_context *context, Span<const uint8_t> bytes, Bvh &bvh) noexcept {
    return meshlane_bvh_load(context, bytes.data(), bytes.size(), bvh.out());
}

[[nodiscard]] inline meshlane_status bvh_raycast(meshlane_context *context, const meshlane_bvh *bvh,
                                                 const meshlane_bvh_ray &ray, meshlane_bvh_hit &hit) noexcept {
    hit.struct_size = sizeof hit;
    return meshlane_bvh_raycast(context, bvh, &ray, &hit);
}

[[nodiscard]] inline meshlane_status bvh_raycast_batch(meshlane_context *context, const meshlane_bvh *bvh,
                                                       const meshlane_rays &rays,
                                                       const meshlane_ray_hits &hits) noexcept {
    return meshlane_bvh_raycast_batch(context, bvh, &rays, &hits);
}

[[nodiscard]] inline meshlane_status bvh_closest_point(meshlane_context *context, const meshlane_bvh *bvh,
                                                       const float (&point)[3], float max_distance,
                                                       meshlane_bvh_closest &closest) noexcept {
    closest.struct_size = sizeof closest;
    return meshlane_bvh_closest_point(context, bvh, point, max_distance, &closest);
}

[[nodiscard]] inline meshlane_status bvh_contains(meshlane_context *context, const meshlane_bvh *bvh,
                                                  const float (&point)[3], bool &inside) noexcept {
    uint32_t found = 0;
    const meshlane_status status = meshlane_bvh_contains(context, bvh, point, &found);
    inside = found != 0;
    return status;
}

[[nodiscard]] inline meshlane_status bvh_triangles_in_sphere(meshlane_context *context, const meshlane_bvh *bvh,
                                                             const float (&center)[3], float radius,
                                                             Span<uint32_t> triangles, size_t &count) noexcept {
    return meshlane_bvh_triangles_in_sphere(context, bvh, center, radius, triangles.data(), triangles.size(), &count);
}

[[nodiscard]] inline meshlane_status bvh_triangles_in_box(meshlane_context *context, const meshlane_bvh *bvh,
                                                          const float (&min)[3], const float (&max)[3],
                                                          Span<uint32_t> triangles, size_t &count,
                                                          const float *box_to_mesh = nullptr) noexcept {
    return meshlane_bvh_triangles_in_box(context, bvh, min, max, box_to_mesh, triangles.data(), triangles.size(),
                                         &count);
}

/// An instance of a tree. `mesh_to_world` is 16 floats, column after column. All of it is copied when it is added or
/// set.
inline meshlane_instance instance(const meshlane_bvh *bvh, const float *mesh_to_world = nullptr,
                                  const meshlane_pose *frame = nullptr, uint32_t layers = 0) noexcept {
    auto result = defaults<meshlane_instance>();
    result.bvh = bvh;
    result.mesh_to_world = mesh_to_world;
    result.pose = frame;
    result.layers = layers;
    return result;
}

[[nodiscard]] inline meshlane_status world_create(meshlane_context *context, World &world) noexcept {
    return meshlane_world_create(context, world.out());
}

[[nodiscard]] inline meshlane_status world_add(meshlane_context *context, meshlane_world *world,
                                               const meshlane_instance &placed, uint32_t &id) noexcept {
    return meshlane_world_add(context, world, &placed, &id);
}

[[nodiscard]] inline meshlane_status world_set(meshlane_context *context, meshlane_world *world, uint32_t id,
                                               const meshlane_instance &placed) noexcept {
    return meshlane_world_set(context, world, id, &placed);
}

[[nodiscard]] inline meshlane_status world_remove(meshlane_context *context, meshlane_world *world,
                                                  uint32_t id) noexcept {
    return meshlane_world_remove(context, world, id);
}

[[nodiscard]] inline meshlane_status world_commit(meshlane_context *context, meshlane_world *world) noexcept {
    return meshlane_world_commit(context, world);
}

[[nodiscard]] inline meshlane_status world_raycast(meshlane_context *context, const meshlane_world *world,
                                                   const meshlane_rays &rays, const meshlane_ray_hits &hits) noexcept {
    return meshlane_world_raycast(context, world, &rays, &hits);
}

[[nodiscard]] inline meshlane_status world_decal(meshlane_context *context, const meshlane_world *world,
                                                 const meshlane_projector &projector, meshlane_decal_output &output,
                                                 const meshlane_decal_options *options = nullptr) noexcept {
    return meshlane_world_decal(context, world, &projector, options, &output);
}

} // namespace meshlane

#endif
