// What the renderer hands the shaders. The u32 constants of every file are also written out as Rust.

// The bits of a pipeline's variant.
const HAS_NORMAL = 0x1u;
const HAS_UV = 0x2u;
const HAS_COLOR = 0x4u;
const HAS_TANGENT = 0x8u;
const HAS_MATRIX = 0x10u;
const HAS_OFFSET = 0x20u;
const ANY_FORMAT = 0x40u; // some attribute is not f32
const MORPH_POSITION = 0x80u;
const MORPH_NORMAL = 0x100u;
const MORPH_RELATIVE = 0x200u;
const QUADS = 0x400u; // six vertices for each entry of the stream
const QUADS_INDEXED = 0x800u;
const QUADS_IN_WORLD = 0x1000u;
const QUADS_ROUND = 0x2000u;
const POINT_ATTENUATION = 0x4000u;
const NORMAL_MAP = 0x8000u;
const EMISSIVE_MAP = 0x10000u;
const LIGHT_MAP = 0x20000u;
const ALPHA_CUTOFF = 0x40000u;
const BLENDED = 0x80000u;
const DISCARD_FRONT = 0x100000u; // where instances are mirrored, the rasterizer cannot tell the sides apart
const DISCARD_BACK = 0x200000u;
const ENCODE_SRGB = 0x400000u;
const FACELESS = 0x800000u; // lines and quads
const TEXTURE_COUNT_SHIFT = 24u; // three bits
const SHADING_SHIFT = 27u; // three bits

// Zero is left for pixels of the G-buffer where nothing was drawn.
const SHADING_PHONG = 1u;
const SHADING_BASIC = 2u;
const SHADING_UNLIT = 3u;
const SHADING_NORMALS = 4u;

// compile.rs makes this literal a specialization constant, so the driver drops what a variant does not use.
fn variant() -> u32 {
    return 0x5becc057u;
}

fn has(bit: u32) -> bool {
    return (variant() & bit) != 0u;
}

// Positions are in world axes but measured from the eye, which keeps them precise far from the origin.
struct Light {
    position: vec3f,
    range: f32,
    direction: vec3f,
    is_directional: f32,
    radiance: vec3f,
    cone_scale: f32,
    falloff: vec3f,
    cone_bias: f32,
}

struct View {
    to_clip: mat4x4f,
    right: vec3f,
    width: f32,
    up: vec3f,
    height: f32,
    back: vec3f,
    is_orthographic: f32,
    ambient: vec3f,
    light_count: u32,
    lights: array<Light>,
}

struct Draw {
    model_rows: mat3x4f,
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    specular: vec3f,
    shininess: f32,
    normal_scale: vec2f,
    quad_size: vec2f,
    first_stream: u32,
    first_morph: u32,
    morph_count: u32,
    number: u32,
}

var<immediate> draw: Draw;

@group(1) @binding(0) var<storage> view: View;

// Set 0 is laid out as for users' shaders. A material has four colour textures, then its normal, emissive and light
// maps; the lighting pass has the G-buffer.
@group(0) @binding(1) var texture0: texture_2d<f32>;
@group(0) @binding(2) var sampler0: sampler;
@group(0) @binding(3) var texture1: texture_2d<f32>;
@group(0) @binding(4) var sampler1: sampler;
@group(0) @binding(5) var texture2: texture_2d<f32>;
@group(0) @binding(6) var sampler2: sampler;
@group(0) @binding(7) var texture3: texture_2d<f32>;
@group(0) @binding(8) var sampler3: sampler;
@group(0) @binding(9) var texture4: texture_2d<f32>;
@group(0) @binding(10) var sampler4: sampler;
@group(0) @binding(11) var texture5: texture_2d<f32>;
@group(0) @binding(12) var sampler5: sampler;
@group(0) @binding(13) var texture6: texture_2d<f32>;
@group(0) @binding(14) var sampler6: sampler;

fn largest(v: vec3f) -> f32 {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// Zero stays zero, and no scale overflows the squared length.
fn unit(v: vec3f) -> vec3f {
    let scaled = v / max(largest(v), 1e-36);
    return scaled * inverseSqrt(max(dot(scaled, scaled), 1e-12));
}
