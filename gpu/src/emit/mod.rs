//! Prints a plan's stages as WGSL.

mod alu;
mod library;
mod stage;

use std::collections::BTreeSet;

use matbake_ir::{BackendError, PlaneId, Verified};

use crate::Limits;
use crate::limits::WORKGROUP;
use crate::plan::{DispatchPlan, Source};
pub use alu::hex_float;
use library::Declaration;

/// The number of a shader's first [`Binding`]. The tile and the scratch buffer come before it.
pub(crate) const FIRST_BINDING: u32 = 2;

/// Deliberate flaws in the text, which show that the self-test notices them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flaws {
    pub no_barriers: bool,
    pub estimate_error_ulps: i32,
}

/// A buffer that a shader binds, beside the tile and the scratch buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Binding {
    /// This page of a source.
    Read(Source, usize),
    /// Each page of a source in turn.
    Gather(Source),
    /// The page of a plane that holds the tile.
    Write(PlaneId),
    /// The word in which a poll is answered.
    Flag,
}

/// One stage in WGSL. It names buffers by their binding, so like passes give the same text.
#[derive(Debug)]
pub(crate) struct Shader {
    declarations: BTreeSet<Declaration>,
    body: String,
    pub bindings: Vec<Binding>,
}

impl Shader {
    /// A module with this shader as its only entry point.
    #[cfg(feature = "wgpu")]
    pub fn module(&self, flaws: Flaws) -> String {
        library::print(&self.declarations, flaws) + &self.entry_point("main", flaws)
    }

    fn entry_point(&self, name: &str, flaws: Flaws) -> String {
        let zero = if flaws.no_barriers { "0u" } else { "tile.zero" };
        let head = format!("fn {name}(@builtin(global_invocation_id) id: vec3<u32>)");
        format!("@compute @workgroup_size({WORKGROUP})\n{head} {{\n    let zero = {zero};\n{}}}\n", self.body)
    }

    fn describe_bindings(&self) -> String {
        let lines = self.bindings.iter().zip(FIRST_BINDING..).map(|(binding, number)| match binding {
            Binding::Read(source, page) => format!("//   source{number}: {source}, page {page}\n"),
            Binding::Gather(source) => format!("//   source{number}: {source}, one page in each dispatch\n"),
            Binding::Write(plane) => format!("//   target{number}: plane {plane}\n"),
            Binding::Flag => "//   flag: raised if a texel is still active, which the host asks now and then\n".into(),
        });
        lines.collect()
    }
}

/// The shaders of pass number `pass`, one for each stage.
pub(crate) fn shaders(plan: &DispatchPlan, pass: usize) -> impl Iterator<Item = Shader> {
    (0..plan.passes[pass].stages.len()).map(move |stage| stage::print(plan, pass, stage))
}

/// The program as one WGSL module, which naga has validated.
///
/// It has an entry point for each shader that would run on a device with WebGPU's default limits.
/// Values keep the names that they have in the program's text form.
pub fn wgsl(program: &Verified) -> Result<String, BackendError> {
    wgsl_of_all(std::slice::from_ref(program))
}

/// The same for programs that run one after another. Their passes are numbered as one sequence.
pub fn wgsl_of_all(programs: &[Verified]) -> Result<String, BackendError> {
    let mut declarations = BTreeSet::new();
    let mut entry_points = Vec::new();
    let mut earlier_passes = 0;
    for program in programs {
        let plan = DispatchPlan::new(program, &Limits::PORTABLE);
        for (pass, kernel) in program.kernels().iter().enumerate() {
            let (stages, pass_plan, pass) = (shaders(&plan, pass), &plan.passes[pass], earlier_passes + pass);
            for (number, mut shader) in stages.enumerate() {
                let mut text = format!("// Pass {pass} ({}), stage {number}", kernel.size);
                text += &match pass_plan.repeats_around(number).map(|repeat| repeat.rounds).product() {
                    1u32 => "\n".into(),
                    rounds => format!(", repeated for {rounds} rounds\n"),
                };
                text += &shader.describe_bindings();
                entry_points.push(text + &shader.entry_point(&format!("pass{pass}_stage{number}"), Flaws::default()));
                declarations.append(&mut shader.declarations);
            }
        }
        earlier_passes += program.kernels().len();
    }
    let module = library::print(&declarations, Flaws::default()) + &entry_points.join("\n");
    validate(&module).map_err(|cause| BackendError::Failed(format!("the generated WGSL is not valid: {cause}")))?;
    Ok(module)
}

/// Whether WGSL forbids this word as a name.
pub fn is_reserved(word: &str) -> bool {
    naga::keywords::wgsl::RESERVED.contains(&word)
}

/// Has naga parse and validate a module, and gives its diagnostic if it fails.
pub fn validate(text: &str) -> Result<(), String> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(text))
}
