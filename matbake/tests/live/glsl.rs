//! `glsl` blocks in live materials.

use matbake::language::compile;
use matbake::partition::{OutputKind, over_planes, partition};
use matbake::wgsl::{ComputeOptions, emit, emit_compute_ports};
use matbake::{Backend, Material, Size};

use crate::device::gpu;
use crate::support::*;

const SIDE: u32 = 32;

/// `still` is static, and `moving` is not. Between them they have every kind of instruction.
fn material() -> Material {
    let text = "
        param live gain = 0.8
        let grain = noise(perlin, 4)
        let still = glsl(grain) {
            float main() { float sum = 0.0; for (int i = 0; i < 3000; i++) sum += abs(sin(grain + i)); return sum / 3000.0; }
        }
        let moving = glsl(gain, still, grain, cells: voronoi(4).cell) {
            uniform sampler2D cells;
            const ivec2 STEPS[] = {{1, 0}, {0, -3}, {2, 5}};
            vec3 main(vec2 uv) {
                ivec2 texel = ivec2(uv * resolution);
                float sum = 0.0, a = gain, b = 0.1;
                for (int i = 0; i < 200; i++) {
                    if (i > texel.x) break;
                    for (int j = 0; j < 300; j++) { float swapped = a; a = b; b = swapped * 0.999 + 1e-4 * sqrt(abs(grain)); }
                    sum += texelFetch(cells, texel + STEPS[(i + texel.y) % 3], 0).r * gain;
                }
                uint bits = (uint(texel.x - 9) * 2654435761u ^ floatBitsToUint(gain)) / 77u;
                return vec3(sum / (texel.x + 1), a + still / (gain + 1.0), uintBitsToFloat(bits & 0xffffu | 0x3f000000u) + exp(-gain));
            }
        }
        out emissive = moving
        out roughness = still
        out metallic = saturate(still * gain)";
    compile(text).expect("it compiles")
}

#[test]
fn a_static_block_is_baked_and_a_runtime_one_keeps_its_loops() {
    let partition = partition(&material(), &[], SIDE).unwrap();
    let kinds = ["roughness", "metallic", "emissive"].map(|port| partition.outputs()[port]);
    assert_eq!(kinds, [OutputKind::Texture, OutputKind::Runtime, OutputKind::Runtime]);
    let core = emit(&partition).unwrap().core;
    assert_valid(&core, "the shader");
    assert_eq!([core.matches("fn ashlar_routine").count(), core.matches("for (").count()], [1, 2]);
    let uncut = over_planes(&material(), SIDE).unwrap();
    assert_valid(&emit_compute_ports(&uncut, &["emissive"], &ComputeOptions::default()).unwrap().source, "the kernel");
}

#[test]
fn a_kernel_computes_a_block_as_the_interpreter_does() {
    let Some(gpu) = gpu() else { return };
    let (material, options) = (material(), sized(Size::new(SIDE, SIDE)));
    let partition = partition(&material, &[], SIDE).unwrap();
    let kernel = emit_compute_ports(&partition, &["emissive"], &ComputeOptions::default()).unwrap();
    let bindings = gpu.bind(&kernel.uniforms.bytes(&[].into()).unwrap(), bound(&partition).iter().enumerate());
    let found = gpu.dispatch(&kernel, bindings, &SOMEWHERE, &[]);
    let expected = evaluated(Backend::Interp, &material, &SOMEWHERE, &options);
    let apart = quantile(differences(&found["emissive"], &expected["emissive"]), 1.0);
    assert!(apart < 1.0 / 255.0, "{apart}");
}

#[test]
fn a_loop_with_no_bound_is_warned_of() {
    let text = "out height = glsl(now: time()) { float main() { float n = now; while (n > 1.0) n = abs(n - 3.0); return n; } }";
    let partition = partition(&compile(text).unwrap(), &[], SIDE).unwrap();
    assert!(matches!(partition.warnings(), [warning] if warning.message.contains("a live material stops it")));
    assert_valid(&emit(&partition).unwrap().core, "the shader");
}
