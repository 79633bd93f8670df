struct AshlarSurface {
    base_color: vec3<f32>,
    metallic: f32,
    normal: vec3<f32>,
    occlusion: f32,
    opacity: f32,
    roughness: f32,
}

struct AshlarTexel {
    color: vec4<f32>,
    normal: vec3<f32>,
    orm: vec3<f32>,
}

fn ashlar_random(cell: vec3<f32>, seed: u32) -> f32 {
    return ashlar_hash3(cell, vec3(0.0), seed);
}

// The three maps, turned and then moved. The derivatives are given, since the place jumps between cells.
fn ashlar_read(uv: vec2<f32>, steps: mat2x2<f32>, turn: mat2x2<f32>, offset: vec2<f32>) -> AshlarTexel {
    let at = turn * uv + offset;
    let by = turn * steps;
    let normal = textureSampleGrad(ashlar_texture_1, ashlar_sampler_1, at, by[0], by[1]).xyz * 2.0 - 1.0;
    return AshlarTexel(
        textureSampleGrad(ashlar_texture_0, ashlar_sampler_0, at, by[0], by[1]),
        vec3(normal.xy * turn, normal.z),
        textureSampleGrad(ashlar_texture_2, ashlar_sampler_2, at, by[0], by[1]).xyz,
    );
}

// The maps as one vertex of the lattice reads them.
fn ashlar_read_for(corner: vec2<f32>, uv: vec2<f32>, steps: mat2x2<f32>) -> AshlarTexel {
    let cell = vec3(corner, 0.0);
    let quarters = floor(ashlar_random(cell, 3u) * 4.0) * ashlar.rotate;
    let heading = round(vec2(cos(quarters * 1.5707964), sin(quarters * 1.5707964)));
    let turn = mat2x2(heading, vec2(-heading.y, heading.x));
    return ashlar_read(uv, steps, turn, vec2(ashlar_random(cell, 1u), ashlar_random(cell, 2u)));
}

fn ashlar_read_lattice(uv: vec2<f32>, steps: mat2x2<f32>) -> AshlarTexel {
    // In these skewed coordinates, each unit square is two equilateral triangles.
    let skewed = vec2(uv.x - uv.y * 0.57735026, uv.y * 1.1547005) * ashlar.cells_per_repeat;
    let cell = floor(skewed);
    let within = skewed - cell;
    let far = step(1.0, within.x + within.y);
    let a = ashlar_read_for(cell + far, uv, steps);
    let b = ashlar_read_for(cell + vec2(1.0 - far, far), uv, steps);
    let c = ashlar_read_for(cell + vec2(far, 1.0 - far), uv, steps);

    // The fourth power narrows the bands in which two pictures show through each other.
    var weights = abs(vec3(1.0 - within.x - within.y, within - far));
    weights *= weights;
    weights *= weights;
    weights /= dot(weights, vec3(1.0));
    // A blend of unrelated samples strays less from the mean, by the length of its weights.
    let gain = 1.0 / length(weights);
    let mean = textureSampleLevel(ashlar_texture_0, ashlar_sampler_0, vec2(0.5), 16.0).rgb;
    let color = mat3x4(a.color, b.color, c.color) * weights;
    let normal = mat3x3(a.normal, b.normal, c.normal) * weights;
    return AshlarTexel(
        vec4(saturate(mean + (color.rgb - mean) * gain), color.a),
        vec3(normal.xy * gain, normal.z),
        mat3x3(a.orm, b.orm, c.orm) * weights,
    );
}

// Value noise from -1 to 1.
fn ashlar_drift(point: vec3<f32>, seed: u32) -> f32 {
    let cell = floor(point);
    let t = smoothstep(vec3(0.0), vec3(1.0), point - cell);
    var sum = 0.0;
    for (var number = 0u; number < 8u; number++) {
        let corner = vec3<f32>(vec3(number, number >> 1u, number >> 2u) & vec3(1u));
        let share = mix(1.0 - t, t, corner);
        sum += ashlar_random(cell + corner, seed) * share.x * share.y * share.z;
    }
    return sum * 2.0 - 1.0;
}

fn ashlar_surface(uv: vec2<f32>, time: f32, world_pos: vec3<f32>, world_normal: vec3<f32>, cut_flag: f32) -> AshlarSurface {
    let steps = mat2x2(dpdx(uv), dpdy(uv));
    var texel: AshlarTexel;
    if ashlar.stochastic > 0.5 {
        texel = ashlar_read_lattice(uv, steps);
    } else {
        texel = ashlar_read(uv, steps, mat2x2(1.0, 0.0, 0.0, 1.0), vec2(0.0));
    }
    let point = world_pos / ashlar.macro_metres;
    let drift = (ashlar_drift(point, 4u) * 2.0 + ashlar_drift(point * 3.0, 5u)) / 3.0 * ashlar.macro_strength;
    return AshlarSurface(
        texel.color.rgb * (1.0 + drift),
        texel.orm.z,
        normalize(texel.normal),
        texel.orm.x,
        texel.color.a,
        texel.orm.y * (1.0 - drift * 0.5),
    );
}
