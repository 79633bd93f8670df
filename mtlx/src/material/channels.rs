//! Collects a bake's channels and maps, and what each holds.

use std::collections::HashSet;

use matbake_graph::plan::{Channel, ColorSpace, Declaration, DefaultMap, Meaning, Rounding};

use crate::lower::{Bounds, Failure, Quantity};
use crate::standard::Type;
use crate::xml::Fault;

/// With a set's name before it, a map's must still fit that of a file.
const LONGEST_NAME: usize = 64;

/// Bounds any quantity of the network.
pub type Survey<'s> = &'s dyn Fn(&Quantity) -> Result<Bounds, Failure>;

#[derive(Debug)]
pub struct Channels {
    pub declaration: Declaration,
    /// That of each bound channel.
    pub quantities: Vec<(String, Quantity)>,
    pub warnings: Vec<Fault>,
    /// Why one of the quantities cannot be computed.
    pub failure: Option<Failure>,
    /// In lower case, since that is how many systems tell files apart.
    taken: HashSet<String>,
}

impl Channels {
    /// `reserved` has the names that no map of an input or output may take.
    pub fn new(reserved: &str) -> Self {
        let mut declaration = Declaration::new(Vec::new());
        declaration.appearance.is_square = true;
        let devices = "con prn aux nul".split(' ');
        let taken = reserved.split_whitespace().chain(devices).map(str::to_owned).collect();
        Self { declaration, quantities: Vec::new(), warnings: Vec::new(), failure: None, taken }
    }

    /// The bounds of a quantity, or nothing once its failure is recorded.
    pub fn bounds(&mut self, survey: Survey<'_>, quantity: &Quantity) -> Option<Bounds> {
        survey(quantity).map_err(|failure| self.failure.get_or_insert(failure)).ok()
    }

    pub fn bind(&mut self, channel: Channel, quantity: Quantity) {
        self.quantities.push((channel.name.clone(), quantity));
        self.declaration.channels.push(channel);
    }

    /// MaterialX's own baker does not dither, so neither do these maps.
    pub fn add_map(&mut self, mut map: DefaultMap) {
        map.rounding = Rounding::Nearest;
        self.declaration.maps.push(map);
    }

    /// Adds a channel with a map of its own, and gives its name: the one that is wished for, or if that is taken, the same
    /// with `suffix`. A colour is stored in sRGB, and other numbers are spread over the range.
    pub fn own(&mut self, [wish, suffix]: [&str; 2], ty: Type, quantity: Quantity, range: (f32, f32)) -> String {
        let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let plain: String = wish.chars().map(safe).take(LONGEST_NAME).collect();
        let numbered = std::iter::once(String::new()).chain((self.taken.len()..).map(|number| number.to_string()));
        let mut names =
            std::iter::once(plain.clone()).chain(numbered.map(|number| format!("{plain}_{suffix}{number}")));
        let name =
            names.find(|name| !name.is_empty() && self.taken.insert(name.to_ascii_lowercase())).unwrap_or_default();
        let meaning = if ty.is_color() && range == (0.0, 1.0) { Meaning::Color } else { Meaning::Data };
        let channel =
            Channel::new(&*name, meaning, ColorSpace::Linear).with_lanes(ty.lanes()).with_range(range.0, range.1);
        self.add_map(DefaultMap::of_channel(&channel));
        self.bind(channel, quantity);
        name
    }
}
