// What the renderer hands the shaders.

// Positions are in world axes but measured from the eye, which keeps them precise far from the origin.
struct View {
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    right: vec3f,
    width: f32,
    up: vec3f,
    height: f32,
    back: vec3f,
    is_orthographic: f32,
    ambient: vec3f,
    shadow_texel: f32, // in metres
    environment: vec3f,
    to_environment: mat3x3f,
    depth_unit: vec2f, // one unit of polygon offset, as multiples of clip z and w
    shadow_light: u32,
    light_count: u32,
    first_light: u32, // rows of `table`
    first_object: u32,
}

@group(1) @binding(0) var<uniform> view: View;
// The materials, poses, lights and objects of a pass.
@group(1) @binding(1) var<storage> table: array<vec4u>;
// Three rows of each joint's matrix, which a pass shares with its shadow map.
@group(1) @binding(2) var<storage> palettes: array<vec4f>;
@group(1) @binding(3) var shadow_map: texture_depth_2d;
@group(1) @binding(4) var shadow_sampler: sampler_comparison;

// The object of an instanced draw.
var<immediate> instanced_object: u32;

fn row(at: u32) -> vec4f {
    return bitcast<vec4f>(table[at]);
}

// A material's rows.
const ROW_COLOR = 0u; // and opacity
const ROW_EMISSIVE = 1u; // and alpha cutoff
const ROW_FINISH = 2u; // as in `Surface`
const ROW_SIZES = 3u; // normal scale, then quad size
const ROW_STRENGTHS = 4u; // occlusion strength, then units of polygon offset
const ROW_UV_TRANSFORMS = 5u; // two for each texture, where the variant has them

// Set 0 is laid out as for users' shaders. A material has four colour textures, then its normal, emissive, light,
// metallic-roughness and occlusion maps; the lighting pass has the G-buffer.
const TEXTURE_SLOTS = 9u;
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
@group(0) @binding(15) var texture7: texture_2d<f32>;
@group(0) @binding(16) var sampler7: sampler;
@group(0) @binding(17) var texture8: texture_2d<f32>;
@group(0) @binding(18) var sampler8: sampler;

fn largest(v: vec3f) -> f32 {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// Zero stays zero, and no scale overflows the squared length.
fn unit(v: vec3f) -> vec3f {
    let scaled = v / max(largest(v), 1e-36);
    return scaled * inverseSqrt(max(dot(scaled, scaled), 1e-12));
}
