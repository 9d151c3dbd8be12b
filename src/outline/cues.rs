//! What the words before a formula say it is for. Latin words match whole; a final `*` takes any ending.

use super::prose::is_form_of;
use crate::source::Math;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// "suppose", "solve": an equation is put forward.
    Posits,
    /// "hence", "gives": it comes from what went before.
    Concludes,
    /// "substituting", "since": it draws on something else.
    Rests,
    Defines,
    /// It explains the formula before.
    Where,
    /// "when", "for": a case is taken.
    Restricts,
    /// The case that the others leave.
    Otherwise,
    /// "false", "wrong": it may be shown for being false.
    Denies,
    Differentiates,
    /// "the solution is".
    Solves,
    /// "try", "complementary": it need not solve the equation as that stands.
    Tries,
    /// It is a density or a mass function.
    Distribution,
    /// "log likelihood".
    Logarithm,
    /// "setting this to zero".
    Zeroes,
    /// "neglecting", "modulo": `=` means less than it usually does.
    Loosens,
    /// "Solve …", "Find all … such that": it is set as a problem.
    Asks,
}

const WORDS: &[(Cue, &str)] = &[
    (
        Cue::Posits,
        "if when assum* suppos* solve solves satisf* subject s.t requir* let set setting consider condition conditions constraint constraints equation equations system model whether want need provided find try guess 仮定 条件 制約 方程式 满足 假设 假定 约束 方程 令 若 如果",
    ),
    (
        Cue::Concludes,
        "therefore hence whence thus so then consequently gives give giving yields yield yielding obtain obtained get becomes become implies leads reduces expand* simplif* rewrit* rearrang* dividing multiplying subtracting solving vanishes equivalent* sides よって したがって 従って ゆえに すると 整理 所以 因此 于是 得到 可得",
    ),
    (
        Cue::Rests,
        "substitut* using use plug* since because recall* applying apply insert* combin* replac* 代入 より 用いて 利用 由于 因为 根据",
    ),
    (Cue::Defines, "defin* let denot* put call called write introduc* 定義 定义 记"),
    (
        Cue::Where,
        "where with here wherein defin* denot* writing letting ここで ただし 但し 其中 这里",
    ),
    (
        Cue::Restricts,
        "if when whenever for at case otherwise unless provided のとき ならば 若 如果 当",
    ),
    (Cue::Otherwise, "otherwise else elsewhere その他 それ以外 其他 否则"),
    (Cue::Denies, "wrong* false incorrect* mistake* contradict* naive* tempt* 誤 错误"),
    (Cue::Solves, "solution solutions solves solved 解"),
    (Cue::Tries, "try trying guess* form complementary homogeneous approximat* suppos* assum* if"),
    (
        Cue::Differentiates,
        "derivative* differentiat* gradient* score slope 微分 勾配 求导 导数 梯度",
    ),
    (Cue::Zeroes, "zero ゼロ 零"),
    (Cue::Loosens, "dropping neglect* ignoring truncat* modulo mod characteristic 無視 忽略"),
    (Cue::Logarithm, "log logarithm logarithms logs loglikelihood 対数 对数"),
    (Cue::Distribution, "distribution distributed density pdf pmf mass 分布 密度"),
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Cues(u16);

impl Cues {
    pub fn of(text: &str) -> Self {
        let mut cues = Self::default();
        cues.read(text);
        cues
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u16) != 0
    }

    /// In "solving this equation gives", the last of the two roles counts.
    fn read(&mut self, text: &str) {
        let text = text.to_lowercase();
        let opening = text.trim_start_matches(|it: char| !it.is_alphabetic());
        if ["solve ", "find all", "find every", "for which"]
            .iter()
            .any(|it| opening.starts_with(it))
        {
            self.0 |= 1 << Cue::Asks as u16;
        }
        for word in
            text.split(|c: char| !c.is_alphabetic() && c != '.').map(|it| it.trim_matches('.'))
        {
            for (cue, _) in
                KNOWN.iter().filter(|(_, known)| word.len() > 1 && is_form_of(word, known))
            {
                if matches!(cue, Cue::Posits | Cue::Concludes) {
                    self.0 &= !(1 << Cue::Posits as u16 | 1 << Cue::Concludes as u16);
                }
                self.0 |= 1 << *cue as u16;
            }
        }
    }
}

static KNOWN: std::sync::LazyLock<Vec<(Cue, &str)>> = std::sync::LazyLock::new(|| {
    WORDS.iter().flat_map(|(cue, words)| words.split(' ').map(|word| (*cue, word))).collect()
});

/// Follows the sentences of a document from one formula to the next.
#[derive(Default)]
pub struct Sentences {
    number: usize,
    cues: Cues,
    has_ended: bool,
    follows_display: bool,
    /// The last formula was an equation within the sentence.
    has_stated: bool,
}

impl Sentences {
    /// The number of the formula's sentence, and the cues of the words that lead into it.
    pub fn advance(&mut self, before: &str, math: &Math) -> (usize, Cues) {
        const LONGEST: usize = 400;
        let text = before.trim_end();
        let text = &text[text.floor_char_boundary(text.len().saturating_sub(LONGEST))..];
        let ends = |(at, mark): &(usize, &str)| {
            let next = text[at + mark.len()..].trim_start().chars().next();
            match *mark {
                "。" | "．" => next.is_some(),
                "\n" => text[*at..].starts_with("\n\n") && next.is_some_and(char::is_uppercase),
                _ => {
                    text[at + 1..].starts_with(char::is_whitespace)
                        && next.is_some_and(char::is_uppercase)
                }
            }
        };
        let start =
            text.rmatch_indices(['.', '?', '!', '。', '．', '\n']).find(ends).map(|(at, _)| at);
        self.has_ended |=
            self.follows_display && before.trim_start().starts_with(char::is_uppercase);
        self.follows_display = math.display;
        let is_closed = text.ends_with(['.', '。', '．']);
        // In "Let $a > 0$." the words have had their formula.
        if start.is_some() || self.has_ended || text.trim_start() == "." {
            self.cues = Cues::default();
        }
        self.number += usize::from(start.is_some() || self.has_ended || is_closed);
        // In "with $x = 2$ the speed is", the "with" has had its formula.
        if self.has_stated && math.display && text.split_whitespace().count() > 2 {
            self.cues.0 &= !(1 << Cue::Where as u16 | 1 << Cue::Defines as u16);
        }
        self.has_stated = !math.display && math.latex.text.contains('=');
        self.cues.read(&text[start.unwrap_or(0)..]);
        let cues = self.cues;
        // A display uses up the words that led into it, but a "where" goes on through a list.
        if math.display {
            self.cues.0 &= 1 << Cue::Where as u16;
        }
        self.has_ended = ends_sentence(&math.latex.text);
        (self.number, cues)
    }
}

/// Whether a full stop is the last thing in the formula that is printed.
fn ends_sentence(latex: &str) -> bool {
    let mut text = latex.trim_end();
    while let Some(at) =
        [r"\end{", r"\tag{", r"\label{"].iter().filter_map(|it| text.rfind(it)).max()
        && text[at..].find('}') == Some(text.len() - at - 1)
    {
        text = text[..at].trim_end().trim_end_matches('\\').trim_end();
    }
    text.ends_with('.') && !text.ends_with(r"\right.") && !text.ends_with("..")
}

#[cfg(test)]
mod tests {
    use super::{Cue, Cues};

    #[test]
    fn cue_words_match_whole_words() {
        assert!(!Cues::of("therefore, differ").has(Cue::Restricts));
        assert!(Cues::of("for").has(Cue::Restricts));
        assert!(Cues::of("Assuming that").has(Cue::Posits));
        let last = Cues::of("Solving this equation gives");
        assert!(last.has(Cue::Concludes) && !last.has(Cue::Posits));
    }
}
