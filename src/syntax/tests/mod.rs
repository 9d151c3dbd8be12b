mod print;

use print::print;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

fn row_with(latex: &str, macros: &Macros) -> String {
    let side = parse_row(latex, Span::new(0, latex.len()), macros);
    match side.error {
        None => print(&side.nodes),
        Some(error) => {
            format!(
                "{}: {}",
                if error.is_malformed() { "malformed" } else { "beyond" },
                error.message
            )
        }
    }
}

fn row(latex: &str) -> String {
    row_with(latex, &Macros::default())
}

/// Each line is `input ⟹ expected`.
fn check(table: &str, read: impl Fn(&str) -> String) {
    let cases = table.lines().filter_map(|line| line.trim().split_once(" ⟹ "));
    let wrong: Vec<String> = cases
        .map(|(input, expected)| (input, expected, read(input)))
        .filter(|(_, expected, found)| expected != found)
        .map(|(input, expected, found)| {
            format!("{input}\n  expected {expected}\n  found    {found}")
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Chains as `[side = side]`, each after its lead.
fn chains(latex: &str) -> String {
    let chain = |chain: &Chain| {
        let side = |side: &WrittenSide| {
            side.error.as_ref().map_or_else(|| print(&side.nodes), |_| "?".into())
        };
        let mut text = side(&chain.sides[0]);
        for (relation, right) in chain.relations.iter().zip(&chain.sides[1..]) {
            text += &format!(" {} {}", &latex[relation.span.range()], side(right));
        }
        format!("{}{}[{text}]", if chain.implied { "so" } else { "" }, chain.lead)
    };
    parse_block(latex, &Macros::default()).chains.iter().map(chain).collect::<Vec<_>>().join(" ")
}

#[test]
fn spellings_merge() {
    check(
        r"
        {\bf x}_\ast \bm x_* \pmb{x}_{*} ⟹ \mathbf{x}_*\mathbf{x}_*\mathbf{x}_*
        {\boldsymbol\Phi{\bf t}} ⟹ \boldsymbol{\Phi}\mathbf{t}
        \bm{\mathsf t} \textbf{A} \mbox{\boldmath $y$} ⟹ \boldsymbol{\mathsf{t}}\mathbf{A}\mathbf{y}
        \mathbf{x_n^T A B}^{-1} ⟹ \mathbf{x}_n^T\mathbf{A}\mathbf{B}^{-1}
        {\cal N} {\rm tr} \operatorname*{arg\,max} \Tr ⟹ \mathcal{N}\mathrm{tr}\mathrm{argmax}\mathrm{Tr}
        a + \text{ const.} + \mathrm{const.} ⟹ a + \mathrm{const} + \mathrm{const}
        \hat{\mathbf{x}_n} \mathbf{\widehat x}_n \overline{x^2} ⟹ \hat{\mathbf{x}}_n\hat{\mathbf{x}}_n\bar{x^2}
        \frac12 x^2b {a \over b} \sqrt[3]x ⟹ \frac{1}{2}x^2b\frac{a}{b}\sqrt[3]{x}
        x'^2 + x^{'} + {A^{-1}}^T + {a b}^T ⟹ x^{\prime 2} + x^\prime + {A^{-1}}^T + {ab}^T
        𝐱ᵀΣ⁻¹ ŷₙ − ２×ℓ ⟹ \mathbf{x}^T\Sigma^{-1}\hat{y}_n - 2 \times \ell
        x\_n^\* \\{ a \\} \\|b\\| &lt; c % no ⟹ x_n^*\{a\}\|b\| < c
        \sum\limits_{n=1}^N \color{red}{a} \, \boxed{b} \phantom{c} \tag{1}. ⟹ \sum_{n=1}^Nab
        \underbrace{a + b}_{\text{a sum}} \quad \text{(by 3)} ⟹ a + b
        \Bigl\{ a \Bigl\} \left( b + \right. \\ \left. + c \right) ⟹ \{a\}(b + c)
        \left[ \begin{array}{cc} a & b \\[2pt] c & d \\ \end{array} \right] ⟹ \begin{bmatrix} a & b \\ c & d \end{bmatrix}
        10\,000 + .5 + 1, ..., <x, y> ⟹ 10000 + 0.5 + 1, \dots, \langle x, y\rangle
        \foo{a = b} + \begin{bar} 1 \end{bar} ⟹ \foo{a = b} + \begin{bar}
        A{}^tB + {}^t\!x_n + {}_nC_k ⟹ AB^\top + x_n^\top + \binom{n}{k}
        \overset{n}{\underset{i=1}{\sum}} \overset{\wedge}{y} \cdot\cdot\cdot ⟹ \sum_{i=1}^n\hat{y}\dots
        \qty(\abs{a} + (b)) \norm*{\vb{x}} \pdv[2]{f}{x} ⟹ (|a| + (b))\|\mathbf{x}\|\frac{\partial^2f}{\partial x^2}
        a + b \qquad (A.7) ⟹ a + b
        ",
        row,
    );
}

#[test]
fn bars_pair_or_separate() {
    check(
        r"
        |A||B||C| ⟹ |A||B||C|
        ||x||^2 ||y|| ⟹ \|x\|^2\|y\|
        ||a| - |b|| ⟹ \left||a| - |b|\right|
        \mid A \mid ⟹ |A|
        p(x | y |z|) ⟹ p(x\mid y|z|)
        N(x \lvert m, |S|) ⟹ N(x\mid m, |S|)
        KL(p||q) ⟹ KL(p\|q)
        E\left[ a \middle| b \right] ⟹ E[a\mid b]
        P_{t|t-1} \left. f \right|_{x=0} ⟹ P_{t\mid t-1}f\mid_{x=0}
        ",
        row,
    );
}

#[test]
fn only_what_is_wrong_under_every_reading_is_malformed() {
    check(
        r"
        a + b) ⟹ malformed: this `)` closes nothing
        \Bigl\{ a \Bigr) ⟹ malformed: `)` closes `\{`
        \frac{a}{b ⟹ malformed: this `{` is never closed
        x^ ⟹ malformed: an argument is missing here
        f[0, 1) ⟹ beyond: the half-open interval `[…)` is not supported
        [|1\rangle\rangle] ⟹ beyond: `\rangle` closes `[`
        \{|\rho), |\sigma)\} ⟹ beyond: a ket such as `|x)` is not supported
        p x|y) ⟹ malformed: this `)` closes nothing
        \left\{ a \right. ⟹ beyond: this `\{` is never closed
        ",
        row,
    );
}

#[test]
fn blocks_split_into_chains() {
    check(
        r"
        \begin{align} a &= b \\ &\quad + c \tag{1} \\ &\le d. \end{align} ⟹ [a = b + c \le d]
        \begin{eqnarray} &&a = b \\ &&c &=& d \\ \end{eqnarray} ⟹ [a = b] [c = d]
        a &= b + \\ &+ c = \\ &= d ⟹ [a = b + c = d]
        a &= b \\ -c &= d ⟹ [a = b] [-c = d]
        a &= b \\ &\quad (c + d) ⟹ [a = b(c + d)]
        a = b, \quad c = d; e := f ⟹ [a = b] [c = d] [e := f]
        a &= b & c &= d \\ &= e & &= f ⟹ [a = b = e] [c = d = f]
        a &= b \quad \text{since } x = y \\ &= c && \text{linearity} ⟹ [a = b = c] since[x = y]
        a &= b \quad (\because x = y) \\ &= c \qquad (3) ⟹ [a = b = c]
        a = b \Rightarrow c = d \rightarrow e = f ⟹ [a = b] so[c = d] so[e = f]
        a = b \cdots (1) \\ c = d \quad [A \text{ symmetric}] ⟹ [a = b] [c = d]
        x_1, x_2 \in S ⟹ [x_1, x_2 \in S]
        a = b \quad \forall i = 1, \dots, N ⟹ [a = b] for all[i = 1, \dots, N]
        a = b + \text{terms without w} ⟹ [a = b + \text{terms without w}]
        p(x = 1) &= (a \\ &= b) \\ &= \frac{c \\ &= d ⟹ [p(x = 1) = ? = ? = ? = d]
        = a \overset{(2)}{=} b ⟹ [ = a \overset{(2)}{=} b]
        \left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right. ⟹ [a = b] [c = d]
        \text{prior:} \quad \boxed{a = b} ⟹ prior[a = b]
        ",
        chains,
    );
}

#[test]
fn in_a_step_a_colon_ends_only_a_label() {
    check(
        r"
        A : B = B : A ⟹ 1
        \text{so } A : B = c ⟹ 1
        \forall i, j: a = b ⟹ 2
        \text{Step } 1: a = b ⟹ 2
        ",
        |latex| super::parse_step(latex, &Macros::default()).chains.len().to_string(),
    );
}

#[test]
fn excerpts_have_balanced_braces() {
    check(
        r"
        {\bf t}} ⟹ {\bf t}
        \Phi}^\top ⟹ {\Phi}^\top
        a} + \hat{b ⟹ {a} + \hat{b}
        \{ x^{2 ⟹ \{ x^{2}
        a \} ⟹ a \}
        ",
        super::excerpt,
    );
    let long = super::excerpt(&format!(r"\sqrt{{{}}}", "x".repeat(100)));
    assert!(long.ends_with("x…}"), "{long}");
}

#[test]
fn reasons_and_ranges_are_asides() {
    check(
        r"
        a = b \quad \text{since } c = d ⟹ [false, true]
        a = b, \quad i = 1, \dots, n ⟹ [false, true]
        a = b, \quad 1 \le i \le n ⟹ [false, true]
        a = b, \quad c = d ⟹ [false, false]
        a = b \\ x > 0 ⟹ [false, false]
        a = b \quad \text{where} \quad c = d ⟹ [false, false]
        ",
        |latex| {
            let chains = parse_block(latex, &Macros::default()).chains;
            format!("{:?}", chains.iter().map(|chain| chain.is_aside).collect::<Vec<_>>())
        },
    );
}

#[test]
fn sides_tags_and_braces_keep_their_places() {
    let latex = r"\mathbf{AB} &= {\bf c} \label{x} \\ &= \underbrace{d + e}_{=: f}, \tag{2}";
    let block = parse_block(latex, &Macros::default());
    let chain = &block.chains[0];
    let sides: Vec<_> = chain.sides.iter().map(|side| &latex[side.span.range()]).collect();
    assert_eq!(sides, [r"\mathbf{AB}", r"{\bf c}", r"\underbrace{d + e}_{=: f}"]);
    let tags: Vec<_> = chain.relations.iter().map(|relation| relation.tag.as_deref()).collect();
    assert_eq!((block.tag.as_deref(), tags), (Some("2"), vec![Some("x"), Some("2")]));
    assert_eq!(block.braces[0].each_ref().map(|it| print(&it.nodes)), ["d + e", "f"]);
}

#[test]
fn macros_expand() {
    let mut macros = Macros::default();
    macros.define(r"\half", r"\frac{#1}{2}");
    macros.learn(
        r"\newcommand{\E}[2][q]{\mathbb{E}_{#1}[#2]} \def\T{^\top} % \def\T{no}
          \let\old\vec \renewcommand\vec[1]{\old{\mathbf{#1}}} \providecommand{\alpha}{no}
          \DeclareMathOperator*{\spn}{span} \DeclarePairedDelimiter\norm{\lVert}{\rVert}
          \def\upto#1.{#1} \newcommand{\pick}[1]{\ifx#1a b\fi} \def\loop{\loop x}",
    );
    check(
        r"
        \E{x} \E[p]{\half y} ⟹ \mathbb{E}_q[x]\mathbb{E}_p[\frac{y}{2}]
        \vec x\T \alpha \spn \norm*{y} ⟹ \vec{\mathbf{x}}^\top\alpha\mathrm{span}\|y\|
        \newcommand{\own}{z} \own ⟹ z
        \upto a. ⟹ beyond: `\upto` needs TeX programming, which is not supported
        \pick{a} ⟹ beyond: `\pick` needs TeX programming, which is not supported
        \loop ⟹ beyond: `\loop` is past the macro expansion limit of 20000 tokens
        ",
        |latex| row_with(latex, &macros),
    );
}

#[test]
fn limits_refuse_by_name() {
    let doubling = format!(r"\def\d#1{{#1#1}}{}x{}", r"\d{".repeat(40), "}".repeat(40));
    let cases = [
        ("(".repeat(100_000), "length limit"),
        ("(".repeat(1000), "nesting limit"),
        (format!("{}x{}", "{".repeat(5000), "}".repeat(5000)), "nesting limit"),
        (format!("{}x", r"\hat".repeat(5000)), "nesting limit"),
        (format!("x{}", "{}^2".repeat(5000)), "nesting limit"),
        (doubling, "expansion limit"),
        ("|a".repeat(100), "limit of 96 bars"),
    ];
    for (latex, limit) in cases {
        assert!(row(&latex).contains(limit), "{limit}: {:.80}", row(&latex));
    }
}

fn for_all<T: std::fmt::Debug>(strategy: impl Strategy<Value = T>, property: impl Fn(T)) {
    let config = Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn no_text_panics_and_every_span_is_in_it() {
    let tokens: Vec<&str> = r"{ } { } ( ) [ ] | \| ^ _ ' & \\ = < > , . : + - 1 x é ² ̂ あ % # $ \ \frac
        \sqrt \left \right \over \text \bf \mathrm \hat \begin{array} \begin{align} \end \begin{cases}
        \def\a \a #1 \let \newcommand \underbrace \overset \quad \tag \not \kern \to \mid \boxed
        {} t C \cdot \dots \qty \pdv \substack"
        .split_whitespace()
        .chain([" "])
        .collect();
    for_all(prop::collection::vec(prop::sample::select(tokens), 0..24), |tokens| {
        let latex = tokens.concat();
        row(&latex);
        for chain in parse_block(&latex, &Macros::default()).chains {
            assert_eq!(chain.sides.len(), chain.relations.len() + 1);
            assert!(chain.sides.iter().all(|side| latex.get(side.span.range()).is_some()));
        }
    });
}

/// One formula in two spellings.
fn respelled() -> impl Strategy<Value = [String; 2]> {
    const LEAVES: [[&str; 2]; 6] = [
        [r"\mathbf{x}_{*}", r"{\bf x}_\ast"],
        [r"\hat{\boldsymbol{\Phi}}", r"\bm{\widehat\Phi}"],
        [r"\alpha_{n}", "αₙ"],
        [r"\mathrm{tr}", r"\operatorname{tr}"],
        ["12", "１２"],
        [r"\mathcal{N}", "𝒩"],
    ];
    const FORMS: [[&str; 2]; 9] = [
        ["@ + ?", r"@ \\ &\quad + ?"],
        ["@ ?", r"@ \, \textcolor{red}{?}"],
        [r"\frac{@}{?}", r"{@ \over ?}"],
        ["(@)^{-1} ?", r"\left( @ \right)⁻¹ ?"],
        [r"\{@\}^\top ?", r"\Bigl\lbrace @ \Bigl\}^{\intercal} ?"],
        [r"(\|(@)\|_{?})", r"(||(@)||\_{?})"],
        ["p((@) | (?))", r"p\left((@) \middle| (?)\right)"],
        [r"\sqrt{@} - ?", r"\sqrt{\displaystyle @} − ?"],
        [r"\begin{pmatrix} (@) \\ (?) \end{pmatrix}", r"\begin{pmatrix}(@) \cr (?)\\\end{pmatrix}"],
    ];
    let leaf = prop::sample::select(&LEAVES[..]).prop_map(|pair| pair.map(String::from));
    leaf.prop_recursive(3, 12, 2, |inner| {
        let parts = (prop::sample::select(&FORMS[..]), inner.clone(), inner);
        parts.prop_filter_map("rows cannot wrap in a matrix", |(form, first, second)| {
            let wraps = [&first[1], &second[1]].iter().any(|part| part.contains('&'));
            (!wraps || !form[0].contains("matrix"))
                .then(|| [0, 1].map(|i| form[i].replace('@', &first[i]).replace('?', &second[i])))
        })
    })
}

#[test]
fn respelling_changes_nothing_and_printing_round_trips() {
    for_all(respelled(), |[usual, other]| {
        let printed = row(&usual);
        assert!(!printed.contains(": "), "{printed}");
        assert_eq!(row(&other), printed);
        assert_eq!(row(&printed), printed);
    });
}

#[test]
fn layout_arguments_are_no_factors() {
    check(
        r"
        a \displaybreak[2] \MoveEqLeft[3] b \label[equation]{c} ⟹ ab
        \cfrac[l]{1}{x} \smash[b]{y} \mathmakebox[2em][l]{z} ⟹ \frac{1}{x}yz
        \textcolor[rgb]{0,0,1}{a} \raisebox{1pt}[2pt][3pt]{$b$} \scalebox{2}[3]{$c$} ⟹ abc
        \underbracket[1pt][2pt]{a} \sqrt[\leftroot{2}\uproot{2}3]{b} ⟹ a\sqrt[3]{b}
        \cancelto{0}{a} \IEEEyesnumber* \IEEEeqnarraymulticol{3}{l}{b} ⟹ ab
        \genfrac{}{}{}{0}{a}{b} \genfrac(){0pt}{}{n}{k} ⟹ \frac{a}{b}\binom{n}{k}
        \begin{pmatrix*}[r] a \end{pmatrix*} ⟹ \begin{pmatrix}a\end{pmatrix}
        ",
        |latex| row(latex).replace(' ', "").replace("bmatrix", "pmatrix"),
    );
    check(
        r"
        a &= b \\[\jot] &= c \\*[-0.5\baselineskip] &= d \\ [2pt] &= e ⟹ [a = b = c = d = e]
        a &= b \\ [c] &= d ⟹ [a = b] [[c] = d]
        \begin{xalignat}{2} a &= b & c &= d \end{xalignat} ⟹ [a = b] [c = d]
        \begin{empheq}[box={\fbox[1]}]{align} a &= b \end{empheq} ⟹ [a = b]
        \begin{IEEEeqnarray*}[x]{rCl} a &=& b \end{IEEEeqnarray*} ⟹ [a = b]
        \begin{dmath}[label={e}] a = b \end{dmath} ⟹ [a = b]
        \begin{multlined}[t][3cm] a = b \end{multlined} ⟹ [a = b]
        \begin{aligned} [a] &= b \end{aligned} ⟹ [[a] = b]
        \begin{subnumcases}{} a = b \\ c = d \end{subnumcases} ⟹ [a = b] [c = d]
        ",
        chains,
    );
}

#[test]
fn conditions_may_be_set_as_text() {
    let plain = r"f = \begin{cases} a & \text{for } x > 0 \\ b & \text{otherwise} \end{cases}";
    for latex in [
        r"\begin{numcases}{f =} a & for $x > 0$ \label{a} \\ b & otherwise \end{numcases}",
        r"f = \begin{dcases*} a & for $x > 0$ \\ b & otherwise \end{dcases*}",
    ] {
        assert_eq!(chains(latex), chains(plain));
    }
}

#[test]
fn an_infix_takes_its_own_group() {
    check(
        r"
        2 \left( a \over b \right) ⟹ 2(\frac{a}{b})
        \left( n \atop k \right) ⟹ (\binom{n}{k})
        {n + 1 \brace k + 1} ⟹ \brace{n + 1}{k + 1}
        \begin{Bmatrix} n + 1 \\ k \end{Bmatrix} ⟹ \brace{n + 1}{k}
        \left\{ \begin{matrix} n \\ 2 \end{matrix} \right\} ⟹ \brace{n}{2}
        ",
        row,
    );
    assert_eq!(chains(r"a = b + n \brack k = c"), r"[\brack{a = b + n}{k = c}]");
}

#[test]
fn a_bracket_may_have_its_partner_in_text() {
    check(
        r"
        a = b \quad \text{(since } c = d) ⟹ [a = b]
        a = b \quad (c = d \text{, as above)} ⟹ [a = b]
        a = (b \quad \text{(as above)} ⟹ [a = ?]
        ",
        chains,
    );
}

#[test]
fn bras_and_kets() {
    fn shape(row: &[Node]) -> String {
        let part = |node: &Node| match &node.kind {
            Kind::Bracket(delimiter, inside) => format!("{delimiter:?}({})", shape(inside)),
            _ => print(std::slice::from_ref(node)).trim().to_owned(),
        };
        row.iter().map(part).collect()
    }
    check(
        r"
        |a\rangle\langle b| ⟹ Ket(a)Bra(b)
        \bra{a} A \ket{b} ⟹ Bra(a)AKet(b)
        \langle a| (|b\rangle + \lvert c\rangle) ⟹ Bra(a)Round(Ket(b)+Ket(c))
        |\langle a, b\rangle| |c\rangle ⟹ Bars(Angle(a,b))Ket(c)
        \left\langle \left| a \right| \right\rangle ⟹ Angle(Bars(a))
        ",
        |latex| shape(&parse_row(latex, Span::new(0, latex.len()), &Macros::default()).nodes),
    );
}

#[test]
fn xparse_mathtools_and_physics_define_macros() {
    let mut macros = Macros::default();
    macros.use_package("physics");
    macros.learn(
        r"\NewDocumentCommand{\sq}{s O{2} m}{\IfBooleanTF{#1}{#3^{#2}}{(#3)^{#2}}}
          \DeclareDocumentCommand\f{o d() e{^_}}{f\IfValueT{#1}{_{#1}}\IfNoValueF{#2}{(#2)}\IfValueT{#3}{+#3}\IfValueT{#4}{-#4}}
          \DeclarePairedDelimiterX{\inner}[2]{\langle}{\rangle}{#1,#2}
          \providecommand\given{}
          \DeclarePairedDelimiterXPP\prob[1]{P}(){}{\renewcommand\given{\:\delimsize\vert\:}#1}
          \newenvironment{column}{\begin{pmatrix}}{\end{pmatrix}}",
    );
    check(
        r"
        \sq{a+b} \sq*[3]{c} ⟹ (a+b)^2 c^3
        \f + \f[1](x) + \f_a^b ⟹ f + f_1(x) + f + b - a
        \inner*{a}{b} \inner[\big]{c}{d} ⟹ \langle a,b\rangle \langle c,d\rangle
        \prob{A \given B} ⟹ P(A|B)
        \begin{column} a \\ b \end{column} ⟹ \begin{pmatrix} a \\ b \end{pmatrix}
        \sin[2](x) \sin[x] \div v \dd[2]{x} \abs\Big{y} ⟹ \sin^2(x) \sin[x] \nabla\cdot v \mathrm{d}^2 x |y|
        "
        .lines()
        .filter_map(|line| line.split_once(" ⟹ "))
        .map(|(input, plain)| format!("{input} ⟹ {}\n", row(plain)))
        .collect::<String>()
        .as_str(),
        |latex| row_with(latex, &macros),
    );
}
