//! The arguments of LaTeX's commands and environments that are neither mathematics nor prose.
//! Running text and formulas are both read by this table.
//!
//! A signature has a letter for each such argument, in order:
//!
//! | letter | argument |
//! | --- | --- |
//! | `s` | a star, if there is one |
//! | `o` | `[…]`, if there is one |
//! | `p` | `[t]` or another position, if there is one; any other `[` is mathematics |
//! | `m` | `{…}` |
//! | `n` | `{…}` with a name or a length, which is no prose but matters in a formula |
//! | `t` | `{…}` with prose, which is no part of a formula |

use super::Delimiter;

/// What a command puts on the page, once its signature is passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shows {
    Nothing,
    /// Its next argument, decorated at most.
    Argument,
    /// Something of its own, which the vocabulary may know.
    Itself,
}

/// What stands between `\begin` and `\end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// A whole formula, so it cannot stand inside one.
    Formula,
    /// Rows of a formula. MathJax also sets these on their own.
    Rows,
    /// Cells, perhaps between delimiters.
    Grid(Option<Delimiter>),
    /// Values and their conditions.
    Cases,
    /// The lines of a subscript.
    Lines,
    Text,
    /// Code or a drawing.
    Code,
}

/// `name` has no backslash.
#[rustfmt::skip]
pub fn command(name: &str) -> Option<(&'static str, Shows)> {
    use Shows::{Argument, Itself, Nothing};
    Some(match name {
        // LaTeX, with color and graphicx.
        "!" | "/" | "-" | "limits" | "nolimits" | "displaylimits" | "displaystyle" | "textstyle"
        | "scriptstyle" | "scriptscriptstyle" | "nonumber" | "tiny" | "scriptsize" | "footnotesize"
        | "small" | "normalsize" | "large" | "Large" | "LARGE" | "huge" | "Huge" | "hline" | "strut"
        | "mathstrut" | "relax" | "protect" | "allowbreak" | "nobreak" | "begingroup" | "endgroup"
        | "normalfont" | "upshape" | "nonscript" | "hfil" | "centering" | "noindent" | "par"
        | "smallskip" | "medskip" | "bigskip" | "newpage" | "clearpage" | "maketitle" | "global"
        | "makeatletter" | "makeatother" | "unboldmath" | "normalcolor" => ("", Nothing),
        "pagebreak" | "nopagebreak" | "linebreak" | "nolinebreak" | "footnotemark" => ("o", Nothing),
        "vphantom" | "noalign" | "cline" | "stepcounter" | "refstepcounter" | "bibliography"
        | "bibliographystyle" | "pagestyle" | "thispagestyle" | "nocite" | "includeonly"
        | "graphicspath" => ("m", Nothing),
        "vspace" | "enlargethispage" => ("sm", Nothing),
        "color" | "pagecolor" | "index" => ("om", Nothing),
        "setlength" | "addtolength" | "setcounter" | "addtocounter" => ("mm", Nothing),
        "definecolor" => ("ommm", Nothing),
        "rule" => ("omm", Nothing),
        "footnote" | "marginpar" => ("ot", Nothing),
        "ensuremath" | "mathop" | "mathrel" | "mathbin" | "mathord" | "mathopen" | "mathclose"
        | "mathinner" | "mathpunct" | "displaylines" | "lefteqn" | "vcenter" => ("", Argument),
        "textcolor" | "mathcolor" | "colorbox" | "rotatebox" => ("om", Argument),
        "fcolorbox" => ("omm", Argument),
        "scalebox" => ("mo", Argument),
        "resizebox" => ("smm", Argument),
        "raisebox" => ("moo", Argument),
        "makebox" | "framebox" => ("oo", Itself),
        "parbox" => ("ooom", Itself),
        "multicolumn" => ("mm", Itself),
        "hspace" => ("sn", Itself),
        "label" => ("on", Itself),
        "ref" | "pageref" => ("sn", Itself),
        "cite" | "citep" | "citet" | "includegraphics" => ("soom", Itself),
        "texttt" => ("n", Itself),
        // amsmath and amsthm.
        "notag" | "negthinspace" | "negmedspace" | "negthickspace" | "nobreakdash" | "qed"
        | "qedhere" | "blacksquare" | "checkmark" => ("", Nothing),
        "displaybreak" | "allowdisplaybreaks" => ("o", Nothing),
        "raisetag" | "leftroot" | "uproot" | "theoremstyle" => ("m", Nothing),
        "numberwithin" => ("omm", Nothing),
        "intertext" => ("t", Nothing),
        "boxed" => ("", Argument),
        "smash" | "tcboxmath" | "tcbhighmath" => ("o", Argument),
        "cfrac" => ("p", Itself),
        "tag" | "eqref" => ("sn", Itself),
        // mathtools.
        "MoveEqLeft" => ("o", Nothing),
        "MTFlushSpaceAbove" | "MTFlushSpaceBelow" => ("", Nothing),
        "SwapAboveDisplaySkip" | "adjustlimits" => ("", Nothing),
        "ArrowBetweenLines" => ("so", Itself),
        "mathtoolsset" | "noeqref" | "usetagform" | "vdotswithin" => ("m", Nothing),
        "shortvdotswithin" => ("sm", Nothing),
        "xmathstrut" => ("om", Nothing),
        "shortintertext" => ("t", Nothing),
        "Aboxed" => ("", Argument),
        "mathclap" | "mathllap" | "mathrlap" | "cramped" | "crampedclap" | "crampedllap"
        | "crampedrlap" | "smashoperator" | "shoveleft" | "shoveright" => ("o", Argument),
        "mathmakebox" => ("oo", Argument),
        "underbracket" | "overbracket" => ("oo", Itself),
        "refeq" => ("n", Itself),
        // IEEEtrantools.
        "IEEEnonumber" | "IEEEyesnumber" | "IEEEyessubnumber" | "IEEEnosubnumber" => ("s", Nothing),
        "IEEEeqnarraynumspace" | "IEEEQEDhere" | "IEEEQEDhereeqn" => ("", Nothing),
        "IEEEstrut" => ("ooo", Nothing),
        "IEEEeqnarraymulticol" => ("mm", Argument),
        // breqn.
        "hiderel" => ("", Argument),
        "breqnsetup" => ("m", Nothing),
        // cancel.
        "cancel" | "bcancel" | "xcancel" => ("", Argument),
        "cancelto" => ("m", Argument),
        // cleveref and hyperref.
        "cref" | "Cref" | "labelcref" | "autoref" | "cpageref" | "nameref" => ("sn", Itself),
        "crefrange" | "Crefrange" => ("smn", Itself),
        "crefname" | "Crefname" => ("mmm", Nothing),
        "hypersetup" => ("m", Nothing),
        "href" | "hyperlink" | "hypertarget" => ("om", Argument),
        "hyperref" => ("o", Argument),
        // siunitx.
        "sisetup" => ("m", Nothing),
        "num" | "si" | "unit" | "ang" | "numlist" => ("on", Itself),
        "SI" | "numrange" | "SIlist" | "qtylist" => ("onn", Itself),
        "SIrange" | "qtyrange" => ("onnn", Itself),
        // Tables and drawings.
        "hdashline" | "toprule" | "midrule" | "bottomrule" | "addlinespace" => ("", Nothing),
        "newcolumntype" => ("mom", Nothing),
        "tikzset" | "pgfplotsset" | "lstset" | "tikzmark" => ("m", Nothing),
        // MathJax, KaTeX and common habits.
        "xspace" | "numberthis" => ("", Nothing),
        "require" => ("m", Nothing),
        "bbox" => ("o", Argument),
        "class" | "cssId" | "style" | "htmlClass" | "htmlId" | "htmlStyle" => ("m", Argument),
        _ => return None,
    })
}

#[rustfmt::skip]
pub fn environment(name: &str) -> Option<(&'static str, Holds)> {
    use Holds::{Cases, Code, Formula, Grid, Lines, Rows, Text};
    let position = if name.ends_with('*') { "p" } else { "" };
    Some(match name.trim_end_matches('*') {
        // LaTeX and amsmath.
        "math" | "displaymath" | "equation" | "eqnarray" | "subeqnarray" | "align" | "flalign"
        | "gather" | "multline" => ("", Formula),
        "alignat" | "xalignat" | "xxalignat" => ("m", Formula),
        "split" => ("", Rows),
        "aligned" | "gathered" => ("p", Rows),
        "alignedat" => ("pm", Rows),
        "subarray" => ("m", Lines),
        "array" => ("pm", Grid(None)),
        "subequations" => ("", Text),
        "minipage" => ("ooom", Text),
        "tabular" if name.ends_with('*') => ("mom", Text),
        "tabular" | "longtable" | "supertabular" => ("om", Text),
        "tabularx" | "tabulary" | "xltabular" => ("mom", Text),
        "figure" | "table" | "enumerate" | "itemize" => ("o", Text),
        // The starred and small matrices are those of mathtools.
        "matrix" | "pmatrix" | "bmatrix" | "smallmatrix" | "psmallmatrix" | "bsmallmatrix" => {
            (position, Grid(None))
        }
        "Bmatrix" | "Bsmallmatrix" => (position, Grid(Some(Delimiter::Curly))),
        "vmatrix" | "vsmallmatrix" => (position, Grid(Some(Delimiter::Bars))),
        "Vmatrix" | "Vsmallmatrix" => (position, Grid(Some(Delimiter::DoubleBars))),
        "cases" | "dcases" | "rcases" | "drcases" => ("", Cases),
        // mathtools.
        "lgathered" | "rgathered" => ("p", Rows),
        "multlined" => ("oo", Rows),
        "crampedsubarray" => ("m", Lines),
        "spreadlines" => ("m", Text),
        // cases: the argument is what stands left of the brace.
        "numcases" | "subnumcases" => ("n", Formula),
        // empheq.
        "empheq" => ("om", Formula),
        // IEEEtrantools.
        "IEEEeqnarray" => ("om", Formula),
        "IEEEeqnarraybox" | "IEEEeqnarrayboxm" => ("ooom", Grid(None)),
        // breqn.
        "dmath" | "darray" => ("o", Formula),
        "dgroup" | "dseries" => ("o", Text),
        "verbatim" | "Verbatim" | "BVerbatim" | "LVerbatim" | "lstlisting" | "minted" | "comment"
        | "alltt" | "filecontents" | "algorithmic" | "tikzpicture" | "circuitikz" | "tikzcd"
        | "pgfpicture" | "pspicture" | "asy" | "pycode" | "luacode" | "Sinput" | "Soutput" => ("", Code),
        _ => return None,
    })
}
