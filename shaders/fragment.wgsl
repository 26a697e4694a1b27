// The fragment stages of meshes: forward, G-buffer, picking and shadow.

// The coordinates of one of a material's textures, given uv and uv1, or with 0 for `w` their change between pixels.
// The w of the transform's first row chooses uv1.
fn mapped_uv(in: Varyings, slot: u32, both: vec4f, w: f32) -> vec2f {
    if has(UV_TRANSFORMS) {
        let at = in.material + ROW_UV_TRANSFORMS + 2u * slot;
        let uv = vec3f(select(both.xy, both.zw, row(at).w != 0.0), w);
        return vec2f(dot(row(at).xyz, uv), dot(row(at + 1u).xyz, uv));
    }
    return select(both.xy, both.zw, slot == 6u);
}

fn sampled(image: texture_2d<f32>, how: sampler, in: Varyings, slot: u32) -> vec4f {
    // v runs up an image, and its rows run down.
    let flip = vec2f(1.0, -1.0);
    let texel = mapped_uv(in, slot, in.uv, 1.0) * flip + vec2f(0.0, 1.0);
    if has(UV_TRANSFORMS) {
        // Some drivers skip buffer reads for the helper pixels outside a triangle, so no derivative may depend on one.
        let across = mapped_uv(in, slot, dpdx(in.uv), 0.0) * flip;
        return textureSampleGrad(image, how, texel, across, mapped_uv(in, slot, dpdy(in.uv), 0.0) * flip);
    }
    return textureSample(image, how, texel);
}

fn base_textures(in: Varyings) -> vec4f {
    let count = field(TEXTURE_COUNT_SHIFT, 7u);
    var product = vec4f(1.0);
    if count > 0u { product *= sampled(texture0, sampler0, in, 0u); }
    if count > 1u { product *= sampled(texture1, sampler1, in, 1u); }
    if count > 2u { product *= sampled(texture2, sampler2, in, 2u); }
    if count > 3u { product *= sampled(texture3, sampler3, in, 3u); }
    return product;
}

// The tangent, the bitangent and the normal.
fn tangent_frame(in: Varyings, normal: vec3f) -> mat3x3f {
    if has(HAS_TANGENT) {
        let tangent = unit(in.tangent.xyz);
        return mat3x3f(tangent, cross(normal, tangent) * select(1.0, -1.0, in.tangent.w < 0.0), normal);
    }
    // The directions in which u and v grow, from how they and the position change between pixels.
    let across = mapped_uv(in, 4u, dpdx(in.uv), 0.0);
    let down = mapped_uv(in, 4u, dpdy(in.uv), 0.0);
    let turn = sign(across.x * down.y - across.y * down.x);
    let along_u = (dpdx(in.position) * down.y - dpdy(in.position) * across.y) * turn;
    let along_v = (dpdy(in.position) * across.x - dpdx(in.position) * down.x) * turn;
    let tangent = unit(along_u - normal * dot(normal, along_u));
    return mat3x3f(tangent, unit(along_v - normal * dot(normal, along_v)), normal);
}

fn mapped_normal(in: Varyings, normal: vec3f) -> vec3f {
    let texel = sampled(texture4, sampler4, in, 4u).xyz * 2.0 - 1.0;
    return unit(tangent_frame(in, normal) * vec3f(texel.xy * row(in.material + ROW_SIZES).xy, texel.z));
}

// The linear colour whose sRGB bytes are these components.
fn shown_as(coded: vec3f) -> vec3f {
    return select(pow((coded + 0.055) / 1.055, vec3f(2.4)), coded / 12.92, coded <= vec3f(0.04045));
}

// u is red and v is green, with a checker of 16 squares a side in blue.
fn uv_color(uv: vec2f) -> vec3f {
    let square = floor(uv * 16.0);
    return vec3f(fract(uv), 0.25 + fract((square.x + square.y) * 0.5));
}

fn surface_of(in: Varyings, wound_front: bool) -> Surface {
    let is_front = has(FACELESS) || wound_front != (in.mirrored != 0u);
    let side = select(-1.0, 1.0, is_front);
    var normal = toward_eye(in.position);
    if has(HAS_NORMAL) {
        normal = unit(in.normal);
    } else if !has(FACELESS) {
        let across = unit(cross(unit(dpdx(in.position)), unit(dpdy(in.position))));
        normal = across * select(-side, side, dot(across, normal) >= 0.0);
    }
    let unmapped = normal;
    if has(NORMAL_MAP) {
        normal = mapped_normal(in, normal);
    }

    var surface: Surface;
    surface.shading = field(SHADING_SHIFT, 7u);
    surface.position = in.position;
    surface.normal = normal * side;
    surface.finish = row(in.material + ROW_FINISH);
    surface.emissive = row(in.material + ROW_EMISSIVE).rgb;
    surface.occlusion = 1.0;
    let textures = base_textures(in);
    surface.albedo = row(in.material + ROW_COLOR) * textures;
    if has(HAS_COLOR) {
        surface.albedo *= in.color;
    }
    if has(EMISSIVE_MAP) {
        surface.emissive *= sampled(texture5, sampler5, in, 5u).rgb;
    }
    if surface.shading == SHADING_BASIC {
        surface.emissive *= textures.rgb;
    }
    if has(LIGHT_MAP) {
        surface.emissive += surface.albedo.rgb * sampled(texture6, sampler6, in, 6u).rgb;
    }
    if has(METALLIC_ROUGHNESS_MAP) {
        surface.finish *= sampled(texture7, sampler7, in, 7u).bbgg;
    }
    if has(OCCLUSION_MAP) {
        let open = sampled(texture8, sampler8, in, 8u).r;
        surface.occlusion = mix(1.0, open, row(in.material + ROW_STRENGTHS).x);
    }
    if surface.shading == SHADING_NORMALS || surface.shading >= SHADING_TANGENTS {
        var coded = surface.normal * 0.5 + 0.5;
        if surface.shading == SHADING_TANGENTS {
            coded = tangent_frame(in, unmapped)[0] * 0.5 + 0.5;
        } else if surface.shading == SHADING_UV {
            coded = uv_color(in.uv.xy);
        }
        surface.albedo = vec4f(shown_as(coded), surface.albedo.a);
        surface.emissive = vec3f(0.0);
    }

    if (has(ALPHA_CUTOFF) && surface.albedo.a < row(in.material + ROW_EMISSIVE).w)
        || (has(QUADS_ROUND) && dot(in.disc, in.disc) > 1.0)
        || (has(ANCHORED) && any(abs(in.uv.xy - 0.5) > vec2f(0.5001)))
        || (has(DISCARD_FRONT) && is_front)
        || (has(DISCARD_BACK) && !is_front) {
        discard;
    }
    surface.albedo.a = select(1.0, saturate(surface.albedo.a), has(BLENDED));
    return surface;
}

fn lit(surface: Surface) -> vec4f {
    return vec4f(encode(shade(surface)), surface.albedo.a);
}

@fragment
fn forward_color(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return lit(surface_of(in, front));
}

struct WithNormal {
    @location(0) color: vec4f,
    @location(1) normal: vec4f,
}

@fragment
fn forward_normal(in: Varyings, @builtin(front_facing) front: bool) -> WithNormal {
    let surface = surface_of(in, front);
    return WithNormal(lit(surface), vec4f(surface.normal, surface.albedo.a));
}

struct WithPosition {
    @location(0) color: vec4f,
    @location(1) normal: vec4f,
    @location(2) position: vec4f,
}

@fragment
fn forward_position(in: Varyings, @builtin(front_facing) front: bool) -> WithPosition {
    let surface = surface_of(in, front);
    let alpha = surface.albedo.a;
    return WithPosition(lit(surface), vec4f(surface.normal, alpha), vec4f(surface.position, alpha));
}

struct GBuffer {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) position: vec4f,
    @location(3) specular: vec4f,
    @location(4) emissive: vec4f,
}

@fragment
fn g_buffer(in: Varyings, @builtin(front_facing) front: bool) -> GBuffer {
    let surface = surface_of(in, front);
    return GBuffer(
        surface.albedo,
        vec4f(surface.normal, f32(surface.shading)),
        vec4f(surface.position, 1.0),
        surface.finish,
        vec4f(surface.emissive, surface.occlusion),
    );
}

@fragment
fn pick(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec2u {
    _ = surface_of(in, front);
    return vec2u(in.object, in.instance);
}

@fragment
fn depth_only(in: Varyings, @builtin(front_facing) front: bool) {
    _ = surface_of(in, front);
}
