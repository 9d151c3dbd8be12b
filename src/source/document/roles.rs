//! The roles of reStructuredText that mark a formula.

const MAX_ROLES: usize = 64;

/// What makes text a formula.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// Text in backticks that names no role.
    pub default: bool,
    /// `$…$`, by an extension of Sphinx or by MathJax's settings.
    pub dollars: bool,
    /// Beside `math` itself.
    derived: Vec<String>,
}

impl Roles {
    pub fn is_math(&self, role: Option<&str>) -> bool {
        let is = |role: &str, name: &str| role.eq_ignore_ascii_case(name);
        role.map_or(self.default, |it| {
            is(it, "math") || self.derived.iter().any(|name| is(it, name))
        })
    }

    pub fn set_default(&mut self, role: &str) {
        self.default = self.is_math(Some(role));
    }

    /// Takes on `name(base)`.
    pub fn derive(&mut self, definition: &str) {
        if let Some((role, base)) = definition.strip_suffix(')').and_then(|it| it.split_once('('))
            && self.is_math(Some(base.trim()))
            && self.derived.len() < MAX_ROLES
        {
            self.derived.push(role.trim().into());
        }
    }
}
