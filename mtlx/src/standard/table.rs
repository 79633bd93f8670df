//! The signatures of the pattern nodes.
//!
//! A row stands for one signature for each of its kinds and each of its types:
//!
//! 1. The kinds.
//! 2. The nodedef's name after `ND_`, where `*` is the kind and `$` the type. ` v` and a version may follow, with a `-`
//!    if it is not the default version.
//! 3. The types that `T` takes.
//! 4. The inputs, as `names:type=default`, where no default is 0 or empty. The outputs follow a `>`; without one there is
//!    one output, of type `T`.
//!
//! A word in capitals is one of the [`ABBREVIATIONS`]. Of two signatures that fit a node, the earlier is taken.

pub type Row = (&'static str, &'static str, &'static str, &'static str);

pub const ABBREVIATIONS: &[(&str, &str)] = &[
    ("ALL", "f WIDE"),
    ("WIDE", "c3 c4 VECTORS"),
    ("VECTORS", "v2 v3 v4"),
    ("UV", "texcoord:v2=@UV0"),
    ("POSITION", "position:v3=@Pobject"),
    ("FRAME", "normal:v3=@Nworld tangent:v3=@Tworld bitangent:v3=@Bworld"),
    ("LUMA", "lumacoeffs:c3=0.2722287,0.6740818,0.0536895"),
    ("ADDRESS", "uaddressmode,vaddressmode:s=periodic"),
    ("FILTER", "filtertype:s=linear"),
    ("FRAMES", "framerange:s frameoffset:i frameendaction:s=constant"),
    ("OCTAVES", "octaves:i=3 lacunarity:f=2 diminish:f=0.5"),
    ("UNIFIED", "jitter:f=1 outmin:f outmax:f=1 clampoutput:b=1 OCTAVES type,style:i"),
    ("TILES", "UV uvtiling:v2=1 uvoffset:v2"),
    ("CHOICES", "in1,in2,in3,in4,in5,in6,in7,in8,in9,in10:T"),
    ("GLTF", "UV pivot:v2=0,1 scale:v2=1 rotate:f offset:v2"),
    ("USD", "file:file st:v2=@UV0 wrapS,wrapT:s=periodic fallback:c4=0,0,0,1 scale:c4=1 bias:c4 > r,g,b,a:f rgb:c3"),
];

const COLOR_TRANSFORMS: &str = "g18_rec709_to_lin_rec709 g22_rec709_to_lin_rec709 rec709_display_to_lin_rec709 \
    acescg_to_lin_rec709 g22_ap1_to_lin_rec709 srgb_texture_to_lin_rec709 lin_adobergb_to_lin_rec709 \
    adobergb_to_lin_rec709 srgb_displayp3_to_lin_rec709 lin_displayp3_to_lin_rec709";

#[rustfmt::skip]
pub const PATTERNS: &[Row] = &[
    // Images.
    ("image", "*_$", "ALL", "file:file layer:s default:T UV ADDRESS FILTER FRAMES"),
    ("tiledimage", "*_$", "ALL", "file:file default:T TILES realworldimagesize,realworldtilesize:v2=1 FILTER FRAMES"),
    ("latlongimage", "*", "c3", "file:file default:T viewdir:v3=0,0,1 rotation:f"),
    ("hextiledimage", "*_$", "c3 c4", "file:file default:T UV tiling:v2=1 rotation:f=1 rotationrange:v2=0,360 scale:f=1 \
        scalerange:v2=0.5,2 offset:f=1 offsetrange:v2=0,1 falloff,falloffcontrast:f=0.5 LUMA"),
    ("triplanarprojection", "*_$", "ALL", "filex,filey,filez:file layerx,layery,layerz:s default:T POSITION \
        normal:v3=@Nobject upaxis:i=2 blend:f=1 FILTER FRAMES"),
    ("gltf_colorimage", "* v1.0", "", "file:file default:c4 GLTF operationorder:i=1 ADDRESS FILTER \
        color,geomcolor:c4=1 > outcolor:c3 outa:f"),
    ("gltf_image", "*_$_$_1_0 v1.0", "c3 f", "file:file factor:T=1 default:T GLTF operationorder:i ADDRESS FILTER"),
    ("gltf_image", "*_$_$_1_0 v1.0", "c4", "file:file factor:T=1 default:T GLTF operationorder:i=1 ADDRESS FILTER"),
    ("gltf_image", "*_$_$_1_0 v1.0", "v3", "file:file default:T GLTF operationorder:i ADDRESS FILTER"),
    ("gltf_normalmap", "*_$_1_0 v1.0", "v3", "file:file default:T=0.5,0.5,1 GLTF operationorder:i ADDRESS FILTER"),
    ("gltf_iridescence_thickness", "*_$_1_0 v1.0", "f", "file:file default:v3 UV pivot:v2 scale:v2=1 rotate:f \
        offset:v2 ADDRESS FILTER thicknessMin:f=100 thicknessMax:f=400"),
    ("gltf_anisotropy_image", "* v1.0", "", "file:file default:v3=1,0.5,1 GLTF operationorder:i ADDRESS FILTER \
        anisotropy_strength:f=1 anisotropy_rotation:f > anisotropy_strength_out,anisotropy_rotation_out:f"),
    ("UsdUVTexture", "*_23 v2.3", "", "USD"),
    ("UsdUVTexture", "* v2.2-", "", "USD rgba:c4"),

    // Ramps and shapes.
    ("constant", "*_$", "ALL b i s file", "value:T"),
    ("constant", "*_$", "m3 m4", "value:T=I"),
    ("ramp", "*", "c4", "UV type:i interpolation:i=1 num_intervals:i=2 interval1:f color1:T=0,0,0,1 \
        interval2:f=1 color2:T=1 interval3:f=1 color3:T=1 interval4:f=1 color4:T=1 interval5:f=1 color5:T=1 \
        interval6:f=1 color6:T=1 interval7:f=1 color7:T=1 interval8:f=1 color8:T=1 interval9:f=1 color9:T=1 \
        interval10:f=1 color10:T=1"),
    ("ramp_gradient", "*", "c4", "x,interval1:f interval2:f=1 color1:T=0,0,0,1 color2:T=1 interpolation:i=1 \
        prev_color:T=0,0,0,1 interval_num:i=1 num_intervals:i=2"),
    ("ramplr", "*_$", "ALL", "valuel,valuer:T UV"),
    ("ramptb", "*_$", "ALL", "valuet,valueb:T UV"),
    ("ramp4", "*_$", "ALL", "valuetl,valuetr,valuebl,valuebr:T UV"),
    ("splitlr", "*_$", "ALL", "valuel,valuer:T center:f=0.5 UV"),
    ("splittb", "*_$", "ALL", "valuet,valueb:T center:f=0.5 UV"),
    ("checkerboard", "*_$", "c3", "color1:T=1 color2:T uvtiling:v2=8 uvoffset:v2 UV"),
    ("line", "*_$", "f", "UV center:v2 radius:f=0.1 point1:v2=0.25 point2:v2=0.75"),
    ("circle cloverleaf hexagon", "*_$", "f", "UV center:v2 radius:f=0.5"),
    ("grid crosshatch", "*_$", "c3", "TILES thickness:f=0.05 staggered:b"),
    ("tiledcircles tiledcloverleafs tiledhexagons", "*_$", "c3", "TILES size:f=0.5 staggered:b"),

    // Noise. The amplitude of a colour is a vector.
    ("noise2d", "*_$", "f VECTORS", "amplitude:T=1 pivot:f UV"),
    ("noise2d", "*_$", "c3", "amplitude:v3=1 pivot:f UV"),
    ("noise2d", "*_$", "c4", "amplitude:v4=1 pivot:f UV"),
    ("noise2d", "*_$FA", "WIDE", "amplitude:f=1 pivot:f UV"),
    ("noise3d", "*_$", "f VECTORS", "amplitude:T=1 pivot:f POSITION"),
    ("noise3d", "*_$", "c3", "amplitude:v3=1 pivot:f POSITION"),
    ("noise3d", "*_$", "c4", "amplitude:v4=1 pivot:f POSITION"),
    ("noise3d", "*_$FA", "WIDE", "amplitude:f=1 pivot:f POSITION"),
    ("fractal2d", "*_$", "f VECTORS", "amplitude:T=1 OCTAVES UV"),
    ("fractal2d", "*_$", "c3", "amplitude:v3=1 OCTAVES UV"),
    ("fractal2d", "*_$", "c4", "amplitude:v4=1 OCTAVES UV"),
    ("fractal2d", "*_$FA", "WIDE", "amplitude:f=1 OCTAVES UV"),
    ("fractal3d", "*_$", "f VECTORS", "amplitude:T=1 OCTAVES POSITION"),
    ("fractal3d", "*_$", "c3", "amplitude:v3=1 OCTAVES POSITION"),
    ("fractal3d", "*_$", "c4", "amplitude:v4=1 OCTAVES POSITION"),
    ("fractal3d", "*_$FA", "WIDE", "amplitude:f=1 OCTAVES POSITION"),
    ("cellnoise2d", "*_$", "f", "UV"),
    ("cellnoise3d", "*_$", "f", "POSITION"),
    ("worleynoise2d", "*_$", "f v2 v3", "UV jitter:f=1 style:i"),
    ("worleynoise3d", "*_$", "f v2 v3", "POSITION jitter:f=1 style:i"),
    ("unifiednoise2d", "*_$", "f", "UV freq:v2=1 offset:v2 UNIFIED"),
    ("unifiednoise3d", "*_$", "f", "POSITION freq:v3=1 offset:v3 UNIFIED"),
    ("randomfloat", "*_$", "f i", "in:T min:f max:f=1 seed:i > f"),
    ("randomcolor", "*_$", "f i", "in:T huelow:f huehigh:f=1 saturationlow:f=0.825 \
        saturationhigh,brightnesslow,brightnesshigh:f=1 seed:i > c3"),

    // Geometry.
    ("position normal", "*_$", "v3", "space:s=object"),
    ("tangent bitangent", "*_$", "v3", "space:s=object index:i"),
    ("texcoord", "*_$", "v2 v3", "index:i"),
    ("geomcolor", "*_$", "f c3 c4", "index:i"),
    ("geompropvalue", "*_$", "i b ALL", "geomprop:s default:T"),
    ("geompropvalueuniform", "*_$", "s file", "geomprop:s default:T"),
    ("UsdPrimvarReader", "*_$", "i b s file f VECTORS", "varname:s fallback:T"),
    ("frame", "*_$", "f", ""),
    ("time", "*_$", "f", "fps:f=24"),

    // Arithmetic.
    ("add subtract", "*_$", "ALL i", "in1,in2:T"),
    ("add subtract", "*_$", "m3 m4", "in1:T=I in2:T"),
    ("add subtract", "*_$FA", "m3 m4", "in1:T=I in2:f"),
    ("min max", "*_$", "ALL", "in1,in2:T"),
    ("add subtract min max", "*_$FA", "WIDE", "in1:T in2:f"),
    ("multiply divide modulo power safepower", "*_$", "ALL", "in1:T in2:T=1"),
    ("multiply divide modulo power safepower", "*_$FA", "WIDE", "in1:T in2:f=1"),
    ("multiply divide", "*_$", "m3 m4", "in1,in2:T=I"),
    ("fract absval sign floor ceil round", "*_$", "ALL", "in:T"),
    ("floor ceil round", "*_$", "i", "in:f"),
    ("sin cos tan asin acos sqrt exp", "*_$", "f VECTORS", "in:T"),
    ("ln", "*_$", "f VECTORS", "in:T=1"),
    ("atan2", "*_$", "f VECTORS", "iny:T inx:T=1"),
    ("invert", "*_$", "ALL", "in:T amount:T=1"),
    ("invert", "*_$FA", "WIDE", "in:T amount:f=1"),
    ("clamp smoothstep", "*_$", "ALL", "in,low:T high:T=1"),
    ("clamp smoothstep", "*_$FA", "WIDE", "in:T low:f high:f=1"),
    ("trianglewave", "*_$", "f", "in:T"),

    // Vectors and matrices.
    ("normalize", "*_$", "VECTORS", "in:T"),
    ("magnitude", "*_$", "VECTORS", "in:T > f"),
    ("distance dotproduct", "*_$", "VECTORS", "in1,in2:T > f"),
    ("crossproduct", "*_$", "v3", "in1,in2:T"),
    ("transformpoint transformvector", "*_$", "v3", "in:T fromspace,tospace:s"),
    ("transformnormal", "*_$", "v3", "in:T=0,0,1 fromspace,tospace:s"),
    ("transformmatrix", "*_$M3", "v2", "in:T mat:m3=I"),
    ("transformmatrix", "*_$", "v3", "in:T mat:m3=I"),
    ("transformmatrix", "*_$M4", "v3", "in:T mat:m4=I"),
    ("transformmatrix", "*_$", "v4", "in:T mat:m4=I"),
    ("transpose invertmatrix", "*_$", "m3 m4", "in:T=I"),
    ("determinant", "*_$", "m3 m4", "in:T=I > f"),
    ("creatematrix", "*_vector3_$", "m3", "in1:v3=1,0,0 in2:v3=0,1,0 in3:v3=0,0,1"),
    ("creatematrix", "*_vector3_$", "m4", "in1:v3=1,0,0 in2:v3=0,1,0 in3:v3=0,0,1 in4:v3"),
    ("creatematrix", "*_vector4_$", "m4", "in1:v4=1,0,0,0 in2:v4=0,1,0,0 in3:v4=0,0,1,0 in4:v4=0,0,0,1"),
    ("rotate2d", "*_$", "v2", "in:T amount:f"),
    ("rotate3d", "*_$", "v3", "in:T amount:f axis:T=0,1,0"),
    ("place2d", "*_$", "v2", "texcoord,pivot:T scale:T=1 rotate:f offset:T operationorder:i"),
    ("UsdTransform2d", "*", "v2", "in:T rotation:f scale:T=1 translation:T"),
    ("reflect", "*_$", "v3", "in:T=1,0,0 normal:T=@Nworld"),
    ("refract", "*_$", "v3", "in:T=1,0,0 normal:T=@Nworld ior:f=1"),
    ("normalmap", "*_$", "f v2", "in:v3=0.5,0.5,1 scale:T=1 FRAME > v3"),
    ("bump", "*_$", "v3", "height:f scale:f=1 FRAME"),
    ("heighttonormal", "*_$", "v3", "in:f scale:f=1 UV"),
    ("blur", "*_$", "ALL", "in:T size:f filtertype:s=box"),

    // Adjustments.
    ("remap", "*_$", "ALL", "in,inlow:T inhigh:T=1 outlow:T outhigh:T=1"),
    ("remap", "*_$FA", "WIDE", "in:T inlow:f inhigh:f=1 outlow:f outhigh:f=1"),
    ("range", "*_$", "ALL", "in,inlow:T inhigh,gamma:T=1 outlow:T outhigh:T=1 doclamp:b"),
    ("range", "*_$FA", "WIDE", "in:T inlow:f inhigh,gamma:f=1 outlow:f outhigh:f=1 doclamp:b"),
    ("contrast", "*_$", "ALL", "in:T amount:T=1 pivot:T=0.5"),
    ("contrast", "*_$FA", "WIDE", "in:T amount:f=1 pivot:f=0.5"),
    ("luminance", "*_$", "c3 c4", "in:T LUMA"),
    ("rgbtohsv hsvtorgb", "*_$", "c3 c4", "in:T"),
    ("hsvadjust", "*_$", "c3 c4", "in:T amount:v3=0,1,1"),
    ("saturate", "*_$", "c3 c4", "in:T amount:f=1 LUMA"),
    ("colorcorrect", "*_$", "c3", "in:T=1 hue:f saturation,gamma:f=1 lift:f gain,contrast:f=1 contrastpivot:f=0.5 \
        exposure:f"),
    ("colorcorrect", "*_$", "c4", "in:T=1,1,1,0 hue:f saturation,gamma:f=1 lift:f gain,contrast:f=1 \
        contrastpivot:f=0.5 exposure:f"),
    (COLOR_TRANSFORMS, "*_$", "c3", "in:T"),
    (COLOR_TRANSFORMS, "*_$", "c4", "in:T=0,0,0,1"),

    // Compositing.
    ("premult unpremult", "*_$", "c4", "in:T=0,0,0,1"),
    ("plus minus difference burn dodge screen overlay", "*_$", "f c3 c4", "fg,bg:T mix:f=1"),
    ("disjointover in mask matte out over", "*_$", "c4", "fg,bg:T mix:f=1"),
    ("inside", "*_$", "f c3 c4", "in:T mask:f=1"),
    ("outside", "*_$", "f c3 c4", "in:T mask:f"),
    ("mix", "*_$", "ALL", "fg,bg:T mix:f"),
    ("mix", "*_$_$", "WIDE", "fg,bg,mix:T"),

    // Conditions.
    ("ifgreater ifgreatereq", "*_$", "ALL i m3 m4", "value1:f=1 value2:f in1,in2:T"),
    ("ifgreater ifgreatereq", "*_$I", "ALL i m3 m4", "value1:i=1 value2:i in1,in2:T"),
    ("ifequal", "*_$", "ALL i m3 m4", "value1,value2:f in1,in2:T"),
    ("ifequal", "*_$I", "ALL i m3 m4", "value1,value2:i in1,in2:T"),
    ("ifequal", "*_$B", "ALL i m3 m4", "value1,value2:b in1,in2:T"),
    ("ifgreater ifgreatereq ifequal", "*_$", "b", "value1:f=1 value2:f"),
    ("ifgreater ifgreatereq ifequal", "*_$I", "b", "value1:i=1 value2:i"),
    ("ifequal", "*_$B", "b", "value1,value2:b"),
    ("switch", "*_$", "ALL m3 m4", "CHOICES which:f"),
    ("switch", "*_$I", "ALL m3 m4", "CHOICES which:i"),
    ("and or xor", "logical_*", "b", "in1,in2:T"),
    ("not", "logical_*", "b", "in:T"),

    // Lanes.
    ("convert", "*_float_$", "WIDE", "in:f"),
    ("convert", "*_color3_$", "c4 VECTORS", "in:c3"),
    ("convert", "*_color4_$", "c3 VECTORS", "in:c4"),
    ("convert", "*_vector2_$", "c3 c4 v3 v4", "in:v2"),
    ("convert", "*_vector3_$", "c3 c4 v2 v4", "in:v3"),
    ("convert", "*_vector4_$", "c3 c4 v2 v3", "in:v4"),
    ("convert", "*_boolean_$", "ALL i", "in:b"),
    ("convert", "*_integer_$", "ALL b", "in:i"),
    ("combine2", "*_$", "v2", "in1,in2:f"),
    ("combine2", "*_$CF", "c4", "in1:c3 in2:f"),
    ("combine2", "*_$VF", "v4", "in1:v3 in2:f"),
    ("combine2", "*_$VV", "v4", "in1,in2:v2"),
    ("combine3", "*_$", "c3 v3", "in1,in2,in3:f"),
    ("combine4", "*_$", "c4 v4", "in1,in2,in3,in4:f"),
    ("extract", "*_$", "WIDE", "in:T index:i > f"),
    ("extract", "*_$", "m3", "in:T index:i > v3"),
    ("extract", "*_$", "m4", "in:T index:i > v4"),
    ("separate2", "*_$", "v2", "in:T > outx,outy:f"),
    ("separate3", "*_$", "c3", "in:T > outr,outg,outb:f"),
    ("separate3", "*_$", "v3", "in:T > outx,outy,outz:f"),
    ("separate4", "*_$", "c4", "in:T > outr,outg,outb,outa:f"),
    ("separate4", "*_$", "v4", "in:T > outx,outy,outz,outw:f"),
    ("dot", "*_$", "ALL b i s file surface displacement", "in:T note:s"),
    ("dot", "*_$", "m3 m4", "in:T=I note:s"),
];
