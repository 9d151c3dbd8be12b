//! What was read is known by its content, so no clock and no second look at the disk can mislead.

use std::hash::{Hash, Hasher};

use siphasher::sip128::{Hasher128, SipHasher13};

use super::{Kind, Loaded, Place, Snippet, SourceFile};

/// The same from run to run of one build.
pub fn fingerprint(value: impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish128().as_u128()
}

impl Hash for SourceFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.path.as_os_str(), self.bytes()).hash(state);
    }
}

/// All that a report can say of it. The rest of its file plays no part.
impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { file, range } = self;
        (file.path.as_os_str(), self.by_line(), file.position(range.start)).hash(state);
        file.text.get(range.clone()).hash(state);
    }
}

impl Hash for Snippet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.text, &self.macros, self.place(self.whole())).hash(state);
    }
}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        format!("{self:?}").hash(state);
    }
}

impl Hash for Loaded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.derivation, &self.problems).hash(state);
    }
}
