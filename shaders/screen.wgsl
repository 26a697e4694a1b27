// Passes that cover the whole target with one triangle.

struct Covering {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f, // (0, 0) is the top left, as textures are sampled
}

fn covering(number: u32) -> Covering {
    let uv = vec2f(vec2u(number << 1u, number) & vec2u(2u));
    return Covering(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@vertex
fn cover(@builtin(vertex_index) number: u32) -> Covering {
    return covering(number);
}

// For a fragment stage that does not read uv, which the validation layer would warn of.
@vertex
fn cover_without_uv(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    return covering(number).clip;
}

struct Relit {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Lights the G-buffer, and restores its depth for the transparent meshes that follow.
@fragment
fn deferred_lighting(in: Covering) -> Relit {
    let size = textureDimensions(texture0);
    let texel = min(vec2u(in.uv * vec2f(size)), size - 1u);
    let normal = textureLoad(texture1, texel, 0);
    if normal.w == 0.0 {
        discard;
    }
    let emissive = textureLoad(texture4, texel, 0);
    let surface = Surface(
        textureLoad(texture0, texel, 0),
        textureLoad(texture2, texel, 0).xyz,
        unit(normal.xyz),
        textureLoad(texture3, texel, 0),
        emissive.rgb,
        emissive.a,
        u32(normal.w),
    );
    return Relit(lit(surface), textureLoad(texture5, texel, 0).x);
}

// These two copy a resolved image back to every sample of its attachment.
@fragment
fn restore_color(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(texture0, vec2u(pixel.xy), 0);
}

@fragment
fn restore_depth(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(texture0, vec2u(pixel.xy), 0).x;
}
