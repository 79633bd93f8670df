// The square root rounded to nearest, and 0 unless x is positive. The device's inverse root is
// only an estimate; the integer remainder decides.
fn square_root(x: f32) -> f32 {
    let bits = bitcast<u32>(x);
    let exponent = bits >> 23u;
    let significand = ((bits & 0x7fffffu) | 0x800000u) << (1u - (exponent & 1u));
    let scaled = f32(significand) * 0x1p23f;

    let inverse = inverseSqrt(scaled);
    let guess = u32(scaled * inverse);
    let error = bitcast<i32>((significand << 23u) - guess * guess);
    let near = guess + bitcast<u32>(i32(floor(f32(error) * inverse * 0.5f)));
    let remainder = bitcast<i32>((significand << 23u) - near * near);
    let root = near + u32(remainder > bitcast<i32>(near));

    return bitcast<f32>(select((((exponent + 125u) >> 1u) << 23u) + root, 0u, bitcast<i32>(bits) <= 0i));
}
