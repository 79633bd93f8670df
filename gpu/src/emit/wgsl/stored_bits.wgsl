// The bits of x, with -0 as 0. Adding 0.0 would be optimised away.
fn stored_bits(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    return select(bits, 0u, bits == 0x80000000u);
}
