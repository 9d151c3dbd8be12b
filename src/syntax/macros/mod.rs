//! Macro definitions: learning them, and expanding their calls.

mod definers;
mod input;
mod packages;
mod parameters;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use siphasher::sip128::{Hasher128, SipHasher13};

use super::lexer::{self, Lexeme, Refusal, Token};
use super::{Span, signatures, vocabulary};
pub use definers::Definer;
use definers::Statement;
use input::Input;
pub use input::starts_argument;
use parameters::Parameter;

/// The most tokens that one call may make, with all the calls in it.
pub const MAX_EXPANSION: usize = 20_000;
/// The most tokens that all calls of a formula may make.
const MAX_TOTAL_EXPANSION: usize = 10 * MAX_EXPANSION;

/// The macros in force, by name without the backslash.
#[derive(Clone, Debug, Default)]
pub struct Macros {
    definitions: FxHashMap<Arc<str>, Arc<Definition>>,
    /// A file that was input and not found, and so may have redefined anything.
    pub missing_file: Option<Arc<str>>,
    /// A hash of all that was defined, kept up since every formula of a book would take it anew.
    history: u128,
}

impl Hash for Macros {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.history, &self.missing_file).hash(state);
    }
}

#[derive(Debug)]
enum Definition {
    Body {
        text: String,
        parameters: Vec<Parameter>,
    },
    /// What `\let` saved of a built-in command.
    BuiltIn(String),
    Programming,
    /// A package's command whose form depends on its arguments.
    Variable(&'static str),
    /// A function that stays as it is unless a power follows, as in `\sin[2](x)`.
    WithPower(String),
    /// `\IfBooleanTF` and its like. The branches are `TF`, `T` or `F`.
    Test {
        wanted: Wanted,
        branches: &'static str,
    },
}

#[derive(Clone, Copy, Debug)]
enum Wanted {
    True,
    Value,
    NoValue,
    Blank,
}

static PACKAGED: LazyLock<FxHashMap<String, Definition>> = LazyLock::new(|| {
    let mut all: FxHashMap<_, _> = listed(packages::FIXED).collect();
    all.extend(packages::VARIABLE.map(|name| (name.into(), Definition::Variable(name))));
    all.extend(packages::WORDS.map(|word| {
        (format!("q{word}"), Definition::specified("s", format!(r"\quad\text{{{word}}}\quad")))
    }));
    let tests = [
        ("Boolean", Wanted::True),
        ("Value", Wanted::Value),
        ("NoValue", Wanted::NoValue),
        ("Blank", Wanted::Blank),
    ];
    for (name, wanted) in tests {
        let test =
            |branches| (format!("If{name}{branches}"), Definition::Test { wanted, branches });
        all.extend(["TF", "T", "F"].map(test));
    }
    all
});

fn listed(table: &[(&str, &str, &str)]) -> impl Iterator<Item = (String, Definition)> {
    table.iter().flat_map(|&(names, specification, body)| {
        names
            .split(' ')
            .map(move |name| (name.into(), Definition::specified(specification, body.into())))
    })
}

impl Definition {
    fn with_body(body: &str) -> Self {
        let count = (1..=9).rfind(|n| body.contains(&format!("#{n}"))).unwrap_or(0);
        Self::Body { text: body.into(), parameters: parameters::counted(count, None) }
    }

    fn specified(specification: &str, text: String) -> Self {
        let with = |parameters| Self::Body { text, parameters };
        parameters::specified(specification).map_or(Self::Programming, with)
    }

    fn needs_argument(&self) -> bool {
        matches!(self, Self::Body { parameters, .. } if parameters.iter().any(|it| matches!(it, Parameter::Mandatory)))
    }

    /// A command of mathtools, whose calls may have a star or a size before their arguments.
    fn paired(count: usize, [before, left, right, after, body]: [&str; 5]) -> Self {
        let [left, right] = [left, right].map(|end| if end.trim().is_empty() { "." } else { end });
        let mut text = format!(r"{before} \left{left} {body}\right{right} {after}");
        for number in (1..=count).rev() {
            text = text.replace(&format!("#{number}"), &format!("#{}", number + 2));
        }
        Self::specified(&format!("s o {}", "m".repeat(count)), text)
    }
}

impl Macros {
    fn followed_by(&self, change: impl Hash) -> u128 {
        let mut hasher = SipHasher13::new();
        (self.history, change).hash(&mut hasher);
        hasher.finish128().as_u128()
    }

    /// Learns every `\newcommand`, `\def`, `\DeclareMathOperator` and the like in `latex`.
    pub fn learn(&mut self, latex: &str) {
        let mut input = Input::new(lexer::tokens(latex, Span::new(0, latex.len())));
        while let Some(token) = input.pending.pop() {
            let Lexeme::Command(definer) = token.lexeme else { continue };
            if let Some(statement) = input.statement(definer) {
                self.record(definer, &statement, latex);
            }
        }
    }

    /// Defines `name` (with its backslash); `#1`… in `body` give the number of arguments.
    pub fn define(&mut self, name: &str, body: &str) {
        self.insert(name.trim_start_matches('\\'), Definition::with_body(body));
    }

    /// Adds the macros of `other`, which replace those of the same name.
    pub fn extend(&mut self, other: &Self) {
        self.definitions.extend(other.definitions.clone());
        self.history = self.followed_by(other.history);
    }

    /// What `latex` comes to, if that is plain text such as a file's name.
    pub fn text_of(&self, latex: &str) -> Option<String> {
        let tokens = self.expand(lexer::tokens(latex, Span::new(0, latex.len())));
        let character = |token: Token| match token.lexeme {
            Lexeme::Char(character) => Some(Some(character)),
            Lexeme::Open | Lexeme::Close | Lexeme::Space => None,
            _ => Some(None),
        };
        tokens.into_iter().filter_map(character).collect()
    }

    /// A macro that `latex` uses, itself or through others, and that `earlier` defines otherwise.
    pub fn redefined_in<'a>(&'a self, latex: &'a str, earlier: &Self) -> Option<&'a str> {
        let (mut texts, mut seen) = (vec![latex], rustc_hash::FxHashSet::default());
        while let Some(text) = texts.pop() {
            for token in lexer::tokens(text, Span::new(0, text.len())) {
                let Lexeme::Command(name) = token.lexeme else { continue };
                let [now, then] = [self, earlier].map(|it| it.definitions.get(name));
                if format!("{now:?}") != format!("{then:?}") {
                    return Some(name);
                }
                if let Some(Definition::Body { text, .. }) =
                    self.definitions.get(name).map(|it| &**it)
                {
                    texts.extend(seen.insert(name).then_some(&text[..]));
                }
            }
        }
        None
    }

    /// Takes on what a package changes in commands that mean something without it.
    pub fn use_package(&mut self, package: &str) {
        if package == "physics" {
            listed(packages::WITH_PHYSICS).for_each(|(name, it)| self.insert(&name, it));
            for name in packages::WITH_POWERS {
                self.insert(name, Definition::WithPower(format!(r"\{name}^{{#1}}")));
            }
        }
    }

    /// These macros, and any that the formula defines for itself.
    pub(super) fn with_those_of(&self, formula: &str) -> Cow<'_, Self> {
        let mut macros = Cow::Borrowed(self);
        if ["ommand", r"def\", r"def \", r"\let", r"\Declare"].iter().any(|s| formula.contains(s)) {
            macros.to_mut().learn(formula);
        }
        macros
    }

    fn record(&mut self, command: &str, statement: &Statement, latex: &str) {
        let source = |tokens: &[Token]| parameters::spelled(tokens, latex);
        let groups: Vec<String> = statement.groups.iter().map(|group| source(group)).collect();
        let groups: Vec<&str> = groups.iter().map(String::as_str).collect();
        let counted = |text: &str| Definition::Body {
            text: text.into(),
            parameters: parameters::counted(
                statement.count,
                statement.default.as_deref().map(source),
            ),
        };
        let Some(name) = statement.command() else {
            let (begin, end) = match (statement.definer, &groups[..]) {
                (Definer::Environment, &[begin, end]) => (counted(begin), end),
                (Definer::DocumentEnvironment, &[specification, begin, end]) => {
                    (Definition::specified(specification, begin.into()), end)
                }
                _ => return,
            };
            // An environment of the table is at most given another look.
            let name = source(&statement.name);
            if signatures::environment(&name).is_none() {
                self.insert(&format!("begin {name}"), begin);
                self.insert(&format!("end {name}"), Definition::specified("", end.into()));
            }
            return;
        };
        let exists = self.definitions.contains_key(name) || vocabulary::is_standard(name);
        if exists && command.to_lowercase().starts_with("provide") {
            return;
        }
        let definition = match (statement.definer, &groups[..]) {
            (Definer::Alias, &[old]) if let Some(old) = old.strip_prefix('\\') => {
                match self.definitions.get(old).cloned() {
                    Some(definition) => {
                        self.put(name, definition);
                        return;
                    }
                    None if PACKAGED.contains_key(old) => counted(groups[0]),
                    None => Definition::BuiltIn(old.into()),
                }
            }
            (Definer::Operator, &[text]) => counted(&format!(r"\operatorname{{{text}}}")),
            (Definer::DocumentCommand, &[specification, body]) => {
                Definition::specified(specification, body.into())
            }
            (Definer::Paired, &[left, right]) => Definition::paired(1, ["", left, right, "", "#1"]),
            (Definer::PairedWithBody, &[left, right, body]) => {
                Definition::paired(statement.count, ["", left, right, "", body])
            }
            (Definer::PairedWithAll, &[before, left, right, after, body]) => {
                Definition::paired(statement.count, [before, left, right, after, body])
            }
            (_, &[body]) if !statement.delimited => counted(body),
            _ => Definition::Programming,
        };
        self.insert(name, definition);
    }

    fn insert(&mut self, name: &str, definition: Definition) {
        self.put(name, Arc::new(definition));
    }

    fn put(&mut self, name: &str, definition: Arc<Definition>) {
        self.history = self.followed_by((name, format!("{definition:?}")));
        self.definitions.insert(name.into(), definition);
    }

    /// The definition of the command that was just taken. For an environment, its name is taken too.
    fn called<'a>(&'a self, name: &str, input: &mut Input) -> Option<&'a Definition> {
        let own = |name: &str| self.definitions.get(name).map(|definition| &**definition);
        if matches!(name, "begin" | "end") {
            return input.environment(|environment| own(&format!("{name} {environment}")));
        }
        // In `\vb_i` and `\bra\hat H` no package's macro is meant, but one that was not found.
        let fits =
            |it: &&Definition| !it.needs_argument() || starts_argument(input.pending.iter().rev());
        let found = own(name).or_else(|| PACKAGED.get(name).filter(fits));
        found.filter(|found| !matches!(found, Definition::WithPower(_)) || input.is_at_power())
    }

    /// What a macro's body defines for its own arguments, as a `\given` inside a probability.
    fn local<'a>(mut statement: Statement<'a>) -> Option<(&'a str, Vec<Token<'a>>)> {
        const LONGEST: usize = 32;
        let name = statement.command().filter(|_| statement.count == 0)?;
        let mut body = statement.groups.pop().filter(|body| body.len() <= LONGEST)?;
        body.retain(|token| token.lexeme != Lexeme::Command("delimsize"));
        Some((name, body))
    }

    /// Replaces every call by its body, and drops definitions.
    pub(super) fn expand<'a>(&'a self, tokens: Vec<Token<'a>>) -> Vec<Token<'a>> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input = Input::new(tokens);
        let (mut outermost, mut made, mut made_in_all) = (Span::default(), 0, 0);
        let mut before_call = 0;
        let mut local: Vec<(&str, Vec<Token>)> = Vec::new();
        while let Some(token) = input.pending.pop() {
            let Lexeme::Command(name) = token.lexeme else {
                output.push(token);
                continue;
            };
            let is_inside = token.span.start < outermost.end;
            if !is_inside {
                local.clear();
            }
            if let Some((_, body)) = local.iter().rfind(|(defined, _)| *defined == name) {
                output.extend(body.iter().map(|&it| Token { span: token.span, ..it }));
                continue;
            }
            input.end = token.span.end;
            let Some(definition) = self.called(name, &mut input) else {
                match input.statement(name) {
                    Some(statement) if is_inside => local.extend(Self::local(statement)),
                    Some(_) => {}
                    None => output.push(token),
                }
                continue;
            };
            if let Definition::BuiltIn(old) = definition {
                output.push(Token { lexeme: Lexeme::Command(old), ..token });
                continue;
            }
            if !is_inside {
                (outermost, made, before_call) = (token.span, 0, output.len());
            }
            let room = (MAX_EXPANSION - made).min(MAX_TOTAL_EXPANSION - made_in_all);
            let body = input.call(definition, token.span.start, room);
            outermost.end = outermost.end.max(input.end);
            let cost = match body {
                Ok(body) => {
                    let cost = body.len() + 1;
                    input.pending.extend(body.into_iter().rev());
                    cost
                }
                Err(refusal) => {
                    let is_too_large = refusal == Refusal::TooLarge;
                    // All of the call goes, since half of it would leave braces open.
                    if is_too_large {
                        input.drop_within(outermost);
                        output.truncate(before_call);
                    }
                    output.push(Token { lexeme: Lexeme::Refused(name, refusal), span: outermost });
                    if is_too_large { room } else { 0 }
                }
            };
            made += cost;
            made_in_all += cost;
        }
        output
    }
}

/// Whether a command makes TeX compute, so that its result cannot be known without running TeX.
pub fn is_programming(name: &str) -> bool {
    (name.starts_with("if") && name != "iff")
        || PRIMITIVES.split_ascii_whitespace().any(|primitive| primitive == name)
}

/// Beside the conditionals: what changes how the tokens after it are read or grouped.
const PRIMITIVES: &str = "else fi unless csname endcsname expandafter noexpand futurelet \
    afterassignment aftergroup @ catcode mathcode delcode bgroup egroup string detokenize \
    scantokens verb mathchoice mathpalette foreach whiledo";
