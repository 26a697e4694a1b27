// The lighting models, which the forward and the deferred path share.

struct Surface {
    albedo: vec4f,
    position: vec3f,
    normal: vec3f,
    finish: vec4f, // Phong: the specular colour and the shininess. Otherwise metallic in x and roughness in w
    emissive: vec3f,
    occlusion: f32,
    shading: u32,
}

fn toward_eye(position: vec3f) -> vec3f {
    return select(unit(-position), view.back, view.is_orthographic != 0.0);
}

// How much of the shadow-casting light gets to a surface.
fn unshadowed(surface: Surface, to_light: vec3f) -> f32 {
    let outward = surface.normal * select(-1.0, 1.0, dot(surface.normal, to_light) >= 0.0);
    let seen = view.to_shadow * vec4f(surface.position + outward * view.shadow_texel * 2.0, 1.0);
    if max(abs(seen.x), abs(seen.y)) > 1.0 {
        return 1.0;
    }
    let middle = seen.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var sum = 0.0;
    for (var tap = 0u; tap < 9u; tap++) {
        let offset = vec2f(vec2u(tap % 3u, tap / 3u)) - 1.0;
        sum += textureSampleCompareLevel(shadow_map, shadow_sampler, middle + offset * texel, saturate(seen.z));
    }
    return sum / 9.0;
}

struct Arriving {
    to_light: vec3f,
    radiance: vec3f, // what a white matte surface that faced it would reflect
}

// A light's rows are its position and range, its direction and whether it is directional, its radiance and cone scale,
// and its falloff and cone bias.
fn arriving(number: u32, surface: Surface) -> Arriving {
    let at = view.first_light + 4u * number;
    let aim = row(at + 1u);
    let radiance = row(at + 2u);
    if aim.w != 0.0 {
        var reaches = 1.0;
        if has(SHADOW) && number == view.shadow_light {
            reaches = unshadowed(surface, -aim.xyz);
        }
        return Arriving(-aim.xyz, radiance.rgb * reaches);
    }
    let place = row(at);
    let falloff = row(at + 3u);
    let offset = place.xyz - surface.position;
    let reach = length(offset);
    let to_light = offset / max(reach, 1e-20);
    let cone = saturate(dot(-to_light, aim.xyz) * radiance.w + falloff.w);
    let faded = radiance.rgb * (cone / max(dot(falloff.xyz, vec3f(1.0, reach, reach * reach)), 1e-12));
    return Arriving(to_light, select(faded, vec3f(0.0), reach > place.w));
}

fn ambient_diffuse(normal: vec3f) -> vec3f {
    if has(ENVIRONMENT) {
        return view.ambient + environment_diffuse(normal);
    }
    return view.ambient;
}

fn phong(surface: Surface) -> vec3f {
    let to_eye = toward_eye(surface.position);
    var diffuse = ambient_diffuse(surface.normal) * surface.occlusion;
    var highlight = vec3f(0.0);
    for (var i = 0u; i < view.light_count; i++) {
        let light = arriving(i, surface);
        var facing = 1.0;
        if surface.shading == SHADING_PHONG {
            facing = saturate(dot(surface.normal, light.to_light));
            let halfway = light.to_light + to_eye;
            let alignment = dot(surface.normal, halfway) * inverseSqrt(max(dot(halfway, halfway), 1e-12));
            // The highlight fades out over the last degrees before the shadow line, where a cut would show.
            highlight += light.radiance * pow(max(alignment, 1e-6), surface.finish.w) * saturate(facing * 8.0);
        }
        diffuse += light.radiance * facing;
    }
    return surface.albedo.rgb * diffuse + surface.finish.rgb * highlight;
}

const DIELECTRIC_REFLECTANCE = 0.04;

// The GGX lobe's albedo is x times the reflectance at normal incidence, plus y. The figures are Karis's fit.
fn lobe_albedo(roughness: f32, facing_eye: f32) -> vec2f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(fit.x * fit.x, exp2(-9.28 * facing_eye)) * fit.x + fit.y;
    return vec2f(-1.04, 1.04) * grazing + fit.zw;
}

// The BRDF of the glTF 2.0 specification, appendix B.
fn metallic_roughness(surface: Surface) -> vec3f {
    let metallic = saturate(surface.finish.x);
    // A perfect mirror would show a light as less than a pixel.
    let roughness = clamp(surface.finish.w, 0.05, 1.0);
    let alpha2 = pow(roughness, 4.0);
    let matte = surface.albedo.rgb * (1.0 - metallic);
    let head_on = mix(vec3f(DIELECTRIC_REFLECTANCE), surface.albedo.rgb, metallic);
    let to_eye = toward_eye(surface.position);
    let facing_eye = max(dot(surface.normal, to_eye), 1e-4);

    var sum = vec3f(0.0);
    for (var i = 0u; i < view.light_count; i++) {
        let light = arriving(i, surface);
        let facing = saturate(dot(surface.normal, light.to_light));
        let halfway = unit(light.to_light + to_eye);
        let alignment = saturate(dot(surface.normal, halfway));
        let spread = alignment * alignment * (alpha2 - 1.0) + 1.0;
        let masking = facing * sqrt(mix(facing_eye * facing_eye, 1.0, alpha2))
            + facing_eye * sqrt(mix(facing * facing, 1.0, alpha2));
        // Pi cancels, as `radiance` is scaled for a matte surface.
        let lobe = alpha2 / (spread * spread) * 0.5 / masking;
        let glancing = pow(max(1.0 - dot(to_eye, halfway), 1e-6), 5.0);
        let diffuse = matte * (1.0 - mix(DIELECTRIC_REFLECTANCE, 1.0, glancing));
        sum += light.radiance * facing * (diffuse + mix(head_on, vec3f(1.0), glancing) * lobe);
    }

    // Light that bounces more than once between microfacets is added back, or rough metal would be too dark.
    let albedo = lobe_albedo(roughness, facing_eye);
    let once = head_on * albedo.x + albedo.y;
    let mean_fresnel = mix(head_on, vec3f(1.0), 1.0 / 21.0) * (1.0 - albedo.x - albedo.y);
    let again = once * mean_fresnel / max(1.0 - mean_fresnel, vec3f(1e-3));
    var mirrored = view.ambient;
    if has(ENVIRONMENT) {
        // A rough lobe leans toward the normal.
        let along = unit(mix(reflect(-to_eye, surface.normal), surface.normal, roughness * roughness));
        mirrored += environment_specular(along, roughness);
    }
    let scattered = again + matte * saturate(1.0 - largest(once + again));
    return sum + (once * mirrored + scattered * ambient_diffuse(surface.normal)) * surface.occlusion;
}

// Khronos PBR Neutral: colours below the knee keep their hue and saturation, and brighter ones roll off toward white.
fn tone_mapped(color: vec3f) -> vec3f {
    const KNEE = 0.76;
    const DESATURATION = 0.15;
    let least = min(min(min(color.r, color.g), color.b), 2.0 * DIELECTRIC_REFLECTANCE);
    let toe = color - least * (1.0 - least / (4.0 * DIELECTRIC_REFLECTANCE));
    let peak = max(largest(toe), KNEE);
    let rolled = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(rolled), toe * (rolled / peak), 1.0 / (DESATURATION * (peak - rolled) + 1.0));
}

fn shade(surface: Surface) -> vec3f {
    var color = surface.emissive;
    if surface.shading == SHADING_METALLIC_ROUGHNESS {
        color += metallic_roughness(surface);
    } else if surface.shading <= SHADING_BASIC {
        color += phong(surface);
    } else {
        return color + surface.albedo.rgb;
    }
    if has(TONE_MAP) {
        return tone_mapped(color);
    }
    return color;
}

fn encode(color: vec3f) -> vec3f {
    if !has(ENCODE_SRGB) {
        return color;
    }
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}
