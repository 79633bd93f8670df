struct AshlarInputs {
    world_pos: vec3<f32>,
    time: f32,
    world_normal: vec3<f32>,
    cut_flag: f32,
}

@group(0) @binding(0) var<storage, read_write> ashlar_output: array<vec4<f32>>;
@group(0) @binding(99) var<uniform> ashlar_inputs: AshlarInputs;
