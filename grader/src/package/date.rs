//! `.kit-date`: when a package was made, so that an older one never undoes a newer one's fixes.

use super::files::Package;
use super::listing::{DATE, date_file};
use serde::Deserialize;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(Deserialize)]
struct DateFile {
    seconds: u32,
}

impl Package {
    pub fn set_date(&mut self, date: SystemTime) {
        let since = date.duration_since(UNIX_EPOCH).unwrap_or_default();
        self.0.insert(DATE.into(), date_file(since.as_secs()));
    }

    /// A package with no date was made before packages had one, and `None` sorts as the oldest.
    pub(super) fn date(&self) -> Option<SystemTime> {
        let file: DateFile = toml::from_slice(self.0.get(DATE)?).ok()?;
        Some(UNIX_EPOCH + Duration::from_secs(file.seconds.into()))
    }

    pub(super) fn date_in_words(&self) -> String {
        match self.date() {
            Some(date) => format!("from {}", humantime::format_rfc3339_seconds(date)),
            None => "from an earlier version of the kit".into(),
        }
    }
}
