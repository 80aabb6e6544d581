//! Finds the student in a row that a lecturer typed, which may have a name, an ID or both.
//!
//! A spreadsheet takes an ID for a number. So `00123` may have become `123`, and `12345678` may have
//! become `1.23E+07`.

use super::roster::{People, Roster, words};
use crate::lms::cells::{letters, plain};
use std::collections::{BTreeSet, HashMap};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Why a row can't be given to one student.
pub struct Doubt {
    /// Everyone whom the row may be about.
    pub people: People,
    /// The rest of a sentence that starts by naming the row, and then what to do.
    pub why: String,
}

/// Matches the rows of one file to the roster.
pub struct RowMatcher<'a> {
    roster: &'a Roster,
    /// The people who have each ID or login, in the form that `comparable` gives.
    by_id: HashMap<String, People>,
    /// False if the file has IDs of a kind that the roster lacks, which then say nothing.
    has_rosters_ids: bool,
}

impl<'a> RowMatcher<'a> {
    /// `ids` has the ID of each row of the file.
    pub fn new<'id>(roster: &'a Roster, mut ids: impl Iterator<Item = &'id str>) -> Self {
        let mut by_id: HashMap<String, People> = HashMap::new();
        for person in roster.people() {
            for id in roster.ids(person).filter(|id| !id.is_empty()) {
                by_id.entry(comparable(id)).or_default().insert(person);
            }
        }
        RowMatcher {
            roster,
            has_rosters_ids: ids.any(|id| by_id.contains_key(&comparable(id))),
            by_id,
        }
    }

    pub fn find(&self, name: &str, id: &str) -> Result<usize, Doubt> {
        let named = self.called(name);
        let rounded_id = Rounded::parse(id);
        let with_id = match &rounded_id {
            Some(rounded) => self.with_id_near(rounded),
            None => self.by_id.get(&comparable(id)).cloned().unwrap_or_default(),
        };
        let doubt = |people: People, why: &str| {
            let why = why.into();
            Err(Doubt { people, why })
        };
        let candidates = if with_id.is_empty() {
            let has_ids = |person: &usize| self.roster.ids(*person).any(|id| !id.is_empty());
            if self.has_rosters_ids && !id.is_empty() && named.iter().any(has_ids) {
                return doubt(
                    named,
                    "has an ID that is not on the roster, so it may be a namesake's. Correct the \
                     ID, or delete it",
                );
            }
            named
        } else if !named.is_disjoint(&with_id) {
            &named & &with_id
        } else if rounded_id.is_some() {
            return doubt(
                named,
                "has an ID that a spreadsheet has rounded, and no name that goes with it. Type \
                 the ID again, in a column whose format is text",
            );
        } else if name.is_empty() || (named.is_empty() && self.is_nearest(name, &with_id)) {
            with_id
        } else {
            let why = format!(
                "has the ID of {}, who has another name. Correct the name or the ID",
                self.names(&with_id)
            );
            return doubt(&named | &with_id, &why);
        };
        match candidates.first() {
            Some(&only) if candidates.len() == 1 => Ok(only),
            Some(_) => {
                let why = format!(
                    "fits {}. Give it both a name and an ID, as the roster has them",
                    self.names(&candidates)
                );
                doubt(candidates, &why)
            }
            None => doubt(
                candidates,
                "fits nobody on the roster. Correct its name or its ID, or delete it",
            ),
        }
    }

    /// Everyone with this name, in either order, or with this login.
    fn called(&self, name: &str) -> People {
        let mut people = self.roster.people_called(name);
        if let Some((last, first)) = name.split_once(',') {
            people.extend(self.roster.people_called(&format!("{first} {last}")));
        }
        people
    }

    fn with_id_near(&self, rounded: &Rounded) -> People {
        let near = self.by_id.iter().filter(|(id, _)| rounded.could_be(id));
        near.flat_map(|(_, people)| people).copied().collect()
    }

    /// Whether a name that nobody has is a form of these people's. It must share a word with theirs,
    /// and share no more with anyone else's.
    fn is_nearest(&self, name: &str, people: &People) -> bool {
        let typed: BTreeSet<String> = words(&without_accents(name)).collect();
        let shared_words = |person: usize| {
            let own = without_accents(&self.roster.name(person));
            // With no roster, a name comes from one of Canvas's files, which runs its words together.
            let is_run_together =
                |word: &str| !self.roster.is_a_file && letters(&own).contains(word);
            let is_shared =
                |word: &&String| words(&own).any(|own| own == **word) || is_run_together(word);
            typed.iter().filter(is_shared).count()
        };
        let most = self.roster.people().map(shared_words).max().unwrap_or(0);
        most > 0 && people.iter().all(|&person| shared_words(person) == most)
    }

    fn names(&self, people: &People) -> String {
        let name = |&person: &usize| self.roster.distinct_name(person);
        people.iter().map(name).collect::<Vec<_>>().join(" and ")
    }
}

fn without_accents(name: &str) -> String {
    name.nfkd().filter(|&c| !is_combining_mark(c)).collect()
}

/// An ID without whatever a spreadsheet may have added to it or taken from it.
fn comparable(id: &str) -> String {
    let id = plain(id);
    // Both `'007` and `="007"` are ways to keep the zeros.
    let id = id.trim_matches(['\'', '=', '"']);
    let decimals = [".0", ",0", ".00", ",00"];
    let whole = decimals.iter().find_map(|end| id.strip_suffix(end));
    let digits = whole.unwrap_or(id).replace([',', '.', ' '], "");
    match digits.parse::<u128>() {
        Ok(number) => number.to_string(),
        Err(_) => id.into(),
    }
}

/// A number such as `1.23E+07`, which stands for every number that rounds to it.
struct Rounded {
    number: f64,
    /// The value of its last digit.
    step: f64,
}

impl Rounded {
    fn parse(id: &str) -> Option<Rounded> {
        let text = id.to_lowercase().replace(',', ".");
        let (digits, exponent) = text.split_once("e+")?;
        let decimals = digits.split_once('.').map_or("", |(_, decimals)| decimals);
        let exponent = f64::from(exponent.parse::<u8>().ok()?);
        Some(Rounded {
            number: text.parse().ok()?,
            step: 10_f64.powf(exponent - decimals.len() as f64),
        })
    }

    fn could_be(&self, id: &str) -> bool {
        let whole = id.parse::<u128>();
        whole.is_ok_and(|id| (id as f64 - self.number).abs() <= self.step / 2.0)
    }
}
