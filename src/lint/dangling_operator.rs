//! `a + = b`: a sign with nothing after it.

use super::{Alarm, Context};

pub fn check(context: &Context) -> Vec<Alarm> {
    let pairs =
        context.rows().windows(2).filter(|it| context.is_display() && it[0].chain == it[1].chain);
    let alarms = pairs.filter_map(|pair| {
        // The first side may be that of `x += 1`.
        let [_, .., last] = pair[0].term.terms() else { return None };
        (last.is_sign() && pair[0].at > 0).then(|| {
            let message = "an operator has nothing after it".into();
            Alarm::new(pair[0].side, last.span(), message).splicing(last.span(), "")
        })
    });
    alarms.collect()
}
