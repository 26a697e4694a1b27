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

@vertex
fn mesh_vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) counter: u32) -> Varyings {
    var out: Varyings;
    let instance = select(0u, counter, has(INSTANCED));
    out.instance = instance;
    out.object = select(counter, instanced_object, has(INSTANCED));
    // An object is three rows of its matrix, then its material, its streams and its morph targets.
    let at = view.first_object + 4u * out.object;
    let model_rows = mat3x4f(row(at), row(at + 1u), row(at + 2u));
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

    var local = pull3(SLOT_POSITION, vertex);
    if has(MORPH_POSITION) {
        local = morphed(local, links.zw, vertex, 0u);
    }
    var linear = transpose(mat3x3f(model_rows[0].xyz, model_rows[1].xyz, model_rows[2].xyz));
    if has(HAS_MATRIX) {
        let item = instance / stream_of(SLOT_MATRIX).divisor;
        let own = mat3x3f(
            pull(SLOT_MATRIX, item, 0u, 3u).xyz,
            pull(SLOT_MATRIX, item, 4u, 3u).xyz,
            pull(SLOT_MATRIX, item, 8u, 3u).xyz,
        );
        local = own * local + pull(SLOT_MATRIX, item, 12u, 3u).xyz;
        linear = linear * own;
        out.mirrored = u32(determinant(tamed(own)) < 0.0);
    }
    if has(HAS_OFFSET) {
        local += pull3(SLOT_OFFSET, item_of(SLOT_OFFSET, vertex, instance));
    }
    out.position = vec4f(local, 1.0) * model_rows;

    if has(HAS_NORMAL) {
        var normal = pull3(SLOT_NORMAL, vertex);
        if has(MORPH_NORMAL) {
            normal = morphed(normal, links.zw, vertex, 1u);
        }
        let m = tamed(linear);
        let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
        let handedness = select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);
        out.normal = unit(cofactors * normal) * handedness;
        if has(HAS_TANGENT) {
            let tangent = pull(SLOT_TANGENT, vertex, 0u, 3u + u32(has(TANGENT_SIGN)));
            out.tangent = vec4f(unit(m * tangent.xyz), tangent.w * handedness);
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
