// Reading attributes from their own bytes, in whatever layout and format they have. No read is bounds-checked: the
// indices and the lengths were checked on the CPU.

// The bindings of a geometry. Each is a block of memory that many geometries can share.
const SLOT_POSITION = 0u;
const SLOT_NORMAL = 1u;
const SLOT_UV = 2u;
const SLOT_UV1 = 3u;
const SLOT_COLOR = 4u;
const SLOT_TANGENT = 5u;
const SLOT_MATRIX = 6u;
const SLOT_OFFSET = 7u;
const SLOT_JOINTS = 8u;
const SLOT_WEIGHTS = 9u;
const SLOT_MORE_JOINTS = 10u;
const SLOT_MORE_WEIGHTS = 11u;
const SLOT_INDEX = 12u;
const SLOT_MORPH = 13u;
const SLOT_STREAMS = 14u;
const SLOT_COUNT = 15u;

// Component c of item i is at byte `offset + c * spacing + i * stride`.
struct Stream {
    offset: u32,
    spacing: u32,
    stride: u32,
    divisor: u32,
}

@group(2) @binding(0) var<storage> positions: array<u32>;
@group(2) @binding(1) var<storage> normals: array<u32>;
@group(2) @binding(2) var<storage> uvs: array<u32>;
@group(2) @binding(3) var<storage> light_uvs: array<u32>;
@group(2) @binding(4) var<storage> colors: array<u32>;
@group(2) @binding(5) var<storage> tangents: array<u32>;
@group(2) @binding(6) var<storage> matrices: array<u32>;
@group(2) @binding(7) var<storage> offsets: array<u32>;
@group(2) @binding(8) var<storage> joints: array<u32>;
@group(2) @binding(9) var<storage> weights: array<u32>;
@group(2) @binding(10) var<storage> more_joints: array<u32>;
@group(2) @binding(11) var<storage> more_weights: array<u32>;
@group(2) @binding(12) var<storage> indices: array<u32>;
@group(2) @binding(13) var<storage> morphs: array<u32>;
// A geometry has one for each slot before SLOT_MORPH, from `first_stream` on.
@group(2) @binding(14) var<storage> streams: array<Stream>;

var<private> first_stream: u32;

// `slot` is a constant at every call, so the switch folds away.
fn word_at(slot: u32, at: u32) -> u32 {
    switch slot {
        case SLOT_POSITION: { return positions[at]; }
        case SLOT_NORMAL: { return normals[at]; }
        case SLOT_UV: { return uvs[at]; }
        case SLOT_UV1: { return light_uvs[at]; }
        case SLOT_COLOR: { return colors[at]; }
        case SLOT_TANGENT: { return tangents[at]; }
        case SLOT_MATRIX: { return matrices[at]; }
        case SLOT_OFFSET: { return offsets[at]; }
        case SLOT_JOINTS: { return joints[at]; }
        case SLOT_WEIGHTS: { return weights[at]; }
        case SLOT_MORE_JOINTS: { return more_joints[at]; }
        case SLOT_MORE_WEIGHTS: { return more_weights[at]; }
        default: { return morphs[at]; }
    }
}

// `format` is a discriminant of `Format`.
fn size_of(format: u32) -> u32 {
    let is_byte = format == 2u || format == 3u || format == 8u || format == 9u;
    return select(select(2u, 1u, is_byte), 4u, format == 0u || format == 6u || format == 7u);
}

// The value is in the low bits.
fn decode(bits: u32, format: u32) -> f32 {
    let unused = 32u - 8u * size_of(format);
    let is_signed = (format & 1u) == 1u;
    let raised = bits << unused;
    var value = select(f32(raised >> unused), f32(bitcast<i32>(raised) >> unused), is_signed);
    let most = f32(0xffffffffu >> (unused + u32(is_signed)));
    value = select(value, max(value / most, -1.0), format >= 8u);
    value = select(value, unpack2x16float(bits).x, format == 1u);
    return select(value, bitcast<f32>(bits), format == 0u);
}

fn component(slot: u32, stream: Stream, format: u32, item: u32, c: u32) -> f32 {
    let byte = stream.offset + c * stream.spacing + item * stream.stride;
    let word = word_at(slot, byte >> 2u);
    return select(decode(word >> ((byte & 3u) * 8u), format), bitcast<f32>(word), format == 0u);
}

fn stream_of(slot: u32) -> Stream {
    return streams[first_stream + slot];
}

// `count` components from `first`, which is a multiple of 4; a missing fourth is 1. Every argument but `item` is
// constant in a pipeline, so each attribute gets the code for its own format and layout alone.
fn pull(slot: u32, item: u32, first: u32, count: u32) -> vec4f {
    let stream = stream_of(slot);
    let format = field(FORMAT_SHIFT + 4u * slot, 15u);
    var value = vec4f(0.0, 0.0, 0.0, 1.0);
    if field(ADJACENT_SHIFT + slot, 1u) == 0u {
        value.x = component(slot, stream, format, item, first);
        if count > 1u { value.y = component(slot, stream, format, item, first + 1u); }
        if count > 2u { value.z = component(slot, stream, format, item, first + 2u); }
        if count > 3u { value.w = component(slot, stream, format, item, first + 3u); }
        return value;
    }
    // Each word is read once, at a constant distance from one address, so a compiler can merge them into one load.
    let size = size_of(format);
    let at = (stream.offset + item * stream.stride + first * size) >> 2u;
    var words = vec4u(word_at(slot, at), 0u, 0u, 0u);
    if count * size > 4u { words.y = word_at(slot, at + 1u); }
    if count * size > 8u { words.z = word_at(slot, at + 2u); }
    if count * size > 12u { words.w = word_at(slot, at + 3u); }
    var bits = words;
    if size == 2u { bits = words.xxyy >> vec4u(0u, 16u, 0u, 16u); }
    if size == 1u { bits = words.xxxx >> vec4u(0u, 8u, 16u, 24u); }
    let last = select(1.0, decode(bits.w, format), count > 3u);
    return vec4f(decode(bits.x, format), decode(bits.y, format), decode(bits.z, format), last);
}

fn pull2(slot: u32, item: u32) -> vec2f {
    return pull(slot, item, 0u, 2u).xy;
}

fn pull3(slot: u32, item: u32) -> vec3f {
    return pull(slot, item, 0u, 3u).xyz;
}

fn item_of(slot: u32, vertex: u32, instance: u32) -> u32 {
    let divisor = stream_of(slot).divisor;
    return select(instance / max(divisor, 1u), vertex, divisor == 0u);
}

fn pull_index(entry: u32) -> u32 {
    let stream = stream_of(SLOT_INDEX);
    let byte = stream.offset + entry * stream.stride;
    return (indices[byte >> 2u] >> ((byte & 3u) * 8u)) & select(0xffffffffu, 0xffffu, stream.stride == 2u);
}
