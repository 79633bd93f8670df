//! Typed reading of JSON, with errors that say where.
//!
//! Values are parsed a level at a time, as they are asked for. A whole tree would take eighty times
//! the memory of its text.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::GraphError;
use crate::error::{printable, suggestion};

pub(super) type Read<T> = Result<T, GraphError>;

/// The integers that JavaScript holds exactly.
pub(super) const SAFE_INTEGERS: RangeInclusive<i64> = -((1 << 53) - 1)..=(1 << 53) - 1;

/// The numbers that a field takes.
#[derive(Clone, Copy)]
pub(super) enum Limits {
    Any,
    /// From 0 to this.
    UpTo(f64),
    /// Above 0, and up to this.
    PositiveUpTo(f64),
}

/// A value and its place in the document.
pub(super) struct Json<'a> {
    pub path: String,
    pub value: &'a RawValue,
}

impl<'a> Json<'a> {
    pub fn error(&self, reason: impl Into<String>) -> GraphError {
        GraphError::new(if self.path.is_empty() { "document" } else { &self.path }, reason)
    }

    /// The value as this type, if it is one.
    pub fn get<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.value.get()).ok()
    }

    pub fn is_list(&self) -> bool {
        self.value.get().starts_with('[')
    }

    pub fn expected(&self, what: &str) -> GraphError {
        let found = match self.get::<Vec<serde::de::IgnoredAny>>() {
            Some(items) => format!("a list of {}", items.len()),
            None if self.value.get().starts_with('{') => "an object".to_owned(),
            None => printable(self.value.get()),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn boolean(&self) -> Read<bool> {
        self.get().ok_or_else(|| self.expected("true or false"))
    }

    pub fn string(&self) -> Read<String> {
        self.get().ok_or_else(|| self.expected("a string"))
    }

    pub fn name(&self) -> Read<String> {
        self.get().filter(|name: &String| !name.is_empty()).ok_or_else(|| self.expected("a string that is not empty"))
    }

    pub fn number(&self, limits: Limits) -> Read<f64> {
        let allowed = |&number: &f64| match limits {
            Limits::Any => true,
            Limits::UpTo(most) => (0.0..=most).contains(&number),
            Limits::PositiveUpTo(most) => number > 0.0 && number <= most,
        };
        self.get::<f64>().filter(allowed).ok_or_else(|| {
            self.expected(&match limits {
                Limits::Any => "a number".to_owned(),
                Limits::UpTo(most) => format!("a number from 0 to {most}"),
                Limits::PositiveUpTo(most) => format!("a number above 0 and at most {most}"),
            })
        })
    }

    pub fn integer(&self, range: RangeInclusive<i64>) -> Read<i64> {
        let whole = self.get::<f64>().filter(|number| number.fract() == 0.0).map(|number| number as i64);
        let expected = || self.expected(&format!("a whole number from {} to {}", range.start(), range.end()));
        whole.filter(|whole| range.contains(whole)).ok_or_else(expected)
    }

    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Read<T> {
        let name = &self.string()?;
        options.iter().find(|option| option.0 == name).map(|option| option.1).ok_or_else(|| {
            let names: Vec<&str> = options.iter().map(|option| option.0).collect();
            self.error(format!("unknown value `{}`{}", printable(name), suggestion(name, &names)))
        })
    }

    /// The items of a list whose length is in `lengths`, which `what` puts in words.
    pub fn list(&self, lengths: RangeInclusive<usize>, what: &str) -> Read<impl Iterator<Item = Json<'a>> + '_> {
        let items = self.get::<Vec<&RawValue>>().filter(|items| lengths.contains(&items.len()));
        let items = items.ok_or_else(|| self.expected(what))?.into_iter().enumerate();
        Ok(items.map(|(at, value)| Json { path: format!("{}[{at}]", self.path), value }))
    }

    pub fn array<T: Copy + Default, const N: usize>(&self, item: impl Fn(&Json<'a>) -> Read<T>) -> Read<[T; N]> {
        let mut array = [T::default(); N];
        for (slot, json) in array.iter_mut().zip(self.list(N..=N, &format!("a list of {N} numbers"))?) {
            *slot = item(&json)?;
        }
        Ok(array)
    }

    /// An object with any keys.
    pub fn map(&self) -> Read<BTreeMap<String, &'a RawValue>> {
        self.get().ok_or_else(|| self.expected("an object"))
    }

    /// An object with no keys but `known`.
    pub fn object(&self, known: &[&str]) -> Read<Object<'a>> {
        let object = Object { path: self.path.clone(), fields: self.map()? };
        match object.fields.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) if known.is_empty() => Err(object.error(key, "unknown field; there are none here")),
            Some(key) => Err(object.error(key, format!("unknown field{}", suggestion(key, known)))),
            None => Ok(object),
        }
    }
}

pub(super) struct Object<'a> {
    path: String,
    fields: BTreeMap<String, &'a RawValue>,
}

impl<'a> Object<'a> {
    fn path_of(&self, key: &str) -> String {
        format!("{}{}{}", self.path, if self.path.is_empty() { "" } else { "." }, printable(key))
    }

    pub fn error(&self, key: &str, reason: impl Into<String>) -> GraphError {
        GraphError::new(self.path_of(key), reason)
    }

    pub fn optional(&self, key: &str) -> Option<Json<'a>> {
        self.fields.get(key).map(|&value| Json { path: self.path_of(key), value })
    }

    pub fn required(&self, key: &str) -> Read<Json<'a>> {
        self.optional(key).ok_or_else(|| self.error(key, "this field is required"))
    }

    pub fn number(&self, key: &str, default: f64, limits: Limits) -> Read<f64> {
        self.optional(key).map_or(Ok(default), |json| json.number(limits))
    }

    pub fn integer(&self, key: &str, default: i64, range: RangeInclusive<i64>) -> Read<i64> {
        self.optional(key).map_or(Ok(default), |json| json.integer(range))
    }

    /// One of `options`, of which the first is the default.
    pub fn choice<T: Copy>(&self, key: &str, options: &[(&str, T)]) -> Read<T> {
        self.optional(key).map_or(Ok(options[0].1), |json| json.choice(options))
    }
}
