// Keeps every product finite.
fn limited(x: f32) -> f32 {
    return max(min(x, 0x1p60f), -0x1p60f);
}
