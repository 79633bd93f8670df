//! Compares one band of each output of a run with what another backend makes of it.

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

use matbake_ir::{Backend, BackendError, Band, Parallelism, Sink, Verified};

/// A sink that keeps one band of each output, and passes all on.
pub(super) struct SpotCheck<'a> {
    onward: Option<&'a dyn Sink>,
    /// For each output, the band's number and its texels.
    bands: Vec<(u32, OnceLock<Vec<u32>>)>,
}

impl<'a> SpotCheck<'a> {
    /// The band is another in each run, so that a fault in one part of the image is found in time.
    pub fn new(program: &Verified, onward: &'a dyn Sink) -> Self {
        let random = RandomState::new().hash_one(()) as u32;
        let bands = program.outputs().iter().map(|output| (random % output.size.bands(), OnceLock::new()));
        Self { onward: Some(onward), bands: bands.collect() }
    }

    /// What differs on `reference`, if anything does. It must compute whole planes, but of a pass
    /// that writes none it computes only the band.
    pub fn compare(
        &self,
        reference: &dyn Backend,
        program: &Verified,
        inputs: &[&[u32]],
        parallelism: Parallelism,
    ) -> Result<Option<String>, BackendError> {
        let bands = self.bands.iter().map(|&(index, _)| (index, OnceLock::new()));
        let expected = SpotCheck { onward: None, bands: bands.collect() };
        reference.compile(&program.for_backend(reference)?, parallelism)?.run(inputs, &expected, parallelism)?;
        let compared = program.outputs().iter().zip(self.bands.iter().zip(&expected.bands)).enumerate();
        let is_wanted = |output: usize| self.onward.is_none_or(|sink| sink.wants(output, self.bands[output].0));
        let mut compared = compared.filter_map(|(output, bands)| is_wanted(output).then_some(bands));
        let differing = compared.find(|(_, (found, expected))| found != expected);
        Ok(differing.map(|(output, (found, _))| format!("band {} of `{}`", found.0, output.name)))
    }
}

impl Sink for SpotCheck<'_> {
    fn accept(&self, band: Band<'_>) {
        let (index, texels) = &self.bands[band.output];
        if *index == band.index {
            texels.get_or_init(|| band.texels.to_vec());
        }
        self.onward.inspect(|sink| sink.accept(band));
    }

    fn wants(&self, output: usize, band: u32) -> bool {
        self.onward.is_some() || self.bands[output].0 == band
    }

    fn advance(&self, pass: usize, texels: usize) {
        self.onward.inspect(|sink| sink.advance(pass, texels));
    }

    fn should_stop(&self) -> bool {
        self.onward.is_some_and(Sink::should_stop)
    }
}

#[cfg(test)]
mod tests {
    use matbake_interp::Interpreter;
    use matbake_ir::{Collector, Program};

    use super::*;

    fn program(value: &str) -> Verified {
        let text = format!("matbake-ir 1\npass 8x256\n  v0 = {value}\n  output ramp = v0\n");
        text.parse::<Program>().unwrap().verify().unwrap()
    }

    #[test]
    fn a_band_that_differs_is_named() {
        let (rows, collector) = (program("y"), Collector::new(&program("y")));
        let spot_check = SpotCheck::new(&rows, &collector);
        Interpreter.compile(&rows, Parallelism::Inline).unwrap().run(&[], &spot_check, Parallelism::Inline).unwrap();

        let compare = |program: &Verified| spot_check.compare(&Interpreter, program, &[], Parallelism::Inline).unwrap();
        assert_eq!(compare(&rows), None);
        assert_eq!(compare(&program("x")), Some(format!("band {} of `ramp`", spot_check.bands[0].0)));
        assert_eq!(collector.into_outputs()[0][8 * 255], 255);
    }
}
