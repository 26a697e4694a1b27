// The fragment stages of meshes: forward, G-buffer and picking.

// v runs up an image, and its rows run down.
fn texel_space(uv: vec2f) -> vec2f {
    return vec2f(uv.x, 1.0 - uv.y);
}

fn base_textures(uv: vec2f) -> vec4f {
    let count = (variant() >> TEXTURE_COUNT_SHIFT) & 7u;
    var product = vec4f(1.0);
    if count > 0u { product *= textureSample(texture0, sampler0, uv); }
    if count > 1u { product *= textureSample(texture1, sampler1, uv); }
    if count > 2u { product *= textureSample(texture2, sampler2, uv); }
    if count > 3u { product *= textureSample(texture3, sampler3, uv); }
    return product;
}

fn mapped_normal(in: Varyings, normal: vec3f) -> vec3f {
    var tangent: vec3f;
    var bitangent: vec3f;
    if has(HAS_TANGENT) {
        tangent = unit(in.tangent.xyz);
        bitangent = cross(normal, tangent) * select(1.0, -1.0, in.tangent.w < 0.0);
    } else {
        // The directions in which u and v grow, from how they and the position change between pixels.
        let across = dpdx(in.uv.xy);
        let down = dpdy(in.uv.xy);
        let turn = sign(across.x * down.y - across.y * down.x);
        let along_u = (dpdx(in.position) * down.y - dpdy(in.position) * across.y) * turn;
        let along_v = (dpdy(in.position) * across.x - dpdx(in.position) * down.x) * turn;
        tangent = unit(along_u - normal * dot(normal, along_u));
        bitangent = unit(along_v - normal * dot(normal, along_v));
    }
    let texel = textureSample(texture4, sampler4, texel_space(in.uv.xy)).xyz * 2.0 - 1.0;
    return unit(mat3x3f(tangent, bitangent, normal) * vec3f(texel.xy * draw.normal_scale, texel.z));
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
    if has(NORMAL_MAP) {
        normal = mapped_normal(in, normal);
    }

    var surface: Surface;
    surface.shading = (variant() >> SHADING_SHIFT) & 7u;
    surface.position = in.position;
    surface.normal = normal * side;
    surface.specular = draw.specular;
    surface.shininess = draw.shininess;
    surface.emissive = draw.emissive;
    let textures = base_textures(texel_space(in.uv.xy));
    surface.albedo = draw.color * textures;
    if has(HAS_COLOR) {
        surface.albedo *= in.color;
    }
    if has(EMISSIVE_MAP) {
        surface.emissive *= textureSample(texture5, sampler5, texel_space(in.uv.xy)).rgb;
    }
    if surface.shading == SHADING_BASIC {
        surface.emissive *= textures.rgb;
    }
    if has(LIGHT_MAP) {
        surface.emissive += surface.albedo.rgb * textureSample(texture6, sampler6, texel_space(in.uv.zw)).rgb;
    }
    if surface.shading == SHADING_NORMALS {
        // Decoded from sRGB, so that the picture's bytes are the normal's components.
        let coded = surface.normal * 0.5 + 0.5;
        let decoded = select(pow((coded + 0.055) / 1.055, vec3f(2.4)), coded / 12.92, coded <= vec3f(0.04045));
        surface.albedo = vec4f(decoded, surface.albedo.a);
        surface.emissive = vec3f(0.0);
    }

    if (has(ALPHA_CUTOFF) && surface.albedo.a < draw.alpha_cutoff)
        || (has(QUADS_ROUND) && dot(in.disc, in.disc) > 1.0)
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
        vec4f(surface.specular, surface.shininess),
        vec4f(surface.emissive, 1.0),
    );
}

@fragment
fn pick(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec2u {
    _ = surface_of(in, front);
    return vec2u(draw.number, in.instance);
}
