// Reading attributes from their own bytes, in whatever layout and format they have.

// The bindings of a geometry, which are also the places of its streams after `draw.first_stream`.
const SLOT_POSITION = 0u;
const SLOT_NORMAL = 1u;
const SLOT_UV = 2u;
const SLOT_UV1 = 3u;
const SLOT_COLOR = 4u;
const SLOT_TANGENT = 5u;
const SLOT_MATRIX = 6u;
const SLOT_OFFSET = 7u;
const SLOT_INDEX = 8u;
const SLOT_MORPH = 9u;
const SLOT_COUNT = 10u;

// Component c of item i is at byte `offset + c * spacing + i * stride`.
struct Stream {
    offset: u32,
    spacing: u32,
    stride: u32,
    divisor: u32,
    format: u32,
    components: u32,
    weight: f32,
    unused: u32,
}

@group(1) @binding(1) var<storage> streams: array<Stream>;

@group(2) @binding(0) var<storage> positions: array<u32>;
@group(2) @binding(1) var<storage> normals: array<u32>;
@group(2) @binding(2) var<storage> uvs: array<u32>;
@group(2) @binding(3) var<storage> light_uvs: array<u32>;
@group(2) @binding(4) var<storage> colors: array<u32>;
@group(2) @binding(5) var<storage> tangents: array<u32>;
@group(2) @binding(6) var<storage> matrices: array<u32>;
@group(2) @binding(7) var<storage> offsets: array<u32>;
@group(2) @binding(8) var<storage> indices: array<u32>;
@group(2) @binding(9) var<storage> morphs: array<u32>;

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
        default: { return morphs[at]; }
    }
}

// `format` is a discriminant of `Format`, and the value is in the low bits.
fn decode(bits: u32, format: u32) -> f32 {
    let narrow = format == 2u || format == 3u || format == 8u || format == 9u;
    let unused = select(select(16u, 24u, narrow), 0u, format == 6u || format == 7u);
    let is_signed = (format & 1u) == 1u;
    let raised = bits << unused;
    var value = select(f32(raised >> unused), f32(bitcast<i32>(raised) >> unused), is_signed);
    let most = f32(0xffffffffu >> (unused + u32(is_signed)));
    value = select(value, max(value / most, -1.0), format >= 8u);
    value = select(value, unpack2x16float(bits).x, format == 1u);
    return select(value, bitcast<f32>(bits), format == 0u);
}

fn component(slot: u32, stream: Stream, item: u32, c: u32) -> f32 {
    let byte = stream.offset + c * stream.spacing + item * stream.stride;
    let word = word_at(slot, byte >> 2u);
    if has(ANY_FORMAT) {
        return decode(word >> ((byte & 3u) * 8u), stream.format);
    }
    return bitcast<f32>(word);
}

fn stream_of(slot: u32) -> Stream {
    return streams[draw.first_stream + slot];
}

fn pull2(slot: u32, item: u32) -> vec2f {
    let stream = stream_of(slot);
    return vec2f(component(slot, stream, item, 0u), component(slot, stream, item, 1u));
}

fn pull3_from(slot: u32, stream: Stream, item: u32, first: u32) -> vec3f {
    return vec3f(
        component(slot, stream, item, first),
        component(slot, stream, item, first + 1u),
        component(slot, stream, item, first + 2u),
    );
}

fn pull3(slot: u32, item: u32) -> vec3f {
    return pull3_from(slot, stream_of(slot), item, 0u);
}

// The fourth component is 1 where the attribute has three.
fn pull4(slot: u32, item: u32) -> vec4f {
    let stream = stream_of(slot);
    let last = component(slot, stream, item, min(3u, stream.components - 1u));
    return vec4f(pull3_from(slot, stream, item, 0u), select(1.0, last, stream.components > 3u));
}

fn item_of(slot: u32, vertex: u32, instance: u32) -> u32 {
    let divisor = stream_of(slot).divisor;
    return select(instance / max(divisor, 1u), vertex, divisor == 0u);
}

fn pull_index(entry: u32) -> u32 {
    let size = stream_of(SLOT_INDEX).stride;
    let byte = entry * size;
    return (indices[byte >> 2u] >> ((byte & 3u) * 8u)) & select(0xffffffffu, 0xffffu, size == 2u);
}

// Each worn target has two streams in a row: positions (`part` 0) and normals (1).
fn morphed(base: vec3f, vertex: u32, part: u32) -> vec3f {
    let origin = select(base, vec3f(0.0), has(MORPH_RELATIVE));
    var sum = base;
    for (var i = 0u; i < draw.morph_count; i++) {
        let stream = streams[draw.first_morph + 2u * i + part];
        sum += (pull3_from(SLOT_MORPH, stream, vertex, 0u) - origin) * stream.weight;
    }
    return sum;
}
