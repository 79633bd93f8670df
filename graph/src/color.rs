//! Colours as colour pickers give them: sRGB bytes, in hexadecimal or as in CSS.

/// The bytes of `rgb(255, 136, 0)`, or of a colour in hexadecimal.
pub fn parse_srgb(text: &str) -> Option<[u8; 3]> {
    text.trim().to_lowercase().strip_prefix("rgb").map_or_else(|| parse_hex(text), three)
}

/// Three numbers between commas or spaces, perhaps in brackets.
pub fn three<T: std::str::FromStr>(text: &str) -> Option<[T; 3]> {
    let list = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let items: Vec<&str> =
        if list.contains(',') { list.split(',').collect() } else { list.split_whitespace().collect() };
    items.into_iter().map(|item| item.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

/// The bytes of `#rrggbb` or `#rgb`. The `#` may be left out or be `0x`, and an opaque alpha may follow.
fn parse_hex(text: &str) -> Option<[u8; 3]> {
    let text = text.trim();
    let marked = ["#", "0x", "0X"].iter().find_map(|mark| text.strip_prefix(mark));
    // `200` is likelier to be a number than #220000.
    let unmarked = (text.len() >= 6 || text.contains(char::is_alphabetic)).then_some(text);
    let digits = marked.or(unmarked)?.chars().map(|digit| digit.to_digit(16).map(|value| value as u8));
    match digits.collect::<Option<Vec<u8>>>()?[..] {
        [r, g, b] | [r, g, b, 15] => Some([r, g, b].map(|digit| digit * 17)),
        [r1, r0, g1, g0, b1, b0] | [r1, r0, g1, g0, b1, b0, 15, 15] => Some([r1 << 4 | r0, g1 << 4 | g0, b1 << 4 | b0]),
        _ => None,
    }
}

/// The linear light that an sRGB byte stands for.
pub fn linear(byte: u8) -> f32 {
    decoded(f64::from(byte) / 255.0)
}

/// The same for an sRGB value from 0 to 1.
#[doc(hidden)]
pub fn decoded(encoded: f64) -> f32 {
    match encoded {
        dark @ ..=0.04045 => (dark / 12.92) as f32,
        encoded => libm::pow((encoded + 0.055) / 1.055, 2.4) as f32,
    }
}

/// The end of a message about channels that may have been meant as bytes.
pub(crate) fn advice(channels: [f32; 3]) -> String {
    if !channels.iter().all(|channel| (0.0..=255.0).contains(channel)) {
        return String::new();
    }
    let [r, g, b] = channels.map(|channel| channel.round() as u8);
    format!("; if these are sRGB values from 0 to 255, write \"#{r:02x}{g:02x}{b:02x}\"")
}
