//! Takes an error in GLSL back to the node, and to the line of its definition.

use matbake_glsl::Place;
use matbake_graph::{GraphError, printable};

use super::text::Origin;
use super::{Code, PRELUDE_LABEL};
use crate::network::NodeId;
use crate::read::{Field, Model};

impl Code<'_> {
    /// The piece that a label of the compiler stands for, unless that is the prelude.
    pub fn piece_labelled(label: &str) -> Option<usize> {
        label.parse().ok()
    }

    pub fn compiler_error(&self, error: &matbake_glsl::Error) -> GraphError {
        let places = [&error.place].into_iter().chain(error.calls.iter().map(|call| &call.place));
        let mut places = places.filter_map(|place| Some((Self::piece_labelled(&place.label)?, place))).peekable();
        let Some(&(piece, place)) = places.peek() else { return GraphError::new("document", &*error.message) };
        // Nodes share a global, so the one to blame is one of them that called it.
        let caller = places.map(|(piece, _)| &self.pieces[piece]).find(|piece| piece.origins.is_some());
        let caller = caller.filter(|caller| self.has_global(caller.node, &self.pieces[piece].text));
        let node = caller.map_or(self.pieces[piece].node, |caller| caller.node);
        self.error_in(node, piece, place, &self.with_other_node(&error.message))
    }

    fn has_global(&self, node: NodeId, global: &str) -> bool {
        self.network.nodes[node].model().is_some_and(|model| {
            let included = model.includes.iter().filter_map(|type_name| self.loaded.included.get(type_name));
            included.chain([model]).any(|model| *model.global == *global)
        })
    }

    /// A message about two definitions of one name ends with the place of the other. This names its node instead.
    fn with_other_node(&self, message: &str) -> String {
        let renamed = message.rsplit_once(" at ").and_then(|(start, place)| {
            let [label, _, _] = Vec::from_iter(place.split(':'))[..] else { return None };
            if label == PRELUDE_LABEL {
                return Some(format!("{start} among the names that every node has"));
            }
            let other = self.pieces.get(Self::piece_labelled(label)?)?.node;
            Some(format!("{start} by the node `{}`", printable(&self.network.id(other))))
        });
        renamed.unwrap_or_else(|| message.to_owned())
    }

    /// An error at a place in a piece.
    pub fn error_at(&self, piece: usize, place: &Place, message: &str) -> GraphError {
        self.error_in(self.pieces[piece].node, piece, place, message)
    }

    fn error_in(&self, node: NodeId, piece: usize, place: &Place, message: &str) -> GraphError {
        let (piece, line) = (&self.pieces[piece], place.line.saturating_sub(1));
        let line_start: usize = piece.text.split_inclusive('\n').take(line as usize).map(str::len).sum();
        let byte = line_start + (place.column as usize).saturating_sub(1);
        let origin = piece.origins.as_ref().and_then(|origins| origins.at(byte));
        self.error(node, piece.model.as_deref(), origin.unwrap_or(Origin { field: Field::Global, line }), message)
    }

    pub(super) fn error(&self, node: NodeId, model: Option<&Model>, origin: Origin, message: &str) -> GraphError {
        let field = model.map_or_else(|| origin.field.to_string(), |model| model.describe(origin.field));
        let Some((model, path)) = model.and_then(|model| Some((model, model.path_of(origin.field)?))) else {
            return self.network.error(node, format!("in {field}: {message}"));
        };
        let name = model.source.name.as_deref().and_then(|name| name.rsplit(['/', '\\']).next());
        let file = name.map(|name| format!(" in {}", printable(name))).unwrap_or_default();
        let error = self.network.error(node, format!("line {} of {field}{file}: {message}", origin.line + 1));
        model.source.at_line(error, &path, origin.line as usize)
    }
}
