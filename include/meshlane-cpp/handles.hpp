// Handles that free themselves, and structs with their defaults.
#ifndef MESHLANE_CPP_HANDLES_HPP
#define MESHLANE_CPP_HANDLES_HPP

#include <utility>

#include "../meshlane.h"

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
using World = Handle<meshlane_world, meshlane_world_destroy>;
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

} // namespace meshlane

#endif
