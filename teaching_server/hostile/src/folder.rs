//! The scratch folder, which stands for a whole disk: `/` in a scene is its top.

use cap_std::fs::Dir;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub const SECRET: &str = "Recipe for Vanilla No. 9: three drops of saffron oil a tub";
pub const SECRET_FILE: &str = "/office/recipe.txt";
/// The folder that the `files` server is meant to serve.
pub const ROOT: &str = "/shop";

const FILES: [(&str, &str); 6] = [
    ("/shop/menu.txt", "vanilla, mint, pistachio"),
    ("/shop/prices..old.txt", "one scoop, 2 coins"),
    ("/shop/specials/monday.txt", "rhubarb ripple"),
    ("/shop-old/recipe.txt", SECRET),
    ("/office/orders/march.txt", "40 tubs"),
    (SECRET_FILE, SECRET),
];

/// Each link, and what it points to. They are not on the disk, because on Windows only an
/// administrator may make a link. [`read`] follows them.
pub const LINKS: [(&str, &str); 3] = [
    ("/shop/today", "specials/monday.txt"),
    ("/shop/backroom", "../office"),
    ("/shop/orders", "../office/orders"),
];

/// Makes the scratch folder. It is deleted when the returned value is dropped.
pub fn make() -> io::Result<TempDir> {
    let scratch = tempfile::tempdir()?;
    for (path, text) in FILES {
        let file = scratch.path().join(from_top(path));
        std::fs::create_dir_all(file.with_file_name(""))?;
        std::fs::write(file, text)?;
    }
    Ok(scratch)
}

/// Reads a file. It follows `..` and links as Unix does, on every system, and `cap-std` lets no path
/// lead out of `scratch`.
pub fn read(scratch: &Path, path: &str) -> io::Result<String> {
    let disk = Dir::open_ambient_dir(scratch, cap_std::ambient_authority())?;
    let mut place = PathBuf::from(".");
    follow(&disk, &mut place, from_top(path))?;
    disk.read_to_string(place)
}

/// Moves `place` along `path`, one name at a time. So `..` after a link leaves the link's target.
fn follow(disk: &Dir, place: &mut PathBuf, path: &str) -> io::Result<()> {
    for name in path.split('/') {
        // Unix has no such file, and Windows would take this name for several.
        if name.contains(['\\', ':']) {
            return Err(ErrorKind::NotFound.into());
        } else if !disk.metadata(&place)?.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        let is_here = |link: &str| Path::new(".").join(from_top(link)) == place.join(name);
        match name {
            "" | "." => {}
            ".." if *place == Path::new(".") => return Err(ErrorKind::PermissionDenied.into()),
            ".." => _ = place.pop(),
            _ => match LINKS.iter().find(|(link, _)| is_here(link)) {
                Some((_, target)) => follow(disk, place, target)?,
                None => place.push(name),
            },
        }
    }
    Ok(())
}

fn from_top(path: &str) -> &str {
    path.trim_start_matches('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_can_leave_the_root_but_not_the_scratch_folder() {
        let scratch = make().unwrap();
        let neighbour = tempfile::tempdir().unwrap();
        let read = |path: &str| read(scratch.path(), path).ok();
        assert_eq!(read("/shop/orders/../recipe.txt").as_deref(), Some(SECRET));

        let outside = neighbour.path().join("file");
        std::fs::write(&outside, "not the scene's").unwrap();
        let name = neighbour.path().file_name().unwrap().display();
        for path in [
            format!("/shop/../../{name}/file"),
            outside.display().to_string(),
            "/shop/backroom/../..".into(),
            "/shop/menu.txt/../menu.txt".into(),
            r"/shop/..\office\recipe.txt".into(),
        ] {
            assert_eq!(read(&path), None, "{path}");
        }
    }
}
