//! The list of the class, and how a student or a typed name is found in it.

use super::key::PersonKey;
use super::student::{CanvasUser, Student};
use crate::lms::cells::{as_moodle_names_files, letters, login};
use crate::lms::{Gradebook, Kind, LOGINS, Worksheet, is_test_student_name, participant_word};
use crate::scheme::{Group, Scheme};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

const NOBODY_MATCHES: &str = "nobody on the roster has this name or id";
const SEVERAL_MATCH: &str = "more than one person on the roster has this name or id";

/// Each person is known by the number of their row in the roster.
pub type People = BTreeSet<usize>;
/// One student or the members of one group, or else the reason why there is no match.
pub type RosterMatch = Result<People, &'static str>;

/// Something to look people up by. Names, logins and groups are in the forms that `cells` gives.
#[derive(PartialEq, Eq, Hash)]
enum Lookup {
    Id(String),
    Name(String),
    WordOfName(String),
    Login(String),
    Group(String),
}

/// The people in a CSV file from the LMS, with an index for finding them.
pub struct Roster {
    pub book: Gradebook,
    /// False if the scheme names no roster, so that this one was made from the submissions.
    pub is_a_file: bool,
    index: HashMap<Lookup, People>,
}

impl Roster {
    pub fn read(path: &Path) -> Result<Roster> {
        let book = Gradebook::read(path).map(Roster::of);
        book.with_context(|| format!("cannot read {}", path.display()))
    }

    /// Reads the roster that the scheme names. If it names none, the roster is everyone who handed
    /// work in, and everyone whom the scheme mentions in a group or under `[known_as]`.
    pub fn for_scheme(scheme: &Scheme, students: &[&Student]) -> Result<Roster> {
        if let Some(path) = &scheme.roster {
            return Roster::read(path);
        }
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        enum Person {
            CanvasId(String),
            Name(String),
        }
        let mut people = BTreeMap::new();
        for student in students {
            let is_group = |group: &Group| group.is_called(&student.name);
            if scheme.groups.iter().any(is_group)
                || known_as(scheme, student).is_some()
                || is_named_as_test_student(student)
            {
                continue;
            }
            // Moodle numbers its participants afresh for each assignment, so only Canvas's id lasts.
            let (person, id) = match student.proven_canvas_user() {
                Some(user) => (Person::CanvasId(user.id.clone()), user.id.clone()),
                None => (Person::Name(letters(&student.name)), String::new()),
            };
            people.insert(person, vec![student.name.clone(), id]);
        }
        let senders = Roster::without_file(people.values().cloned().collect());
        let members = scheme.groups.iter().flat_map(|group| &group.members);
        for name in members.chain(scheme.known_as.values()) {
            if senders.find(name).is_err() {
                let row = vec![name.clone(), String::new()];
                people.entry(Person::Name(letters(name))).or_insert(row);
            }
        }
        let mut rows: Vec<_> = people.into_values().collect();
        rows.sort_by_cached_key(|row| row[0].to_lowercase());
        Ok(Roster::without_file(rows))
    }

    /// Each row has a name, and then a Canvas id or a blank.
    fn without_file(rows: Vec<Vec<String>>) -> Roster {
        Roster {
            is_a_file: false,
            ..Roster::of(Gradebook::of_people(rows))
        }
    }

    pub fn of(book: Gradebook) -> Roster {
        let login_columns: Vec<_> = LOGINS.iter().filter_map(|name| book.column(name)).collect();
        let group_column = book.worksheet().and_then(|sheet| sheet.group);
        let mut index: HashMap<Lookup, People> = HashMap::new();
        for (person, row) in book.rows.iter().enumerate() {
            if !book.is_person(row) {
                continue;
            }
            let mut add = |lookup| index.entry(lookup).or_default().insert(person);
            let name = book.name(row);
            add(Lookup::Name(letters(&name)));
            // Canvas writes "Last, First".
            if let Some((last, first)) = name.split_once(',') {
                add(Lookup::Name(letters(&format!("{first} {last}"))));
            }
            for word in words(&name) {
                add(Lookup::WordOfName(word));
            }
            for &column in &login_columns {
                add(Lookup::Login(login(&row[column])));
            }
            if let Some(column) = group_column {
                add(Lookup::Group(as_moodle_names_files(&row[column])));
            }
            if let Some(id) = book.id(row) {
                add(Lookup::Id(id.into()));
            }
        }
        // A blank cell must match nothing.
        for kind in [Lookup::Name, Lookup::Login, Lookup::Group] {
            index.remove(&kind(String::new()));
        }
        Roster {
            book,
            is_a_file: true,
            index,
        }
    }

    pub fn people(&self) -> impl Iterator<Item = usize> {
        (0..self.book.rows.len()).filter(|&row| self.book.is_person(&self.book.rows[row]))
    }

    pub fn name(&self, person: usize) -> String {
        self.book.name_or_id(&self.book.rows[person])
    }

    /// The person's name, followed by their id if someone else has the same name.
    pub fn distinct_name(&self, person: usize) -> String {
        let name = self.name(person);
        let has_namesake = self.look_up(Lookup::Name(letters(&name))).len() > 1;
        match self.lasting_id(person).filter(|_| has_namesake) {
            Some(id) => format!("{name} ({id})"),
            None => name,
        }
    }

    /// The distinct name of everyone who has this name.
    pub fn namesakes(&self, name: &str) -> Vec<String> {
        let people = self.people_called(name).into_iter();
        people.map(|person| self.distinct_name(person)).collect()
    }

    /// What to call the person whom a change is stored under. Returns `None` if the change's
    /// subject is not a person.
    pub fn name_of_subject(&self, subject: &str) -> Option<String> {
        let key = PersonKey::from_subject(subject)?;
        Some(match self.find(key.id_or_name()) {
            Ok(person) => self.distinct_name(person),
            Err(_) => key.id_or_name().into(),
        })
    }

    /// The rows with no id or login, if most rows have one. They may be notes, and not students.
    pub fn doubtful_rows(&self) -> People {
        let has_no_id = |person: &usize| self.ids(*person).all(str::is_empty);
        let mut rows: People = self.people().filter(has_no_id).collect();
        if !self.is_a_file || rows.len() * 2 >= self.people().count() {
            rows.clear();
        }
        rows
    }

    /// Whether `name` is the person's login, or has any word of their name in it.
    pub(super) fn resembles(&self, person: usize, name: &str) -> bool {
        let name_letters = letters(name);
        words(&self.name(person)).any(|word| name_letters.contains(&word))
            || self.people_called(name).contains(&person)
    }

    /// Whether this is the account that Canvas makes for a teacher who opens Student View.
    pub fn is_test_student(&self, student: &Student) -> bool {
        is_named_as_test_student(student)
            || (student.canvas_id.is_some() && student.canvas_id == self.book.test_student)
    }

    /// The person's Canvas id, and then each of their logins. A Moodle participant's number is left
    /// out, because it holds for only one assignment.
    pub(super) fn ids(&self, person: usize) -> impl Iterator<Item = &str> {
        let row = &self.book.rows[person];
        let login_columns = LOGINS.iter().filter_map(|name| self.book.column(name));
        let logins = login_columns.map(|column| row[column].trim());
        self.canvas_id(person).into_iter().chain(logins)
    }

    pub(super) fn canvas_id(&self, person: usize) -> Option<&str> {
        let id = self.book.id(&self.book.rows[person]);
        id.filter(|_| self.is_canvas())
    }

    /// An id that only this person has, and that is the same in every lesson.
    pub fn lasting_id(&self, person: usize) -> Option<&str> {
        self.ids(person).find(|id| self.find(id) == Ok(person))
    }

    /// The key to store this person's overrides under. Fails if nothing tells them from a namesake.
    pub fn person_key(&self, person: usize) -> Result<PersonKey> {
        let name = self.name(person);
        let unique_name = Some(name.as_str()).filter(|name| self.find(name) == Ok(person));
        let id_or_name = self.lasting_id(person).or(unique_name).with_context(|| {
            format!(
                "the roster has nothing to tell `{name}` from a namesake. \
                 Export a roster that has ids, logins or email addresses"
            )
        })?;
        Ok(PersonKey(id_or_name.into()))
    }

    /// Finds the one person with this name, login, email address or Canvas id.
    pub fn find(&self, text: &str) -> Result<usize, &'static str> {
        let mut people = self.people_called(text);
        if self.is_canvas() {
            people.extend(self.look_up(Lookup::Id(text.trim().into())));
        }
        exactly_one(people)?.pop_first().ok_or(NOBODY_MATCHES)
    }

    /// Finds the sender of a submission: by the LMS's id if the download and the roster both have
    /// one, and otherwise by name.
    pub fn match_student(&self, student: &Student) -> RosterMatch {
        match (self.book.kind, &student.moodle_id) {
            (Kind::Canvas, _) if !student.canvas_users.is_empty() => self.match_canvas(student),
            _ if student.is_anonymous() => Err(
                "anonymous work has no owner yet. Once Canvas shows names, download it and grade it again",
            ),
            (Kind::MoodleWorksheet(sheet), Some(id)) => {
                self.match_moodle(&sheet, &student.name, id)
            }
            _ => self.match_name(&student.name),
        }
    }

    fn match_name(&self, name: &str) -> RosterMatch {
        let people = self.people_called(name);
        match self.match_group(name) {
            None => exactly_one(people),
            Some(Ok(members)) if people.is_subset(&members) => Ok(members),
            Some(_) => Err(SEVERAL_MATCH),
        }
    }

    /// Finds the members of a group in Moodle's worksheet. Returns `None` if it has no such group.
    pub(super) fn match_group(&self, name: &str) -> Option<RosterMatch> {
        let column = self.book.worksheet()?.group?;
        let members = self.look_up(Lookup::Group(as_moodle_names_files(name)));
        let group_names: BTreeSet<&str> = members
            .iter()
            .map(|&person| self.book.rows[person][column].trim())
            .collect();
        match group_names.len() {
            0 => None,
            1 => Some(Ok(members)),
            _ => Some(Err("more than one group on the roster has this name")),
        }
    }

    /// An id that is not proven needs the name to agree. A proven id is enough unless the name is
    /// someone else's, because people change their names, and a group's file has one member's id.
    fn match_canvas(&self, student: &Student) -> RosterMatch {
        let name_agrees = |user: &CanvasUser, person: &usize| {
            let called = self.people_called(&user.name);
            let alike = &called | &self.look_up(Lookup::WordOfName(letters(&user.name)));
            called.contains(person)
                || (user.is_proven && (alike.is_empty() || alike.contains(person)))
        };
        let mut is_id_on_roster = false;
        let mut matches = People::new();
        for user in &student.canvas_users {
            let with_id = self.look_up(Lookup::Id(user.id.clone()));
            is_id_on_roster |= !with_id.is_empty();
            // If two rows have the id, both are kept, so that the match is refused below.
            if with_id.len() > 1 || with_id.iter().all(|person| name_agrees(user, person)) {
                matches.extend(with_id);
            }
        }
        if matches.is_empty() && student.proven_canvas_user().is_none() {
            matches = self.people_called(&student.name);
        }
        if matches.is_empty() && is_id_on_roster {
            return Err("the person with this id has another name on the roster");
        }
        exactly_one(matches)
    }

    /// A group's id may equal some participant's number, so the name must agree too.
    fn match_moodle(&self, sheet: &Worksheet, name: &str, id: &str) -> RosterMatch {
        if let Some(members) = self.match_group(name) {
            return members;
        }
        let people = exactly_one(self.look_up(Lookup::Id(id.into())))?;
        let name_agrees = |&person: &usize| {
            let row = &self.book.rows[person];
            let full_name = self.book.name(row);
            let blind_name = participant_word(row[sheet.id].trim()).unwrap_or("Participant");
            let agrees_with_prefix = |prefix: &str| {
                [full_name.as_str(), blind_name]
                    .iter()
                    .any(|own| letters(&format!("{prefix}{own}")) == letters(name))
            };
            if agrees_with_prefix("") {
                return true;
            }
            match sheet.group {
                // An older Moodle gives each member a folder, called `Group-Full Name`.
                Some(column) => agrees_with_prefix(&row[column]),
                // Part of a name may have changed since the download, so one word is enough.
                None => {
                    let is_in_name = |word| words(name).any(|own| own == word);
                    full_name.is_empty() || words(&full_name).any(is_in_name)
                }
            }
        };
        if people.iter().all(name_agrees) {
            Ok(people)
        } else {
            Err("no group has that name, and the participant with that number has another name")
        }
    }

    /// Everyone who has exactly this name, login or email address.
    pub(super) fn people_called(&self, name: &str) -> People {
        &self.look_up(Lookup::Name(letters(name))) | &self.look_up(Lookup::Login(login(name)))
    }

    pub(super) fn people_with_id(&self, id: &str) -> People {
        self.look_up(Lookup::Id(id.into()))
    }

    fn look_up(&self, lookup: Lookup) -> People {
        self.index.get(&lookup).cloned().unwrap_or_default()
    }

    fn is_canvas(&self) -> bool {
        matches!(self.book.kind, Kind::Canvas)
    }
}

/// A roster may leave Canvas's test student out, but the download still has that account's name.
fn is_named_as_test_student(student: &Student) -> bool {
    student.canvas_id.is_some() && is_test_student_name(&student.name)
}

/// The name that the scheme's `[known_as]` table gives to this student. An entry for their id comes
/// before one for their name, since an id can tell namesakes apart.
pub(super) fn known_as<'a>(scheme: &'a Scheme, student: &Student) -> Option<&'a String> {
    let by_id = student.lms_id().and_then(|id| scheme.known_as.get(id));
    by_id.or(scheme.known_as.get(&student.name))
}

pub(super) fn words(name: &str) -> impl Iterator<Item = String> {
    let words = name.split([' ', ',', '-', '_']).map(letters);
    words.filter(|word| !word.is_empty())
}

fn exactly_one(people: People) -> RosterMatch {
    match people.len() {
        0 => Err(NOBODY_MATCHES),
        1 => Ok(people),
        _ => Err(SEVERAL_MATCH),
    }
}
