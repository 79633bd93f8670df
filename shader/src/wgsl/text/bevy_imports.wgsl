#import bevy_pbr::{
    mesh_view_bindings as ashlar_view,
    pbr_bindings as ashlar_standard,
    pbr_functions as ashlar_pbr,
    pbr_types as ashlar_flags,
}
#ifdef PREPASS_PIPELINE
#import bevy_pbr::{prepass_io as ashlar_io, pbr_prepass_functions as ashlar_prepass}
#import bevy_render::globals as ashlar_clock
#else
#import bevy_pbr::{forward_io as ashlar_io, pbr_fragment as ashlar_forward}
#endif

