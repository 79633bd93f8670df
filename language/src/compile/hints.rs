//! What to write in place of a name from GLSL, HLSL or another tool.

/// For a function's name in snake case.
pub(super) fn for_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "frac" => "write `fract`",
        "fmod" | "rem" | "modulo" => "write `mod(a, b)`, or `a % b`",
        "float2" | "half2" | "vec2f" | "ivec2" | "vector2" => "write `vec2(x, y)`, or just `(x, y)`",
        "float3" | "half3" | "vec3f" | "vector3" => "write `vec3(r, g, b)`, or just `(r, g, b)`",
        "color" | "colour" | "srgb" => {
            "a colour is `#rrggbb`, `rgb(255, 136, 0)` in bytes, or `(r, g, b)` in linear light"
        }
        "vec4" | "float4" | "half4" | "vec4f" | "rgba" => "a colour has three lanes; its alpha is `out opacity`",
        "float" | "f32" | "half" | "bool" => "every number is a float already, and a comparison gives 0 or 1",
        "int" | "uint" | "i32" | "u32" => "write `floor(x)`, `round(x)` or `trunc(x)`",
        "texture" | "tex2d" | "texture2d" | "texture_sample" | "sample" | "texel_fetch" => {
            "`image(\"file.png\")` reads a file, and `x.at(place)` reads anything at another place"
        }
        "rand" | "random" | "hash" => {
            "`noise(period: 64)` is random and smooth; `voronoi().cell` and `tiles().id` are random for each cell"
        }
        "perlin" | "simplex" | "snoise" | "cnoise" | "fbm" => "write `noise(kind: perlin, period: 8, octaves: 4)`",
        "worley" | "cellular" => "write `voronoi(period: 8)`",
        "inversesqrt" | "rsqrt" => "write `1 / sqrt(x)`",
        "select" => "write `if condition { a } else { b }`",
        "remap" | "map_range" | "fit" | "inverse_lerp" => {
            "write `levels(x, in_low: a, in_high: b, out_low: c, out_high: d)`"
        }
        "gradient" | "color_ramp" => "write `colorize(x, [(0, #000000), (1, #ffffff)])`",
        "rotate" | "scale" | "translate" => "write `transform(x, scale: 2, rotate: 90, translate: (0.5, 0))`",
        "d_fdx" | "d_fdy" | "ddx" | "ddy" | "fwidth" => {
            "`edge_detect` and `direction(height, source: slope)` measure slopes"
        }
        "gradient_map" => "write `colorize(x, [(0, #000000), (1, #ffffff)])`",
        "tile_sampler" | "tile_generator" | "splatter" | "scatter" => "write `tile(shape(circle), count: 8)`",
        "splatter_circular" => "write `circle_splatter(shape(circle), count: 8)`",
        "bevel" => "write `1 - distance(1 - mask, range: 0.02)`; `tiles()` and `bricks()` have a `.bevel` of their own",
        "slope_blur" => "write `blur(x, kind: slope, height: h)`",
        "directional_blur" | "motion_blur" => "write `blur(x, kind: directional, angle: 30)`",
        "gaussian_blur" | "blur_hq" => "write `blur(x, 0.01)`",
        "vector_warp" => "write `warp(x, offset, amount: 0.1)`",
        "transform_2d" | "transformation_2d" | "safe_transform" => "write `transform(x, scale: 2, rotate: 90)`",
        "hsl" | "hsv" | "hue_shift" => "write `adjust(color, hue: 30, saturation: 1.2)`",
        "clouds" | "fractal_sum" => "write `fbm(4, 6)`",
        "cells" => "write `voronoi(8)`",
        "checker" | "stripes" => "write `pattern(checker, 8, 8)` or `pattern(stripes, x: 8)`",
        "uniform_color" => "a colour is a value, such as `#ff8800`",
        "grayscale_conversion" | "grayscale" | "greyscale" => "write `luminance(color)`",
        "ambient_occlusion" | "ao" | "hbao" => "write `occlusion_from_height(height, depth: 0.01)`",
        "normal" => "the normal map is made from `out height` and `out normal_strength`",
        "height_blend" => "write `mix_by_height(a, b)`",
        "make_it_tile" => "write `seamless(x)`",
        "mat2" | "mat3" | "float2x2" | "mat2x2" | "mul" => {
            "there are no matrices: write `(dot(p, (a, b)), dot(p, (c, d)))`, or `transform(x, rotate: 90)`"
        }
        "glsl" => "a block is `glsl(inputs) { float main() { … } }`, with its `{` on the same line",
        "range" => "a range is `0..8`",
        "graph_input" => "an input is declared as `input height = 0.5`",
        "subgraph" => "write `use \"library:brick\" as brick`, and then call `brick()`",
        "comment" => "a comment starts with `//`",
        "param" => "a parameter is declared as `param gloss = 0.5`, and then read by its name",
        _ => return None,
    })
}

/// For an argument that a function with these parameters does not have.
pub(super) fn for_argument(callee: &str, name: &str, parameters: &[&str]) -> Option<&'static str> {
    let has_seeds = parameters.iter().any(|known| known.contains("seed"));
    (name == "seed" && !has_seeds && !super::catalog::CATALOG.kinds.contains_key(callee)).then_some(
        "it has no seed of its own: `--seed` reseeds a whole bake, and `.transform(translate: (0.3, 0.7))` shows another part",
    )
}

/// For a member that a node lacks, which has these others.
pub(super) fn for_member(name: &str, members: &[String]) -> Option<&'static str> {
    let has = |member: &str| members.iter().any(|known| known == member);
    Some(match name {
        "id" | "random" if has("cell") => "a cell's random number is `.cell`",
        "cell" | "random" if has("id") => "a piece's random number is `.id`",
        "uv" | "centre" | "size" if has("bevel") => {
            "`flood_fill` of it has the `.uv`, `.centre` and `.size` of each piece"
        }
        _ => return None,
    })
}

pub(super) fn for_value(name: &str) -> Option<&'static str> {
    Some(match name {
        "u" | "v" | "x" | "y" | "UV" | "st" | "vUv" | "texCoord" | "fragCoord" | "gl_FragCoord" => {
            "the coordinate is `uv`, with the lanes `uv.x` and `uv.y`"
        }
        "PI" | "M_PI" | "Pi" => "write `pi`",
        "TAU" | "TWO_PI" => "write `tau`",
        "True" | "False" | "TRUE" | "FALSE" => "write `true` or `false`",
        "iTime" | "TIME" | "_Time" => "write `time()`",
        "white" | "black" | "red" | "green" | "blue" | "grey" | "gray" => {
            "a colour is written in hexadecimal, such as `#ff8800`"
        }
        _ => return None,
    })
}
