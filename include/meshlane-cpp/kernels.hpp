// The calls of kernels.h and optimize.h, with references, spans and owning handles. Those headers say what each does.
#ifndef MESHLANE_CPP_KERNELS_HPP
#define MESHLANE_CPP_KERNELS_HPP

#include "streams.hpp"

namespace meshlane {

namespace detail {
inline size_t corner_count(const meshlane_mesh &input) noexcept {
    return input.index_size ? input.index_count : input.vertex_count;
}
} // namespace detail

[[nodiscard]] inline meshlane_status vertex_normals(meshlane_context *context, const meshlane_mesh &input,
                                                    const meshlane_stream_mut &normals,
                                                    const meshlane_normal_options *options = nullptr) noexcept {
    return meshlane_vertex_normals(context, &input, options, &normals);
}

[[nodiscard]] inline meshlane_status flat_normals(meshlane_context *context, const meshlane_mesh &input,
                                                  const meshlane_stream_mut &corner_normals) noexcept {
    return meshlane_flat_normals(context, &input, &corner_normals);
}

[[nodiscard]] inline meshlane_status creased_normals(meshlane_context *context, const meshlane_mesh &input,
                                                     float crease_radians, const meshlane_stream_mut &corner_normals,
                                                     const meshlane_crease_options *options = nullptr) noexcept {
    return meshlane_creased_normals(context, &input, crease_radians, options, &corner_normals);
}

[[nodiscard]] inline meshlane_status vertex_tangents(meshlane_context *context, const meshlane_mesh &input,
                                                     const meshlane_stream_mut &tangents,
                                                     const meshlane_tangent_options *options = nullptr) noexcept {
    return meshlane_vertex_tangents(context, &input, options, &tangents);
}

[[nodiscard]] inline meshlane_status mikktspace_tangents(meshlane_context *context, const meshlane_mesh &input,
                                                         const meshlane_stream_mut &corner_tangents,
                                                         const meshlane_tangent_options *options = nullptr) noexcept {
    return meshlane_mikktspace_tangents(context, &input, options, &corner_tangents);
}

[[nodiscard]] inline meshlane_status convert_stream(meshlane_context *context, const meshlane_stream &input,
                                                    size_t count, const meshlane_stream_mut &output,
                                                    uint32_t encoding = MESHLANE_ENCODING_PLAIN) noexcept {
    return meshlane_convert_stream(context, &input, count, encoding, &output);
}

/// Cooks `input` into `indices` and the streams of `output`, whose `vertex_count` then says how many items they hold.
/// `indices` needs room for one for each corner.
template <class Indices>
[[nodiscard]] meshlane_status cook(meshlane_context *context, const meshlane_mesh &input, Indices &indices,
                                   meshlane_cook_output &output,
                                   const meshlane_cook_options *options = nullptr) noexcept {
    if (auto status = meshlane_check_capacity(context, "meshlane::cook", "indices", std::size(indices),
                                              detail::corner_count(input)))
        return status;
    output.indices = std::data(indices);
    output.index_size = sizeof *std::data(indices);
    return meshlane_cook(context, &input, options, &output);
}

[[nodiscard]] inline meshlane_status bounding_box(meshlane_context *context, const meshlane_stream &position,
                                                  size_t count, float (&min)[3], float (&max)[3]) noexcept {
    return meshlane_bounding_box(context, &position, count, min, max);
}

[[nodiscard]] inline meshlane_status bounding_sphere(meshlane_context *context, const meshlane_stream &position,
                                                     size_t count, float (&center)[3], float &radius) noexcept {
    return meshlane_bounding_sphere(context, &position, count, center, &radius);
}

/// `matrix` is 16 floats, column after column, here and below.
[[nodiscard]] inline meshlane_status transform_points(meshlane_context *context, const float *matrix,
                                                      const meshlane_stream &input, size_t count,
                                                      const meshlane_stream_mut &output) noexcept {
    return meshlane_transform_points(context, matrix, &input, count, &output);
}

[[nodiscard]] inline meshlane_status transform_normals(meshlane_context *context, const float *matrix,
                                                       const meshlane_stream &input, size_t count,
                                                       const meshlane_stream_mut &output) noexcept {
    return meshlane_transform_normals(context, matrix, &input, count, &output);
}

[[nodiscard]] inline meshlane_status transform_tangents(meshlane_context *context, const float *matrix,
                                                        const meshlane_stream &input, size_t count,
                                                        const meshlane_stream_mut &output) noexcept {
    return meshlane_transform_tangents(context, matrix, &input, count, &output);
}

/// `remap` has one item for each vertex.
[[nodiscard]] inline meshlane_status weld(meshlane_context *context, Span<const meshlane_stream> streams,
                                          Span<uint32_t> remap, size_t &unique_count,
                                          const meshlane_weld_options *options = nullptr) noexcept {
    return meshlane_weld(context, streams.data(), streams.size(), remap.size(), options, remap.data(), &unique_count);
}

[[nodiscard]] inline meshlane_status remap_stream(meshlane_context *context, Span<const uint32_t> remap,
                                                  size_t unique_count, const meshlane_stream &input,
                                                  const meshlane_stream_mut &output) noexcept {
    return meshlane_remap_stream(context, remap.data(), remap.size(), unique_count, &input, &output);
}

/// Writes `input`'s index after a weld, or the one that it gains, to `output`, which may be its own.
template <class Indices>
[[nodiscard]] meshlane_status remap_indices(meshlane_context *context, Span<const uint32_t> remap,
                                            const meshlane_mesh &input, Indices &output) noexcept {
    if (auto status = meshlane_check_capacity(context, "meshlane::remap_indices", "output", std::size(output),
                                              input.index_size ? input.index_count : remap.size()))
        return status;
    return meshlane_remap_indices(context, remap.data(), remap.size(), input.indices, input.index_size,
                                  input.index_count, std::data(output), sizeof *std::data(output));
}

[[nodiscard]] inline meshlane_status blend_morphs(meshlane_context *context, const meshlane_morphs &morphs,
                                                  const meshlane_stream_mut &output) noexcept {
    return meshlane_blend_morphs(context, &morphs, &output);
}

[[nodiscard]] inline meshlane_status skin(meshlane_context *context, const meshlane_skin_input &input,
                                          const meshlane_skin_output &output) noexcept {
    return meshlane_skin(context, &input, &output);
}

/// A pose of joint matrices, each 16 floats column after column, and of morph weights. Both must outlive it.
template <class Matrices> meshlane_pose pose(Matrices &matrices, Span<const float> morph_weights = {}) noexcept {
    static_assert(sizeof *std::data(matrices) == 16 * sizeof(float), "a matrix is 16 floats");
    auto result = defaults<meshlane_pose>();
    result.matrices = reinterpret_cast<const float *>(std::data(matrices));
    result.matrix_count = std::size(matrices);
    result.morph_weights = morph_weights.data();
    result.morph_weight_count = morph_weights.size();
    return result;
}

[[nodiscard]] inline meshlane_status deformer_create(meshlane_context *context, const meshlane_mesh &rest,
                                                     const meshlane_deformer_options &options,
                                                     Deformer &deformer) noexcept {
    return meshlane_deformer_create(context, &rest, &options, deformer.out());
}

[[nodiscard]] inline meshlane_status deformer_run(meshlane_context *context, const meshlane_deformer *deformer,
                                                  const meshlane_pose &frame,
                                                  const meshlane_skin_output &output) noexcept {
    return meshlane_deformer_run(context, deformer, &frame, &output);
}

[[nodiscard]] inline meshlane_status deformer_run_batch(meshlane_context *context,
                                                        Span<const meshlane_deform_job> jobs) noexcept {
    return meshlane_deformer_run_batch(context, jobs.data(), jobs.size());
}

[[nodiscard]] inline meshlane_status decal(meshlane_context *context, const meshlane_mesh &input,
                                           const meshlane_projector &projector, meshlane_decal_output &output,
                                           const meshlane_decal_options *options = nullptr) noexcept {
    return options ? meshlane_decal_batch(context, &input, &projector, 1, options, &output, nullptr)
                   : meshlane_decal(context, &input, &projector, &output);
}

/// `vertex_counts` is empty, or gets each projector's number of vertices.
[[nodiscard]] inline meshlane_status decal_batch(meshlane_context *context, const meshlane_mesh &input,
                                                 Span<const meshlane_projector> projectors,
                                                 meshlane_decal_output &output,
                                                 const meshlane_decal_options *options = nullptr,
                                                 Span<size_t> vertex_counts = {}) noexcept {
    if (auto status = meshlane_check_capacity(context, "meshlane::decal_batch", "vertex_counts", vertex_counts.size(),
                                              vertex_counts.size() ? projectors.size() : 0))
        return status;
    return meshlane_decal_batch(context, &input, projectors.data(), projectors.size(), options, &output,
                                vertex_counts.size() ? vertex_counts.data() : nullptr);
}

[[nodiscard]] inline meshlane_status carry_attribute(meshlane_context *context, const meshlane_mesh &input,
                                                     const meshlane_surface_points &points,
                                                     const meshlane_stream &attribute,
                                                     const meshlane_stream_mut &output) noexcept {
    return meshlane_carry_attribute(context, &input, &points, &attribute, &output);
}

[[nodiscard]] inline meshlane_status carry_skin(meshlane_context *context, const meshlane_mesh &input,
                                                const meshlane_surface_points &points,
                                                const meshlane_deformer_options &influences,
                                                const meshlane_stream_mut &joints,
                                                const meshlane_stream_mut &weights) noexcept {
    return meshlane_carry_skin(context, &input, &points, &influences, &joints, &weights);
}

#ifdef MESHLANE_HAS_OPTIMIZE
/// Writes `input`'s triangles in cache order to `indices`, which needs room for them all and may be its own.
template <class Indices>
[[nodiscard]] meshlane_status order_triangles(meshlane_context *context, const meshlane_mesh &input, Indices &indices,
                                              const meshlane_order_options *options = nullptr) noexcept {
    if (auto status = meshlane_check_capacity(context, "meshlane::order_triangles", "indices", std::size(indices),
                                              detail::corner_count(input)))
        return status;
    return meshlane_order_triangles(context, &input, options, std::data(indices), sizeof *std::data(indices));
}

/// Writes a simplified index to the start of `indices`, which needs room for all of `input`'s and may be its own.
template <class Indices>
[[nodiscard]] meshlane_status simplify(meshlane_context *context, const meshlane_mesh &input,
                                       const meshlane_simplify_options &options, Indices &indices,
                                       meshlane_simplify_result &result) noexcept {
    if (auto status = meshlane_check_capacity(context, "meshlane::simplify", "indices", std::size(indices),
                                              detail::corner_count(input)))
        return status;
    result = defaults<meshlane_simplify_result>();
    return meshlane_simplify(context, &input, &options, std::data(indices), sizeof *std::data(indices), &result);
}
#endif

} // namespace meshlane

#endif
