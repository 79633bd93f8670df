//! Kernels: their inputs, their guards, and `over_planes`.

use matbake::nodes::{Blur, Buffer, Clamp, Combine, CutFlag, Math, Time, WorldNormal, WorldPos};
use matbake::partition::{OutputKind, RuntimeInputs, over_planes, partition, partition_with};
use matbake::wgsl::{ComputeOptions, emit, emit_compute, emit_compute_ports};
use matbake::{Backend, Input, Material, MaterialGraph, MathOp, Param, ParamValue, PbrOutput, Size};
use matbake_graph::describe::{self, Form};

use crate::device::gpu;
use crate::support::*;

fn showing_the_inputs() -> Material {
    let output = PbrOutput::new().base_color(WorldPos::new()).emissive(WorldNormal::new());
    MaterialGraph::builder("g")
        .output(output.roughness(Time::new()).metallic(CutFlag::new()))
        .build()
        .expect("a valid graph")
}

#[test]
fn the_interpreter_takes_the_runtime_inputs() {
    let surface = evaluated(Backend::Interp, &showing_the_inputs(), &SOMEWHERE, &sized(Size::new(1, 1)));
    let found = ["base_color", "emissive", "roughness", "metallic"].map(|port| surface[port][0]);
    assert_eq!(found, [[0.83, 1.41, -2.29, 0.0], [0.48, 0.6, -0.64, 0.0], [0.37, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
}

#[test]
fn a_kernel_takes_its_inputs_from_the_block_or_texel_by_texel() {
    let Some(gpu) = gpu() else { return };
    let (material, size) = (showing_the_inputs(), Size::new(11, 3));
    let (partition, mut options) = (partition_with(&material, &[], &sized(size)).unwrap(), ComputeOptions::default());
    let found = gpu.dispatch(&emit_compute(&partition, &options).unwrap(), gpu.bind(&[0; 16], []), &SOMEWHERE, &[]);
    let mut expected = evaluated(Backend::Interp, &material, &SOMEWHERE, &sized(size));
    expected.remove("normal");
    assert_eq!(found, expected);

    (options.cut_flag_per_texel, options.world_pos_per_texel, options.world_normal_per_texel) = (true, true, true);
    let numbered = |y: f32, z: f32| (0..size.texels()).map(|texel| [texel as f32, y, z, 0.0]).collect::<Vec<_>>();
    let buffers = [(96, numbered(0.0, 0.0)), (97, numbered(1.0, 2.0)), (98, numbered(3.0, 4.0))];
    let found =
        gpu.dispatch(&emit_compute(&partition, &options).unwrap(), gpu.bind(&[0; 16], []), &SOMEWHERE, &buffers);
    assert_eq!(
        ["metallic", "base_color", "emissive"].map(|port| found[port].clone()),
        buffers.map(|(_, texels)| texels)
    );
}

#[test]
fn the_guarded_cases_give_the_interpreters_answers() {
    let Some(gpu) = gpu() else { return };
    let math = describe::kinds().find(|kind| kind.name == "Math").unwrap();
    let Form::Choice(ops) = math.fields[0].form else { panic!("Math's first field is not its op") };
    let (a, b) = (|| Input::param("a"), || Input::param("b"));
    let ops = ops.iter().map(|op| serde_json::from_value::<MathOp>(op.name.into()).unwrap());
    let mut inputs: Vec<Input> = ops.map(|op| Math::new(op, a(), b()).into()).collect();
    inputs.push(Math::unary(MathOp::Floor, Math::new(MathOp::Div, a(), b())).into());
    inputs.push(Clamp::new(0.5).range(a(), b()).into());
    let graph = |inputs: &[Input]| {
        let lane = |at: usize| inputs.get(at).cloned().unwrap_or_default();
        let colour = |first: usize| Combine::new(lane(first), lane(first + 1), lane(first + 2));
        let output = PbrOutput::new().base_color(colour(0)).emissive(colour(3)).roughness(lane(6)).metallic(lane(7));
        let params =
            MaterialGraph::builder("g").param(Param::float("a", 0.0).live()).param(Param::float("b", 0.0).live());
        params.output(output).into_graph()
    };
    for graph in inputs.chunks(8).map(graph) {
        let kernel = emit_compute(&partition(&graph.build().unwrap(), &[], 1).unwrap(), &Default::default()).unwrap();
        // 41 times its reciprocal is less than 1.
        for (a, b) in
            [(0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, -2.0), (-2.0, 3.0), (-2.0, 0.5), (41.0, 41.0), (-1e-9, -2.0)]
        {
            let values = [("a".into(), ParamValue::Float(a)), ("b".into(), ParamValue::Float(b))].into();
            let found = gpu.dispatch(&kernel, gpu.bind(&kernel.uniforms.bytes(&values).unwrap(), []), &SOMEWHERE, &[]);
            let material = graph.with_params(&values).unwrap().build().unwrap();
            let expected = evaluated(Backend::Interp, &material, &SOMEWHERE, &sized(kernel.size));
            for (port, found) in &found {
                assert!(
                    differences(found, &expected[port])[0] < 1e-3,
                    "{a}, {b}: {found:?} is not {:?}",
                    expected[port]
                );
            }
        }
    }
}

#[test]
fn over_planes_has_a_port_for_each_plane_and_cuts_nothing() {
    let inner = || Math::new(MathOp::Mul, Blur::new(noise(1)).radius(0.1), noise(2));
    let material =
        |output| MaterialGraph::builder("g").param(Param::float("gain", 0.5).live()).output(output).build().unwrap();
    let whole = material(PbrOutput::new().base_color(noise(3)).roughness(times(Buffer::new(inner()), "gain")));
    let partition = over_planes(&whole, 32).unwrap();
    let outputs = ["ashlar_plane_0", "ashlar_plane_2", "base_color", "metallic", "occlusion", "roughness"];
    assert!(partition.outputs().keys().eq(outputs), "{:?}", partition.outputs());
    assert!(partition.images().iter().map(|image| &image.name).eq(["plane1", "plane2"]));
    assert!(partition.params().is_empty());

    let Some(gpu) = gpu() else { return };
    let (textures, options) = (bound(&partition), sized(partition.size()));
    for (port, images, twin, tolerance) in [
        ("ashlar_plane_0", &[][..], Input::from(noise(1)), 1e-5),
        ("ashlar_plane_2", &[0], inner().into(), 5e-4),
        ("roughness", &[1], times(inner(), "gain").into(), 5e-4),
    ] {
        let kernel = emit_compute_ports(&partition, &[port], &Default::default()).unwrap();
        assert_eq!(kernel.images, images);
        let bindings = gpu.bind(&[0; 16], images.iter().map(|&number| (number, &textures[number])));
        let found = gpu.dispatch(&kernel, bindings, &RuntimeInputs::default(), &[]);
        let expected = evaluated(Backend::Interp, &material(PbrOutput::new().roughness(twin)), &SOMEWHERE, &options);
        assert!(quantile(differences(&found[port], &expected["roughness"]), 1.0) < tolerance, "{port}");
    }
}

#[test]
fn a_kernel_needs_known_ports_and_few_images() {
    let chain = (0..9).fold(Input::from(noise(0)), |input, _| Blur::new(Math::new(MathOp::Mul, input, 0.9)).into());
    let material = MaterialGraph::builder("g").output(PbrOutput::new().roughness(chain)).build().unwrap();
    let partition = over_planes(&material, 16).unwrap();
    let refusal = |ports: &[&str]| {
        emit_compute_ports(&partition, ports, &Default::default()).err().map(|error| error.to_string())
    };
    assert_eq!(refusal(&["roughness"]), None);
    assert_eq!(refusal(&["rough"]).unwrap(), "output[rough]: there is no such output");
    assert_eq!(refusal(&["metallic", "metallic"]).unwrap(), "output[metallic]: it is asked for twice");
    assert_eq!(refusal(&[]).unwrap(), "output: a kernel needs at least one output");
    assert_eq!(emit(&partition).unwrap_err().to_string(), "output: the shader would read 9 images, and the limit is 8");
}

#[test]
fn random_graphs_with_every_parameter_live_compute_what_they_bake() {
    let Some(gpu) = gpu() else { return };
    let mut compared = 0;
    for number in 0..300 {
        let case = matbake_conformance::random_material(9, number);
        let material = case.build().unwrap();
        let partition = match partition_with(&material, &all_params(&material), &case.options) {
            // No shader can have a filter of the time.
            Err(error) if error.to_string().contains("so it cannot depend on `time`") => continue,
            partition => partition.unwrap(),
        };
        let live = partition.outputs().iter().filter(|&(_, &kind)| kind == OutputKind::Runtime);
        let ports: Vec<&str> = live.map(|(port, _)| port.as_str()).collect();
        if ports.is_empty() {
            continue;
        }
        let kernel = emit_compute_ports(&partition, &ports, &Default::default()).unwrap();
        let bindings = gpu.bind(&kernel.uniforms.bytes(&[].into()).unwrap(), bound(&partition).iter().enumerate());
        let expected = evaluated(Backend::Interp, &material, &SOMEWHERE, &case.options);
        for (port, found) in gpu.dispatch(&kernel, bindings, &SOMEWHERE, &[]) {
            let apart = quantile(differences(&found, &expected[&port]), 0.95);
            assert!(apart <= 1.0 / 255.0, "case {number}, {port}: {apart} in {}", serde_json::json!(case.library));
            compared += 1;
        }
    }
    assert!(compared >= 20, "only {compared} outputs were live");
}
