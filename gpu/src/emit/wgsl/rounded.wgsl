// The barrier. A result that has been through an integer op cannot be fused or reassociated.
fn rounded(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) | tile.zero);
}
