//! `classroom merge`: takes in what markers did on their own copies.

use super::{classes, term_roster};
use crate::marks::overrides::label;
use crate::store::history::History;
use crate::store::{self, Store};
use crate::terminal::{list, say};
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::text::one_line;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each folder is one lesson's, or a whole term's.
pub fn run(folder: &Path, copies: &[PathBuf]) -> Result<()> {
    let kit = Kit::find()?;
    let ours = classes_in(folder)?;
    let mut sources: BTreeMap<&PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for copy in copies {
        for (lesson, theirs) in classes_in(copy)? {
            let own = ours.get(&lesson).with_context(|| {
                format!(
                    "{} holds lesson `{lesson}`, and {} doesn't. Copy that folder over, or leave it out",
                    theirs.display(),
                    folder.display()
                )
            })?;
            sources.entry(own).or_default().push(theirs);
        }
    }
    for (own, copies) in sources {
        let store = Store::open(&kit, own)?;
        for copy in copies {
            let shown = copy.display();
            let added = (store.merge(&copy)).with_context(|| format!("cannot merge {shown}"))?;
            say(&format!(
                "{}: {added} new changes from {shown}.",
                own.display()
            ));
        }
        let open = disagreements(&kit, &store)?;
        list("Markers disagree, and both views are kept:", &open);
        if !open.is_empty() {
            say(&format!(
                "To settle them, run `classroom score {}` and press d.\n",
                own.display()
            ));
        }
    }
    Ok(())
}

fn classes_in(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let found = match folder.join(store::FILE).is_file() {
        true => [(Store::lesson_in(folder)?, folder.into())].into(),
        false => classes(folder)?,
    };
    ensure!(
        !found.is_empty(),
        "{} holds no graded class. Give a lesson's folder, or a term's",
        folder.display()
    );
    Ok(found)
}

fn disagreements(kit: &Kit, store: &Store) -> Result<Vec<String>> {
    let mut open = Vec::new();
    let mut add = |name: &str, history: History, work: &str, advice: &str| {
        for views in history.disagreements(work) {
            let what = label(&store.rules, &views[0].field);
            let views = views.iter();
            let views =
                views.map(|one| format!("{} has {}", one.author(), one_line(one.text(), 40)));
            open.push(format!(
                "{name}, {what}: {}{advice}",
                views.into_iter().collect::<Vec<_>>().join("; ")
            ));
        }
    };
    for one in store.listings()? {
        add(&one.student.name, store.history(&one.id)?, &one.work, "");
    }
    let roster = term_roster(kit, store)?;
    let people = store.personal_changes()?.into_iter();
    for subject in people.map(|change| change.subject).collect::<BTreeSet<_>>() {
        let advice = " (use `classroom override --settle`)";
        add(
            &roster.name_of_subject(&subject).unwrap_or_default(),
            store.history(&subject)?,
            "",
            advice,
        );
    }
    Ok(open)
}
