// What every node may use. A hash must round as Material Maker's does, so the order of its operations is fixed.

const float PI = 3.14159265358979;
const float TAU = 6.28318530717959;

// Both start at 0 in a pass. A function that can be varied has parameters of these names.
const float _seed_variation_ = 0.0;
const vec4 _controlled_variation_ = vec4(0.0);

vec4 mb_point(vec4 p) { return p; }
vec4 mb_point(vec3 p) { return vec4(p, 0.0); }

float mb_hash(float t) { return fract(cos(mod(t, 3.14)) * 43758.5); }

float dot2(vec2 v) { return dot(v, v); }

float rand(vec2 v) { return mb_hash(dot(v, vec2(13.9898, 8.141))); }

vec2 rand2(vec2 v) { return vec2(rand(v), mb_hash(dot(v, vec2(3.4562, 17.398)))); }

vec3 rand3(vec2 v) { return vec3(rand2(v), mb_hash(dot(v, vec2(13.254, 5.867)))); }

vec3 rand3_4d(vec4 v) {
    return vec3(
        mb_hash(dot(v, vec4(13.9898, 8.141, 3.4562, 17.398))),
        mb_hash(dot(v + 0.1234, vec4(3.4562, 17.398, 13.254, 5.867))),
        mb_hash(dot(v + 0.5678, vec4(11.1357, 23.234, 95.346, 9.123))));
}

float param_rnd(float least, float greatest, float seed) { return least + (greatest - least) * rand(vec2(seed)); }

float param_rndi(float least, float greatest, float seed) { return floor(param_rnd(least, greatest + 1.0, seed)); }

vec3 hsv2rgb(vec3 hsv) {
    vec3 pure = clamp(abs(fract(hsv.x + vec3(1.0, 2.0 / 3.0, 1.0 / 3.0)) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    return hsv.z * mix(vec3(1.0), pure, hsv.y);
}

vec3 rgb2hsv(vec3 color) {
    float greatest = max(color.r, max(color.g, color.b));
    float spread = greatest - min(color.r, min(color.g, color.b));
    // The hue of the greatest lane's primary, and how far the other two pull from it.
    vec2 sector = color.r == greatest ? vec2(color.g < color.b ? 1.0 : 0.0, color.g - color.b)
        : color.g == greatest ? vec2(1.0 / 3.0, color.b - color.r)
        : vec2(2.0 / 3.0, color.r - color.g);
    return vec3(sector.x + sector.y / (6.0 * spread + 1e-10), spread / (greatest + 1e-10), greatest);
}
