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

    /// What the byte order mark says, or else what chardetng finds likeliest.
    pub fn detect(bytes: &[u8]) -> Self {
        let guess = || {
            let mut detector = chardetng::EncodingDetector::new();
            detector.feed(bytes, true);
            detector.guess(None, true)
        };
        // The detector would say the same of these, but only after trying every other encoding.
        let is_utf8 = !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
        let (encoding, mark) =
            Encoding::for_bom(bytes).unwrap_or_else(|| (if is_utf8 { UTF_8 } else { guess() }, 0));
        Self { encoding, mark }
    }

    /// The encoding's name, if any bytes at all would have passed for it.
    pub fn doubtful_name(self) -> Option<&'static str> {
        self.encoding.is_single_byte().then(|| self.encoding.name())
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

const BINARY: &str = "this is a binary file; if it is text in UTF-32, or in UTF-16 without a byte \
    order mark, save it as UTF-8";
