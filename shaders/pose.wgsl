// Morphing and skinning, by the rules of the CPU's deformer.

// The place of a vertex among `count` rising numbers at word `first` of the morph targets, or else `count`.
fn sparse_place(first: u32, count: u32, vertex: u32) -> u32 {
    var low = 0u;
    var len = count;
    while len > 1u {
        let half = len >> 1u;
        low += select(0u, half, morphs[first + low + half] <= vertex);
        len -= half;
    }
    return select(count, low, count > 0u && morphs[first + low] == vertex);
}

const DENSE = 0xffffffffu;

// `targets` is a row of the table and a count. Each target with a weight has three rows: the streams of its positions
// (`part` 0) and normals (1), with the format in place of the divisor, and then its weight and each part's number of
// items, or DENSE. The numbers of a sparse part's vertices come just before its values.
fn morphed(base: vec3f, targets: vec2u, vertex: u32, part: u32) -> vec3f {
    let origin = select(base, vec3f(0.0), has(MORPH_RELATIVE));
    var sum = base;
    for (var i = 0u; i < targets.y; i++) {
        let at = targets.x + 3u * i;
        let described = table[at + part];
        let stream = Stream(described.x, described.y, described.z, 0u);
        let format = select(0u, described.w, has(MORPH_ANY_FORMAT));
        let count = select(DENSE, table[at + 2u][1u + part], has(MORPH_SPARSE));
        var item = vertex;
        if count != DENSE {
            item = sparse_place((stream.offset >> 2u) - count, count, vertex);
        }
        var value = vec3f(0.0);
        if !has(MORPH_SPARSE) || item != count {
            value.x = component(SLOT_MORPH, stream, format, item, 0u);
            value.y = component(SLOT_MORPH, stream, format, item, 1u);
            value.z = component(SLOT_MORPH, stream, format, item, 2u);
        }
        sum += (value - origin) * row(at + 2u).x;
    }
    return sum;
}

// `palette` is its first row and its number of joints. Only a vertex with no weight can name a joint past them.
fn joint_rows(palette: vec2u, joint: f32) -> mat3x4f {
    let nearest = floor(joint + 0.5);
    let at = palette.x + 3u * u32(select(0.0, nearest, nearest >= 0.0 && nearest < f32(palette.y)));
    return mat3x4f(palettes[at], palettes[at + 1u], palettes[at + 2u]);
}

struct Blend {
    rows: mat3x4f,
    weight: f32,
}

fn with_influence(sum: Blend, palette: vec2u, joint: f32, weight: f32) -> Blend {
    if weight == 0.0 {
        return sum;
    }
    return Blend(sum.rows + joint_rows(palette, joint) * weight, sum.weight + weight);
}

// Up to four of a set's influences, from `first` on.
fn with_influences(earlier: Blend, palette: vec2u, vertex: u32, set_number: u32, first: u32) -> Blend {
    let count = min(max(field(INFLUENCES_SHIFT + 4u * set_number, 15u), first) - first, 4u);
    if count == 0u {
        return earlier;
    }
    let numbers = pull(SLOT_JOINTS + 2u * set_number, vertex, first, count);
    let shares = pull(SLOT_WEIGHTS + 2u * set_number, vertex, first, count);
    var sum = with_influence(earlier, palette, numbers.x, shares.x);
    if count > 1u { sum = with_influence(sum, palette, numbers.y, shares.y); }
    if count > 2u { sum = with_influence(sum, palette, numbers.z, shares.z); }
    if count > 3u { sum = with_influence(sum, palette, numbers.w, shares.w); }
    return sum;
}

// Three rows of the matrix that moves a vertex. Only the proportions of its weights count, and with none it follows its
// first joint.
fn skin_rows(palette: vec2u, vertex: u32) -> mat3x4f {
    var sum = with_influences(Blend(), palette, vertex, 0u, 0u);
    sum = with_influences(sum, palette, vertex, 0u, 4u);
    sum = with_influences(sum, palette, vertex, 1u, 0u);
    sum = with_influences(sum, palette, vertex, 1u, 4u);
    if abs(sum.weight) >= 1.1754944e-38 {
        return sum.rows * (1.0 / sum.weight);
    }
    return joint_rows(palette, pull(SLOT_JOINTS, vertex, 0u, 1u).x);
}
