//! The rules of single fields, and the description of nodes that the macros record.

use std::collections::BTreeMap;

use super::kind::{Accepts, Fault};
use super::nodes::Node;
use super::{MAX_PERIOD, ParamValue, SurfaceOutput, Value};

/// What every number in a field must be. All must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rule {
    Any,
    /// From 0 to 1.
    Unit,
    /// From 1 to [`MAX_PERIOD`].
    Count,
    Between(f64, f64),
    AtLeast(f64),
    /// Above 0.
    Positive,
    /// Above 0, and at most this.
    PositiveUpTo(f64),
}

impl Rule {
    /// The least and greatest value, and whether the least is itself left out.
    pub fn bounds(self) -> (f64, f64, bool) {
        match self {
            Self::Any => (f64::NEG_INFINITY, f64::INFINITY, false),
            Self::Unit => (0.0, 1.0, false),
            Self::Count => (1.0, MAX_PERIOD.into(), false),
            Self::Between(least, greatest) => (least, greatest, false),
            Self::AtLeast(least) => (least, f64::INFINITY, false),
            Self::Positive => (0.0, f64::INFINITY, true),
            Self::PositiveUpTo(greatest) => (0.0, greatest, true),
        }
    }

    pub fn in_words(self) -> String {
        match self.bounds() {
            (f64::NEG_INFINITY, ..) => "finite".to_owned(),
            (least, f64::INFINITY, true) => format!("above {least}"),
            (least, f64::INFINITY, false) => format!("at least {least}"),
            (least, greatest, true) => format!("above {least} and at most {greatest}"),
            (least, greatest, false) => format!("from {least} to {greatest}"),
        }
    }

    pub fn check(self, name: &str, field: &impl Field) -> Result<(), Fault> {
        let (least, greatest, open) = self.bounds();
        let allowed = |&x: &f64| x.is_finite() && x >= least && x <= greatest && !(open && x == least);
        match field.numbers().into_iter().find(|number| !allowed(number)) {
            Some(wrong) => Err(Fault::field(name, format!("it must be {}, not {}", self.in_words(), wrong as f32))),
            None => Ok(()),
        }
    }
}

/// The type of a node's field.
pub(super) trait Field {
    /// The numbers in it that its [`Rule`] applies to.
    fn numbers(&self) -> Vec<f64> {
        Vec::new()
    }

    /// For an enumeration, each variant's name and description.
    fn choices() -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

impl Field for bool {}
impl Field for String {}
impl Field for SurfaceOutput {}
impl Field for BTreeMap<String, ParamValue> {}

impl Field for f32 {
    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Field for u32 {
    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Field for Value {
    fn numbers(&self) -> Vec<f64> {
        self.lanes().iter().flat_map(Field::numbers).collect()
    }
}

impl<T: Field, const N: usize> Field for [T; N] {
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(Field::numbers).collect()
    }
}

impl<T: Field> Field for Vec<T> {
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(Field::numbers).collect()
    }
}

impl<T: Field> Field for Option<T> {
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(Field::numbers).collect()
    }
}

/// A kind of node, as the reference and the schema show it.
pub(super) struct NodeInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub ports: &'static [PortInfo],
    pub fields: &'static [FieldInfo],
    pub default: fn() -> Node,
}

pub(super) struct PortInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub accepts: Accepts,
}

pub(super) struct FieldInfo {
    pub name: &'static str,
    pub doc: &'static str,
    /// Its Rust type, as written.
    pub ty: &'static str,
    pub rule: Rule,
    pub choices: fn() -> &'static [(&'static str, &'static str)],
}
