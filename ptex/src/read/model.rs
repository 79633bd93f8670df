//! A shader node's *model*: its ports, its parameters, and the templates of its GLSL.

use std::fmt;
use std::sync::Arc;

use matbake_graph::{keyed, printable};
use serde_json::Value;

use super::{Source, json};

/// What flows along a wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PortType {
    pub name: &'static str,
    /// The lanes of its value, and of its coordinate.
    pub lanes: usize,
    pub coordinate: usize,
}

impl PortType {
    pub const GREY: Self = Self::new("f", 1, 2);
    pub const RGBA: Self = Self::new("rgba", 4, 2);
    const ALL: [Self; 10] = [
        Self::GREY,
        Self::new("rgb", 3, 2),
        Self::RGBA,
        Self::new("sdf2d", 1, 2),
        Self::new("sdf3d", 1, 3),
        Self::new("sdf3dc", 2, 3),
        Self::new("tex3d_gs", 1, 4),
        Self::new("tex3d", 3, 4),
        Self::new("v4v4", 4, 4),
        Self::new("fill", 4, 2),
    ];

    const fn new(name: &'static str, lanes: usize, coordinate: usize) -> Self {
        Self { name, lanes, coordinate }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.name == name)
    }
}

/// The part of a node in which some GLSL is written. Ports count as the file lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Code,
    Instance,
    Global,
    Output(u32),
    InputDefault(u32),
    /// The expression that is the value of this parameter of the model.
    Parameter(u32),
    /// The expression of a material's exported file, by its position in the profile.
    Export(u32),
    Iterations,
}

/// Text with variables in it.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub text: String,
    pub field: Field,
}

#[derive(Debug)]
pub(crate) struct Input {
    pub name: String,
    /// None for a type that does not exist.
    pub ty: Option<PortType>,
    pub default: Template,
}

/// A parameter, as a model declares it.
#[derive(Debug)]
pub(crate) struct Declared {
    pub name: String,
    pub json: Value,
}

impl Declared {
    pub fn kind(&self) -> &str {
        json::string(&self.json, "type")
    }
}

/// A file that a material exports.
#[derive(Debug)]
pub(crate) struct Export {
    pub file_name: String,
    pub conditions: String,
    /// The output that it holds.
    pub output: usize,
}

#[derive(Debug)]
pub(crate) struct Model {
    /// The file that it is written in, and its path there.
    pub source: Arc<Source>,
    path: String,
    /// The number of times that generic entries are repeated, if it has any.
    pub repeats: Option<usize>,
    pub inputs: Vec<Input>,
    pub parameters: Vec<Declared>,
    /// None for an entry that has no key of a port's type.
    pub outputs: Vec<Option<(PortType, Template)>>,
    pub code: Template,
    pub instance: Template,
    pub global: Arc<str>,
    pub includes: Vec<String>,
    pub is_material: bool,
    /// The engine whose files it gives, and those that are textures.
    pub profile: String,
    pub exports: Vec<Export>,
}

/// The engine profile whose textures are the maps, if a material has it.
const PROFILE: &str = "Godot/Godot 4 Standard";

impl Model {
    pub fn new(source: Arc<Source>, path: String, model: &Value, generic_size: usize) -> Self {
        let [inputs, parameters, outputs] = ["inputs", "parameters", "outputs"].map(|key| json::list(model, key));
        let name_of = |entry: &Value| json::text(entry, "name");
        let repeats = inputs.iter().chain(parameters).any(|entry| name_of(entry).contains('#')).then_some(generic_size);
        let template = |json: &Value, key: &str, field| Template { text: json::text(json, key), field };
        let type_of = |output: &Value| {
            let stated = PortType::named(json::string(output, "type"));
            stated.into_iter().chain(PortType::ALL).find(|ty| json::get(output, ty.name).is_some())
        };
        let expression_of = |output: &Value| type_of(output).map(|ty| json::text(output, ty.name)).unwrap_or_default();

        let input = |(at, name): (usize, String)| Input {
            name,
            ty: PortType::named(json::string(&inputs[at], "type")),
            default: template(&inputs[at], "default", Field::InputDefault(at as u32)),
        };
        let parameter = |(at, name): (usize, String)| Declared { name, json: parameters[at].clone() };
        let output = |(at, text): (usize, String)| {
            type_of(&outputs[at]).map(|ty| (ty, Template { text, field: Field::Output(at as u32) }))
        };
        let mut read = Self {
            source,
            path,
            repeats,
            inputs: repeated(inputs.iter().map(name_of), repeats).into_iter().map(input).collect(),
            parameters: repeated(parameters.iter().map(name_of), repeats).into_iter().map(parameter).collect(),
            outputs: repeated(outputs.iter().map(expression_of), repeats).into_iter().map(output).collect(),
            code: template(model, "code", Field::Code),
            instance: template(model, "instance", Field::Instance),
            global: json::text(model, "global").into(),
            includes: json::list(model, "includes").iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            is_material: model.get("preview_shader").is_some(),
            profile: String::new(),
            exports: Vec::new(),
        };
        read.read_exports(model);
        read
    }

    /// A file that has an expression gets an output of its own, after the model's.
    fn read_exports(&mut self, model: &Value) {
        let is_texture = |file: &&Value| json::string(file, "type") == "texture";
        let profiles = model.get("exports").and_then(Value::as_object).into_iter().flatten();
        let profiles =
            profiles.filter(|(_, profile)| json::list(profile, "files").iter().any(|file| is_texture(&file)));
        let best = profiles.min_by_key(|&(name, _)| (name != PROFILE, !name.starts_with("Godot"), name));
        let Some((name, profile)) = best else { return };
        self.profile.clone_from(name);
        for (at, file) in json::list(profile, "files").iter().enumerate().filter(|(_, file)| is_texture(file)) {
            let (text, mut output) = (json::text(file, "expression"), file.get("output").and_then(json::as_index));
            if output.is_none() && !text.is_empty() {
                output = Some(self.outputs.len());
                self.outputs.push(Some((PortType::RGBA, Template { text, field: Field::Export(at as u32) })));
            }
            let [file_name, conditions] = ["file_name", "conditions"].map(|key| json::text(file, key));
            self.exports.extend(output.map(|output| Export { file_name, conditions, output }));
        }
    }

    /// The path of a field in the model's file, if it is written there.
    pub fn path_of(&self, field: Field) -> Option<String> {
        let within = match field {
            Field::Code => "code".to_owned(),
            Field::Instance => "instance".to_owned(),
            Field::Global => "global".to_owned(),
            Field::Output(at) => {
                let (ty, _) = self.outputs.iter().flatten().find(|(_, template)| template.field == field)?;
                format!("outputs[{at}].{}", ty.name)
            }
            Field::InputDefault(at) => format!("inputs[{at}].default"),
            Field::Export(at) => format!("{}.files[{at}].expression", keyed("exports", &self.profile)),
            Field::Parameter(_) | Field::Iterations => return None,
        };
        Some(format!("{}.{within}", self.path))
    }

    /// A field, as a message names it.
    pub fn describe(&self, field: Field) -> String {
        match field {
            Field::Parameter(at) => format!("the expression of `{}`", printable(&self.parameters[at as usize].name)),
            other => other.to_string(),
        }
    }

    /// Every text in which variables are replaced.
    pub fn templates(&self) -> impl Iterator<Item = &str> {
        let ports =
            self.inputs.iter().map(|input| &input.default).chain(self.outputs.iter().flatten().map(|output| &output.1));
        let choices = self.parameters.iter().flat_map(|declared| json::list(&declared.json, "values"));
        let defaults = self.parameters.iter().map(|declared| json::string(&declared.json, "default"));
        let fields = ports.chain([&self.code, &self.instance]).map(|template| &*template.text);
        fields.chain(choices.map(|choice| json::string(choice, "value"))).chain(defaults)
    }

    pub fn parameter(&self, name: &str) -> Option<&Declared> {
        self.parameters.iter().find(|declared| declared.name == name)
    }

    pub fn input(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|input| input.name == name)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code => f.write_str("`code`"),
            Self::Instance => f.write_str("`instance`"),
            Self::Global => f.write_str("`global`"),
            Self::Output(at) => write!(f, "output {at}"),
            Self::InputDefault(at) => write!(f, "the default of input {at}"),
            Self::Parameter(at) => write!(f, "the expression of parameter {at}"),
            Self::Export(at) => write!(f, "the expression of exported file {at}"),
            Self::Iterations => f.write_str("the expression of `iterations`"),
        }
    }
}

/// Each text with its position, where the run of those that hold `#` is repeated with that as 1, 2 and so on.
fn repeated(texts: impl Iterator<Item = String>, repeats: Option<usize>) -> Vec<(usize, String)> {
    let texts = Vec::from_iter(texts.enumerate());
    let is_generic = |(_, text): &(usize, String)| text.contains('#');
    let (Some(repeats), Some(first), Some(last)) =
        (repeats, texts.iter().position(is_generic), texts.iter().rposition(is_generic))
    else {
        return texts;
    };
    let run =
        |copy: usize| texts[first..=last].iter().map(move |(at, text)| (*at, text.replace('#', &copy.to_string())));
    texts[..first].iter().cloned().chain((1..=repeats).flat_map(run)).chain(texts[last + 1..].iter().cloned()).collect()
}
