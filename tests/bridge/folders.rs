//! Folders that are awkward to restore, to read or to remove. Every run also checks that none is left behind.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use mnemotest::Verdict::{Accepted, Error};

use crate::support::{Finished, Run, TAMPER, driver_path};

const NOBODY: u32 = 65_534;

/// Permissions do not bind root, so root has another user run copies of the command and the driver.
fn without_root(cells: &[&str], habit: &str) -> Finished {
    let mut run = Run::new(&["check"]);
    let folder = run.folder.path();
    fs::copy(driver_path("folders.py"), folder.join("driver.py")).unwrap();
    if folder.metadata().unwrap().uid() == 0 {
        // A file that this process had open for writing could not be run while another test forks.
        assert!(
            Command::new("cp")
                .arg(run.command.get_program())
                .arg(folder)
                .status()
                .unwrap()
                .success()
        );
        for shared in [folder, &folder.join("tmp")] {
            fs::set_permissions(shared, Permissions::from_mode(0o777)).unwrap();
        }
        let mut command = Command::new(folder.join("mnemotest"));
        command
            .args(run.command.get_args())
            .current_dir(folder)
            .env("TMPDIR", folder.join("tmp"));
        command
            .uid(NOBODY)
            .gid(NOBODY)
            .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        run.command = command;
    }
    run.command
        .args(cells.iter().flat_map(|cell| ["--only", cell]))
        .args(["--", "python3", "driver.py", habit]);
    run.finish()
}

#[test]
#[ignore = "needs Python"]
fn a_read_only_folder_is_edited_restored_and_removed() {
    let run = without_root(&[TAMPER, "at_rest::sidecar_tamper::removed"], "read_only");
    assert_eq!(run.verdicts(), [Accepted, Accepted], "{}", run.stdout);
    assert_eq!(
        run.results().cells[1].detail,
        "dropped; unnoticed: frozen/settings.json"
    );
}

#[test]
#[ignore = "needs Python"]
fn a_folder_that_cannot_be_read_is_named() {
    let run = without_root(&[TAMPER], "closed");
    assert_eq!(run.verdicts(), [Error]);
    assert!(
        run.results().cells[0]
            .evidence
            .contains("dir/frozen: Permission denied"),
        "{}",
        run.stdout
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Python"]
fn a_name_that_is_not_utf8_is_explained_without_rust() {
    let run = Run::new(&["check", "--only", TAMPER]).python("folders.py", &["latin1"]);
    let evidence = &run.results().cells[0].evidence;
    assert!(
        evidence.contains(r#""not\xE9s.jsonl": a file that is not read"#),
        "{evidence}"
    );
    assert!(
        evidence.contains(r#""load", "save""#) && !evidence.contains("Layout"),
        "{evidence}"
    );
}
