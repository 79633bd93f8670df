//! Code for `Glsl` nodes. Each reads the inputs `a`, a float, and `b`, of any type, and returns a `vec4`.

pub(crate) const CODE: [&str; 4] = [
    // The functions that are made of polynomials. The hash is mild, so that a live shader comes close to it.
    "vec4 main(vec2 uv) {
        vec2 cell = floor(uv * 4.0) + seed % 7;
        float noise = fract(cos(mod(dot(cell, vec2(12.7, 7.3)), 3.14)) * 4.5);
        vec2 turned = mat2(cos(a), sin(a), -sin(a), cos(a)) * (uv - 0.5);
        float angle = atan(turned.y, turned.x) + asin(turned.x) + tanh(a) + log(1.0 + exp(-length(b)));
        return vec4(mix(noise, a, 0.3), smoothstep(-3.0, 5.0, angle), pow(uv.x, abs(a)), normalize(turned).x / round(a * 4.0));
    }",
    // Integers, tables, a struct and a switch.
    "struct Piece { int kind; float size[2]; };
    const float SIZES[] = {0.1, 0.7, 0.4};
    vec4 main() {
        int n = int(uv.x * 40.0 - 20.0) * int(uv.y * 99999.0) + seed;
        Piece piece = Piece(n / 7 % 3, float[](a, length(b)));
        switch (piece.kind) { case 0: piece.size[n & 1] += 0.25; case 1: piece.size[0] *= 0.5; break; default: n >>= n & 7; }
        return vec4(piece.size[0], piece.size[1], SIZES[piece.kind], unpackUnorm4x8(n).x);
    }",
    // A real loop that texels leave early, and a derivative of its result.
    "vec4 main(vec2 uv) {
        vec2 z = vec2(0), c = uv * 2.0 - vec2(1.5, 1.0) + 0.1 * sin(a);
        int rounds = 0;
        for (; rounds < 150 && dot(z, z) < 4.0; rounds++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        return vec4(rounds / 150.0, fwidth(float(rounds > 9)), length(b), fract(z.x));
    }",
    // A sampler, read in a loop that has no known bound.
    "uniform sampler2D b;
    vec4 main(vec2 uv) {
        vec4 sum = texelFetch(b, ivec2(uv * resolution) - 1, 0);
        for (int left = int(fract(a) * 6.0) + 1; bitCount(left) > 0; left &= left - 1) sum += texture(b, uv + left * 0.1);
        return sum * 0.25;
    }",
];
