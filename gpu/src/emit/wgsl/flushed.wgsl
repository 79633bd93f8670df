// Devices differ on subnormals, so a tiny product is 0 on all of them.
fn flushed(x: f32) -> f32 {
    return select(0.0f, x, abs(x) >= 0x1p-100f);
}
