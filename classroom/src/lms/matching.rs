//! Pairs gradebook rows with students. A doubtful pair is no pair: a grade in the wrong row is
//! worse than a name on a list.

use super::cells::{as_moodle_names_files, letters, login};
use super::gradebook::{Gradebook, Kind, LOGINS};
use super::worksheet::{Worksheet, participant_word};
use crate::intake::{CanvasUser, Student};
use anyhow::{Context, Result};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

type Rows = BTreeSet<usize>;
/// A student's row or a group's rows, or why there are none.
pub type Pairing = Result<Rows, &'static str>;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Id(String),
    Name(String),
    WordOfName(String),
    Login(String),
    Group(String),
}

/// The people of a gradebook, each known by the number of their row.
pub struct Roster {
    pub book: Gradebook,
    /// If not, it has only those who handed work in.
    pub is_a_file: bool,
    rows: HashMap<Key, Rows>,
}

impl Roster {
    pub fn read(path: &Path) -> Result<Roster> {
        let book = Gradebook::read(path).map(Roster::of);
        book.with_context(|| format!("cannot read {}", path.display()))
    }

    /// Each person is a name, and a Canvas id or a blank.
    pub fn made_of(people: Vec<Vec<String>>) -> Roster {
        Roster {
            is_a_file: false,
            ..Roster::of(Gradebook::of_people(people))
        }
    }

    pub fn of(book: Gradebook) -> Roster {
        let logins: Vec<_> = LOGINS.iter().filter_map(|name| book.column(name)).collect();
        let group = book.worksheet().and_then(|sheet| sheet.group);
        let mut rows: HashMap<Key, Rows> = HashMap::new();
        for (at, row) in (book.rows.iter().enumerate()).filter(|(_, row)| book.is_person(row)) {
            let name = book.name(row);
            // Canvas writes "Last, First".
            let turned = (name.split_once(',')).map(|(last, first)| format!("{first} {last}"));
            let mut keys: Vec<_> = words(&name).map(Key::WordOfName).collect();
            keys.extend(
                [name]
                    .into_iter()
                    .chain(turned)
                    .map(|name| Key::Name(letters(&name))),
            );
            keys.extend(logins.iter().map(|&at| Key::Login(login(&row[at]))));
            keys.extend(group.map(|at| Key::Group(as_moodle_names_files(&row[at]))));
            keys.extend(book.id(row).map(|id| Key::Id(id.into())));
            for key in keys {
                rows.entry(key).or_default().insert(at);
            }
        }
        for blank in [Key::Name, Key::Login, Key::Group] {
            rows.remove(&blank(String::new()));
        }
        Roster {
            book,
            is_a_file: true,
            rows,
        }
    }

    pub fn people(&self) -> impl Iterator<Item = usize> {
        (0..self.book.rows.len()).filter(|&at| self.book.is_person(&self.book.rows[at]))
    }

    pub fn name(&self, person: usize) -> String {
        self.book.known_as(&self.book.rows[person])
    }

    /// The name, with an id if someone else has that name too.
    pub fn distinct_name(&self, person: usize) -> String {
        let name = self.name(person);
        let has_namesake = self.get(Key::Name(letters(&name))).len() > 1;
        match self.lasting_id(person).filter(|_| has_namesake) {
            Some(id) => format!("{name} ({id})"),
            None => name,
        }
    }

    /// Everyone who has this name, each with what tells them apart.
    pub fn namesakes(&self, name: &str) -> Vec<String> {
        let people = self.called(name).into_iter();
        people.map(|person| self.distinct_name(person)).collect()
    }

    /// Rows with no id or login, where most have one. They may be notes, and not students.
    pub fn doubtful_rows(&self) -> Rows {
        let has_no_id = |person: &usize| self.ids(*person).all(str::is_empty);
        let mut rows: Rows = self.people().filter(has_no_id).collect();
        if !self.is_a_file || rows.len() * 2 >= self.people().count() {
            rows.clear();
        }
        rows
    }

    /// Whether any word of the person's name is in `name`, which may have no spaces.
    pub fn resembles(&self, person: usize, name: &str) -> bool {
        let own = self.name(person);
        let squeezed = letters(name);
        words(&own).any(|word| squeezed.contains(&word)) || self.called(name).contains(&person)
    }

    pub fn is_test_student(&self, student: &Student) -> bool {
        student.canvas_id.is_some() && student.canvas_id == self.book.test_student
    }

    /// Canvas's id, and then each login. Moodle's participant numbers are one assignment's own.
    pub fn ids(&self, person: usize) -> impl Iterator<Item = &str> {
        let row = &self.book.rows[person];
        let id = (self.book.id(row)).filter(|_| matches!(self.book.kind, Kind::Canvas));
        let logins = LOGINS.iter().filter_map(|name| self.book.column(name));
        id.into_iter().chain(logins.map(|at| row[at].trim()))
    }

    pub fn lasting_id(&self, person: usize) -> Option<&str> {
        self.ids(person).find(|id| self.find(id) == Ok(person))
    }

    /// What `find` would take for this person and for no other.
    pub fn key(&self, person: usize) -> Result<String> {
        let name = self.name(person);
        let unique = Some(name.as_str()).filter(|name| self.find(name) == Ok(person));
        let key = self.lasting_id(person).or(unique).map(String::from);
        key.with_context(|| format!("the roster has nothing to tell `{name}` from a namesake"))
    }

    /// The one person with this name, login, email address or Canvas id.
    pub fn find(&self, text: &str) -> Result<usize, &'static str> {
        let mut rows = self.called(text);
        if matches!(self.book.kind, Kind::Canvas) {
            rows.extend(self.get(Key::Id(text.trim().into())));
        }
        only(rows)?.pop_first().ok_or("no row fits")
    }

    pub fn place(&self, student: &Student) -> Pairing {
        match (self.book.kind, &student.moodle_id) {
            (Kind::Canvas, _) if !student.canvas_users.is_empty() => self.canvas_user(student),
            _ if student.is_anonymous() => {
                Err("anonymous. Once Canvas shows names, download and grade again")
            }
            (Kind::MoodleWorksheet(sheet), Some(id)) => self.participant(&sheet, &student.name, id),
            _ => self.by_name(&student.name),
        }
    }

    /// Two pieces of work that fit one row fit neither.
    pub fn without_rivals(&self, pairs: Vec<Pairing>) -> Vec<Pairing> {
        let mut claims = vec![0; self.book.rows.len()];
        for &row in pairs.iter().flatten().flatten() {
            claims[row] += 1;
        }
        let sole = |rows: Rows| match rows.iter().all(|&row| claims[row] == 1) {
            true => Ok(rows),
            false => Err("another submission fits the same row"),
        };
        pairs.into_iter().map(|pair| pair.and_then(sole)).collect()
    }

    fn get(&self, key: Key) -> Rows {
        self.rows.get(&key).cloned().unwrap_or_default()
    }

    /// Those with just this name, login or email address.
    fn called(&self, name: &str) -> Rows {
        &self.get(Key::Name(letters(name))) | &self.get(Key::Login(login(name)))
    }

    fn by_name(&self, name: &str) -> Pairing {
        let people = self.called(name);
        match self.group(name) {
            Some(members) if members.as_ref().is_ok_and(|rows| people.is_subset(rows)) => members,
            Some(_) => Err("more than one row fits"),
            None => only(people),
        }
    }

    /// The members, if there is such a group.
    fn group(&self, name: &str) -> Option<Pairing> {
        let column = self.book.worksheet()?.group?;
        let members = self.get(Key::Group(as_moodle_names_files(name)));
        let names = members
            .iter()
            .map(|&row| self.book.rows[row][column].trim());
        match names.into_iter().collect::<BTreeSet<_>>().len() {
            0 => None,
            1 => Some(Ok(members)),
            _ => Some(Err("more than one group fits")),
        }
    }

    /// A proven id needs no name: people change theirs, and a group's file has one member's id.
    fn canvas_user(&self, student: &Student) -> Pairing {
        let is_theirs = |user: &CanvasUser, row: &usize| {
            let called = self.called(&user.name);
            let alike = &called | &self.get(Key::WordOfName(letters(&user.name)));
            called.contains(row) || user.is_proven && (alike.is_empty() || alike.contains(row))
        };
        let mut with_id = Rows::new();
        let mut theirs = Rows::new();
        for user in &student.canvas_users {
            let rows = self.get(Key::Id(user.id.clone()));
            // An id that two rows have fits neither.
            theirs.extend(
                rows.iter()
                    .filter(|row| rows.len() > 1 || is_theirs(user, row)),
            );
            with_id.extend(rows);
        }
        let is_proven = student.canvas_users.iter().any(|user| user.is_proven);
        if theirs.is_empty() && !is_proven {
            theirs = self.called(&student.name);
        }
        match theirs.is_empty() && !with_id.is_empty() {
            true => Err("the row with that number has another name"),
            false => only(theirs),
        }
    }

    /// A group's id may equal some participant's number, so the name must agree too.
    fn participant(&self, sheet: &Worksheet, name: &str, id: &str) -> Pairing {
        if let Some(members) = self.group(name) {
            return members;
        }
        let rows = only(self.get(Key::Id(id.into())))?;
        let agrees = |&row: &usize| {
            let row = &self.book.rows[row];
            let blind = participant_word(row[sheet.id].trim()).unwrap_or("Participant");
            let names = [self.book.name(row), blind.into()];
            let is_called = |group: &str| {
                let whole = |own| letters(&format!("{group}{own}"));
                names.iter().any(|own| whole(own) == letters(name))
            };
            match sheet.group {
                // Moodle once gave each member a folder, called `Group-Full Name`.
                Some(group) => is_called("") || is_called(&row[group]),
                // Part of a name may have changed since the download.
                None => {
                    let shares = |word| words(name).any(|own| own == word);
                    is_called("") || names[0].is_empty() || words(&names[0]).any(shares)
                }
            }
        };
        match rows.iter().all(agrees) {
            true => Ok(rows),
            false => Err("no group has that name, and the row with that number has another"),
        }
    }
}

fn words(name: &str) -> impl Iterator<Item = String> {
    let words = name.split([' ', ',', '-', '_']).map(letters);
    words.filter(|word| !word.is_empty())
}

fn only(rows: Rows) -> Pairing {
    match rows.len() {
        0 => Err("no row fits"),
        1 => Ok(rows),
        _ => Err("more than one row fits"),
    }
}
