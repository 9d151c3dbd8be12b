//! How the words around a formula put it forward. It is affirmed only by a form that is known to
//! affirm, and in any other it is merely mentioned.

use super::vocabulary::{DETERMINERS, NEGATIONS, NOUNS, WITHDRAWALS};
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// "let", "suppose": it holds from here on.
    Supposed,
    /// "if", "for": it holds in its sentence.
    Conditional,
    Affirmed,
    /// "unless", "except for": its opposite holds.
    Excepted,
    Mentioned,
    /// "we do not assume", "… is false".
    Denied,
}

impl Voice {
    pub fn affirms(self) -> bool {
        matches!(self, Self::Supposed | Self::Conditional | Self::Affirmed)
    }

    pub fn supposes(self) -> bool {
        matches!(self, Self::Supposed | Self::Conditional)
    }
}

const SUPPOSING: &str = "let suppose assume assumed fix 设 令 假设 假定 已知";
pub(super) const CONDITIONING: &str =
    "if when whenever for provided assuming supposing given where with 若 如果 当 对于 其中";
const CONCLUDING: &str = "then so hence whence thus therefore show prove have get obtain gives implies \
    follows claim want need 则 那么 所以 因此 于是 证明";

/// The other words after which a formula, or a noun phrase that ends in it, is affirmed.
const LEADS: &str = "and or but since because as while by in on at to from over under using use \
    is are be being means yields satisfy* obey* requir* impos* consider take taking choose choosing \
    pick set setting put note recall know here now also again moreover furthermore further however \
    clearly indeed finally case cases all any every each some both either iff ie e g of has having \
    denote* defin* write writing wlog only within around near valid 由于 因为 且 有 满足 即 得 和 对 时 使 取";
/// A "that" affirms after these, and after the words that suppose or conclude.
const REPORTING: &str = "note* notic* recall* remember* observ* see* saw know* show* prov* find* found \
    conclu* deduc* infer* follow* impl* mean* suppos* assum* say* said state* tell* yield* giv* \
    ensur* guarantee* requir* demand* impos* verif* check* establish* learn* us* such fact clear \
    obvious evident immediate true hold* case condition* constraint* property hypothes* result* sense";
/// A noun phrase does not go back past these.
const PRONOUNS: &str = "we you one it i they us";
const DOUBTS: &str = "whether false wrong* incorrect* fail* violat* mistak* tempt* 不 未 并非 没";
/// A negation does not reach past these.
const CONJUNCTIONS: &str = "and but so since because where then hence thus if when with";

const EXCEPTING: &str = "unless except excepting excluding outside 除非 除了";
const AFTER_EXCEPTING: &str = "for when if where at in the case of that";

/// Words by which a formula is put forward, and which a negation turns round.
const ASSERTIONS: &str = "assum* suppos* requir* impos* condition constraint restriction have having \
    true case hold holds valid possible satisfied imply mean follow conclude guarantee*";
/// Words that a denial may have anywhere.
const FILLERS: &str = "that the a an to be is are do does need may can will necessarily always \
    generally in general even now longer matrix vector equation identity";
const UNTRUTHS: &str = "false impossible wrong incorrect fails";

/// Japanese says it after the formula, and Chinese does at times. The first that fits counts.
#[rustfmt::skip]
const ENDINGS: &[(Voice, &str)] = &[
    (Voice::Excepted, "を除 以外 でないとき でない場合 でなければ の場合を除 のときを除 除外 之外 以外"),
    (Voice::Denied, "ではな でな とは限ら は成り立たな が成り立たな は仮定し を仮定しな とはしな 不成立 不一定成立 未必成立"),
    (Voice::Supposed, "とする とし とおく と置 と仮定 を仮定"),
    (Voice::Conditional, "のとき の時 の場合 なら であれば に対し において では を満たす 时"),
    (Voice::Affirmed, "で だ な より から が は を と の 、 。 成立 是 为"),
];
const JAPANESE_NEGATIONS: [&str; 5] = ["ない", "なく", "ません", "ずに", "かどうか"];
const CHINESE_DENIALS: [&str; 6] =
    ["不假设", "不再假设", "不假定", "不要求", "不再要求", "不一定有"];

/// The voice of each formula.
pub fn of(outline: &Outline) -> Vec<Voice> {
    let (mut voices, mut mood, mut clause) = (Vec::<Voice>::new(), Voice::Affirmed, Vec::new());
    for (at, formula) in outline.formulas.iter().enumerate() {
        let previous = outline.formulas[..at].last().filter(|it| it.sentence == formula.sentence);
        let (lead, follows_statement) =
            (prose::last_sentence(&formula.prose), previous.is_some_and(Formula::has_relation));
        mood = match previous {
            None if formula.is_assumed => Voice::Supposed,
            None => Voice::Affirmed,
            // In "for x > 0, y < 1" the comma ends the condition.
            _ if follows_statement && lead.contains(',') && !lead.contains(", and") => {
                let goes_on = mood == Voice::Supposed && !formula.math.display;
                if goes_on { mood } else { Voice::Affirmed }
            }
            _ => mood,
        };
        mood = words(lead).fold(mood, after_word);
        // A name or a size is a word of the clause that it stands in.
        let own = prose::last_clause(&formula.prose);
        if previous.is_none() || follows_statement || own.len() < formula.prose.len() {
            clause.clear();
        }
        clause.extend(words(own));
        let joiner = Some(formula.prose.trim()).filter(|_| !formula.math.display && at > 0);
        let is_listed = formula.is_joined() || matches!(joiner, Some("or" | "nor"));
        let inherited = voices.last().copied().filter(|voice| match voice {
            Voice::Denied => is_listed,
            voice => !voice.affirms() && is_listed && (joiner != Some(",") || !follows_statement),
        });
        voices.push(inherited.unwrap_or_else(|| voice(outline, formula, &clause, mood)));
    }
    voices
}

fn after_word(mood: Voice, word: &str) -> Voice {
    match mood {
        _ if is_among(word, SUPPOSING) => Voice::Supposed,
        _ if is_among(word, CONCLUDING) => Voice::Affirmed,
        Voice::Affirmed if is_among(word, CONDITIONING) => Voice::Conditional,
        mood => mood,
    }
}

fn voice(outline: &Outline, formula: &Formula, clause: &[&str], mood: Voice) -> Voice {
    let (own, after) =
        (prose::last_clause(&formula.prose), outline.prose_after(formula.at.formula));
    let is_new_sentence =
        outline.after(formula.at.formula).trim_start().starts_with(char::is_uppercase);
    let rest = prose::first_clause(if is_new_sentence { "" } else { after }).trim();
    let begins = |endings: &str| endings.split(' ').any(|it| rest.starts_with(it));
    let ending = ENDINGS.iter().find(|it| begins(it.1)).map(|it| it.0);
    match ending {
        _ if leads_in_denying(own) || goes_on_denying(rest) => Voice::Denied,
        _ if excepts(own) => Voice::Excepted,
        Some(voice @ (Voice::Denied | Voice::Excepted)) => voice,
        _ if formula.math.display => mood,
        _ if JAPANESE_NEGATIONS.iter().any(|it| rest.contains(it))
            && ending != Some(Voice::Conditional) =>
        {
            Voice::Mentioned
        }
        // In "A を対称行列とする" the verb ends the clause.
        Some(Voice::Affirmed) if rest.ends_with("とする") || rest.contains("と仮定") => {
            Voice::Supposed
        }
        Some(voice @ (Voice::Supposed | Voice::Conditional)) => voice,
        Some(_) if !clause.iter().any(|it| is_among(it, DOUBTS) && !has_kana(it)) => mood,
        _ if affirms(clause) || (has_kana(own) && rest.is_empty()) => mood,
        _ => Voice::Mentioned,
    }
}

fn has_kana(text: &str) -> bool {
    text.chars().any(|it| ('\u{3040}'..='\u{30FF}').contains(&it))
}

/// Whether the clause ends in a known lead, perhaps with a noun phrase after it.
fn affirms(clause: &[&str]) -> bool {
    const LONGEST_PHRASE: usize = 5;
    let is_lead = |word: &str| {
        [LEADS, SUPPOSING, CONDITIONING, CONCLUDING].iter().any(|it| is_among(word, it))
    };
    let reports =
        |word: &str| [REPORTING, SUPPOSING, CONCLUDING].iter().any(|it| is_among(word, it));
    let mut governing = clause.iter().rev().take_while(|it| !is_among(it, CONJUNCTIONS));
    if governing.any(|it| is_among(it, NEGATIONS) || is_among(it, DOUBTS)) {
        return false;
    }
    for (at, word) in clause.iter().enumerate().rev().take(LONGEST_PHRASE) {
        match *word {
            "that" => {
                return at == 0
                    || is_lead(clause[at - 1])
                    || clause[..at].iter().any(|it| reports(it));
            }
            word if is_lead(word) => return true,
            word if is_among(word, DETERMINERS) => {
                return at == 0
                    || is_lead(clause[at - 1])
                    || (clause[at - 1] == "that" && affirms(&clause[..at]));
            }
            word if is_among(word, PRONOUNS) || is_among(word, EXCEPTING) => return false,
            _ => {}
        }
    }
    clause.last().is_none_or(|last| NOUNS.iter().any(|(noun, _)| last.ends_with(noun)))
}

/// Whether the words end in "unless", "except for" or their like.
pub fn excepts(lead: &str) -> bool {
    let mut telling = words(lead).rev().skip_while(|it| is_among(it, AFTER_EXCEPTING));
    matches!(telling.next(), Some(word) if is_among(word, EXCEPTING))
        || ["apart from", "other than"].iter().any(|it| lead.trim_end().ends_with(it))
}

/// "We need not have", "it is not true that", "drop the assumption that".
fn leads_in_denying(clause: &str) -> bool {
    let mut telling = words(clause).rev().filter(|it| !is_among(it, FILLERS)).peekable();
    let mut asserts = false;
    while telling.next_if(|it| is_among(it, ASSERTIONS)).is_some() {
        asserts = true;
    }
    (asserts
        && telling.next().is_some_and(|it| is_among(it, NEGATIONS) || is_among(it, WITHDRAWALS)))
        || CHINESE_DENIALS.iter().any(|it| clause.trim_end().ends_with(it))
}

/// "… does not hold", "… is impossible".
fn goes_on_denying(clause: &str) -> bool {
    let mut telling = words(clause).filter(|it| !is_among(it, FILLERS));
    match telling.next() {
        Some(word) if is_among(word, NEGATIONS) => {
            telling.next().is_some_and(|it| is_among(it, ASSERTIONS))
        }
        word => word.is_some_and(|it| is_among(it, UNTRUTHS)),
    }
}
