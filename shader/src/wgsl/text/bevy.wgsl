#ifdef PREPASS_PIPELINE
// The prepass binds the globals here, but no import declares them.
@group(0) @binding(1) var<uniform> ashlar_globals: ashlar_clock::Globals;
#endif

// The surface at a fragment of a mesh.
fn ashlar_surface_at(in: ashlar_io::VertexOutput, is_front: bool) -> AshlarSurface {
    var uv = vec2(0.0);
#ifdef VERTEX_UVS_A
    uv = (ashlar_standard::material.uv_transform * vec3(in.uv, 1.0)).xy;
#endif
    var cut_flag = 0.0;
#ifdef VERTEX_UVS_B
    cut_flag = in.uv_b.x;
#endif
    let position = in.world_position.xyz;
#ifndef PREPASS_PIPELINE
    return ashlar_surface(uv, ashlar_view::globals.time, position, normalize(in.world_normal), cut_flag);
#else ifdef NORMAL_PREPASS_OR_DEFERRED_PREPASS
    return ashlar_surface(uv, ashlar_globals.time, position, normalize(in.world_normal), cut_flag);
#else
    // Shadows and a depth-only prepass have no vertex normals, so the triangle's own stands in.
    let facing = normalize(cross(dpdy(position), dpdx(position)));
    return ashlar_surface(uv, ashlar_globals.time, position, select(-facing, facing, is_front), cut_flag);
#endif
}

#ifdef VERTEX_TANGENTS
// The surface's normal in the world. Its y runs down the image, and Bevy's bitangent runs up.
fn ashlar_world_normal(surface: AshlarSurface, in: ashlar_io::VertexOutput, is_front: bool) -> vec3<f32> {
    let double_sided = (ashlar_standard::material.flags & ashlar_flags::STANDARD_MATERIAL_FLAGS_DOUBLE_SIDED_BIT) != 0u;
    let frame = ashlar_pbr::calculate_tbn_mikktspace(in.world_normal, in.world_tangent);
    let normal = normalize(frame * (SURFACE_NORMAL * vec3(1.0, -1.0, 1.0)));
    return select(normal, -normal, double_sided && !is_front);
}
#endif

#ifndef PREPASS_PIPELINE
@fragment
fn fragment(in: ashlar_io::VertexOutput, @builtin(front_facing) is_front: bool) -> ashlar_io::FragmentOutput {
    let surface = ashlar_surface_at(in, is_front);
    var pbr = ashlar_forward::pbr_input_from_standard_material(in, is_front);
#ifdef VISIBILITY_RANGE_DITHER
    ashlar_pbr::visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    let color = pbr.material.base_color * saturate(vec4(surface.base_color, OPACITY));
    pbr.material.base_color = ashlar_pbr::alpha_discard(pbr.material, color);
    pbr.material.perceptual_roughness *= saturate(surface.roughness);
    pbr.material.metallic *= saturate(surface.metallic);
    pbr.material.emissive *= vec4(EMISSIVE, 1.0);
    pbr.diffuse_occlusion *= saturate(surface.occlusion);
#ifdef VERTEX_TANGENTS
#ifndef LOAD_PREPASS_NORMALS
    pbr.N = ashlar_world_normal(surface, in, is_front);
#endif
#endif

    var out: ashlar_io::FragmentOutput;
    out.color = pbr.material.base_color;
    if (pbr.material.flags & ashlar_flags::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        out.color = ashlar_pbr::apply_pbr_lighting(pbr);
    }
    out.color = ashlar_pbr::main_pass_post_lighting_processing(pbr, out.color);
    return out;
}
#else
// Discards what the main pass will, so that depth and shadows have the same holes.
fn ashlar_cut_out(surface: AshlarSurface, in: ashlar_io::VertexOutput) {
#ifdef VISIBILITY_RANGE_DITHER
    ashlar_pbr::visibility_range_dither(in.position, in.visibility_range_dither);
#endif
#ifdef MAY_DISCARD
    var alpha = ashlar_standard::material.base_color.a * saturate(OPACITY);
#ifdef VERTEX_COLORS
    alpha *= in.color.a;
#endif
    if alpha < ashlar_standard::material.alpha_cutoff {
        discard;
    }
#endif
}

#ifdef PREPASS_FRAGMENT
@fragment
fn fragment(in: ashlar_io::VertexOutput, @builtin(front_facing) is_front: bool) -> ashlar_io::FragmentOutput {
    let surface = ashlar_surface_at(in, is_front);
    ashlar_cut_out(surface, in);

    var out: ashlar_io::FragmentOutput;
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = in.unclipped_depth;
#endif
#ifdef NORMAL_PREPASS
#ifdef VERTEX_TANGENTS
    let normal = ashlar_world_normal(surface, in, is_front);
#else
    let double_sided = (ashlar_standard::material.flags & ashlar_flags::STANDARD_MATERIAL_FLAGS_DOUBLE_SIDED_BIT) != 0u;
    let normal = normalize(ashlar_pbr::prepare_world_normal(in.world_normal, double_sided, is_front));
#endif
    out.normal = vec4(normal * 0.5 + 0.5, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.motion_vector = ashlar_prepass::calculate_motion_vector(in.world_position, in.previous_world_position);
#endif
    return out;
}
#else
@fragment
fn fragment(in: ashlar_io::VertexOutput, @builtin(front_facing) is_front: bool) {
    ashlar_cut_out(ashlar_surface_at(in, is_front), in);
}
#endif
#endif
