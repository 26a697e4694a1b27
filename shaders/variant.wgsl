// What tells one pipeline's shaders from another's: 128 bits that are specialization constants, so the driver drops the
// code that a variant does not use. compile.rs writes each flag out as a Rust mask, and each u32 constant as it is.

struct Flag {
    bit: u32,
}

// The geometry.
const HAS_NORMAL = Flag(0u);
const HAS_UV = Flag(1u);
const HAS_UV1 = Flag(2u);
const HAS_COLOR = Flag(3u);
const HAS_TANGENT = Flag(4u);
const HAS_MATRIX = Flag(5u);
const HAS_OFFSET = Flag(6u);
const COLOR_ALPHA = Flag(7u); // the attribute has a fourth component
const TANGENT_SIGN = Flag(8u); // likewise
const MORPH_POSITION = Flag(9u);
const MORPH_NORMAL = Flag(10u);
const MORPH_RELATIVE = Flag(11u);
const MORPH_ANY_FORMAT = Flag(12u); // some target is not f32
const INSTANCED = Flag(13u); // the instance index counts one object's instances, and not the objects of a batch
const FACELESS = Flag(14u); // lines and quads
const QUADS = Flag(15u); // six vertices for each point
const QUADS_INDEXED = Flag(16u);
const QUADS_IN_WORLD = Flag(17u);
const QUADS_ROUND = Flag(18u);
const POINT_ATTENUATION = Flag(19u);
const DISCARD_FRONT = Flag(20u); // where instances are mirrored, the rasterizer cannot tell the sides apart
const DISCARD_BACK = Flag(21u);
const SKINNED = Flag(30u);
const MIRRORS = Flag(31u); // some joint or anchor may be a mirror image
const ANCHORED = Flag(38u); // a ring of decals, each of whose vertices names what it lies on
const MORPH_SPARSE = Flag(39u); // some target lists the vertices that it moves

// The material.
const NORMAL_MAP = Flag(22u);
const EMISSIVE_MAP = Flag(23u);
const LIGHT_MAP = Flag(24u);
const METALLIC_ROUGHNESS_MAP = Flag(25u);
const OCCLUSION_MAP = Flag(26u);
const UV_TRANSFORMS = Flag(27u); // some texture has a transform, or is on uv1
const ALPHA_CUTOFF = Flag(28u);
const BLENDED = Flag(29u);
const TEXTURE_COUNT_SHIFT = 32u; // three bits
const SHADING_SHIFT = 35u; // three bits

// The pass.
const ENCODE_SRGB = Flag(40u);
const TONE_MAP = Flag(41u);
const ENVIRONMENT = Flag(42u);
const SHADOW = Flag(43u);

// Each attribute, by slot.
const ADJACENT_SHIFT = 48u; // a bit each: an item is a run of whole words
const FORMAT_SHIFT = 64u; // four bits each: a discriminant of `Format`
const INFLUENCES_SHIFT = 112u; // four bits for each set of joints and weights: its components

// Zero is left for pixels of the G-buffer where nothing was drawn.
const SHADING_PHONG = 1u;
const SHADING_BASIC = 2u;
const SHADING_UNLIT = 3u;
const SHADING_NORMALS = 4u;
const SHADING_METALLIC_ROUGHNESS = 5u;
const SHADING_TANGENTS = 6u;
const SHADING_UV = 7u;

fn field(shift: u32, mask: u32) -> u32 {
    // compile.rs turns these four literals into the specialization constants.
    let is_odd = (shift & 32u) != 0u;
    let word = select(select(0x5becc050u, 0x5becc051u, is_odd), select(0x5becc052u, 0x5becc053u, is_odd), shift >= 64u);
    return (word >> (shift & 31u)) & mask;
}

fn has(flag: Flag) -> bool {
    return field(flag.bit, 1u) != 0u;
}
