//! Literals and defaults: their numbers, units and colour spaces, and the files that they name.

use matbake_graph::plan::Picture;

use super::links::{Resolver, Scope, Target};
use super::{Image, Link, Node};
use crate::standard::{Fallback, Geometry, Port, Space, Type};
use crate::xml::{Element, Fault, quoted};

/// The most tokens in one file's name, and the most interfaces that one token is passed through.
const MOST_TOKENS: usize = 256;
const LONGEST_NAME: usize = 4096;

impl<'t> Resolver<'t> {
    /// What a port without a link gives, if anything.
    pub(super) fn value(&mut self, scope: Scope, port: Element<'t>, ty: Type) -> Option<Link> {
        let text = port.raw("value").filter(|text| ty.is_text() || !text.trim().is_empty());
        let Some(text) = text else {
            return port.get("defaultgeomprop").map(|name| self.geometry(name, port, ty));
        };
        let node = match ty {
            Type::String => Ok(Node::Text(text.to_owned())),
            Type::Filename => return Some(self.image(scope, port, text)),
            _ if ty.lanes() == 0 => return None,
            _ => self.numbers(port, text, ty),
        };
        Some(match node {
            Ok(node) => self.network.push(node, ty),
            Err(fault) => self.fail(fault, ty),
        })
    }

    fn numbers(&mut self, port: Element<'t>, text: &str, ty: Type) -> Result<Node, Fault> {
        let refusal = |expected| port.fault(format!("expected {expected}, found {}", quoted(text)));
        let (numbers, scale) = (ty.parse(text).map_err(refusal)?, if ty.has_units() { self.scale(port)? } else { 1.0 });
        let numbers = numbers.into_iter().map(|number| (number * scale) as f32).collect();

        Ok(if ty.is_color() && !is_default(port) {
            Node::Color(numbers, self.space(port))
        } else {
            Node::Numbers(numbers)
        })
    }

    fn scale(&mut self, port: Element<'t>) -> Result<f64, Fault> {
        let Some(unit) = port.get("unit") else { return Ok(1.0) };
        let Some(ty) = port.get("unittype") else {
            if self.index.unit(unit, None) != Some(1.0) {
                self.warn(port.fault(format!("the unit {} counts only beside a `unittype`", quoted(unit))));
            }
            return Ok(1.0);
        };
        let refusal = || port.fault(format!("there is no unit {} of type {}", quoted(unit), quoted(ty)));
        self.index.unit(unit, Some(ty)).ok_or_else(refusal)
    }

    fn space(&mut self, port: Element<'t>) -> Space {
        let Some(name) = port.inherited("colorspace") else { return Space::LINEAR };
        Space::named(name).unwrap_or_else(|| {
            let at = port.ancestors().find(|element| element.get("colorspace").is_some()).unwrap_or(port);
            self.warn(at.fault(format!("the colour space {} is unknown, so nothing is converted", quoted(name))));
            Space::LINEAR
        })
    }

    /// What a nodedef's port is if nothing gives it.
    pub(super) fn fallback(&mut self, scope: Scope, port: &Port) -> Link {
        let text = match port.fallback {
            Fallback::Standard(text) => text,
            Fallback::Element(id) => {
                let element = self.tree.get(id);
                // Editors write a value of 0 beside a `defaultgeomprop`, which is what counts.
                let geometry = element.get("defaultgeomprop").map(|name| self.geometry(name, element, port.ty));
                match geometry.or_else(|| self.value(scope, element, port.ty)) {
                    Some(link) => return link,
                    None => "",
                }
            }
        };
        let at = self.tree.root().id;
        let node = match (text.strip_prefix('@').and_then(Geometry::named), port.ty) {
            (Some(geometry), _) => Node::Geometry(geometry),
            (_, Type::String) => Node::Text(text.to_owned()),
            (_, Type::Filename) => Node::Image(Image { picture: None, at, space_at: at, space: Space::LINEAR }),
            _ if port.ty.lanes() == 0 => Node::Nothing,
            _ => Node::Numbers(port.numbers(text)),
        };
        self.network.push(node, port.ty)
    }

    fn geometry(&mut self, name: &str, port: Element<'t>, ty: Type) -> Link {
        let own = self.index.child(self.tree.root(), name, port).map(|id| self.tree.get(id));
        let own = own.filter(|own| own.tag() == "geompropdef").map(|own| own.get("geomprop").unwrap_or(own.name()));
        match (own.map_or_else(|| Geometry::named(name), Geometry::of_kind), own) {
            (Some(geometry), _) if ty.fits_a_texel() => self.network.push(Node::Geometry(geometry), ty),
            (_, Some(property)) if property != "viewdirection" && ty.fits_a_texel() => {
                self.property(property.to_owned(), port, ty)
            }
            _ => self.fail(port.fault(format!("a bake has no geometric property {}", quoted(name))), ty),
        }
    }

    pub(super) fn image(&mut self, scope: Scope, port: Element<'t>, name: &str) -> Link {
        match self.open(scope, port, name.trim()) {
            Ok(node) => self.network.push(node, Type::Filename),
            Err(fault) => self.fail(fault, Type::Filename),
        }
    }

    fn open(&mut self, scope: Scope, port: Element<'t>, name: &str) -> Result<Node, Fault> {
        let space = if is_default(port) { Space::LINEAR } else { self.space(port) };
        let image = Image { picture: None, at: port.id, space_at: port.id, space };
        if port.get("unit").is_some() {
            self.warn(port.fault("a file's unit does not scale its texels; multiply them instead"));
        }
        if name.is_empty() {
            return Ok(Node::Image(image));
        }
        // Looking for a file takes as long as following many links.
        self.steps += 20;
        let name = format!("{}{name}", port.inherited("fileprefix").unwrap_or_default());
        let name = substituted(&name, ['[', ']'], |token| self.token(scope, port, token));
        let name = substituted(&name, ['<', '>'], |token| match (token, self.udim) {
            ("UDIM", Some(tile)) => Some(tile.to_string()),
            ("UVTILE", Some(tile)) => Some(format!("u{}_v{}", (tile - 1001) % 10 + 1, (tile - 1001) / 10 + 1)),
            _ => self.index.geometry_tokens.get(token).cloned(),
        });
        if names_tiles(&name) {
            let advice = "add a `geominfo` with a `geomprop` called `udimset` that lists them";
            return Err(port.fault(format!("{} names tiles, and the document has none; {advice}", quoted(&name))));
        }
        match self.search.open(&name, ["", port.folder()]) {
            Ok((file, _)) => {
                let picture = Picture::new(&file).map_err(|reason| port.fault(reason))?;
                Ok(Node::Image(Image { picture: Some(picture), ..image }))
            }
            Err(unopened) if unopened.is_missing => Ok(Node::Missing(image, port.fault(unopened.reason))),
            Err(unopened) => Err(port.fault(unopened.reason)),
        }
    }

    /// The value of the token of this name that is nearest to a port. Past a nodedef's graph come the node that uses it,
    /// the nodedef, and what holds that node.
    fn token(&self, mut scope: Scope, port: Element<'t>, name: &str) -> Option<String> {
        let (mut from, mut name) = (port.parent()?, name);
        for _ in 0..MOST_TOKENS {
            let among = |element: Element<'t>| match element.tag() {
                _ if element.is_root() => None,
                "nodegraph" => self.index.child(element, name, port).map(|id| self.tree.get(id)),
                _ => element.all("token").find(|token| token.name() == name),
            };
            let is_token = |element: &Element<'t>| element.tag() == "token";
            let own = from.ancestors().filter(|at| at.tag() != "nodedef").filter_map(among).find(is_token);
            let (found, expansion) = (own.map(|token| (scope, token)), self.expansion(scope));
            let found = found.or_else(|| {
                let expansion = expansion?;
                let of_nodedef = || expansion.definition.lineage.iter().find_map(|&id| among(self.tree.get(id)));
                Some((expansion.outer, among(expansion.node).or_else(of_nodedef)?))
            });
            match (found, expansion) {
                (Some((at, token)), _) => match token.get("interfacename") {
                    // It is another token of what is around its own node or graph, or else an input there.
                    Some(outer) => match self.target(at, token) {
                        Ok(Target::Port(_, input) | Target::Interface(_, _, Some((_, input)))) if !is_token(&input) => {
                            return input.raw("value").map(str::to_owned);
                        }
                        _ => (scope, from, name) = (at, token.parent()?.parent()?, outer),
                    },
                    None => return token.raw("value").map(str::to_owned),
                },
                (None, Some(expansion)) => (scope, from) = (expansion.outer, expansion.node),
                (None, None) => {
                    let token = self.tree.get(self.index.child(self.tree.root(), name, port)?);
                    return token.raw("value").filter(|_| is_token(&token)).map(str::to_owned);
                }
            }
        }
        None
    }

    /// A file that comes through an interface takes the colour space of the port here, unless its own port states one.
    pub(super) fn with_own_space(&mut self, link: Link, port: Element<'t>) -> Link {
        let mut node = self.network.node(link).clone();
        let (Node::Image(image) | Node::Missing(image, _)) = &mut node else { return link };
        if port.get("colorspace").is_none()
            || self
                .tree
                .get(image.space_at)
                .get("colorspace")
                .is_some_and(|_| !is_default(self.tree.get(image.space_at)))
        {
            return link;
        }
        (image.space_at, image.space) = (port.id, self.space(port));
        self.network.push(node, Type::Filename)
    }
}

pub(super) fn names_tiles(name: &str) -> bool {
    name.contains("<UDIM>") || name.contains("<UVTILE>")
}

/// A nodedef's default is in no colour space.
fn is_default(port: Element<'_>) -> bool {
    port.parent().is_some_and(|parent| parent.tag() == "nodedef")
}

/// A name with each token between the marks replaced. Marks around anything else are part of the name.
fn substituted(name: &str, [open, close]: [char; 2], value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = name.splitn(MOST_TOKENS, open);
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let token = part.split_once(close).filter(|_| filled.len() < LONGEST_NAME);
        match token.and_then(|(token, rest)| Some((value_of(token)?, rest))) {
            Some((value, rest)) => filled.extend([&*value, rest]),
            None => filled.extend(std::iter::once(open).chain(part.chars())),
        }
    }
    filled
}
