//! A query as concepts: each thing that it asks for, with every way in which a tool might say it.

use indexmap::IndexMap;

use super::document::start;
use super::index::{Index, Term};
use super::lexicon::LEXICON;
use super::spans::spans;
use super::words::{Word, fold, humps, pairs, stem, words};

const MAX_QUERY_BYTES: usize = 2000;
const MAX_TOKENS: usize = 128;
const MAX_PHRASE_WORDS: usize = 4;

const SYNONYM_WEIGHT: f32 = 0.7;
const NEARBY_WEIGHT: f32 = 0.55;
/// For two words written as one, such as `keyvault`. Both concepts get it.
const GLUED_WEIGHT: f32 = 0.9;
/// For each translation after the first.
const LATER_TRANSLATION_WEIGHT: f32 = 0.85;
/// For characters that the lexicon does not know, and that may not be a word at all.
const UNKNOWN_PAIR_WEIGHT: f32 = 0.5;
const NUMBER_WEIGHT: f32 = 0.4;
/// What saying a thing again adds to it.
const REPEAT_WEIGHT: f32 = 0.3;

pub(super) struct Concept {
    pub weight: f32,
    /// The most literal comes first.
    pub wordings: Vec<Wording>,
}

#[derive(Clone)]
pub(super) struct Wording {
    /// A tool must have all of them.
    pub terms: Vec<Term>,
    pub weight: f32,
}

struct Token {
    /// In lower case.
    text: String,
    stem: String,
    weight: f32,
    is_spaced: bool,
    is_stop_word: bool,
    wordings: Vec<Wording>,
}

impl Index {
    /// Only those that some tool mentions.
    pub(super) fn concepts(&self, query: &str) -> Vec<Concept> {
        let mut tokens = self.tokens(&fold(start(query, MAX_QUERY_BYTES)));
        for token in tokens.iter_mut().filter(|token| !token.is_stop_word) {
            token.wordings = if token.is_spaced { self.english(token) } else { self.chinese(&token.text) };
        }
        for length in 2..=MAX_PHRASE_WORDS {
            for end in length..=tokens.len() {
                self.add_phrase(&mut tokens[end - length..end]);
            }
        }

        let mut concepts: IndexMap<String, Concept> = IndexMap::new();
        for mut token in tokens {
            if token.wordings.is_empty() && token.is_spaced && !token.is_stop_word {
                token.wordings = self.guesses(&token.text);
            }
            if token.wordings.is_empty() {
                continue;
            }
            let concept = concepts.entry(token.stem).or_insert(Concept { weight: 0.0, wordings: Vec::new() });
            concept.weight = concept.weight.max(token.weight) + REPEAT_WEIGHT * concept.weight.min(token.weight);
            let is_new =
                |new: &Wording| !concept.wordings.iter().any(|old| old.terms == new.terms && old.weight >= new.weight);
            token.wordings.retain(is_new);
            concept.wordings.extend(token.wordings);
        }
        concepts.into_values().collect()
    }

    fn tokens(&self, query: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for span in spans(query) {
            let mut add = |text: &str, is_spaced, weight: f32| {
                let (text, stem, is_stop_word) = (text.to_lowercase(), stem(text), LEXICON.is_stop_word(text));
                tokens.push(Token {
                    text,
                    stem,
                    weight: weight * span.weight,
                    is_spaced,
                    is_stop_word,
                    wordings: Vec::new(),
                });
            };
            for word in words(span.text) {
                match word {
                    Word::Spaced(word) if word.starts_with(char::is_numeric) => add(word, true, NUMBER_WEIGHT),
                    // `GitHub` is a name, and not about git or hubs.
                    Word::Spaced(word)
                        if word.starts_with(char::is_uppercase) && self.terms.contains_key(&stem(word)) =>
                    {
                        add(word, true, 1.0);
                    }
                    Word::Spaced(word) => humps(word).into_iter().for_each(|hump| add(hump, true, 1.0)),
                    Word::Unspaced(run) => {
                        for word in LEXICON.segment(run) {
                            if LEXICON.translations(word).is_empty() {
                                pairs(word).into_iter().for_each(|pair| add(pair, false, UNKNOWN_PAIR_WEIGHT));
                            } else {
                                add(word, false, 1.0);
                            }
                        }
                    }
                }
            }
        }
        tokens.truncate(MAX_TOKENS);
        tokens
    }

    pub(super) fn wording<S: AsRef<str>>(&self, stems: impl IntoIterator<Item = S>, weight: f32) -> Option<Wording> {
        let terms = stems.into_iter().map(|stem| self.terms.get(stem.as_ref()).copied());
        Some(Wording { terms: terms.collect::<Option<_>>()?, weight })
    }

    fn related(&self, stems: &str, weight: f32) -> impl Iterator<Item = Wording> {
        LEXICON.related(stems).iter().filter_map(move |related| {
            let closeness = if related.is_same { SYNONYM_WEIGHT } else { NEARBY_WEIGHT };
            self.wording(related.phrase.split(' ').map(stem), weight * closeness)
        })
    }

    fn english(&self, token: &Token) -> Vec<Wording> {
        self.wording([&token.stem], 1.0).into_iter().chain(self.related(&token.stem, 1.0)).collect()
    }

    fn chinese(&self, word: &str) -> Vec<Wording> {
        let mut wordings = Vec::new();
        for (position, phrase) in LEXICON.translations(word).iter().enumerate() {
            let stems: Vec<_> = phrase.split(' ').map(stem).collect();
            let weight = if position == 0 { 1.0 } else { LATER_TRANSLATION_WEIGHT };
            wordings.extend(self.wording(&stems, weight));
            if position == 0 {
                wordings.extend(self.related(&stems.join(" "), weight));
            }
        }
        wordings.extend(self.wording(pairs(word), 1.0));
        wordings
    }

    /// Gives each word of a phrase its share of what the phrase means as a whole.
    fn add_phrase(&self, phrase: &mut [Token]) {
        let stems: Vec<_> = phrase.iter().map(|token| token.stem.as_str()).collect();
        let meaningful = phrase.iter().filter(|token| !token.is_stop_word).count();
        let mut wordings: Vec<_> = self.related(&stems.join(" "), 1.0).collect();
        if meaningful == phrase.len() {
            let glued: String = phrase.iter().map(|token| token.text.as_str()).collect();
            wordings.extend(self.wording([stem(&glued)], GLUED_WEIGHT));
            // Such as `B站`, which is split where its script changes.
            if !LEXICON.translations(&glued).is_empty() {
                wordings.extend(self.chinese(&glued));
            }
        }
        for token in phrase.iter_mut().filter(|token| meaningful == 0 || !token.is_stop_word) {
            token.wordings.extend(wordings.iter().cloned());
        }
    }
}
