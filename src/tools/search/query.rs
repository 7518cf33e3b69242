//! A query as concepts: each thing that it asks for, with every way in which a tool might say it.

use super::document::start;
use super::index::{Index, Term};
use super::lexicon::LEXICON;
use super::words::{Word, fold, humps, pairs, stem, words};

const MAX_QUERY_BYTES: usize = 2000;

const SYNONYM_WEIGHT: f32 = 0.6;
const NEARBY_WEIGHT: f32 = 0.4;
const TYPO_WEIGHT: f32 = 0.7;
/// What each translation after the first counts for.
const LATER_TRANSLATION_WEIGHT: f32 = 0.8;

pub(super) struct Concept {
    pub weight: f32,
    /// The query's own words come first.
    pub wordings: Vec<Wording>,
}

pub(super) struct Wording {
    /// A tool must have all of them.
    pub terms: Vec<Term>,
    pub weight: f32,
}

pub(super) fn concepts(index: &Index, query: &str) -> Vec<Concept> {
    let mut reader = Reader { index, concepts: Vec::new() };
    for word in words(&fold(start(query, MAX_QUERY_BYTES))) {
        match word {
            Word::Spaced(word) => humps(word).into_iter().for_each(|word| reader.spaced(word)),
            Word::Unspaced(run) => reader.unspaced(run),
        }
    }
    reader.concepts
}

struct Reader<'a> {
    index: &'a Index,
    concepts: Vec<Concept>,
}

impl Reader<'_> {
    fn wording<S: AsRef<str>>(&self, stems: impl IntoIterator<Item = S>, weight: f32) -> Option<Wording> {
        let terms = stems.into_iter().map(|stem| self.index.terms.get(stem.as_ref()).copied());
        Some(Wording { terms: terms.collect::<Option<_>>()?, weight })
    }

    fn phrase(&self, phrase: &str, weight: f32) -> Option<Wording> {
        self.wording(phrase.split(' ').map(stem), weight)
    }

    fn spaced(&mut self, word: &str) {
        if LEXICON.is_stop_word(word) {
            return;
        }
        let stem = stem(word);
        let mut wordings = Vec::from_iter(self.wording([&stem], 1.0));
        for related in LEXICON.related(&stem) {
            wordings.extend(self.phrase(related.phrase, if related.is_same { SYNONYM_WEIGHT } else { NEARBY_WEIGHT }));
        }
        if wordings.is_empty() && stem.len() > 4 {
            let near = self.index.terms.iter().filter(|(term, _)| strsim::osa_distance(term, &stem) == 1);
            wordings.extend(near.map(|(_, term)| Wording { terms: vec![*term], weight: TYPO_WEIGHT }));
        }
        self.concepts.push(Concept { weight: 1.0, wordings });
    }

    fn unspaced(&mut self, run: &str) {
        for word in LEXICON.segment(run) {
            let mut wordings = Vec::from_iter(self.wording(pairs(word), 1.0));
            for (position, phrase) in LEXICON.translations(word).iter().enumerate() {
                wordings.extend(self.phrase(phrase, if position == 0 { 1.0 } else { LATER_TRANSLATION_WEIGHT }));
            }
            self.concepts.push(Concept { weight: 1.0, wordings });
        }
    }
}
