//! Half of a surrogate pair, which an editor's text may hold and a Rust string may not. A character
//! for private use stands in for it: that is as wide in UTF-16, and can be joined to its other half.

use std::borrow::Cow;
use std::ops::RangeInclusive;

const HALVES: RangeInclusive<u16> = 0xD800..=0xDFFF;
/// From a half to its stand-in.
const SHIFT: u16 = 0x800;
/// The length of `\uD800`.
const ESCAPE: usize = 6;

/// JSON with a stand-in for each half that is escaped alone.
pub fn stood_in_for(json: &[u8]) -> Cow<'_, [u8]> {
    let half_at = |at: usize| {
        let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok().filter(|it| HALVES.contains(it))
    };
    let (mut mended, mut at) = (Cow::Borrowed(json), 0);
    while at < json.len() {
        let Some(half) = half_at(at) else {
            at += if json[at] == b'\\' { 2 } else { 1 };
            continue;
        };
        if half_at(at + ESCAPE).is_some_and(|next| String::from_utf16(&[half, next]).is_ok()) {
            at += ESCAPE;
        } else {
            let escape = format!(r"\u{:04x}", half + SHIFT);
            mended.to_mut()[at..at + ESCAPE].copy_from_slice(escape.as_bytes());
        }
        at += ESCAPE;
    }
    mended
}

/// The text as the editor has it.
pub fn units(text: &str) -> impl Iterator<Item = u16> {
    let half = |unit: u16| unit.checked_sub(SHIFT).filter(|it| HALVES.contains(it));
    text.encode_utf16().map(move |unit| half(unit).unwrap_or(unit))
}

pub fn text(units: impl Iterator<Item = u16>) -> String {
    let stand_in = |half: u16| char::from_u32((half + SHIFT).into());
    char::decode_utf16(units)
        .filter_map(|it| it.map_or_else(|half| stand_in(half.unpaired_surrogate()), Some))
        .collect()
}
