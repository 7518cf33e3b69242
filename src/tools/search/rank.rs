//! Scores tools against a query's concepts.

use super::index::Index;
use super::query::concepts;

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

impl Index {
    /// The best `limit` of the tools that `admits` lets through.
    pub fn search(&self, query: &str, limit: usize, admits: impl Fn(usize) -> bool) -> Hits {
        let mut scores = vec![0.0_f32; self.tools.len()];
        for concept in concepts(self, query) {
            let mut best = vec![0.0_f32; self.tools.len()];
            for wording in &concept.wordings {
                for postings in wording.terms.iter().map(|term| self.postings(*term)) {
                    let weight = concept.weight * wording.weight * self.rarity(postings.len());
                    for posting in postings {
                        let best = &mut best[posting.tool as usize];
                        *best = best.max(weight * posting.strength);
                    }
                }
            }
            scores.iter_mut().zip(best).for_each(|(score, best)| *score += best);
        }
        let hits = scores.into_iter().enumerate().map(|(tool, score)| Hit { tool, score });
        let mut best: Vec<_> = hits.filter(|hit| hit.score > 0.0 && admits(hit.tool)).collect();
        let total = best.len();
        best.sort_by(|a, b| b.score.total_cmp(&a.score));
        best.truncate(limit);
        Hits { total, best }
    }
}
