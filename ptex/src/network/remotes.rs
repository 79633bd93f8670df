//! Remotes: nodes whose values override those of other nodes.

use std::sync::Arc;

use matbake_graph::GraphError;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{Kind, Network, NodeId};
use crate::read::json;

/// The most that remotes may copy in one go. Only remotes that control each other in a circle come near it.
const MAX_COPIED_MIB: usize = 64;

/// A node, the name of one of its parameters, and a value for that.
type Setting = (NodeId, String, Value);

/// One control of a remote.
#[derive(Debug)]
pub(crate) struct Widget {
    pub name: String,
    pub label: String,
    pub control: Control,
    /// The default and the slider's range of a named parameter.
    pub default: f64,
    pub range: Option<(f32, f32)>,
}

#[derive(Debug)]
pub(crate) enum Control {
    /// Its value is copied to these parameters.
    Linked(Vec<Target>),
    /// Its value picks one of these named sets of values.
    Configurations(Vec<(String, Vec<(Target, Value)>)>),
    /// Templates of its graph read its value by its name.
    Named,
}

/// A parameter of a node in the remote's graph.
#[derive(Debug)]
pub(crate) struct Target {
    pub node: String,
    pub parameter: String,
}

impl Widget {
    pub(super) fn all(widgets: &[Value]) -> Arc<[Self]> {
        let taken = FxHashSet::from_iter(widgets.iter().map(|widget| json::string(widget, "name")));
        let mut unused = (0..).map(|number: usize| format!("param{number}")).filter(|name| !taken.contains(&**name));
        let target = |json: &Value| Target { node: json::text(json, "node"), parameter: json::text(json, "widget") };
        let widget = |json: &Value| {
            let name = json.get("name").and_then(Value::as_str).map(str::to_owned).or_else(|| unused.next())?;
            let control = match json::string(json, "type") {
                "linked_control" => Control::Linked(json::list(json, "linked_widgets").iter().map(target).collect()),
                "config_control" => {
                    let all = json.get("configurations").and_then(Value::as_object).into_iter().flatten();
                    let settings = |json: &Value| {
                        json.as_array().into_iter().flatten().map(|one| (target(one), one["value"].clone())).collect()
                    };
                    let mut all = Vec::from_iter(all.map(|(name, json)| (name.clone(), settings(json))));
                    all.sort_by(|a, b| a.0.cmp(&b.0));
                    Control::Configurations(all)
                }
                "named_parameter" => Control::Named,
                _ => return None,
            };
            let [default, least, greatest] = ["default", "min", "max"].map(|key| json::number(json, key));
            let range = least.zip(greatest).map(|(least, greatest)| (least as f32, greatest as f32));
            Some(Self { name, label: json::text(json, "label"), control, default: default.unwrap_or(0.0), range })
        };
        widgets.iter().filter_map(widget).collect()
    }
}

impl Network {
    /// The node that keeps a node's values: itself, or a graph's child `gen_parameters`.
    pub fn keeper(&self, node: NodeId) -> NodeId {
        self.child(node, "gen_parameters").unwrap_or(node)
    }

    pub fn widgets(&self, node: NodeId) -> &[Widget] {
        if let Kind::Remote(widgets) = &self.nodes[node].kind { widgets } else { &[] }
    }

    /// Gives a parameter a value, which no remote passes on yet.
    pub(super) fn store(&mut self, node: NodeId, name: &str, value: &Value) {
        let keeper = self.keeper(node);
        self.nodes[keeper].values.insert(name.to_owned(), value.clone());
    }

    /// Gives a parameter a value, and so all those that it controls.
    pub fn set(&mut self, node: NodeId, name: &str, value: Value) -> Result<(), GraphError> {
        self.cascade(vec![(node, name.to_owned(), value)], &mut 0)
    }

    /// Has every remote pass on all its values.
    pub(super) fn push_all(&mut self) -> Result<(), GraphError> {
        let mut copied = 0;
        for remote in 0..self.nodes.len() {
            for at in 0..self.widgets(remote).len() {
                let controlled = self.controlled(remote, &self.widgets(remote)[at], &mut copied)?;
                self.cascade(controlled, &mut copied)?;
            }
        }
        Ok(())
    }

    /// Makes the settings, from the last, each with all that follows from it.
    fn cascade(&mut self, mut pending: Vec<Setting>, copied: &mut usize) -> Result<(), GraphError> {
        while let Some((node, name, value)) = pending.pop() {
            let keeper = self.keeper(node);
            self.nodes[keeper].values.insert(name.clone(), value);
            *copied += self.widgets(keeper).len();
            if let Some(widget) = self.widgets(keeper).iter().find(|widget| widget.name == name) {
                pending.extend(self.controlled(keeper, widget, copied)?);
            }
        }
        Ok(())
    }

    /// What a widget sets, with the first setting last. It adds the bytes that it copies.
    fn controlled(&self, remote: NodeId, widget: &Widget, copied: &mut usize) -> Result<Vec<Setting>, GraphError> {
        let zero = Value::from(0);
        let value = self.nodes[remote].value(&widget.name).unwrap_or(&zero);
        let targets: Vec<(&Target, &Value)> = match &widget.control {
            Control::Linked(targets) => targets.iter().map(|target| (target, value)).collect(),
            Control::Configurations(all) => {
                let chosen = json::as_index(value).and_then(|at| all.get(at));
                chosen.iter().flat_map(|chosen| &chosen.1).map(|(target, value)| (target, value)).collect()
            }
            Control::Named => Vec::new(),
        };
        let mut settings = Vec::new();
        for (target, value) in targets.into_iter().rev() {
            *copied += size_of::<Setting>() + target.node.len() + target.parameter.len() + json::bytes(value);
            if *copied > MAX_COPIED_MIB << 20 {
                let reason =
                    format!("remotes copy more than the limit of {MAX_COPIED_MIB} MiB; do they control each other?");
                return Err(self.error(remote, reason));
            }
            settings
                .extend(self.sibling(remote, &target.node).map(|node| (node, target.parameter.clone(), value.clone())));
        }
        Ok(settings)
    }

    pub fn sibling(&self, node: NodeId, name: &str) -> Option<NodeId> {
        self.child(self.nodes[node].parent?, name)
    }

    /// The value of a named parameter of the node's own graph.
    pub fn named_parameter(&self, node: NodeId, name: &str) -> Option<Value> {
        let &(remote, at) = self.children(self.nodes[node].parent?)?.named_parameters.get(name)?;
        Some(self.nodes[remote].value(name).cloned().unwrap_or_else(|| self.widgets(remote)[at].default.into()))
    }
}
