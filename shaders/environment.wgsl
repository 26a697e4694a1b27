// The built-in environment: a studio with a bright ceiling, a dark floor and three soft lamps. Each part has a closed
// form when it is blurred, so it needs no texture and no precomputation.

const PI = 3.14159265;
// The room's radiance is ROOM_LEVEL + ROOM_SLOPE * y.
const ROOM_LEVEL = 0.42;
const ROOM_SLOPE = 0.26;

// A spherical Gaussian: its radiance falls as exp(sharpness * (cosine - 1)), and sums to `power` over the sphere.
struct Lamp {
    direction: vec3f,
    sharpness: f32,
    power: f32,
}

const KEY = Lamp(vec3f(-0.48, 0.6, 0.64), 40.0, 1.1);
const FILL = Lamp(vec3f(0.864, 0.28, 0.4185), 14.0, 0.6);
const RIM = Lamp(vec3f(0.168, 0.6, -0.7822), 28.0, 0.8);

fn lamp_diffuse(lamp: Lamp, normal: vec3f) -> f32 {
    // The clamped cosine, with its corner rounded by the lamp's width.
    let facing = dot(normal, lamp.direction) * (1.0 - 1.0 / lamp.sharpness);
    return lamp.power / PI * 0.5 * (facing + sqrt(facing * facing + 2.0 / (PI * lamp.sharpness)));
}

// What a white matte surface reflects.
fn environment_diffuse(world_normal: vec3f) -> vec3f {
    let normal = view.to_environment * world_normal;
    let lamps = lamp_diffuse(KEY, normal) + lamp_diffuse(FILL, normal) + lamp_diffuse(RIM, normal);
    return view.environment * (ROOM_LEVEL + ROOM_SLOPE * normal.y * 2.0 / 3.0 + lamps);
}

// Blurring one Gaussian by another adds their variances.
fn lamp_blurred(lamp: Lamp, direction: vec3f, variance: f32) -> f32 {
    let sharpness = 1.0 / (1.0 / lamp.sharpness + variance);
    let peak = lamp.power * sharpness / (2.0 * PI * (1.0 - exp(-2.0 * sharpness)));
    return peak * exp(sharpness * (dot(direction, lamp.direction) - 1.0));
}

// The radiance around a direction, averaged over the GGX lobe of this roughness.
fn environment_specular(world_direction: vec3f, roughness: f32) -> vec3f {
    let direction = view.to_environment * world_direction;
    // A narrow lobe has a variance near 2 alpha^2, and the widest is a cosine.
    let alpha2 = pow(roughness, 4.0);
    let variance = 2.4 * alpha2 / (1.0 + 5.2 * alpha2);
    let lamps = lamp_blurred(KEY, direction, variance) + lamp_blurred(FILL, direction, variance)
        + lamp_blurred(RIM, direction, variance);
    return view.environment * (ROOM_LEVEL + ROOM_SLOPE * direction.y * (1.0 - variance * 0.86) + lamps);
}
