//! Interned text: the digits of a number, a word, or a script that is part of a name.

use std::fmt;
use std::hash::{Hash, Hasher};

use ustr::Ustr;

/// The empty text, which most scripts are, needs no look-up.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(Option<Ustr>);

impl Label {
    pub fn existing(text: &str) -> Option<Self> {
        ustr::existing_ustr(text).map(|it| Self(Some(it)))
    }

    pub fn as_str(self) -> &'static str {
        self.0.map_or("", |text| text.as_str())
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self((!text.is_empty()).then(|| Ustr::from(text)))
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl std::ops::Deref for Label {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Label {
    fn eq(&self, text: &&str) -> bool {
        self.bytes().eq(text.bytes())
    }
}

/// By its bytes, so that maps keep one order on every machine.
impl Hash for Label {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self)
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}
