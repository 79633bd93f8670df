//! The signatures of the shaders and the material, as rows of the [table](super::table).

use super::table::Row;

/// The inputs that both versions of `standard_surface` have after the first two, whose defaults differ.
macro_rules! standard_surface {
    ($base:literal) => {
        concat!(
            $base,
            " diffuse_roughness,metalness:f specular:f=1 specular_color:c3=1 specular_roughness:f=0.2 \
            specular_IOR:f=1.5 specular_anisotropy,specular_rotation,transmission:f transmission_color:c3=1 \
            transmission_depth:f transmission_scatter:c3 transmission_scatter_anisotropy,transmission_dispersion:f \
            transmission_extra_roughness,subsurface:f subsurface_color,subsurface_radius:c3=1 subsurface_scale:f=1 \
            subsurface_anisotropy,sheen:f sheen_color:c3=1 sheen_roughness:f=0.3 coat:f coat_color:c3=1 \
            coat_roughness:f=0.1 coat_anisotropy,coat_rotation:f coat_IOR:f=1.5 coat_normal:v3=@Nworld \
            coat_affect_color,coat_affect_roughness,thin_film_thickness:f thin_film_IOR:f=1.5 emission:f \
            emission_color,opacity:c3=1 thin_walled:b normal:v3=@Nworld tangent:v3=@Tworld"
        )
    };
}

#[rustfmt::skip]
pub const SHADERS: &[Row] = &[
    ("standard_surface", "*_$ v1.0.1", "surface", standard_surface!("base:f=1 base_color:c3=0.8")),
    ("standard_surface", "*_$_100 v1.0.0-", "surface", standard_surface!("base:f=0.8 base_color:c3=1")),
    ("open_pbr_surface", "*_$ v1.1.1", "surface", "base_weight:f=1 base_color:c3=0.8 \
        base_diffuse_roughness,base_metalness:f specular_weight:f=1 specular_color:c3=1 specular_roughness:f=0.3 \
        specular_ior:f=1.5 specular_roughness_anisotropy,transmission_weight:f transmission_color:c3=1 \
        transmission_depth:f transmission_scatter:c3 transmission_scatter_anisotropy,transmission_dispersion_scale:f \
        transmission_dispersion_abbe_number:f=20 subsurface_weight:f subsurface_color:c3=0.8 subsurface_radius:f=1 \
        subsurface_radius_scale:c3=1,0.5,0.25 subsurface_scatter_anisotropy,fuzz_weight:f fuzz_color:c3=1 \
        fuzz_roughness:f=0.5 coat_weight:f coat_color:c3=1 coat_roughness,coat_roughness_anisotropy:f coat_ior:f=1.6 \
        coat_darkening:f=1 thin_film_weight:f thin_film_thickness:f=0.5 thin_film_ior:f=1.4 emission_luminance:f \
        emission_color:c3=1 geometry_opacity:f=1 geometry_thin_walled:b \
        geometry_normal,geometry_coat_normal:v3=@Nworld geometry_tangent,geometry_coat_tangent:v3=@Tworld"),
    ("gltf_pbr", "*_$ v2.0.1", "surface", "base_color:c3=1 metallic,roughness:f=1 normal:v3=@Nworld \
        tangent:v3=@Tworld occlusion:f=1 transmission:f specular:f=1 specular_color:c3=1 ior:f=1.5 alpha:f=1 \
        alpha_mode:i alpha_cutoff:f=0.5 iridescence:f iridescence_ior:f=1.3 iridescence_thickness:f=100 \
        sheen_color:c3 sheen_roughness,clearcoat,clearcoat_roughness:f clearcoat_normal:v3=@Nworld emissive:c3 \
        emissive_strength:f=1 thickness,attenuation_distance:f attenuation_color:c3=1 \
        anisotropy_strength,anisotropy_rotation,dispersion:f"),
    ("UsdPreviewSurface", "*_$ v2.6", "surface", "diffuseColor:c3=0.18 emissiveColor:c3 useSpecularWorkflow:i \
        specularColor:c3 metallic:f roughness:f=0.5 clearcoat:f clearcoatRoughness:f=0.01 opacity:f=1 opacityMode:i \
        opacityThreshold:f ior:f=1.5 normal:v3=0,0,1 displacement:f occlusion:f=1"),
    ("disney_principled", "*", "surface", "baseColor:c3=0.16 metallic:f roughness:f=0.5 anisotropic:f specular:f=0.5 \
        specularTint,sheen:f sheenTint:f=0.5 clearcoat:f clearcoatGloss:f=1 specTrans:f ior:f=1.5 subsurface:f \
        subsurfaceDistance:c3=1"),
    ("surface_unlit", "*", "surface", "emission:f=1 emission_color:c3=1 transmission:f transmission_color:c3=1 \
        opacity:f=1"),
    ("convert", "*_$_surfaceshader v1.0", "ALL i b", "in:T > surface"),
    ("displacement", "*_$", "f v3", "displacement:T scale:f=1 > displacement"),
    ("surfacematerial", "*", "material", "surfaceshader,backsurfaceshader:surface displacementshader:displacement"),
];
