// The vertex stage of every mesh.

struct Varyings {
    // Invariant, so that every pipeline puts a vertex at the very same depth.
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    @location(4) uv: vec4f, // uv, then uv1
    @location(5) disc: vec2f,
    @location(6) @interpolate(flat) instance: u32,
    @location(7) @interpolate(flat) mirrored: u32,
    @location(8) @interpolate(flat) object: u32,
    @location(9) @interpolate(flat) material: u32,
}

// The same turn and shear at a size whose determinant neither overflows nor vanishes.
fn tamed(m: mat3x3f) -> mat3x3f {
    return m * (1.0 / max(max(largest(m[0]), largest(m[1])), max(largest(m[2]), 1e-36)));
}

fn linear_part(rows: mat3x4f) -> mat3x3f {
    return transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}

fn is_mirror(m: mat3x3f) -> u32 {
    return u32(determinant(tamed(m)) < 0.0);
}

// A vertex on its way to the world.
struct Placing {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
    linear: mat3x3f, // what has yet to turn those two
    mirrored: u32,
}

fn at_rest(vertex: u32) -> Placing {
    var it = Placing(pull3(SLOT_POSITION, vertex), vec3f(), vec4f(), mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1), 0u);
    if has(HAS_NORMAL) {
        it.normal = pull3(SLOT_NORMAL, vertex);
        if has(HAS_TANGENT) {
            it.tangent = pull(SLOT_TANGENT, vertex, 0u, 3u + u32(has(TANGENT_SIGN)));
        }
    }
    return it;
}

// As in the deformer, the blended matrix itself turns the normal.
fn skinned(rest: Placing, palette: vec2u, vertex: u32) -> Placing {
    let rows = skin_rows(palette, vertex);
    let turn = linear_part(rows);
    var it = rest;
    it.position = vec4f(rest.position, 1.0) * rows;
    it.normal = unit(turn * rest.normal);
    it.mirrored = select(0u, is_mirror(turn), has(MIRRORS));
    let tangent = turn * rest.tangent.xyz;
    it.tangent = vec4f(tangent - it.normal * dot(it.normal, tangent), rest.tangent.w * (1.0 - 2.0 * f32(it.mirrored)));
    return it;
}

// `at` is the first of three rows of a matrix.
fn in_world(local: Placing, at: u32) -> Placing {
    let rows = mat3x4f(row(at), row(at + 1u), row(at + 2u));
    var it = local;
    it.position = vec4f(local.position, 1.0) * rows;
    it.linear = linear_part(rows);
    if has(HAS_MATRIX) {
        it.linear = it.linear * local.linear;
    }
    return it;
}

// The row `pose` has the palette, and then the morph targets.
fn mesh_placing(vertex: u32, instance: u32, object: u32, pose: u32) -> Placing {
    var it = at_rest(vertex);
    if has(MORPH_POSITION) {
        it.position = morphed(it.position, table[pose].zw, vertex, 0u);
        if has(HAS_NORMAL) && has(MORPH_NORMAL) {
            it.normal = morphed(it.normal, table[pose].zw, vertex, 1u);
        }
    }
    if has(SKINNED) {
        it = skinned(it, table[pose].xy, vertex);
    }
    if has(HAS_MATRIX) {
        let item = instance / stream_of(SLOT_MATRIX).divisor;
        let own = mat3x3f(
            pull(SLOT_MATRIX, item, 0u, 3u).xyz,
            pull(SLOT_MATRIX, item, 4u, 3u).xyz,
            pull(SLOT_MATRIX, item, 8u, 3u).xyz,
        );
        it.position = own * it.position + pull(SLOT_MATRIX, item, 12u, 3u).xyz;
        it.linear = own;
        it.mirrored ^= is_mirror(own);
    }
    if has(HAS_OFFSET) {
        it.position += pull3(SLOT_OFFSET, item_of(SLOT_OFFSET, vertex, instance));
    }
    return in_world(it, object);
}

// The third component of a decal's uv numbers its anchor. That has three rows of a matrix, and one of its palette, the
// first row of its morph offsets (or 0) and the vertex that those start at.
fn decal_placing(vertex: u32, anchors: u32, ring_len: u32) -> Placing {
    let anchor = anchors + 4u * u32(pull3(SLOT_UV, vertex).z);
    let pose = table[anchor + 3u];
    var it = at_rest(vertex);
    if pose.z != 0u {
        let at = pose.z + 2u * ((vertex + ring_len - pose.w) % ring_len);
        it.position += row(at).xyz;
        it.normal += row(at + 1u).xyz;
    }
    if has(SKINNED) && pose.y != 0u {
        it = skinned(it, pose.xy, vertex);
    }
    it = in_world(it, anchor);
    it.mirrored ^= is_mirror(it.linear);
    return it;
}

@vertex
fn mesh_vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) counter: u32) -> Varyings {
    var out: Varyings;
    let instance = select(0u, counter, has(INSTANCED));
    out.instance = instance;
    out.object = select(counter, instanced_object, has(INSTANCED));
    // An object is three rows of its matrix, then its material, its streams, its pose or anchors, and a ring's length.
    let at = view.first_object + 4u * out.object;
    let links = table[at + 3u];
    out.material = links.x;
    first_stream = links.y;

    var vertex = number;
    if has(QUADS) {
        vertex = number / 6u;
        if has(QUADS_INDEXED) {
            vertex = pull_index(vertex);
        }
    }
    var placed: Placing;
    if has(ANCHORED) {
        // The draw starts at the oldest decal and wraps around, so that newer ones lie on top.
        vertex = number % links.w;
        placed = decal_placing(vertex, links.z, links.w);
    } else {
        placed = mesh_placing(vertex, instance, at, links.z);
    }
    out.position = placed.position;
    out.mirrored = placed.mirrored;

    if has(HAS_NORMAL) {
        let m = tamed(placed.linear);
        let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
        let handedness = select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);
        out.normal = unit(cofactors * placed.normal) * handedness;
        if has(HAS_TANGENT) {
            out.tangent = vec4f(unit(m * placed.tangent.xyz), placed.tangent.w * handedness);
        }
    }
    if has(HAS_COLOR) {
        out.color = pull(SLOT_COLOR, item_of(SLOT_COLOR, vertex, instance), 0u, 3u + u32(has(COLOR_ALPHA)));
    }

    var uv = vec2f(0.0);
    var on_screen = vec2f(0.0);
    if has(QUADS) {
        // The masks hold x and y of the six corners.
        uv = vec2f((vec2u(0x16u, 0x34u) >> vec2u(number % 6u)) & vec2u(1u));
        let corner = uv * 2.0 - 1.0;
        var size = row(out.material + ROW_SIZES).zw;
        out.disc = corner * size / size.x;
        if has(POINT_ATTENUATION) {
            size = max(size / max(length(out.position), 1e-6), vec2f(1.0));
        }
        if has(QUADS_IN_WORLD) {
            out.position += view.right * corner.x * size.x + view.up * corner.y * size.y;
        } else {
            on_screen = corner * size / vec2f(view.width, view.height);
        }
    }
    if has(HAS_UV) {
        uv = pull2(SLOT_UV, vertex);
    }
    out.uv = vec4f(uv, uv);
    if has(HAS_UV1) {
        out.uv = vec4f(uv, pull2(SLOT_UV1, vertex));
    }
    let clip = view.to_clip * vec4f(out.position, 1.0);
    let units = select(row(out.material + ROW_STRENGTHS).y, 0.0, has(FACELESS));
    out.clip = vec4f(clip.xy + on_screen * clip.w, clip.z - units * dot(view.depth_unit, clip.zw), clip.w);
    return out;
}
