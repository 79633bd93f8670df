//! A manifest with its patterns expanded and its libraries read.

use std::collections::HashMap;
use std::sync::Arc;

use super::manifest::{JobTemplate, MOST_BAKES, ManifestText, too_many_bakes};
use super::sources::SourceCache;
use crate::error::{Error, Result};
use crate::input::{Input, Libraries, Source, is_import, patterns};
use crate::names::with_slashes;

pub struct Jobs {
    pub manifest: ManifestText,
    templates: Vec<(JobTemplate, Arc<Libraries>, Vec<Input>)>,
    sources: SourceCache,
}

/// One input of one template.
#[derive(Clone, Copy)]
pub struct JobInput<'a> {
    pub manifest: &'a ManifestText,
    pub template: &'a JobTemplate,
    input: &'a Input,
    libraries: &'a Arc<Libraries>,
    sources: &'a SourceCache,
}

impl Jobs {
    pub fn read(input: &Input) -> Result<Self> {
        let (manifest, folder) = (ManifestText::open(input)?, input.folder());
        let mut known: HashMap<(Arc<[String]>, bool), Arc<Libraries>> = HashMap::new();
        let (mut templates, mut bakes) = (Vec::new(), 0);
        for template in manifest.templates()? {
            let blame = |error| manifest.blame(&template.place, error, |_| None);
            let key = (template.libraries.clone(), template.inputs.iter().all(|path| is_import(&path.into())));
            if !known.contains_key(&key) {
                let paths = template.libraries.iter().map(|path| folder.join(with_slashes(path, folder)).into());
                let libraries = Libraries::read_for(&paths.collect::<Vec<Input>>(), key.1).map_err(blame)?;
                known.insert(key.clone(), Arc::new(libraries));
            }
            let (libraries, mut inputs) = (known[&key].clone(), Vec::new());
            for written in template.inputs.iter() {
                let found = patterns::expand(written, folder, &libraries).map_err(blame)?;
                bakes += template.count() * found.len() as u64;
                if bakes > MOST_BAKES {
                    return Err(manifest.refusal(&template.place, too_many_bakes()));
                }
                inputs.extend(found);
            }
            templates.push((template, libraries, inputs));
        }
        let uses =
            templates.iter().flat_map(|(_, libraries, inputs)| inputs.iter().map(move |input| (input, libraries)));
        Ok(Self { manifest, sources: SourceCache::new(uses), templates })
    }

    pub fn inputs(&self) -> impl Iterator<Item = JobInput<'_>> + Send {
        let Self { manifest, templates, sources } = self;
        templates.iter().flat_map(move |(template, libraries, inputs)| {
            inputs.iter().map(move |input| JobInput { manifest, template, input, libraries, sources })
        })
    }
}

impl JobInput<'_> {
    /// Reads its graphs.
    pub fn sources(&self) -> Result<Vec<Arc<Source>>> {
        self.sources.picked(self.input, self.libraries, &self.template.graphs).map_err(|error| self.blame(error))
    }

    /// The error, with the job that it belongs to.
    pub fn blame(&self, error: Error) -> Error {
        self.manifest.blame(&self.template.place, error, |option| self.template.place_of(option))
    }
}
