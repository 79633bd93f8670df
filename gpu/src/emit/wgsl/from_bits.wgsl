// Flushes and limits any bit pattern before it is seen as a float.
fn from_bits(bits: u32) -> f32 {
    let magnitude = min(bits & 0x7fffffffu, 0x5d800000u);
    return bitcast<f32>(select(magnitude | (bits & 0x80000000u), 0u, magnitude < 0x0d800000u));
}
