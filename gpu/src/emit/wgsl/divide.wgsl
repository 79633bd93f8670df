// a / b rounded to nearest, flushed and limited, and 0 when b is 0. The device's reciprocal is
// only an estimate; the integer remainder decides.
fn divide(a: f32, b: f32) -> f32 {
    let a_bits = bitcast<u32>(a);
    let b_bits = bitcast<u32>(b);
    let a_exponent = (a_bits >> 23u) & 0xffu;
    let b_exponent = (b_bits >> 23u) & 0xffu;
    let significand = (a_bits & 0x7fffffu) | 0x800000u;
    let divisor = (b_bits & 0x7fffffu) | 0x800000u;
    let doubled = u32(significand < divisor);
    let dividend = significand << doubled;

    let reciprocal = 1.0f / f32(divisor);
    let guess = u32(f32(dividend) * reciprocal * 0x1p23f);
    let error = bitcast<i32>((dividend << 23u) - guess * divisor);
    let near = guess + bitcast<u32>(i32(floor(f32(error) * reciprocal)));
    let remainder = bitcast<i32>((dividend << 23u) - near * divisor);
    let quotient = near + u32(2i * remainder > i32(divisor));

    let exponent = min(max(i32(a_exponent) - i32(b_exponent) + 126i - i32(doubled), 0i), 200i);
    let magnitude = min((u32(exponent) << 23u) + quotient, 0x5d800000u);
    let vanishes = (magnitude < 0x0d800000u) | (a_exponent == 0u) | (b_exponent == 0u);
    return bitcast<f32>(select(magnitude | ((a_bits ^ b_bits) & 0x80000000u), 0u, vanishes));
}
