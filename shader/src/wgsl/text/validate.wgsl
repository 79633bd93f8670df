// Draws the base colour. It makes this module a whole shader, for a validator or a first look.
@fragment
fn ashlar_validate(@location(0) uv: vec2<f32>) -> @location(0) vec4<f32> {
    let surface = ashlar_surface(uv, 0.0, vec3(0.0), vec3(0.0, 1.0, 0.0), 0.0);
    if OPACITY < 0.5 {
        discard;
    }
    return vec4(surface.base_color, 1.0);
}
