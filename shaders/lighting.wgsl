// The one lighting model, which the forward and the deferred path share.

struct Surface {
    albedo: vec4f,
    position: vec3f,
    normal: vec3f,
    specular: vec3f,
    shininess: f32,
    emissive: vec3f,
    shading: u32,
}

fn toward_eye(position: vec3f) -> vec3f {
    return select(unit(-position), view.back, view.is_orthographic != 0.0);
}

fn shade(surface: Surface) -> vec3f {
    if surface.shading >= SHADING_UNLIT {
        return surface.albedo.rgb + surface.emissive;
    }
    let to_eye = toward_eye(surface.position);
    var diffuse = view.ambient;
    var highlight = vec3f(0.0);
    for (var i = 0u; i < view.light_count; i++) {
        let offset = view.lights[i].position - surface.position;
        let reach = length(offset);
        if reach > view.lights[i].range {
            continue;
        }
        let light = view.lights[i];
        var to_light = -light.direction;
        var radiance = light.radiance;
        if light.is_directional == 0.0 {
            to_light = offset / max(reach, 1e-20);
            let cone = saturate(dot(-to_light, light.direction) * light.cone_scale + light.cone_bias);
            radiance *= cone / max(dot(light.falloff, vec3f(1.0, reach, reach * reach)), 1e-12);
        }
        if surface.shading == SHADING_PHONG {
            let facing = saturate(dot(surface.normal, to_light));
            let halfway = to_light + to_eye;
            let alignment = dot(surface.normal, halfway) * inverseSqrt(max(dot(halfway, halfway), 1e-12));
            // The highlight fades out over the last degrees before the shadow line, where a cut would show.
            highlight += radiance * pow(max(alignment, 1e-6), surface.shininess) * saturate(facing * 8.0);
            radiance *= facing;
        }
        diffuse += radiance;
    }
    return surface.albedo.rgb * diffuse + surface.specular * highlight + surface.emissive;
}

fn encode(color: vec3f) -> vec3f {
    if !has(ENCODE_SRGB) {
        return color;
    }
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}
