// A thin C++17 layer over meshlane.h: handles that free themselves, and streams made from containers.
// It throws nothing and needs no RTTI. Calls return the C statuses, and every C function takes these handles.
#ifndef MESHLANE_HPP
#define MESHLANE_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include "meshlane.h"

namespace meshlane {

/// Owns one object of the C ABI. It converts to the object's pointer, and `out()` receives a new one.
template <class T, void (*Destroy)(T *)> class Handle {
  public:
    /// Frees the former object only after the call, which can therefore read it.
    class Out {
      public:
        explicit Out(T *&slot) noexcept : slot_(slot), former_(slot) {}
        Out(const Out &) = delete;
        Out &operator=(const Out &) = delete;
        ~Out() {
            if (former_ != slot_) Destroy(former_);
        }
        operator T **() const noexcept { return &slot_; }

      private:
        T *&slot_;
        T *former_;
    };

    Handle() noexcept = default;
    explicit Handle(T *object) noexcept : object_(object) {}
    Handle(Handle &&other) noexcept : object_(other.release()) {}
    Handle &operator=(Handle &&other) noexcept {
        reset(other.release());
        return *this;
    }
    ~Handle() { Destroy(object_); }

    T *get() const noexcept { return object_; }
    operator T *() const noexcept { return object_; }
    /// The last argument of a call that makes an object.
    Out out() noexcept { return Out(object_); }
    /// Gives the object up without freeing it.
    [[nodiscard]] T *release() noexcept { return std::exchange(object_, nullptr); }
    void reset(T *object = nullptr) noexcept { Destroy(std::exchange(object_, object)); }

  private:
    T *object_ = nullptr;
};

using Bvh = Handle<meshlane_bvh, meshlane_bvh_destroy>;
using Context = Handle<meshlane_context, meshlane_context_destroy>;
using Deformer = Handle<meshlane_deformer, meshlane_deformer_destroy>;
using Geometry = Handle<meshlane_geometry, meshlane_geometry_destroy>;
using GeometryStore = Handle<meshlane_geometry_store, meshlane_geometry_store_destroy>;
using Hull = Handle<meshlane_hull, meshlane_hull_destroy>;
using InterleavedBuffer = Handle<meshlane_interleaved_buffer, meshlane_interleaved_buffer_destroy>;
#ifdef MESHLANE_HAS_SHAPES
using Curve = Handle<meshlane_curve, meshlane_curve_destroy>;
using Font = Handle<meshlane_font, meshlane_font_destroy>;
using Path = Handle<meshlane_path, meshlane_path_destroy>;
using Shape = Handle<meshlane_shape, meshlane_shape_destroy>;
#endif
#ifdef MESHLANE_HAS_PLANET
using Planet = Handle<meshlane_planet, meshlane_planet_destroy>;
#endif
#ifdef MESHLANE_HAS_MODELS
using Animator = Handle<meshlane_animator, meshlane_animator_destroy>;
using Entries = Handle<meshlane_entries, meshlane_entries_destroy>;
using Model = Handle<meshlane_model, meshlane_model_destroy>;
#endif
#ifdef MESHLANE_HAS_RENDER
using Material = Handle<meshlane_material, meshlane_material_destroy>;
using Renderer = Handle<meshlane_renderer, meshlane_renderer_destroy>;
using Scene = Handle<meshlane_scene, meshlane_scene_destroy>;
using Shader = Handle<meshlane_shader, meshlane_shader_destroy>;
using Texture = Handle<meshlane_texture, meshlane_texture_destroy>;
#endif

/// A struct of the C ABI with every default, and its `struct_size` set.
template <class Struct> constexpr Struct defaults() noexcept {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

/// A new context. It is empty after a failure, and `meshlane_context_error(context)` then names the cause.
[[nodiscard]] inline Context make_context(const meshlane_context_options *options = nullptr) noexcept {
    meshlane_context *context = nullptr;
    meshlane_context_create(options, &context);
    return Context(context);
}

namespace detail {

inline constexpr uint32_t deduced = 0xffffffff;

template <class Item, class = void> struct Scalar {
    using type = Item;
};
template <class T, size_t N> struct Scalar<T[N]> : Scalar<T> {};
template <class T, size_t N> struct Scalar<std::array<T, N>> : Scalar<T> {};
template <class Item> struct Scalar<Item, std::void_t<decltype(Item::x)>> : Scalar<decltype(Item::x)> {};

template <uint32_t Format, class Item> constexpr uint32_t format_of() noexcept {
    using T = typename Scalar<std::remove_cv_t<Item>>::type;
    if constexpr (Format != deduced) {
        return Format;
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 4) {
        constexpr uint32_t by_size[] = {MESHLANE_FORMAT_U8, MESHLANE_FORMAT_U16, MESHLANE_FORMAT_U32};
        return by_size[sizeof(T) / 2] + (std::is_signed_v<T> ? 1 : 0);
    } else {
        static_assert(std::is_same_v<T, float>, "no format fits this type; name one: stream<MESHLANE_FORMAT_F32>(...)");
        return MESHLANE_FORMAT_F32;
    }
}

template <class Stream, uint32_t Format, class Item> Stream describe(Item *first, size_t stride) noexcept {
    constexpr uint32_t format = format_of<Format, Item>();
    constexpr size_t sizes[] = {4, 2, 1, 1, 2, 2, 4, 4, 1, 1, 2, 2}, size = sizes[format];
    static_assert(sizeof(Item) % size == 0, "the item is not a whole number of components");
    using Byte = std::conditional_t<std::is_const_v<Item>, const char, char>;
    Stream result{};
    result.stride = stride;
    result.format = format;
    result.component_count = sizeof(Item) / size;
    for (size_t c = 0; first && c < 4 && c < result.component_count; c++) {
        result.component[c] = reinterpret_cast<Byte *>(first) + c * size;
    }
    return result;
}

template <class Stream, uint32_t Format, class Items> Stream whole(Items &items) noexcept {
    return describe<Stream, Format>(std::size(items) ? std::data(items) : nullptr, sizeof *std::data(items));
}

template <class Stream, uint32_t Format, class Items, class Member> Stream part(Items &items, Member member) noexcept {
    return describe<Stream, Format>(std::size(items) ? &(std::data(items)->*member) : nullptr,
                                    sizeof *std::data(items));
}

} // namespace detail

/// One member of each item of a vector, an array or a span: `stream(vertices, &Vertex::position)`.
///
/// The member is a float or an integer, an array of them, or a struct whose first is `x`. For any other type, and for
/// half floats and normalized integers, name the format: `stream<MESHLANE_FORMAT_UNORM8>(vertices, &Vertex::color)`.
/// Every byte of the member counts as a component, so a vec3 that is padded to 16 bytes has four.
template <uint32_t Format = detail::deduced, class Items, class Member, class Vertex>
meshlane_stream stream(Items &items, Member Vertex::*member) noexcept {
    return detail::part<meshlane_stream, Format>(items, member);
}

/// The items themselves, packed: `stream(positions)`.
template <uint32_t Format = detail::deduced, class Items> meshlane_stream stream(Items &items) noexcept {
    return detail::whole<meshlane_stream, Format>(items);
}

/// As `stream`, for a kernel to write. The container must already have its size.
template <uint32_t Format = detail::deduced, class Items, class Member, class Vertex>
meshlane_stream_mut stream_mut(Items &items, Member Vertex::*member) noexcept {
    return detail::part<meshlane_stream_mut, Format>(items, member);
}

template <uint32_t Format = detail::deduced, class Items> meshlane_stream_mut stream_mut(Items &items) noexcept {
    return detail::whole<meshlane_stream_mut, Format>(items);
}

/// Triangles without an index. Set `normal` and `uv` on the result for the kernels that read them.
template <class Vertices, class Member, class Vertex>
meshlane_mesh mesh(Vertices &vertices, Member Vertex::*position) noexcept {
    auto result = defaults<meshlane_mesh>();
    result.vertex_count = std::size(vertices);
    result.position = stream(vertices, position);
    return result;
}

/// Triangles with an index of 16 or 32 bits.
template <class Vertices, class Member, class Vertex, class Indices>
meshlane_mesh mesh(Vertices &vertices, Member Vertex::*position, Indices &indices) noexcept {
    using Index = std::decay_t<decltype(*std::data(indices))>;
    static_assert(std::is_integral_v<Index> && (sizeof(Index) == 2 || sizeof(Index) == 4), "use 16 or 32 bits");
    auto result = mesh(vertices, position);
    result.index_size = sizeof(Index);
    result.indices = std::data(indices);
    result.index_count = std::size(indices);
    return result;
}

// The kernels that write one stream, taking references so that the stream can be made in the call.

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
    if (std::size(indices) < (input.index_size ? input.index_count : input.vertex_count))
        return MESHLANE_ERROR_CAPACITY;
    output.indices = std::data(indices);
    output.index_size = sizeof *std::data(indices);
    return meshlane_cook(context, &input, options, &output);
}

#ifdef MESHLANE_HAS_OPTIMIZE
/// Writes `input`'s triangles in cache order to `indices`, which needs room for them all and may be its own.
template <class Indices>
[[nodiscard]] meshlane_status order_triangles(meshlane_context *context, const meshlane_mesh &input, Indices &indices,
                                              const meshlane_order_options *options = nullptr) noexcept {
    if (std::size(indices) < (input.index_size ? input.index_count : input.vertex_count))
        return MESHLANE_ERROR_CAPACITY;
    return meshlane_order_triangles(context, &input, options, std::data(indices), sizeof *std::data(indices));
}

/// Writes a simplified index to the start of `indices`, which needs room for all of `input`'s and may be its own.
template <class Indices>
[[nodiscard]] meshlane_status simplify(meshlane_context *context, const meshlane_mesh &input,
                                       const meshlane_simplify_options &options, Indices &indices,
                                       meshlane_simplify_result &result) noexcept {
    if (std::size(indices) < (input.index_size ? input.index_count : input.vertex_count))
        return MESHLANE_ERROR_CAPACITY;
    result = defaults<meshlane_simplify_result>();
    return meshlane_simplify(context, &input, &options, std::data(indices), sizeof *std::data(indices), &result);
}
#endif

} // namespace meshlane

#endif
