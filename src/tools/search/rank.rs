//! Scores tools against a query's concepts.

use std::borrow::Cow;

use super::index::{Index, Posting, Term};
use super::query::Concept;

const CANDIDATES: usize = 100;

const RARITY_ALLOWANCE: f32 = 0.5;
const RARITY_POWER: f32 = 1.0;
const SIBLING_WEIGHT: f32 = 0.3;
const SIBLING_PRIOR: f32 = 2.0;
const NAME_COVERAGE_BONUS: f32 = 0.4;
const NAME_COVERAGE_POWER: f32 = 1.5;
const PHRASE_BONUS: f32 = 0.2;
const COVERED_DISCOUNT: f32 = 0.15;
const SAME_SERVER_DISCOUNT: f32 = 0.02;
const SECOND_WORDING: f32 = 0.1;

pub struct Hits {
    /// How many tools match at all.
    pub total: usize,
    pub best: Vec<Hit>,
}

pub struct Hit {
    /// The position of its document.
    pub tool: usize,
    pub score: f32,
}

struct Candidate {
    tool: usize,
    parts: Vec<f32>,
}

impl Index {
    /// The best `limit` of the tools that `admits` lets through.
    pub fn search(&self, query: &str, limit: usize, admits: impl Fn(usize) -> bool) -> Hits {
        let concepts = self.concepts(query);
        let evidence: Vec<_> = concepts.iter().map(|concept| self.evidence(concept)).collect();
        let mut scores = vec![0.0_f32; self.tools.len()];
        for row in &evidence {
            scores.iter_mut().zip(row).for_each(|(score, part)| *score += part);
        }
        let hits = scores.into_iter().enumerate().map(|(tool, score)| Hit { tool, score });
        let mut hits: Vec<_> = hits.filter(|hit| hit.score > 0.0 && admits(hit.tool)).collect();
        let total = hits.len();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(CANDIDATES);

        let mut meanings = vec![(0usize, 0.0_f32); self.terms.len()];
        for (position, concept) in concepts.iter().enumerate() {
            for wording in &concept.wordings {
                for term in &wording.terms {
                    let weight = wording.weight * concept.weight.min(1.0);
                    if weight > meanings[*term as usize].1 {
                        meanings[*term as usize] = (position, weight);
                    }
                }
            }
        }
        let servers = self.tools.last().map_or(0, |tool| tool.server + 1);
        let mut sizes = vec![0.0; servers];
        self.tools.iter().for_each(|tool| sizes[tool.server] += 1.0);
        let siblings: Vec<Vec<f32>> = evidence
            .iter()
            .map(|row| {
                let mut sums = vec![0.0; servers];
                for (tool, part) in self.tools.iter().zip(row) {
                    sums[tool.server] += part / (sizes[tool.server] + SIBLING_PRIOR);
                }
                sums
            })
            .collect();

        let mut candidates: Vec<_> = hits
            .iter()
            .map(|hit| {
                let tool = &self.tools[hit.tool];
                let mut parts: Vec<f32> = evidence.iter().map(|row| row[hit.tool]).collect();
                let mut in_phrase = vec![0.0_f32; parts.len()];
                for pair in tool.text.windows(2) {
                    let (a, b) = (meanings[pair[0] as usize], meanings[pair[1] as usize]);
                    if a.0.abs_diff(b.0) == 1 {
                        let strength = a.1 * b.1;
                        in_phrase[a.0] = in_phrase[a.0].max(strength);
                        in_phrase[b.0] = in_phrase[b.0].max(strength);
                    }
                }
                let rarity = |term: &Term| self.rarity(self.postings(*term).len());
                let covered: f32 = tool.name.iter().map(|term| rarity(term) * meanings[*term as usize].1).sum();
                let coverage = covered / tool.name.iter().map(rarity).sum::<f32>().max(0.01);
                for (position, part) in parts.iter_mut().enumerate() {
                    *part = (*part * (1.0 + PHRASE_BONUS * in_phrase[position])
                        + SIBLING_WEIGHT * siblings[position][tool.server])
                        * (1.0 + NAME_COVERAGE_BONUS * coverage.powf(NAME_COVERAGE_POWER));
                }
                Candidate { tool: hit.tool, parts }
            })
            .collect();

        let mut wanted = vec![1.0_f32; concepts.len()];
        let tops: Vec<f32> =
            (0..concepts.len()).map(|c| candidates.iter().map(|x| x.parts[c]).fold(0.001, f32::max)).collect();
        let mut seen = vec![1.0_f32; servers];
        let mut best = Vec::new();
        while best.len() < limit {
            let score = |candidate: &Candidate| {
                candidate.parts.iter().zip(&wanted).map(|(part, wanted)| part * wanted).sum::<f32>()
                    * seen[self.tools[candidate.tool].server]
            };
            let scored = candidates.iter().map(score).enumerate();
            let Some((position, score)) = scored.min_by(|a, b| b.1.total_cmp(&a.1)) else { break };
            let chosen = candidates.remove(position);
            for c in 0..wanted.len() {
                wanted[c] *= 1.0 - COVERED_DISCOUNT * chosen.parts[c] / tops[c];
            }
            seen[self.tools[chosen.tool].server] *= 1.0 - SAME_SERVER_DISCOUNT;
            best.push(Hit { tool: chosen.tool, score });
        }
        Hits { total, best }
    }

    /// What each tool scores for `concept`, by its best wording.
    fn evidence(&self, concept: &Concept) -> Vec<f32> {
        let mut scores = vec![0.0_f32; self.tools.len()];
        let mut ceiling = None;
        for wording in &concept.wordings {
            let postings = self.having_all(&wording.terms);
            let rarity = self.rarity(postings.len());
            let rarity = rarity.min(*ceiling.get_or_insert(rarity + RARITY_ALLOWANCE));
            let weight = concept.weight * wording.weight * rarity.powf(RARITY_POWER);
            for posting in postings.iter() {
                let score = &mut scores[posting.tool as usize];
                let new = weight * posting.strength;
                *score = score.max(new) + SECOND_WORDING * score.min(new);
            }
        }
        scores
    }

    fn having_all(&self, terms: &[Term]) -> Cow<'_, [Posting]> {
        terms[1..].iter().fold(self.postings(terms[0]).into(), |found: Cow<[Posting]>, term| {
            let others = self.postings(*term);
            let both = |posting: &Posting| {
                let other = others[others.binary_search_by_key(&posting.tool, |other| other.tool).ok()?];
                Some(Posting { strength: posting.strength.min(other.strength), ..other })
            };
            found.iter().filter_map(both).collect()
        })
    }
}
