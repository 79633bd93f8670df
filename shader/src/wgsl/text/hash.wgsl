// The bake's lattice hash, bit for bit. The half keeps a loose division on the right side of a repeat.
fn NAME(point: TYPE, period: TYPE, seed: u32) -> f32 {
    let whole = floor(point);
    let cells = floor(period);
    let cell = select(whole - floor((whole + 0.5) / cells) * cells, whole, cells < TYPE(1.0));
    let sum = dot(bitcast<vec3<u32>>(vec3<i32>(cell)), vec3(374761393u, 668265263u, 3266489917u)) + seed * 2654435761u;
    let mixed = (sum ^ (sum >> 13u)) * 1274126177u;
    return f32(mixed ^ (mixed >> 16u)) * 0x1p-32f;
}
