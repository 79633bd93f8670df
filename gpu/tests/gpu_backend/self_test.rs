//! The self-test passes a sound device, and refuses a flawed one.

use matbake_gpu::{Gpu, GpuOptions};
use matbake_ir::BackendError;

use crate::device;

fn refusal(options: &GpuOptions) -> String {
    match Gpu::open(options) {
        Err(BackendError::Failed(cause)) => cause,
        other => panic!("expected a refusal, found {other:?}"),
    }
}

#[test]
fn the_list_of_devices_reports_each_probe() {
    let Some(gpu) = device::shared() else { return };
    let listed = matbake_gpu::devices().swap_remove(gpu.adapter().index);
    assert_eq!(&listed.adapter, gpu.adapter());
    assert!(listed.passed());
    let probes = listed.self_test.unwrap();
    for name in ["rounding of sums", "contraction", "subnormals and the domain's edges", "division", "a whole material"]
    {
        assert!(probes.iter().any(|probe| probe.name == name && probe.cases > 500), "{name}");
    }
    assert!(probes.iter().any(|probe| probe.name == "nested loops and branches"));
}

#[test]
fn shaders_without_barriers_are_refused() {
    // Another compiler might leave the arithmetic alone. Mesa's is known not to.
    let Some(_) = device::shared_if("lavapipe", |gpu| gpu.adapter().name.contains("llvmpipe")) else { return };
    let cause = refusal(&device::options(|options| options.faults.no_barriers = true).unwrap());
    assert!(cause.contains("reassociation (") && cause.contains("a whole material ("), "{cause}");
}

#[test]
fn estimates_200_ulps_off_are_refused() {
    for ulps in [-200, 200] {
        let Some(options) = device::options(|options| options.faults.estimate_error_ulps = ulps) else { return };
        let cause = refusal(&options);
        assert!(cause.contains("division (") && cause.contains("square root ("), "{cause}");
        assert!(!cause.contains("rounding of"), "{cause}");
    }
}
