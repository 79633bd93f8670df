// A conversion may round either way. Here both halves are exact, and only their sum rounds.
fn from_signed(n: u32) -> f32 {
    return f32(bitcast<i32>(n) >> 16u) * 0x1p16f + f32(n & 0xffffu);
}
