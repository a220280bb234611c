use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{ODD_NAMES, Project, strings, summary};
use crate::vcs::RollbackOptions;

const LIST: RollbackOptions = RollbackOptions { apply: false, delete_created: false };
const RESTORE: RollbackOptions = RollbackOptions { apply: true, delete_created: false };
const EVERYTHING: RollbackOptions = RollbackOptions { apply: true, delete_created: true };

#[test]
fn it_lists_then_restores_then_deletes_and_spares_later_edits() {
    let project = Project::with(&[("edited", "old"), ("gone/a", "old"), ("theirs", "old")]);
    let changes = project.changes(|| {
        ["edited", "new/deep/a", "theirs"].into_iter().for_each(|path| project.write(path, "agent"));
        project.remove("gone");
    });
    project.write("theirs", "person");

    let listed = project.snapshots.rollback(&changes, LIST).unwrap();
    assert_eq!(summary(&listed.restored), ["Modified edited", "Created gone/a"]);
    assert_eq!((&listed.kept_created, &listed.spared), (&strings(&["new/deep/a"]), &strings(&["theirs"])));
    assert_eq!(project.read("edited"), "agent");

    assert_eq!(project.snapshots.rollback(&changes, RESTORE).unwrap(), listed);
    assert_eq!(["edited", "gone/a", "theirs"].map(|path| project.read(path)), ["old", "old", "person"]);

    assert_eq!(project.snapshots.rollback(&changes, EVERYTHING).unwrap().already, ["edited", "gone/a"]);
    assert!(!project.path("new").exists());

    project.snapshots.rollback(&listed.restored, RESTORE).unwrap();
    assert_eq!(project.read("edited"), "agent");
}

#[test]
fn names_bytes_links_and_permissions_come_back_exactly() {
    let project = Project::with(&[(".gitattributes", "* text eol=lf ident"), ("run", "1"), ("secret", "1")]);
    ODD_NAMES.into_iter().for_each(|name| project.write(name, "$Id: x $\r\n\n"));
    project.chmod("run", 0o750);
    project.chmod("secret", 0o600);
    project.write("shared", "1");
    project.chmod("shared", 0o640);
    symlink("/no/where", project.path("link")).unwrap();
    let changes = project.changes(|| {
        ODD_NAMES.into_iter().chain(["link", "secret", "shared"]).for_each(|name| project.remove(name));
        project.write("link", "a file now");
        project.chmod("run", 0o640);
    });
    project.snapshots.rollback(&changes, RESTORE).unwrap();
    assert_eq!(ODD_NAMES.map(|name| project.read(name)), ["$Id: x $\r\n\n"; 8]);
    assert_eq!(fs::read_link(project.path("link")).unwrap().to_str(), Some("/no/where"));
    let bits = |path| project.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((bits("run"), bits("secret"), bits("shared") & 0o027), (0o750, 0o600, 0));
}

#[test]
fn nothing_is_written_through_a_symlink_or_over_a_folder() {
    let project = Project::with(&[("linked/a", "old"), ("file", "old")]);
    let outside = project.home.path().join("outside");
    fs::create_dir(&outside).unwrap();
    let changes = project.changes(|| {
        ["linked", "file"].into_iter().for_each(|path| project.remove(path));
        symlink(&outside, project.path("linked")).unwrap();
        project.write("file/inner", "new");
    });
    assert_eq!(project.snapshots.rollback(&changes, RESTORE).unwrap().spared, ["file", "linked/a"]);
    assert_eq!(project.snapshots.rollback(&changes, EVERYTHING).unwrap().restored.len(), 4);
    assert_eq!([project.read("linked/a"), project.read("file")], ["old", "old"]);
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}
