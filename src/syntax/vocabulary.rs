//! What each command and character stands for. A new spelling is a row here.

use super::item::{Bar, Facing, Infix, QUAD};
use super::signatures::{self, Shows};
use super::{Accent, Delimiter, Font, Mark, Operator, Separator, Sign};
pub use crate::alphabet::spelling::{
    LETTERS, is_customary_function, is_function, is_name, is_standard_function,
};

#[derive(Clone, Copy, Debug)]
pub enum Entry {
    Letter(char),
    /// An operator name, spelled as its command is.
    Word,
    /// An operator name, spelled otherwise.
    Name(&'static str),
    Prose(&'static str),
    Mark(Mark),
    Integrals(usize),
    Operator(Operator),
    Separator(Separator),
    Open(Delimiter),
    Close(Delimiter),
    Bar(Bar),
    /// `\left`, `\big` and the like, before a delimiter.
    Sized(Facing),
    /// A font for its argument.
    Styled(Style),
    /// A font for the rest of its group.
    Switch(Style),
    Text(Option<Style>),
    Accent(Accent),
    Fraction,
    Binomial,
    /// `\genfrac`.
    General,
    Infix(Infix),
    Root,
    /// `\overset` (raised) or `\underset`.
    Stacked {
        raised: bool,
    },
    Brace,
    /// `\substack`, whose lines are a list.
    Stack,
    /// An arrow that stretches under its arguments.
    Labelled(Option<Sign>),
    Not,
    /// Shows its argument.
    Wrapper,
    Invisible,
    Space(u32),
    /// Space as wide as its argument.
    Blank,
    /// Space as wide as the dimension that follows.
    Kern,
    Tag {
        shown: bool,
    },
    Reference,
    Break,
    Implies,
    Begin,
    End,
}

impl Entry {
    pub fn needs_argument(self) -> bool {
        use Entry::{Accent, Begin, Binomial, End, Fraction, Root, Styled, Text};
        matches!(self, Accent(_) | Begin | Binomial | End | Fraction | Root | Styled(_) | Text(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Bold,
    Font(Font),
}

/// Whether LaTeX has the command already.
pub fn is_standard(name: &str) -> bool {
    command(name).is_some() && !is_customary_function(name)
}

/// Whether the command has no use outside a formula.
pub fn is_mathematical(name: &str) -> bool {
    use Entry::{Binomial, Fraction, Integrals, Letter, Root, Sized, Styled};
    match command(name) {
        Some(Entry::Mark(mark)) => !matches!(mark, Mark::Dots | Mark::VerticalDots | Mark::Dagger),
        Some(Fraction) => !matches!(name, "nicefrac" | "sfrac"),
        Some(
            Letter(_) | Integrals(_) | Entry::Operator(_) | Binomial | Root | Sized(_) | Styled(_),
        ) => true,
        _ => is_standard_function(name),
    }
}

/// Whether the words join two statements.
#[rustfmt::skip]
pub fn is_connective(words: &str) -> bool {
    matches!(words.trim_end_matches([',', ':', '.']).to_lowercase().as_str(),
        "where" | "with" | "and" | "or" | "if" | "iff" | "for" | "for all" | "when" | "then" | "so"
        | "thus" | "hence" | "therefore" | "since" | "because" | "as" | "by" | "using" | "given"
        | "let" | "but" | "while" | "otherwise" | "else" | "s.t" | "i.e" | "such that" | "subject to"
        | "ただし" | "但し" | "ここで" | "かつ" | "より" | "其中" | "且" | "则" | "即" | "令")
}

/// Whether the words introduce a reason or a condition, and no further claim.
#[rustfmt::skip]
pub fn introduces_aside(words: &str) -> bool {
    let first = words.split_whitespace().next().unwrap_or_default().to_lowercase();
    matches!(first.as_str(),
        "for" | "if" | "when" | "whenever" | "since" | "because" | "as" | "by" | "using" | "given"
        | "provided" | "assuming" | "ただし" | "但し" | "因为" | "当")
}

pub fn character(symbol: char) -> Option<Entry> {
    Some(match symbol {
        '+' => Entry::Operator(Operator::Plus),
        '-' => Entry::Operator(Operator::Minus),
        '/' => Entry::Operator(Operator::Slash),
        '*' => Entry::Mark(Mark::Star),
        '!' => Entry::Mark(Mark::Factorial),
        ',' => Entry::Separator(Separator::Comma),
        ';' => Entry::Separator(Separator::Semicolon),
        ':' => Entry::Separator(Separator::Colon),
        '=' => relation(Sign::Equal),
        '<' => relation(Sign::Less),
        '>' => relation(Sign::Greater),
        '(' => Entry::Open(Delimiter::Round),
        ')' => Entry::Close(Delimiter::Round),
        '[' => Entry::Open(Delimiter::Square),
        ']' => Entry::Close(Delimiter::Square),
        '|' => bar(false, Facing::Either),
        '~' => Entry::Space(6),
        '$' => Entry::Invisible,
        _ => return None,
    })
}

pub fn command(name: &str) -> Option<Entry> {
    typography(name).or_else(|| symbol(name)).or_else(|| sign(name)).or_else(|| layout(name))
}

fn relation(sign: Sign) -> Entry {
    Entry::Separator(Separator::Relation(sign))
}

fn bar(double: bool, facing: Facing) -> Entry {
    Entry::Bar(Bar { double, facing })
}

#[rustfmt::skip]
fn typography(name: &str) -> Option<Entry> {
    let font = |font| Entry::Styled(Style::Font(font));
    let switch = |font| Entry::Switch(Style::Font(font));
    Some(match name {
        "mathbf" | "boldsymbol" | "bm" | "pmb" | "symbf" | "symbfit" | "symbfup" | "mathbfit"
        | "bold" | "mathbold" => Entry::Styled(Style::Bold),
        "mathrm" | "mathup" | "symup" | "operatorname" | "operatornamewithlimits" => font(Font::Roman),
        "mathit" | "mathnormal" | "symit" => font(Font::Plain),
        "mathsf" | "symsf" | "mathsfit" => font(Font::Sans),
        "mathtt" => font(Font::Typewriter),
        "mathcal" | "mathscr" | "symcal" => font(Font::Calligraphic),
        "mathbb" | "Bbb" | "mathbbm" | "mathds" | "symbb" => font(Font::DoubleStruck),
        "mathfrak" | "frak" => font(Font::Fraktur),
        "bf" | "boldmath" | "bfseries" => Entry::Switch(Style::Bold),
        "rm" => switch(Font::Roman),
        "it" | "mit" => switch(Font::Plain),
        "sf" => switch(Font::Sans),
        "tt" => switch(Font::Typewriter),
        "cal" | "scr" => switch(Font::Calligraphic),
        "text" | "textrm" | "textnormal" | "textup" | "textsc" | "mbox" | "hbox" | "fbox"
        | "makebox" | "framebox" | "parbox" => Entry::Text(None),
        "textbf" => Entry::Text(Some(Style::Bold)),
        "textit" | "emph" => Entry::Text(Some(Style::Font(Font::Plain))),
        "textsf" => Entry::Text(Some(Style::Font(Font::Sans))),
        "texttt" => Entry::Text(Some(Style::Font(Font::Typewriter))),
        "hat" | "widehat" => Entry::Accent(Accent::Hat),
        "bar" | "overline" | "widebar" => Entry::Accent(Accent::Bar),
        "tilde" | "widetilde" => Entry::Accent(Accent::Tilde),
        "vec" | "overrightarrow" => Entry::Accent(Accent::Arrow),
        "dot" => Entry::Accent(Accent::Dot),
        "ddot" => Entry::Accent(Accent::DoubleDot),
        "check" | "widecheck" => Entry::Accent(Accent::Check),
        "breve" => Entry::Accent(Accent::Breve),
        "mathring" => Entry::Accent(Accent::Ring),
        "underline" | "underbar" => Entry::Accent(Accent::Underline),
        "frac" | "dfrac" | "tfrac" | "cfrac" | "nicefrac" | "sfrac" => Entry::Fraction,
        "binom" | "dbinom" | "tbinom" => Entry::Binomial,
        "genfrac" => Entry::General,
        "over" => Entry::Infix(Infix::Fraction),
        "choose" => Entry::Infix(Infix::Binomial),
        "atop" => Entry::Infix(Infix::Stack(r"\atop")),
        "brace" => Entry::Infix(Infix::Stack(r"\brace")),
        "brack" => Entry::Infix(Infix::Stack(r"\brack")),
        "sqrt" => Entry::Root,
        "left" | "mleft" => Entry::Sized(Facing::Left),
        "right" | "mright" => Entry::Sized(Facing::Right),
        "middle" | "bigm" | "Bigm" | "biggm" | "Biggm" => Entry::Sized(Facing::Middle),
        // Authors mix up `\Bigl` and `\Bigr`, and nothing in print tells them so.
        "big" | "Big" | "bigg" | "Bigg" | "bigl" | "Bigl" | "biggl" | "Biggl" | "bigr" | "Bigr"
        | "biggr" | "Biggr" => Entry::Sized(Facing::Either),
        _ => return None,
    })
}

#[rustfmt::skip]
fn symbol(name: &str) -> Option<Entry> {
    Some(match name {
        "top" | "intercal" => Entry::Mark(Mark::Top),
        "prime" => Entry::Mark(Mark::Prime),
        "ast" | "star" => Entry::Mark(Mark::Star),
        "dagger" | "dag" => Entry::Mark(Mark::Dagger),
        "perp" | "bot" => Entry::Mark(Mark::Perp),
        "infty" | "infin" => Entry::Mark(Mark::Infinity),
        "partial" => Entry::Mark(Mark::Partial),
        "nabla" | "triangledown" | "bigtriangledown" => Entry::Mark(Mark::Nabla),
        "dots" | "ldots" | "cdots" | "dotsc" | "dotsb" | "dotsm" | "dotsi" | "dotso" | "hdots" => {
            Entry::Mark(Mark::Dots)
        }
        "vdots" => Entry::Mark(Mark::VerticalDots),
        "ddots" => Entry::Mark(Mark::DiagonalDots),
        "sum" => Entry::Mark(Mark::Sum),
        "prod" => Entry::Mark(Mark::Product),
        "int" | "intop" => Entry::Integrals(1),
        "iint" => Entry::Integrals(2),
        "iiint" => Entry::Integrals(3),
        "pm" => Entry::Operator(Operator::PlusMinus),
        "mp" => Entry::Operator(Operator::MinusPlus),
        "oslash" => Entry::Operator(Operator::EntrywiseSlash),
        "cdot" | "bullet" | "cdotp" | "centerdot" | "sdot" => Entry::Operator(Operator::Dot),
        "times" => Entry::Operator(Operator::Times),
        "div" => Entry::Operator(Operator::Slash),
        "otimes" => Entry::Operator(Operator::Kronecker),
        "odot" => Entry::Operator(Operator::Hadamard),
        "circ" => Entry::Operator(Operator::Circle),
        "colon" | "vcentcolon" => Entry::Separator(Separator::Colon),
        "{" | "lbrace" => Entry::Open(Delimiter::Curly),
        "}" | "rbrace" => Entry::Close(Delimiter::Curly),
        "lbrack" => Entry::Open(Delimiter::Square),
        "rbrack" => Entry::Close(Delimiter::Square),
        "lparen" | "lgroup" => Entry::Open(Delimiter::Round),
        "rparen" | "rgroup" => Entry::Close(Delimiter::Round),
        "langle" | "lang" => Entry::Open(Delimiter::Angle),
        "rangle" | "rang" => Entry::Close(Delimiter::Angle),
        "lfloor" => Entry::Open(Delimiter::Floor),
        "rfloor" => Entry::Close(Delimiter::Floor),
        "lceil" => Entry::Open(Delimiter::Ceiling),
        "rceil" => Entry::Close(Delimiter::Ceiling),
        "vert" | "lvert" | "rvert" => bar(false, Facing::Either),
        "|" | "Vert" | "lVert" | "rVert" | "parallel" => bar(true, Facing::Either),
        "mid" => bar(false, Facing::Between),
        "forall" => Entry::Prose("for all"),
        "because" => Entry::Prose("because"),
        "square" | "Box" => Entry::Prose("□"),
        "angle" => Entry::Name("arg"),
        "imath" => Entry::Letter('i'),
        "jmath" => Entry::Letter('j'),
        _ if is_standard_function(name) || is_customary_function(name) => Entry::Word,
        _ => return letter(name),
    })
}

/// Also the slanted capitals (`\varPhi`) and the upright Greek of `upgreek` (`\upmu`).
fn letter(name: &str) -> Option<Entry> {
    let find = |name| LETTERS.iter().find(|(known, _)| *known == name);
    let variant = || find(name.strip_prefix("var").or_else(|| name.strip_prefix("up"))?);
    find(name).or_else(variant).map(|(_, symbol)| Entry::Letter(*symbol))
}

#[rustfmt::skip]
fn sign(name: &str) -> Option<Entry> {
    Some(relation(match name {
        "coloneqq" | "Coloneqq" | "coloneq" | "colonequals" | "triangleq" | "equiv" | "defeq" 
        | "eqdef" | "doteq" => Sign::Defines,
        "eqqcolon" | "eqcolon" => Sign::DefinedBy,
        "propto" | "varpropto" => Sign::Proportional,
        "lt" => Sign::Less,
        "gt" => Sign::Greater,
        "le" | "leq" | "leqq" | "leqslant" => Sign::AtMost,
        "ge" | "geq" | "geqq" | "geqslant" => Sign::AtLeast,
        "ne" | "neq" => Sign::NotEqual,
        "approx" | "simeq" | "cong" | "approxeq" | "fallingdotseq" | "risingdotseq" | "asymp"
        | "thickapprox" => Sign::Approximate,
        "sim" | "thicksim" => Sign::Distributed,
        "in" | "isin" => Sign::In,
        "notin" => Sign::NotIn,
        "prec" => Sign::Precedes,
        "preceq" | "preccurlyeq" => Sign::PrecedesOrEqual,
        "succ" => Sign::Succeeds,
        "succeq" | "succcurlyeq" => Sign::SucceedsOrEqual,
        "to" | "rightarrow" | "longrightarrow" | "mapsto" | "longmapsto" | "rarr" => Sign::To,
        "gets" | "leftarrow" | "longleftarrow" | "larr" => Sign::Gets,
        "subset" | "subseteq" | "supset" | "supseteq" | "subsetneq" | "ni" | "ll" | "gg"
        | "lesssim" | "gtrsim" | "nleq" | "ngeq" => Sign::Other,
        "Rightarrow" | "Longrightarrow" | "implies" | "iff" | "Leftrightarrow" | "Longleftrightarrow"
        | "leftrightarrow" | "longleftrightarrow" | "Leftarrow" | "Longleftarrow" | "impliedby"
        | "therefore" | "leadsto" | "rArr" | "Rarr" | "ArrowBetweenLines" => return Some(Entry::Implies),
        "xleftarrow" => return Some(Entry::Labelled(Some(Sign::Gets))),
        "xrightarrow" | "xmapsto" => return Some(Entry::Labelled(Some(Sign::To))),
        "xlongequal" => return Some(Entry::Labelled(Some(Sign::Equal))),
        "xRightarrow" | "xLeftarrow" | "xLeftrightarrow" | "xleftrightarrow" => return Some(Entry::Labelled(None)),
        "overset" | "stackrel" => return Some(Entry::Stacked { raised: true }),
        "underset" => return Some(Entry::Stacked { raised: false }),
        "not" => return Some(Entry::Not),
        _ => return None,
    }))
}

#[rustfmt::skip]
fn layout(name: &str) -> Option<Entry> {
    Some(match name {
        "\\" | "newline" | "cr" | "intertext" | "shortintertext" => Entry::Break,
        "substack" => Entry::Stack,
        "begin" => Entry::Begin,
        "end" => Entry::End,
        "," | "thinspace" => Entry::Space(3),
        ":" | ">" | "medspace" => Entry::Space(4),
        ";" | "thickspace" => Entry::Space(5),
        " " | "space" | "nobreakspace" => Entry::Space(6),
        "enspace" | "enskip" => Entry::Space(9),
        "quad" | "hfill" => Entry::Space(QUAD),
        "qquad" | "eqno" | "leqno" => Entry::Space(2 * QUAD),
        "hspace" | "mspace" | "phantom" | "hphantom" => Entry::Blank,
        "kern" | "mkern" | "hskip" | "mskip" => Entry::Kern,
        "tag" => Entry::Tag { shown: true },
        "label" => Entry::Tag { shown: false },
        "ref" | "eqref" | "cref" | "Cref" | "labelcref" | "crefrange" | "Crefrange" | "refeq"
        | "autoref" => Entry::Reference,
        "underbrace" | "overbrace" | "underbracket" | "overbracket" => Entry::Brace,
        _ => match signatures::command(name)?.1 {
            Shows::Nothing => Entry::Invisible,
            Shows::Argument => Entry::Wrapper,
            Shows::Itself => return None,
        },
    })
}
