//! What a spreadsheet's cell means.
//!
//! That depends on what it is for: `50%` is 0.5 to a number, and itself to a text. So a cell stays as it is written until
//! the graph is known, and then becomes the text that a manifest would have for it.

use matbake_graph::ParamValue;

use crate::error::OptionKey;

/// What spreadsheets write where a formula has failed.
pub const FAILED_FORMULAS: [&str; 13] = [
    "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", "#NV",
    "#WERT!", "#BEZUG!",
];
/// As spreadsheets save them in German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish and Russian.
const TRUE: [&str; 9] = ["wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "sant", "prawda", "истина"];
const FALSE: [&str; 7] = ["falsch", "faux", "falso", "onwaar", "falskt", "fałsz", "ложь"];
/// These can only group digits.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What a cell is read as.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Number,
    Whole,
    Switch,
    Color,
    Text,
}

impl Wanted {
    pub fn by_param(like: ParamValue) -> Self {
        match like {
            ParamValue::Float(_) => Self::Number,
            ParamValue::Int(_) | ParamValue::Unsigned(_) => Self::Whole,
            ParamValue::Bool(_) => Self::Switch,
            ParamValue::Color(_) => Self::Color,
            _ => Self::Text,
        }
    }

    pub fn by_option(option: OptionKey) -> Self {
        use OptionKey::*;
        match option {
            Size | Seed | MaxOps | Depth | Supersample | Zstd => Self::Whole,
            Dither | Mips | DenyWarnings | Average => Self::Switch,
            _ => Self::Text,
        }
    }
}

/// The decimal mark of a file, which says what `1.024` and `1,024` are.
#[derive(Clone, Copy, Debug)]
pub enum DecimalMark {
    Point,
    Comma,
    /// No number shows it. A point is then a decimal mark, and a comma is in doubt.
    Unseen,
    /// The file has both, or has neither and is separated by `;`, as spreadsheets do where the comma is taken.
    Doubtful,
}

impl DecimalMark {
    /// That of the numbers that can be read in only one way.
    pub fn of<'c>(cells: impl Iterator<Item = &'c str>, separator: u8) -> Self {
        let (mut has_point, mut has_comma) = (false, false);
        for (_, mantissa, _) in cells.map(parts) {
            match [digits(mantissa, '.'), digits(mantissa, ',')] {
                [Some(_), None] => has_point |= mantissa.contains('.'),
                [None, Some(_)] => has_comma |= mantissa.contains(','),
                _ => {}
            }
        }
        match (has_point, has_comma) {
            (true, false) => Self::Point,
            (false, true) => Self::Comma,
            (false, false) if separator != b';' => Self::Unseen,
            _ => Self::Doubtful,
        }
    }

    /// The cell as a manifest would have it. What is not of the wanted kind is left for its parameter or option to refuse.
    pub fn read(self, cell: &str, wanted: Wanted) -> Result<String, String> {
        let word = cell.to_lowercase();
        let read = match wanted {
            Wanted::Whole if word.contains("e+") && self.number(cell)?.is_some() => {
                return Err(format!("{cell:?} has lost digits in a spreadsheet; format the column as text"));
            }
            Wanted::Number | Wanted::Whole => self.number(cell)?,
            Wanted::Switch if TRUE.contains(&&*word) => Some("true".to_owned()),
            Wanted::Switch if FALSE.contains(&&*word) => Some("false".to_owned()),
            Wanted::Switch => Some(crate::spelling::switch(cell).map_or(cell.to_owned(), |on| on.to_string())),
            Wanted::Color => self.color(cell)?,
            Wanted::Text => None,
        };
        Ok(read.unwrap_or_else(|| cell.to_owned()))
    }

    /// Equal numbers give equal text.
    fn number(self, cell: &str) -> Result<Option<String>, String> {
        let (sign, mantissa, exponent) = parts(cell);
        let digits = match ([digits(mantissa, '.'), digits(mantissa, ',')], self) {
            ([None, None], _) => return Ok(None),
            ([Some(one), None] | [None, Some(one)], _) => one,
            ([Some(one), Some(same)], _) if one == same => one,
            ([Some(one), _], Self::Point) | ([_, Some(one)], Self::Comma) => one,
            ([Some(one), _], Self::Unseen) if mantissa.contains('.') => one,
            _ => {
                let whole = mantissa.replace(['.', ','], "");
                return Err(format!(
                    "{cell:?} could have a decimal mark or a thousands mark; write {mantissa}0 or {whole}"
                ));
            }
        };
        // A seed has more digits than an f64.
        let exact = digits.trim_end_matches('0').strip_suffix('.').filter(|_| exponent == 0);
        let exact =
            exact.and_then(|whole| format!("{sign}0{whole}").parse::<i128>().ok()).map(|whole| whole.to_string());
        let rounded = || format!("{sign}0{digits}e{exponent}").parse::<f64>().ok().filter(|number| number.is_finite());
        Ok(exact.or_else(|| rounded().map(|number| (number + 0.0).to_string())))
    }

    fn color(self, cell: &str) -> Result<Option<String>, String> {
        if cell.len() < 6 && cell.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(format!(
                "{cell:?} is no colour, and a spreadsheet may have dropped its zeros; write #{cell:0>6}"
            ));
        }
        let list = cell.trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
        let mut lanes =
            [";", ", ", " ", ","].into_iter().map(|between| list.split(between).map(str::trim).collect::<Vec<_>>());
        let Some(lanes) = lanes.find(|lanes| lanes.len() == 3) else { return Ok(None) };
        let lanes = lanes.into_iter().map(|lane| self.number(lane)).collect::<Result<Option<Vec<_>>, _>>()?;
        let Some(lanes) = lanes else { return Ok(None) };
        let bytes: Option<Vec<u8>> = lanes.iter().map(|lane| lane.parse().ok()).collect();
        if !cell.contains('.') && bytes.is_some_and(|bytes| bytes.iter().any(|&byte| byte > 1)) {
            let (list, rest) = (lanes.join(", "), lanes[1..].join(","));
            return Err(format!(
                "{cell:?} could be sRGB bytes or linear light; write rgb({list}), or for light {}.0,{rest}",
                lanes[0]
            ));
        }
        Ok(Some(lanes.join(",")))
    }
}

/// A number's sign, its digits, and its power of ten, which a per cent sign lowers.
fn parts(cell: &str) -> (&'static str, &str, i32) {
    let (cell, shift) = cell.strip_suffix('%').map_or((cell, 0), |rest| (rest.trim_end(), -2));
    let (sign, cell) = cell.strip_prefix(['-', '−']).map_or(("", cell.trim_start_matches('+')), |rest| ("-", rest));
    match cell.split_once(['e', 'E']).and_then(|(mantissa, power)| Some((mantissa, power.parse::<i16>().ok()?))) {
        Some((mantissa, power)) => (sign, mantissa, i32::from(power) + shift),
        None => (sign, cell, shift),
    }
}

/// The digits with a point among or after them, if they are a number with this decimal mark.
fn digits(mantissa: &str, mark: char) -> Option<String> {
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let groups: Vec<&str> = whole.split(|c| SPACERS.contains(&c) || c == if mark == '.' { ',' } else { '.' }).collect();
    let (first, rest) = groups.split_first()?;
    let is_grouped =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3);
    let whole = groups.concat();
    let is_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    (is_digits && (rest.is_empty() || is_grouped) && whole.len() + fraction.len() > 0)
        .then(|| format!("{whole}.{fraction}"))
}
