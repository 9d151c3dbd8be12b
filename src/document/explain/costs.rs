//! The one table of costs. A cost is minus the logarithm of how often authors do a thing, so a
//! story's cost is the sum of those of its features. `benches/fit_costs.py` rewrites the numbers.

/// By so much a slip must be cheaper than every innocent story to be reported.
pub const MARGIN: f32 = 1.5;
/// With a margin below this it is not even a close call.
pub const NEGLIGIBLE: f32 = 1.0;
/// No story that leaves a link unchecked is cheaper, so one that holds this cheaply is final.
pub const GRANTED: f32 = 2.0;
/// A repair that costs less than this more than the best one is its rival.
pub const RIVAL: f32 = 2.0;
/// The same where nothing is guessed, so that no innocent story stands between a repair and `--fix`.
pub const RIVAL_UNGUESSED: f32 = 2.6;
/// What every innocent story must cost for a link to be refuted, and a repair's margin to be safe.
pub const CERTAIN: f32 = 13.0;
pub const SAFE_MARGIN: f32 = 4.0;

/// How much later a move is tried than its cost says. This is no part of a story's cost, but it
/// decides what is reached before the budget ends, and which edits are paired.
pub mod delay {
    /// Other guesses for a link that has been read.
    pub const GUESSES: f32 = 0.3;
    /// An edit that fits at one point, and one for which nothing in the text speaks.
    pub const SIEVED: f32 = -10.0;
    pub const BLIND: f32 = 1.5;
    /// An edit in an unlikely place.
    pub const COPIED: f32 = 1.5;
    pub const FAR_FROM_FAULT: f32 = 2.5;
    /// Between edits of equal cost, and for pairs: each degree of oddness, a rare or repeated slip,
    /// and a mended form that stands on the other side.
    pub const ODD: f32 = 0.5;
    pub const RARE: f32 = 1.5;
    pub const ECHOED: f32 = -1.5;
}

macro_rules! features {
    ($($name:ident = $cost:literal, $words:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature { $($name,)* }

        impl Feature {
            pub fn cost(self) -> f32 {
                match self { $(Self::$name => $cost,)* }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            pub fn words(self) -> &'static str {
                match self { $(Self::$name => $words,)* }
            }
        }
    };
}

features! {
    // Using what the text offers.
    UseNear = 0.1, "a definition of the same passage";
    UseWhere = 0.7, "a definition in the \"where\" that follows";
    UseCited = 0.3, "an equation that is cited";
    UseOuter = 0.6, "a definition from the text around the passage";
    UseValue = 0.8, "a value that was just given";
    UseDerived = 0.8, "what follows from a definition";
    UseCustom = 0.8, "a notation that needs no definition";
    UseEarlier = 1.0, "a definition of an earlier section";
    UseSuperseded = 1.5, "a definition that was replaced since";
    UseClosed = 3.5, "a definition from another example, exercise, proof or file";
    UseCondition = 1.0, "a condition that the text states";
    UseResult = 3.0, "an equation that is set out as a result";
    Follow = 0.9, "a step from the equation before";
    FollowOlder = 0.8, "a step that skips an equation";
    Rekind = 0.3, "a kind that goes against the evidence";
    Reread = 0.4, "a less usual reading of the notation";
    Assume = 3.0, "a condition that the text does not state";
    AssumeAgainstUse = 3.0, "symmetry of a matrix that is elsewhere transposed";
    BothZero = 5.9, "both sides come to zero, though neither is written so";
    OnlyScalars = 5.0, "the matrices would have to be scalars";

    // Defining.
    DefineNew = 2.4, "a new name";
    DefineAgain = 6.0, "a name that has a meaning already";
    DefineAnnounced = -3.0, "words or a sign that announce a definition";
    DefineElsewhere = -2.6, "the earlier meaning is from another passage";
    DefineInline = -2.5, "it stands within a sentence";
    DefineValue = -3.0, "the name only gets a value";
    DefineNearCopy = 3.6, "nearly the same formula as before";
    DefineRepeated = 5.0, "the row above has the same left side";
    DefineLeadsChain = 0.9, "further rows follow";
    DefineConcluded = 1.1, "words such as \"hence\"";
    DefineMisshapen = 5.7, "shapes that do not fit as the text states them";
    DefineUnnormalised = 7.0, "a density that does not integrate to one";
    DefineComputed = 3.6, "a moment or a probability that has a value already";
    DefineUnsolved = 7.1, "it is given as the solution of an equation";

    // Positing.
    Posit = 5.3, "an equation or a condition";
    PositLaterRow = 6.0, "it is a later row of a chain";
    PositLeadsChain = 1.9, "further rows follow";
    PositValue = -2.5, "a side is a plain value";
    PositInline = -0.5, "it stands within a sentence";
    PositCued = -2.0, "words such as \"suppose\" or \"solve\"";
    PositAsked = -1.5, "it is set as a problem";
    PositConcluded = 1.0, "words such as \"hence\"";
    PositInExercise = -1.5, "it stands in an exercise";
    PositDifferential = -3.0, "it has the form of a differential equation";
    PositOrder = -3.1, "it is an inequality";
    PositContrary = 3.1, "it is concluded, though its opposite always holds";
    PositBalanced = 4.1, "both sides have the same symbols";
    PositTied = -1.5, "an equation nearby ties those symbols";
    PositEvaluates = 3.6, "it works out a derivative, an integral or a sum";
    PositExpands = 3.0, "it has a series, a limit or a transform";
    PositOfDefined = 3.1, "its left side is made of names that were defined";
    PositNumbers = 9.3, "it has only numbers";
    PositDeclared = 5.6, "all its symbols are declared";

    // Against defining and positing alike.
    StepSameNames = 3.0, "it has the symbols of the equation before";
    StepImplied = 1.5, "an arrow or a word such as \"hence\" leads into it";
    StepNextRow = 1.9, "it is the next row of the same display";
    StepDifferentiates = 2.0, "it is said to set a derivative to zero";
    StepContinues = 2.9, "the equation before is a step too";

    // Resting on what was not found. No fact stands behind these: they weigh how likely it is that the
    // text has one that we could not read, or that its author left out.
    Unstated = 8.4, "a fact that was not found";
    UnstatedLaterRow = 0.6, "it is a later row of a chain";
    UnstatedBalanced = 1.3, "both sides have the same symbols";
    UnstatedNewNames = -0.5, "a symbol appears on the right";
    UnstatedLostNames = -0.1, "a symbol disappears from the left";
    UnstatedExplicit = 0.3, "every function in it is written out";
    UnstatedEvaluates = 1.7, "it works out a derivative, an integral or a sum";
    UnstatedNumbers = 5.4, "it has only numbers";
    UnstatedDeclared = 5.6, "all its symbols are declared";
    UnstatedAbstract = -0.6, "it has probabilities or functions that are not written out";
    UnstatedUnread = -0.9, "it could not be evaluated";
    UnstatedCued = -1.1, "a remark, or words such as \"substituting\"";
    UnstatedTied = -1.8, "an equation, or a definition or a sentence that was not read, ties its symbols";

    UnstatedConvention = -5.0, "its numbers may follow a convention, such as degrees or another base";
    UnstatedNeighbourHolds = 0.5, "the link beside it holds";

    // Against every story that leaves a link unchecked.
    RowsAroundAgree = 5.2, "the rows on either side agree with each other";
    RowsAroundAgreeOnOtherNames = 1.5, "the rows on either side agree, but this one has other symbols or is abstract";
    MayBeStale = -2.5, "it fails only with a definition that may no longer be meant";
    Symmetry = -3.0, "its sides differ only in signs or in order, as those of a symmetry do";
    OrdersOfGrowth = -8.0, "its chain has orders of growth, between which `=` is no equality";
    Renames = -7.0, "each side is the same name, with other arguments";
    Misshapen = 5.9, "shapes that do not fit as the text states them";
    ShapesClash = 2.0, "no guess was found under which its shapes fit";
    Mislabelled = 7.0, "what stands over a label is not what the label was defined as";
    NearMiss = 4.0, "one small edit would make it hold, and by no accident";
    Denied = -3.0, "words such as \"false\" or \"wrong\"";

    // Slipping.
    SlipSign = 5.2, "a wrong sign";
    SlipTranspose = 5.6, "a missing or extra transpose";
    SlipInverse = 6.3, "a missing or extra inverse";
    SlipSquare = 6.0, "a missing or extra square";
    SlipMatrixSquare = 6.5, "a missing or extra square of a matrix";
    SlipTwo = 6.2, "a factor of two";
    SlipBracket = 5.0, "a bracket without its partner";
    SlipDecoration = 6.9, "a wrong subscript, accent or weight";
    SlipNumber = 6.6, "a wrong number";
    SlipOrder = 6.4, "a wrong order";
    SlipIndex = 6.9, "a wrong index or bound";
    SlipExchange = 7.2, "two symbols exchanged";
    SlipSymbol = 7.3, "a wrong letter";
    SlipGrouping = 8.0, "a misplaced bracket";
    SlipFactor = 8.0, "a missing or extra factor";
    SlipOperator = 7.0, "a missing or extra operator";
    SlipTerm = 9.6, "a missing or extra term";
    SlipConstant = 9.6, "a missing constant";
    SlipUnusual = 0.6, "an unusual form of that slip";
    SlipTwice = 3.5, "a second slip";
    SlipEverywhere = 1.0, "the same slip in several places";
    SlipOnTheLeft = 0.6, "it is on the left side";
    SlipElsewhere = 1.8, "it is in an earlier formula";
    SlipVouched = 2.5, "it is in a row or a definition that other links bear out";
    SlipToZero = 2.5, "it makes a side vanish, as many edits can";
    SlipInOrder = 1.0, "it is in an inequality, which many edits make true";
    SlipInRemainder = 3.0, "it is in the order of a remainder, which can always be loosened";
    SlipUnread = 3.4, "the link could not be read as it is written";
    SlipInlineInContext = 2.0, "it stands within a sentence, and leans on other formulas";
    SlipInLoneName = 2.4, "it changes a side that is one name";
    Shortness = 1.1, "a short formula, which an edit may fit by chance";
    Length = -0.6, "a long formula, of which all the rest fits";
    Echoed = -0.7, "the mended form stands on the other side";
    StrayName = -2.3, "it removes a name that is used nowhere else";
    MendsAnother = -3.6, "it mends another link too";
    Carried = 0.5, "the slip would have been carried on";
    BreaksAnother = 4.5, "it breaks another link";
    SameText = 2.8, "it makes the sides the same text";
    LosesAName = 1.5, "it takes away a name that both sides have";
    DropsAName = 1.4, "it takes away a name that the text uses elsewhere";
    WritesAnOddity = 4.5, "nobody sets out to write the mended form";
    ManyRepairs = 0.8, "unrelated edits work too";
    SlipLaw = 6.0, "a law of real numbers, used where it fails";
    SlipDenied = 5.5, "a fact is used that the text denies or has taken back";
    SlipDirection = 4.5, "an inequality that holds the other way round";
    SlipShapes = 9.1, "a mistake that makes the shapes clash";
    SlipUnknown = 12.5, "a mistake that no small edit mends";
}
