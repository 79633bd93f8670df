//! Declares a node once, for its struct, defaults, setters, Serde form, checks and description.

/// A node's data.
///
/// Each port names what it `Accepts`, and each field its `Rule`. One marked `set` gets a setter of
/// its own name, and one marked `own` does not. A field's default may use the fields before it.
///
/// A port or a field that joins a released node takes `#[serde(skip_serializing_if = "…")]`, so that graphs which
/// do not use it are written as they were.
macro_rules! node {
    ($(#[doc = $doc:literal])* $name:ident;) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
        pub struct $name;

        impl $name {
            /// The node.
            pub fn new() -> Self {
                Self
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::material::reading::no_fields(deserializer).map(|()| Self)
            }
        }

        $crate::material::macros::node!(@shared $name [$($doc)*] [] [] []);
    };

    (
        $(#[doc = $doc:literal])*
        $name:ident {
            $(ports {$(
                $(#[doc = $port_doc:literal])*
                $(#[serde($($port_serde:tt)+)])?
                $port_setter:ident $port:ident: $accepts:ident $(= $port_default:expr)?;
            )+})?
            $(fields {$(
                $(#[doc = $field_doc:literal])*
                $(#[serde($($field_serde:tt)+)])?
                $field_setter:ident $field:ident: $ty:ty = $default:expr $(, $rule:expr)?;
            )+})?
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[non_exhaustive]
        pub struct $name {
            $($($(#[doc = $port_doc])* $(#[serde($($port_serde)+)])? pub $port: $crate::material::Input,)+)?
            $($($(#[doc = $field_doc])* $(#[serde($($field_serde)+)])? pub $field: $ty,)+)?
            #[serde(skip)]
            pub(in $crate::material) omitted: $crate::material::omitted::Omitted,
        }

        impl Default for $name {
            fn default() -> Self {
                $($(let $field: $ty = $default;)+)?
                Self { $($($port: $crate::material::macros::node!(@port_default $($port_default)?),)+)? $($($field,)+)? omitted: Default::default() }
            }
        }

        impl $name {
            $($($crate::material::macros::node!(@$port_setter $port [$($port_doc)*] impl Into<$crate::material::Input>);)+)?
            $($($crate::material::macros::node!(@$field_setter $field [$($field_doc)*] value $ty);)+)?
        }

        // Written out, since a derive could not make one field's default depend on another.
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                use $crate::material::reading::{FieldName, read_once};
                const NAMES: &[&str] = &[$($(stringify!($port),)+)? $($(stringify!($field),)+)?];

                struct Fields;

                impl<'de> serde::de::Visitor<'de> for Fields {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str(concat!("the fields of ", stringify!($name)))
                    }

                    fn visit_map<M: serde::de::MapAccess<'de>>(self, mut map: M) -> Result<$name, M::Error> {
                        $($(let mut $port = None;)+)?
                        $($(let mut $field = None;)+)?
                        while let Some(name) = map.next_key_seed(FieldName(NAMES))? {
                            match name {
                                $($(stringify!($port) => read_once(&mut map, name, &mut $port)?,)+)?
                                $($(stringify!($field) => read_once(&mut map, name, &mut $field)?,)+)?
                                _ => {}
                            }
                        }
                        let omitted = $crate::material::omitted::Omitted::of(&[
                            $($($port.is_none() && stringify!($($port_default)?).is_empty(),)+)?
                        ]);
                        $($(let $port = $port.unwrap_or($crate::material::macros::node!(@port_default $($port_default)?));)+)?
                        $($(let $field: $ty = $field.map_or($default, |$crate::material::reading::AsField(read)| read);)+)?
                        Ok($name { $($($port,)+)? $($($field,)+)? omitted })
                    }
                }

                deserializer.deserialize_struct(stringify!($name), NAMES, Fields)
            }
        }

        $crate::material::macros::node!(
            @shared $name [$($doc)*] [omitted]
            [$($($port $accepts [$($port_doc)*])+)?]
            [$($($field [$($field_doc)*] $ty, $crate::material::macros::node!(@rule $($rule)?);)+)?]
        );
    };

    (@shared $name:ident [$($doc:literal)*] [$($omitted:ident)?]
        [$($port:ident $accepts:ident [$($port_doc:literal)*])*]
        [$($field:ident [$($field_doc:literal)*] $ty:ty, $rule:expr;)*]
    ) => {
        impl $name {
            pub(in $crate::material) const INFO: $crate::material::describe::NodeInfo = $crate::material::describe::NodeInfo {
                name: stringify!($name),
                doc: concat!($($doc, "\n"),*),
                ports: &[$($crate::material::describe::PortInfo {
                    name: stringify!($port),
                    doc: concat!($($port_doc, "\n"),*),
                    accepts: $crate::material::kind::Accepts::$accepts,
                }),*],
                fields: &[$($crate::material::describe::FieldInfo {
                    name: stringify!($field),
                    doc: concat!($($field_doc, "\n"),*),
                    form: <$ty as $crate::material::describe::Field>::FORM,
                    rule: $rule,
                }),*],
                defaults: || {
                    let _node = <$name>::default();
                    $crate::material::describe::json_object(&[
                        $((stringify!($port), $crate::material::describe::to_json(&_node.$port)),)*
                        $((stringify!($field), $crate::material::describe::to_json(&_node.$field)),)*
                    ])
                },
            };
        }

        impl $crate::material::kind::Wiring for $name {
            fn ports(&self) -> Vec<(&str, $crate::material::kind::Accepts, &$crate::material::Input)> {
                vec![$((stringify!($port), $crate::material::kind::Accepts::$accepts, &self.$port)),*]
            }

            fn ports_mut(&mut self) -> Vec<(&str, &mut $crate::material::Input)> {
                vec![$((stringify!($port), &mut self.$port)),*]
            }

            fn check_fields(&self) -> Vec<$crate::material::kind::Fault> {
                let checks: [Result<(), $crate::material::kind::Fault>; _] =
                    [$($rule.check(stringify!($field), &self.$field)),*];
                checks.into_iter().filter_map(Result::err).collect()
            }

            $(fn omitted(&self) -> $crate::material::omitted::Omitted {
                self.$omitted
            })?
        }
    };

    (@port_default) => { $crate::material::Input::float(0.0) };
    (@port_default $value:expr) => { $crate::material::Input::from($value) };
    (@rule) => { $crate::material::describe::Rule::Any };
    (@rule $rule:expr) => {{
        use $crate::material::describe::Rule::*;
        $rule
    }};
    (@own $($unused:tt)*) => {};
    (@set $field:ident [$($doc:literal)*] value $ty:ty) => {
        $(#[doc = $doc])*
        #[must_use]
        pub fn $field(mut self, $field: $ty) -> Self {
            self.$field = $field;
            self
        }
    };
    (@set $port:ident [$($doc:literal)*] $ty:ty) => {
        $(#[doc = $doc])*
        #[must_use]
        pub fn $port(mut self, $port: $ty) -> Self {
            self.$port = $port.into();
            self
        }
    };
}

/// The data of a node whose ports are a map from names, which `node!` cannot declare. It implements `Wiring` itself.
macro_rules! node_with_inputs {
    ($(#[doc = $doc:literal])* $name:ident {
        $(#[doc = $field_doc:literal] $(#[serde($serde:meta)])? $field:ident: $ty:ty,)+
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $(#[doc = $field_doc] $(#[serde($serde)])? pub $field: $ty,)+
        }

        impl $name {
            pub(in $crate::material) const INFO: $crate::material::describe::NodeInfo = $crate::material::describe::NodeInfo {
                name: stringify!($name),
                doc: concat!($($doc, "\n"),*),
                ports: &[],
                fields: &[$($crate::material::describe::FieldInfo {
                    name: stringify!($field),
                    doc: $field_doc,
                    form: <$ty as $crate::material::describe::Field>::FORM,
                    rule: $crate::material::describe::Rule::Any,
                }),+],
                defaults: $crate::material::describe::default_json::<$name>,
            };
        }
    };
}

/// An enumeration for a node's field. Its first variant is the default.
macro_rules! choices {
    ($(#[doc = $doc:literal])* $name:ident { $($(#[doc = $variant_doc:literal])* $variant:ident,)+ }) => {
        $crate::choice::choice! {
            $(#[doc = $doc])*
            #[non_exhaustive]
            $name { $($(#[doc = $variant_doc])* $variant,)+ }
        }

        $crate::material::macros::choice_field!($name);
    };
}

/// Lets a node have a field of an enumeration that `choice!` declared.
macro_rules! choice_field {
    ($name:ident) => {
        impl $crate::material::describe::Field for $name {
            const FORM: $crate::material::describe::Form = $crate::material::describe::Form::Choice(
                &$crate::material::describe::Variant::all_plain($name::VARIANTS),
            );
        }
    };
}

pub(super) use {choice_field, choices, node, node_with_inputs};
