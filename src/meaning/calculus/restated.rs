//! Links that are checked through a consequence: an optimum by its stationarity, and a law by its
//! moments.

use crate::calculus::{Provided, Proviso, Variable, gradient, mentions};
use crate::expr::{Function, Id, Op};
use crate::meaning::grammar::optimum::optimum;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::Name;
use crate::meaning::{Link, Side};
use crate::syntax::Sign;

impl Reader<'_> {
    /// The two values that are equal if the link is right, where those are not its sides.
    pub fn restated(&mut self, link: &Link) -> Option<Read<[Id; 2]>> {
        if link.sign == Sign::Distributed {
            return Some(self.moments(link));
        }
        let sides = [(&link.left, &link.right), (&link.right, &link.left)];
        let (side, point, (_, over, objective)) =
            sides.into_iter().find_map(|(own, other)| Some((own, other, optimum(own.row())?)))?;
        let is_new_name = Name::of(point.row())
            .is_some_and(|name| self.scope.is_open() && !self.scope.has_value(&name));
        (link.sign == Sign::Equal && Name::of(over).is_some() && !is_new_name)
            .then(|| self.stationarity(&side.part(over), &side.part(objective), point))
    }

    fn stationarity(&mut self, variable: &Side, objective: &Side, point: &Side) -> Read<[Id; 2]> {
        let (body, own) =
            (self.within(objective, Self::scalar)?, self.within(variable, Self::expression)?);
        let at = self.within(point, Self::expression)?;
        let (_, at) = self.within(point, |reader, _| {
            reader.conform(own, at, "an optimum has its variable's shape")
        })?;
        let variable = Variable::of(&self.arena, own.id).filter(|it| {
            mentions(&self.arena, body, it.symbol) && !mentions(&self.arena, at, it.symbol)
        });
        let has_corner =
            |id| matches!(self.arena.op(id), Op::Map(Function::Abs | Function::Sign, _));
        let variable =
            variable.filter(|_| !self.arena.reachable(&[body]).into_iter().any(has_corner));
        let variable = variable.ok_or_else(|| {
            self.link_fault("the objective is no smooth function of its variable".into())
        })?;
        let slope =
            gradient(&mut self.arena, body, &variable).map_err(|reason| self.link_fault(reason))?;
        self.choices.say("the sides are the objective's gradient at the point, and zero".into());
        let mut provisos = vec![Proviso::Assumed("the stationary point is the optimum".into())];
        provisos.extend(self.scope.is_open().then(|| {
            Proviso::Doubted(
                "the gradient is not zero there, but the optimum may be constrained".into(),
            )
        }));
        let there = Provided::new(variable.assign(&mut self.arena, slope, at), provisos);
        Ok([self.granted(there), self.arena.zero(self.arena.shape(slope))])
    }
}
