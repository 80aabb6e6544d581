//! Reads and edits the list of members in the kit's own `Cargo.toml`.

use serde::Deserialize;
use toml::Spanned;

#[derive(Deserialize)]
struct CargoManifest {
    workspace: Workspace,
}

#[derive(Deserialize)]
struct Workspace {
    members: Spanned<Vec<String>>,
}

fn parse(manifest: &str) -> Option<Spanned<Vec<String>>> {
    let manifest: CargoManifest = toml::from_str(manifest).ok()?;
    Some(manifest.workspace.members)
}

/// The list is empty if the text is not a workspace's manifest.
pub fn members_of(manifest: &str) -> Vec<String> {
    parse(manifest).map(Spanned::into_inner).unwrap_or_default()
}

/// Lets `edit` change the members. Only the list is written again, so comments elsewhere stay.
pub fn edit_members(manifest: &str, edit: impl FnOnce(&mut Vec<String>)) -> String {
    let mut text = manifest.to_string();
    let Some(listed) = parse(manifest) else {
        return text;
    };
    let mut members = listed.get_ref().clone();
    edit(&mut members);
    if members != *listed.get_ref() {
        members.sort();
        members.dedup();
        let lines: String = members
            .iter()
            .map(|member| format!("    {member:?},\n"))
            .collect();
        text.replace_range(listed.span(), &format!("[\n{lines}]"));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_edited_however_the_list_is_laid_out() {
        let manifest = "# Mine.\r\n[workspace]\r\nmembers = ['b', \"gone\"] # Two.\r\n";
        let edited = edit_members(manifest, |members| {
            members.retain(|member| member != "gone");
            members.push("a".into());
        });
        assert_eq!(members_of(&edited), ["a", "b"]);
        assert!(edited.starts_with("# Mine.") && edited.ends_with("# Two.\r\n"));
        assert_eq!(edit_members(manifest, |_| {}), manifest);
    }
}
