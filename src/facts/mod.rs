//! What a document puts forward without claiming it, and which of that is in force at a link.
//!
//! Formulas and prose alike give [`Fact`]s. Each sort of content has a module that finds it and says
//! how far it holds, `endings` cuts that short where the text takes something back, and
//! [`fact::in_force`] answers for all of them.

pub mod approaches;
mod conventions;
pub mod definitions;
pub mod dependencies;
mod derived;
pub mod descriptions;
mod endings;
pub mod equations;
mod fact;
mod factorisations;
mod independence;
pub mod kinds;
mod laws;
mod natures;
pub mod offers;
mod otherwise;
mod properties;
mod ranges;
mod recurrences;
pub mod relations;
mod stances;
mod tendencies;
mod tokens;
mod traits;
mod unread;
mod variables;
mod vocabulary;
pub mod voices;
mod withdrawals;
mod worded;

use std::sync::Arc;

pub use conventions::Conventions;
pub use definitions::Definition;
pub use fact::{Fact, Via};
pub use kinds::{Kind, Property};
pub use relations::Relation;

use crate::outline::{Outline, Position, Site};
use crate::term::{Name, Side, written};
use endings::Endings;
use voices::Voice;

pub struct Facts {
    pub outline: Arc<Outline>,
    /// How the text puts each formula forward.
    pub voices: Vec<Voice>,
    pub definitions: Vec<Fact<Definition>>,
    relations: Vec<Fact<Relation>>,
    laws: Vec<Fact<laws::Law>>,
    properties: Vec<Fact<properties::Property>>,
    independences: Vec<Fact<Side>>,
    unread: Vec<Fact<unread::Unread>>,
    endings: Endings,
}

impl Facts {
    /// All but the definitions, which need guessed kinds. `shown` is what the formulas show of their
    /// names; it comes back with what the prose says, and with how far each holds.
    pub fn of(outline: Arc<Outline>, shown: Vec<Fact<Kind>>) -> (Self, Vec<Fact<Kind>>) {
        let voices = voices::of(&outline);
        let described = descriptions::gather(&outline, &voices);
        let worded: Vec<_> = (0..voices.len()).map(|at| worded::relation(&outline, at)).collect();
        let endings = Endings::of(&outline, &voices, &described, &worded);

        let mut properties = properties::gather(&outline, &voices);
        for property in &mut properties {
            endings.cut(property, &property.names());
        }
        let mut independences = independence::gather(&outline, &voices);
        let unread = unread::gather(&outline, &voices, &described, &properties, &independences);
        let mut kinds = [factorisations::gather(&outline), shown, described].concat();
        kinds.extend(properties.iter().flat_map(properties::constants));
        kinds.retain_mut(|it| kinds::bound(it, &outline, voices[it.at.formula], &endings));
        let mut relations = relations::gather(&outline, &voices, worded);
        relations.iter_mut().for_each(|it| endings.cut_relation(it));
        let with_opposite = |it| {
            let opposite = otherwise::opposite(&it);
            [it].into_iter().chain(opposite)
        };
        let relations = relations.into_iter().flat_map(with_opposite).collect();
        let mut laws = laws::gather(&outline, &voices);
        for law in &mut laws {
            endings.cut(law, &written::variables([&law.subject]));
        }
        for independence in &mut independences {
            endings.cut(independence, &written::variables([&independence.content]));
        }
        let definitions = Vec::new();
        (
            Self {
                outline,
                voices,
                definitions,
                relations,
                laws,
                properties,
                independences,
                unread,
                endings,
            },
            kinds,
        )
    }

    pub fn find_definitions(&mut self, is_size: &dyn Fn(&Name, Position) -> bool) {
        self.definitions = definitions::find(&self.outline, &self.voices, is_size);
        for definition in &mut self.definitions {
            self.endings.cut(definition, &[definition.entry.name]);
        }
    }

    pub fn independences(&self, at: Position) -> Vec<Side> {
        fact::nearest(&self.independences, &self.outline, at.into())
            .map(|it| it.content.clone())
            .collect()
    }

    pub fn defined_here(&self, site: Site) -> Option<&Fact<Definition>> {
        self.definitions.get(self.definitions_before(site).len()).filter(|it| it.site == Some(site))
    }

    pub fn definitions_before(&self, site: Site) -> &[Fact<Definition>] {
        &self.definitions[..self.definitions.partition_point(|it| it.is_before(site))]
    }
}
