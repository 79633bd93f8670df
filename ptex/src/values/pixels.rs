//! Small pictures with a palette, which are drawn in a node.

use matbake_ir::build::{Float, Int};
use serde_json::Value;

use crate::read::json;

const MAX_SIDE: usize = 1024;

#[derive(Debug)]
pub(crate) struct Pixels {
    size: [u32; 2],
    /// Row by row, and then a 0 for all that is outside.
    indices: Vec<u32>,
    /// Its reds, greens, blues and alphas.
    palette: [Vec<f32>; 4],
}

impl Pixels {
    pub fn read(json: &Value) -> Option<Self> {
        let whole = |key: &str, most: usize| json::as_index(json.get(key)?).filter(|whole| (1..=most).contains(whole));
        let (width, height, bits) = (whole("w", MAX_SIDE)?, whole("h", MAX_SIDE)?, whole("bpp", 32)?);
        let colors: Vec<[f32; 4]> = json::list(json, "pl").iter().map(json::color).collect::<Option<_>>()?;
        let words = json::list(json, "px");
        // A word whose top bit is set is saved as a negative number.
        let word = |at: usize| u64::from(words.get(at).and_then(json::as_number).unwrap_or(0.0) as i64 as u32);
        let index = |pixel: usize| {
            let (at, shift) = (pixel * bits / 32, pixel * bits % 32);
            ((word(at) | word(at + 1) << 32) >> shift & ((1 << bits) - 1)) as u32
        };
        (!colors.is_empty()).then(|| Self {
            size: [width as u32, height as u32],
            indices: (0..width * height).map(index).chain([0]).collect(),
            palette: [0, 1, 2, 3].map(|lane| colors.iter().map(|color| color[lane]).collect()),
        })
    }

    pub fn at<'b>(&self, [x, y]: [Int<'b>; 2]) -> [Float<'b>; 4] {
        let (pass, [width, height]) = (x.builder(), self.size);
        let pixel = (x.lt(width) & y.lt(height)).select_int(x + y * width, width * height);
        let index = pass.lookup_int(&self.indices, pixel);
        self.palette.each_ref().map(|lane| pass.lookup(lane, index))
    }
}
