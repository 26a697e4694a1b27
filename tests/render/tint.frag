// glslangValidator -V tint.frag -o tint.spv
#version 450

layout(set = 0, binding = 0) uniform Parameters { vec4 tint; };
layout(set = 0, binding = 1) uniform texture2D picture;
layout(set = 0, binding = 2) uniform sampler reader;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = texture(sampler2D(picture, reader), uv) * tint;
}
