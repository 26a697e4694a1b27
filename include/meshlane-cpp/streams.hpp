// Spans, and streams and meshes made from containers.
#ifndef MESHLANE_CPP_STREAMS_HPP
#define MESHLANE_CPP_STREAMS_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "handles.hpp"

namespace meshlane {

/// Items that lie end to end, for the length of a call: a vector, an array, any span, or `{pointer, count}`.
template <class T> class Span {
  public:
    constexpr Span() noexcept = default;
    constexpr Span(T *first, size_t count) noexcept : first_(first), count_(count) {}
    template <class Items,
              class = std::enable_if_t<std::is_convertible_v<decltype(std::data(std::declval<Items &>())), T *>>>
    constexpr Span(Items &&items) noexcept : first_(std::data(items)), count_(std::size(items)) {}

    constexpr T *data() const noexcept { return first_; }
    constexpr size_t size() const noexcept { return count_; }

  private:
    T *first_ = nullptr;
    size_t count_ = 0;
};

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

} // namespace meshlane

#endif
