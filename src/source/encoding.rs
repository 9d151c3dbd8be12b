//! Bytes become text, and offsets in the text lead back to the bytes.

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

/// How a file's text is stored.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    encoding: &'static Encoding,
    /// The length of the byte order mark.
    pub mark: usize,
}

impl Storage {
    pub const PLAIN: Self = Self { encoding: UTF_8, mark: 0 };

    /// The likeliest storage of `bytes`, or why they are no text.
    pub fn detect(bytes: &[u8]) -> Result<Self, &'static str> {
        if bytes.starts_with(b"\xFF\xFE\0\0") || bytes.starts_with(b"\0\0\xFE\xFF") {
            return Err("this file is in UTF-32; save it as UTF-8");
        }
        let (encoding, mark) = match Encoding::for_bom(bytes) {
            Some(marked) => marked,
            None if bytes.contains(&0) => (unmarked_utf16(bytes).ok_or(BINARY)?, 0),
            None if bytes.is_ascii() && bytes.windows(3).any(|w| w == b"\x1B$B") => {
                (ISO_2022_JP, 0)
            }
            None if is_mostly_utf8(bytes) => (UTF_8, 0),
            None => {
                let mut detector = chardetng::EncodingDetector::new();
                detector.feed(bytes, true);
                (detector.guess(None, false), 0)
            }
        };
        Ok(Self { encoding, mark })
    }

    pub fn decode(self, bytes: &[u8]) -> Result<String, &'static str> {
        let text = self.encoding.decode_without_bom_handling(&bytes[self.mark..]).0;
        if text.contains('\0') { Err(BINARY) } else { Ok(text.into_owned()) }
    }

    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        if self.encoding == UTF_16LE {
            Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
        } else if self.encoding == UTF_16BE {
            Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
        } else if self.encoding == ISO_2022_JP {
            // What a byte means there depends on the bytes before it, so nothing can be spliced in.
            None
        } else {
            let (bytes, _, lossy) = self.encoding.encode(text);
            (!lossy).then(|| bytes.into_owned())
        }
    }

    /// Pairs of a text offset and its byte offset, wherever the distance between them changes.
    pub fn anchors(self, bytes: &[u8]) -> Vec<(usize, usize)> {
        let mut anchors = vec![(0, self.mark)];
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        let (mut written, mut buffer) = (0, [0; 32]);
        for at in self.mark..bytes.len() {
            let last = at + 1 == bytes.len();
            let (_, _, length, _) = decoder.decode_to_utf8(&bytes[at..=at], &mut buffer, last);
            // An ASCII byte that cuts a damaged character short comes out together with it.
            let ascii_tail = length > 1 && buffer[length - 1].is_ascii();
            written += length;
            let anchor = if ascii_tail { (written - 1, at) } else { (written, at + 1) };
            let (text, byte) = anchors[anchors.len() - 1];
            if length > 0 && anchor.0 - text != anchor.1 - byte {
                anchors.push(anchor);
            }
        }
        anchors
    }
}

const BINARY: &str = "this is a binary file, not text";

/// LaTeX is mostly ASCII, so UTF-16 shows as zeros at every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first| bytes.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    let dominates = |many: usize, few: usize| many > 8 * few && many > bytes.len() / 16;
    if dominates(odd, even) { Some(UTF_16LE) } else { dominates(even, odd).then_some(UTF_16BE) }
}

/// One stray byte must not turn every Greek letter of a UTF-8 file into two Latin ones.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut wide, mut damaged) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        damaged += usize::from(!chunk.invalid().is_empty());
    }
    wide >= 4 * damaged
}
