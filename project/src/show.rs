//! Gives an input as text, in the notation that is asked for. See [`show`].

use std::sync::Arc;

use matbake_graph::MaterialGraphLibrary;
use ron::ser::PrettyConfig;
use serde::Serialize;

use crate::error::{Error, OptionKey, Result, message};
use crate::input::{Contents, ImportFile, Input, InputFile, Libraries, Source};
use crate::job::JobSpec;

/// How [`show`] writes an input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// As RON.
    #[default]
    Ron,
    /// As JSON.
    Json,
    /// As the `.mbk`, `.ptex` or `.mtlx` text that it was written in.
    Source,
}

/// The one input of a job as text, which bakes to the same files when it is saved beside the input.
///
/// A material has the job's parameters set, and carries the graphs of the files that it uses. Of the job's other options,
/// only the libraries and the graph to pick play a part.
pub fn show(job: &JobSpec, notation: Notation) -> Result<String> {
    let [input] = &job.inputs[..] else { return Err(Error::invalid("only one input can be shown at a time")) };
    let libraries = job.read_libraries()?;
    let no_source = || input.refusal("it is not written in the material language, so it has no source");
    let as_it_is = |text: Result<String>| match job.params.is_empty() && job.graph.is_none() {
        true => text,
        false => {
            Err(input.refusal(message![OptionKey::Params, " and ", OptionKey::Graph, " cannot apply to this text"]))
        }
    };

    // `brick` is likelier to be a slip for a key than the name of a missing file.
    let bare_name = || input.path().to_str().filter(|text| *text != "-" && !text.contains(['/', '\\', '.']));
    if let Some(name) = bare_name().filter(|_| !input.path().exists() && libraries.key_of(input).is_none()) {
        libraries.find(input, name)?;
    }
    if let Some(key) = libraries.key_of(input) {
        return match (notation, libraries.source(key)) {
            (Notation::Source, Some(text)) => as_it_is(Ok(text.to_owned())),
            (Notation::Source, None) => libraries.find(input, key).and_then(|_| Err(no_source())),
            _ => graphs(job, input, &libraries, notation, false),
        };
    }
    let file = InputFile::open(input)?;
    let text = file.document.text();
    match (notation, file.read(|| libraries.all())?) {
        (Notation::Source, Contents::Source(_)) | (Notation::Json, Contents::Graph(_)) => as_it_is(Ok(text.to_owned())),
        (Notation::Source | Notation::Json, Contents::Import(ImportFile::Ptex(_))) => as_it_is(Ok(text.to_owned())),
        (Notation::Source, Contents::Import(ImportFile::MaterialX(bytes))) => as_it_is(input.decode(&bytes)),
        (_, Contents::Import(file)) => {
            Err(input
                .refusal(format!("{} can be shown only as its source; a check lists its parameters", file.title())))
        }
        (Notation::Source, _) => Err(no_source()),
        (_, Contents::Graph(_)) => Err(input.refusal("a molen document can be shown only as JSON")),
        (_, Contents::Definitions(definitions)) => as_it_is(written(&definitions, notation, usize::MAX)),
        (_, contents) => {
            // A pipe cannot be read twice.
            let copy = (!input.path().is_file()).then(|| Input::bytes(input.file_name(), text));
            let is_library = matches!(contents, Contents::Library(_)) && job.graph.is_none();
            graphs(job, copy.as_ref().unwrap_or(input), &libraries, notation, is_library)
        }
    }
}

fn graphs(
    job: &JobSpec,
    input: &Input,
    libraries: &Arc<Libraries>,
    notation: Notation,
    is_library: bool,
) -> Result<String> {
    let sources = Source::all_in(input, job.graph.as_deref(), libraries)?;
    let is_known = |name: &str| sources.iter().any(|source| source.has(name));
    let (params, mut library) = (job.settings(is_known), MaterialGraphLibrary::new());
    for source in &sources {
        let settings = || params.iter().filter(|(name, _)| source.has(name) || !is_known(name));
        // A graph with faults of its own may be shown, but no value that it would refuse.
        if settings().next().is_some() {
            source.build(settings(), true)?;
        }
        let key = source.origin.key.clone().unwrap_or_default();
        library.graphs.extend(source.data(settings())?.map(|graph| (key, graph)));
    }
    // Each node has a line for each field, and an inline node stays on its port's line.
    let depth = if library.graphs.values().any(|graph| !graph.uses.is_empty()) { 5 } else { 3 };
    match library.graphs.values().next().filter(|_| !is_library) {
        Some(graph) => written(graph, notation, depth),
        None => written(&library, notation, depth + 2),
    }
}

/// What is nested deeper than `depth` stays on one line in RON.
fn written(value: &impl Serialize, notation: Notation, depth: usize) -> Result<String> {
    let text = if notation == Notation::Json {
        serde_json::to_string_pretty(value).map_err(Error::system)?
    } else {
        let layout = PrettyConfig::new().depth_limit(depth).new_line("\n");
        ron::Options::default().without_recursion_limit().to_string_pretty(value, layout).map_err(Error::system)?
    };
    Ok(text + "\n")
}
