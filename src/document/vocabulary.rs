//! The words, in English, Japanese and Chinese, that tell something about the formulas beside them.

use crate::expr::Structure;
use crate::meaning::Class;
use crate::source::Values;

/// Words that end a phrase which describes a name.
pub const STOPS: &[&str] = &[
    ".",
    ",",
    ";",
    ":",
    "(",
    ")",
    "\n\n",
    " of ",
    " for ",
    " with ",
    " where ",
    " that ",
    " which ",
    " to ",
    " in ",
    " on ",
    " by ",
    " from ",
    " if ",
    " then ",
    " whose ",
    " such ",
    " as ",
    " so ",
    " since ",
    " is ",
    " are ",
    " be ",
    " not ",
    " when ",
    " times ",
    " over ",
    " between ",
    " than ",
    "。",
    "、",
    "，",
    "；",
    "：",
    "（",
    "）",
    "．",
    "に",
    "が",
    "で",
    "は",
    "から",
    "と",
    "是",
    "为",
    "和",
];

pub const COPULAS: &[&str] = &[
    "is ",
    "are ",
    "be ",
    "denotes ",
    "denote ",
    "represents ",
    "being ",
    "は",
    "を",
    "が",
    "是",
    "为",
    "表示",
];

pub const JOINERS: &[&str] = &["", ",", "and", ", and", "と", "、", "，", "和", "与", "や"];

pub const NOUNS: &[(&str, Option<Class>)] = &[
    ("identity matrix", Some(Class::Identity)),
    ("単位行列", Some(Class::Identity)),
    ("单位矩阵", Some(Class::Identity)),
    ("单位阵", Some(Class::Identity)),
    ("row vector", Some(Class::Row)),
    ("行ベクトル", Some(Class::Row)),
    ("横ベクトル", Some(Class::Row)),
    ("行向量", Some(Class::Row)),
    ("matrix", Some(Class::Matrix)),
    ("matrices", Some(Class::Matrix)),
    ("行列", Some(Class::Matrix)),
    ("矩阵", Some(Class::Matrix)),
    ("方阵", Some(Class::Matrix)),
    ("vector", Some(Class::Vector)),
    ("vectors", Some(Class::Vector)),
    ("ベクトル", Some(Class::Vector)),
    ("向量", Some(Class::Vector)),
    ("scalar", Some(Class::Scalar)),
    ("scalars", Some(Class::Scalar)),
    ("real number", Some(Class::Scalar)),
    ("real numbers", Some(Class::Scalar)),
    ("complex number", Some(Class::Scalar)),
    ("complex numbers", Some(Class::Scalar)),
    ("complex variable", Some(Class::Scalar)),
    ("complex variables", Some(Class::Scalar)),
    ("complex constant", Some(Class::Scalar)),
    ("complex constants", Some(Class::Scalar)),
    ("複素数", Some(Class::Scalar)),
    ("复数", Some(Class::Scalar)),
    ("スカラー", Some(Class::Scalar)),
    ("スカラ", Some(Class::Scalar)),
    ("実数", Some(Class::Scalar)),
    ("标量", Some(Class::Scalar)),
    ("实数", Some(Class::Scalar)),
    ("covariance", None),
    ("variance", None),
    ("precision", None),
    ("standard deviation", None),
    ("分散", None),
    ("精度", None),
    ("標準偏差", None),
    ("方差", None),
    ("标准差", None),
];

/// The first that starts a word of the phrase counts. A matrix that is `Positive` is positive definite.
pub const ADJECTIVES: &[(&[&str], Values)] = &[
    (
        &[
            "cross",
            "skew",
            "anti",
            "non-",
            "non ",
            "off-",
            "negative",
            "block",
            "projection",
            "projector",
            "complement",
            "射影",
            "投影",
            "相互",
            "交差",
            "互协",
            "非",
            "反对称",
        ],
        Values::Real,
    ),
    (&["hermitian", "self-adjoint", "エルミート"], Values::Built(Structure::Hermitian)),
    (&["unitary", "ユニタリ", "酉"], Values::Built(Structure::Unitary)),
    (&["orthogonal", "orthonormal", "直交", "正交"], Values::Orthogonal),
    (&["diagonal", "対角", "对角"], Values::Diagonal),
    (
        &[
            "definite",
            "semidefinite",
            "autocovariance",
            "covariance",
            "precision",
            "variance",
            "standard deviation",
            "正定",
            "分散",
            "精度",
            "標準偏差",
            "方差",
            "标准差",
        ],
        Values::Positive,
    ),
    (&["symmetric", "対称", "对称"], Values::Symmetric),
    (&["cholesky"], Values::Lower),
    (&["general ", "arbitrary ", "一般の", "任意"], Values::Real),
];

pub const COMPLEX: &[&str] = &[
    "complex ",
    "complex-valued",
    "hermitian",
    "unitary",
    "複素",
    "エルミート",
    "ユニタリ",
    "复数",
    "酉",
];

/// Copulas that deny the adjective after them.
pub const DENYING_COPULAS: &[&str] =
    &["is not ", "are not ", "is no longer ", "are no longer ", "need not be "];

pub const NEGATIONS: &[&str] = &["not", "no", "never", "without", "neither", "nor"];

/// In this list and the next ones, a final `*` takes any ending.
pub const WITHDRAWALS: &[&str] = &["drop*", "relax*", "remov*", "lift*", "abandon*"];

/// Words by which a formula is put forward, and which a negation turns round.
pub const ASSERTIONS: &[&str] = &[
    "assum*",
    "suppos*",
    "requir*",
    "impos*",
    "condition",
    "constraint",
    "restriction",
    "have",
    "having",
    "true",
    "case",
    "hold",
    "holds",
    "valid",
    "possible",
    "satisfied",
    "imply",
    "mean",
    "follow",
    "conclude",
    "guarantee*",
];

/// Words that a denial may have anywhere.
pub const FILLERS: &[&str] = &[
    "that",
    "the",
    "a",
    "an",
    "to",
    "be",
    "is",
    "are",
    "do",
    "does",
    "need",
    "may",
    "can",
    "will",
    "necessarily",
    "always",
    "generally",
    "in",
    "general",
    "even",
    "now",
    "matrix",
    "vector",
    "equation",
    "identity",
];

pub const UNTRUTHS: &[&str] = &["false", "impossible", "wrong", "incorrect", "fails"];

pub const SUPPOSITIONS: &[&str] = &["suppos*", "assum*", "if"];

pub const ABSURDITIES: &[&str] = &["contradict*", "absurd", "impossible"];

pub const AIMS: &[&str] = &["for", "by", "of", "toward", "towards"];
